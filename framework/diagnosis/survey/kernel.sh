# shellcheck shell=sh disable=SC2154
# The running kernel, the driver in it, and the services around it.

survey_loaded() {
    [ -r /proc/modules ] || [ ! -d /sys/module/nvidia ] || unknown "/proc/modules cannot be read"
    [ -r /proc/modules ] && while read -r module _; do
        say "$module" loaded yes
        case $module in nv* | ib_* | mlx* | gdrdrv | rpcrdma)
            cd "/sys/module/$module" 2>/dev/null && show "$module" version srcversion
        esac
    done </proc/modules
    [ -r /proc/driver/nvidia/version ] && read -r banner </proc/driver/nvidia/version &&
        say nvidia banner "${banner%%(*}"
    true
}

survey_peer_clients() {
    [ -d /sys/kernel/mm ] || unknown "/sys/kernel/mm is not there"
    for client in /sys/kernel/mm/memory_peers/*; do
        cd "$client" 2>/dev/null && show "${client##*/}" version
    done
    true
}

# Usage: kernel_symbols REGEX. Says which module each matching symbol is in.
kernel_symbols() {
    [ -r /proc/kallsyms ] || unknown "/proc/kallsyms cannot be read"
    grep -E " ($1)(	|\$)" /proc/kallsyms | while read -r _ _ symbol module; do
        module=${module#[}
        say "$symbol" module "${module%]}"
    done
}

survey_peer_api() {
    exporter=$(peer_api_exporter "$running")
    if [ -n "$exporter" ]; then
        say "$peer_api" module "$exporter"
    else
        kernel_symbols "$peer_api"
    fi
}

survey_storage() {
    [ -d /sys/module/nvidia_fs ] ||
        grep -qs 'nvidia[-_]fs\.ko' "/lib/modules/$running/modules.dep" || return 0
    kernel_symbols '[a-z0-9_]*_register_nvfs_dma_ops|p2pdma_pgmap_ops'
    grep -qsE '^[[:space:]]*"use_pci_p2pdma" *: *true' /etc/cufile.json &&
        say use_pci_p2pdma module cufile.json
    true
}

survey_gdrdrv() {
    [ -d /sys/module/gdrdrv ] || return 0
    [ -e /dev/gdrdrv ] || need_host "device nodes"
    while read -r major name; do
        [ "$name" != gdrdrv ] || say gdrdrv major "$major"
    done </proc/devices
    [ ! -c /dev/gdrdrv ] || say gdrdrv node_major "0x$(stat -L -c %t /dev/gdrdrv)"
}

# Only the parameters that bear on the stack, since others may name a disk, a host or a secret.
survey_kernel_parameters() {
    [ -r /proc/cmdline ] || unknown "/proc/cmdline cannot be read"
    names='(intel_|amd_)?iommu[.a-z]*|pci(e_[a-z_]+)?|numa_balancing|transparent_hugepage|nokaslr'
    names="$names|init_on_(alloc|free)|(nvidia|nouveau|mlx5|ib_)[a-zA-Z0-9_.-]*"
    tr ' ' '\n' </proc/cmdline | sed -nE "s,^(($names)(=[^/]*)?)\$,kernel\tparameter\t\1,p"
}

survey_signing() {
    cd /sys/module/module/parameters 2>/dev/null && show kernel sig_enforce
    cd /sys/kernel/security 2>/dev/null && show kernel lockdown
    true
}

# Keeps the last 20 of each kind of message, so that a flood of one cannot push out another.
survey_kernel_log() {
    need dmesg awk tac
    log=$(dmesg 2>/dev/null) || unknown "reading the kernel log needs root"
    say log searched_for sxid
    say log searched_for mlx5_health
    say log searched_for driver_refusals
    printf '%s\n' "$log" | grep -aE -e 'NVRM.*(Xid|RmInitAdapter|GSP firmware image version)' \
        -e 'NVRM.*(FABRIC_STATE_OUT_OF_SYNC|non-zero usage count|length are not aligned)' \
        -e 'module.* is rejected|unsigned module loading|from proprietary module|non-GPLONLY' \
        -e 'DMAR: \[DMA|IO_PAGE_FAULT|SXid \(' \
        -e 'mlx5_core .*(health (compromised|re.overy)|Fatal error|firmware internal error)' |
        sed 's/^\[[^]]*\] //' | tac | awk '{
            kind = $0
            gsub(/[0-9a-fx]/, "", kind)
            if (match($0, /Xid \([^)]*\): [0-9]+/)) kind = substr($0, RSTART, RLENGTH) ($0 ~ / Fatal/)
            else if (match($0, /[0-9a-f]+:[0-9a-f]+\.[0-7]/)) kind = kind substr($0, RSTART, RLENGTH)
            if (seen[kind]++ < 20 && kept++ < 4000) print "log\tline\t" $0
        }' | tac
}

survey_services() {
    need_host processes
    [ -r /proc/1/comm ] || unknown "seeing other users' processes needs root"
    grep -hsxE 'nv-fabricmanage|opensm' /proc/[0-9]*/comm | while read -r name; do
        say "$name" running yes
    done
    [ -e /etc/init.d/openibd ] && systemctl --quiet is-failed openibd 2>/dev/null &&
        say openibd failed yes
    for unit in nvidia-fabricmanager openibd; do
        case $(systemctl is-active "$unit" 2>/dev/null) in
        activating | deactivating | reloading) say "$unit" changing yes ;;
        esac
    done
    for lock in /var/lib/dpkg/lock /var/lib/dpkg/lock-frontend /var/lib/rpm/.rpm.lock; do
        inode=$(stat -L -c %i "$lock" 2>/dev/null) && grep -qs " WRITE .*:$inode " /proc/locks &&
            say packages changing yes
    done
    true
}
