# shellcheck shell=sh disable=SC2154
# Packages, programs, libraries and their settings.

packages='nvidia|cuda|mlnx|doca|ofed|rdma|ibverbs|ibutils|opensm|nvlsm|ucx|gdr|nscq'

# The stack's packages, and any other that is broken, with dpkg's letters for the state.
survey_packages() {
    need_host packages
    if [ -s /var/lib/dpkg/status ]; then
        # shellcheck disable=SC2016
        list=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Version}\n' '*') || exit
        for journal in /var/lib/dpkg/updates/[0-9]*; do
            [ ! -e "$journal" ] || list="$list
iH dpkg"
        done
    elif have rpm; then
        list=$(rpm --query --all --queryformat 'ii %{NAME} %{VERSION}-%{RELEASE}\n') || exit
    else
        unknown "there is neither a dpkg nor an rpm database"
    fi
    printf '%s\n' "$list" | awk -v stack="$packages" '
        $1 ~ /^.[HUFWt]/ || $2 ~ stack && $1 ~ /^(.i|[ih].)/ { print $2 "\tstate\t" $1 " " $3 }'
}

# What an upgrade would install, by the package lists as they are. Only fabric manager needs this.
survey_upgrades() {
    need_host packages
    have nv-fabricmanager || return 0
    if [ -s /var/lib/dpkg/status ]; then
        plan=$(apt-get --simulate --with-new-pkgs -o Dir::Cache::pkgcache= -o Dir::Log::Planner= \
            -o Dir::Cache::srcpkgcache= upgrade) || exit
        line='^Inst ([^ :]+)[^(]*\(([^ ]+).*'
    else
        need dnf
        scratch=$(mktemp -d) && trap 'rm -rf "$scratch"' EXIT
        plan=$(dnf --cacheonly --quiet --setopt=logdir="$scratch" check-update) ||
            [ $? = 100 ] || exit
        line='^([^ ]+)\.[a-z0-9_]+ +([0-9][^ ]*) .*'
    fi
    printf '%s\n' "$plan" | sed -nE "s/$line/\1\tversion\t\2/p" | grep -E "^[^	]*($packages)"
    true
}

# Packages that apt removed as a side effect and that are still missing: the driver's modules in an
# upgrade, and whatever was removed along with the distribution's RDMA libraries.
survey_removals() {
    need_host packages
    removal='^(Remove|Purge):.* (libucx0|libibverbs1|librdmacm1):'
    driver=' nvidia-([a-z0-9-]*kernel[a-z-]*-dkms|dkms[a-z0-9-]*):'
    grep -qsE "$removal|^Remove:.*$driver" /var/log/apt/history.log || return 0
    awk -v removal="$removal" -v driver="$driver" '
        $1 == "Package:" { name = $2 }
        /^Status:.* installed/ { here[name] }
        $1 == "Commandline:" { asked = $0 " " }
        $1 == "Remove:" && asked ~ /upgrade / && match($0, driver) {
            name = substr($0, RSTART + 1, RLENGTH - 2)
            if (!(name in here)) print name "\tlost_in_upgrade\tyes"
        }
        $0 ~ removal && asked !~ /autoremove/ {
            # The installer of OFED names all that it removes, and then brings a libibverbs1 of its own.
            if (index(asked, " libibverbs1 ") && "libibverbs1" in here) asked = ""
            for (i = 2; i <= NF; i++) {
                if (!sub(/:[a-z][a-z0-9]*$/, "", $i) || $i in here) continue
                if (!index(asked, " " $i " ") && !seen[$i]++) print $i "\tremoved\tyes"
            }
        }' /var/lib/dpkg/status /var/log/apt/history.log
}

survey_programs() {
    for program in nvshmrun hydra_pmi_proxy mpirun mpiexec srun nvlsm ibstat dracut; do
        have "$program" && say "$program" found yes
    done
    for file in /etc/init.d/iwpmd /usr/sbin/iwpmd /opt/nvidia/nvlsm/sbin/nvlsm /dev/infiniband \
        /run/nvidia/validations; do
        [ -e "$file" ] && say "$file" found yes
    done
    have nv-fabricmanager &&
        say nv-fabricmanager version "$(nv-fabricmanager --version 2>&1 | head -n 1)"
    true
}

# Usage: libraries NAME... Prints the files for each library name, in the loader's search order.
libraries() {
    need ldconfig
    cache=$(ldconfig -p 2>/dev/null | grep -E 'lib(cuda|nv|nccl|ibverbs|gdrapi|ucp).*64.*=>')
    for name; do
        IFS=:
        for folder in ${LD_LIBRARY_PATH:-}; do
            [ ! -e "$folder/$name" ] || echo "$name $(readlink -f "$folder/$name")"
        done
        unset IFS
        printf '%s\n' "$cache" | while read -r entry rest; do
            file=${rest#*=> }
            [ "$entry" != "$name" ] || [ ! -e "$file" ] || echo "$name $(readlink -f "$file")"
        done
    done
}

survey_libraries() {
    found=$(libraries libcuda.so.1 libnvidia-ml.so.1 libnvidia-nscq.so.2 libibverbs.so.1 \
        libnccl.so.2 libnvshmem_host.so.2 libnvshmem_host.so.3 libgdrapi.so.2) || exit
    printf '%s\n' "$found" | while read -r name file; do
        [ -n "$name" ] || continue
        say "${name%%.so*}" file "$file"
        [ "$name" = libibverbs.so.1 ] || continue
        say libibverbs abi "$(grep -aoE -m 1 'IBVERBS_PRIVATE_[0-9]+' "$file" | head -n 1)"
        for provider in "${file%/*}"/libibverbs/lib*-rdmav*.so "${file%/*}"/lib*-rdmav*.so; do
            [ ! -e "$provider" ] || say libibverbs provider "${provider##*/}"
        done
    done
    for file in /etc/libibverbs.d/*; do
        [ -r "$file" ] && while read -r word driver; do
            [ "$word" != driver ] || say libibverbs driver "${file##*/} $driver"
        done <"$file"
    done
    true
}

survey_ucx() {
    found=$(libraries libucp.so.0) || exit
    file=$(echo "$found" | sed -n '1s/^[^ ]* //p')
    [ -n "$file" ] || return 0
    say ucx installed yes
    [ ! -e "${file%/*}/ucx/libuct_cuda.so.0" ] || say ucx cuda yes
}

survey_shm() {
    [ -d /dev/shm ] || unknown "there is no /dev/shm"
    need stat
    size=$(stat --file-system --format '%b * %S' /dev/shm) || exit
    # shellcheck disable=SC2004 # it is an expression
    say shm bytes $(($size))
}

survey_settings() {
    names='NCCL_(IB_GID_INDEX|IB_HCA|NET_GDR_LEVEL|DMABUF_ENABLE)|NVSHMEM_IB_(DISABLE_DMABUF|ENABLE_IBGDA)'
    { cat /etc/nccl.conf "${HOME:-}/.nccl.conf" 2>/dev/null; env; } |
        sed -nE -e "s/^($names)=/\1\tvalue\t/p" -e 's/^(NCCL_TOPO_FILE)=..*/\1\tvalue\tset/p'
    for file in /etc/security/limits.conf /etc/security/limits.d/*.conf; do
        [ -r "$file" ] && awk '$1 !~ /^#/ && $3 == "memlock" {
            if (!($1 in who)) who[$1] = $1 == "*" ? "*" : "name" ++count
            print "memlock\tlimit\t" who[$1] " " $2 " " $4 " " FILENAME }' "$file"
    done
    true
}
