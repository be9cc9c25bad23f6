# shellcheck shell=sh disable=SC2154
# The machine, its PCI functions and its RDMA ports.

survey_system() {
    say system kernel "$running"
    say system user "$(id -u)"
    in_container && say system container yes
    # shellcheck disable=SC3045
    say system memlock "$(ulimit -l)"
    read -r uptime _ </proc/uptime && say system uptime "${uptime%.*}"
    in_container || sed -nE 's/^(ID|VERSION_CODENAME)="?([a-z]+)"?$/system\t\1\t\2/p' /etc/os-release 2>/dev/null
    cd /proc/sys/kernel && show system hostname domainname
    # Collected only so that redaction can remove these names from a bundle.
    for name in "${USER:-}" "${LOGNAME:-}" "${SUDO_USER:-}" \
        $(awk -F : '$3 >= 1000 && $3 < 60000 && count++ < 200 { print $1 }' /etc/passwd 2>/dev/null); do
        [ -z "$name" ] || say system username "$name"
    done
    [ -s /var/lib/dpkg/status ] && say system packager dpkg
    have rpm && say system packager rpm
    true
}

# Prints the sysfs folders of NVIDIA's and Mellanox's functions, and of other RDMA adapters.
pci_endpoints() {
    for link in /sys/bus/pci/devices/*; do
        read -r vendor 2>/dev/null <"$link/vendor" || continue
        [ "$vendor" = 0x10de ] || [ "$vendor" = 0x15b3 ] || [ -d "$link/infiniband" ] || continue
        cd -P "$link" && echo "$PWD"
    done
}

# Prints the folders of pci_endpoints, and of all bridges above them.
pci_functions() {
    pci_endpoints | awk '{
        for (; $0 ~ /\/[0-9a-f:]+\.[0-7]$/; sub(/\/[^\/]*$/, "")) if (!seen[$0]++) print
    }'
}

survey_pci() {
    need awk
    [ -d /sys/bus ] || unknown "/sys is not mounted"
    for folder in $(pci_functions); do
        cd "$folder" || continue
        address=${folder##*/}
        say "$address" path "${folder#/sys/devices/}"
        show "$address" vendor device class numa_node driver_override iommu_group/type \
            current_link_speed current_link_width max_link_speed max_link_width
        [ -e physfn ] && say "$address" virtual yes
        [ -e iommu_group ] && say "$address" iommu_group yes
        [ -e driver ] && cd -P driver && say "$address" driver "${PWD##*/}"
        # What NVIDIA calls BAR1 is the second region, which is number 2 if the first has 64 bits.
        regions=0
        while read -r start end flags; do
            [ $((flags)) = 0 ] || [ $((regions += 1)) != 2 ] || say "$address" bar1 "$start $end"
        done <"$folder/resource"
    done
    true
}

survey_gpu_names() {
    for ids in /usr/share/misc/pci.ids /usr/share/hwdata/pci.ids /usr/share/pci.ids; do
        [ -r "$ids" ] || continue
        for folder in $(pci_endpoints); do
            read -r device <"$folder/device" && printf '%s ' "${device#0x}"
        done | awk -v ids="$ids" '{
            while ((getline line <ids) > 0) {
                if (line ~ /^[0-9a-f]/) { if (nvidia) exit; nvidia = line ~ /^10de/ }
                else if (nvidia && line ~ /^\t[0-9a-f]/ && index($0, substr(line, 2, 4)))
                    print "0x" substr(line, 2, 4) "\tname\t" substr(line, 8)
            } }'
        return
    done
}

# Usage: capability_control ID. Reads sysfs folders from stdin, and prints the control register of
# each function that has this extended capability.
capability_control() {
    need awk od
    while read -r folder; do
        printf '%s' "${folder##*/}"
        od -An -v -tu4 -w4096 "$folder/config" || echo
    done | awk -v id="$1" '
        NF <= 33 { print "reading PCI configuration space needs root" >"/dev/stderr"; exit 1 }
        {
            # Word n is field n + 2. Header bits 0-15 are the id, and 22-31 the next word.
            for (word = 64; word >= 64 && word + 3 <= NF && steps[NR]++ < 960;) {
                if ($(word + 2) % 2^16 == id) print $1 "\tcontrol\t" int($(word + 3) / 2^16)
                word = int($(word + 2) / 2^22)
            }
        }'
}

# Access control services, on the bridges.
survey_acs() {
    for folder in $(pci_functions); do
        [ ! -d "$folder/pci_bus" ] || echo "$folder"
    done | capability_control 13
}

# Address translation services, on the adapters.
survey_ats() {
    for folder in $(pci_endpoints); do
        [ ! -d "$folder/infiniband" ] || [ -e "$folder/physfn" ] || echo "$folder"
    done | capability_control 15
}

# From NVLink 5 on, the switches sit behind ConnectX functions that have SW_MNG in their VPD.
survey_nvlink_bridges() {
    grep -qsE '^PCI_ID=10DE:(29|3)' /sys/bus/pci/devices/*/uevent || return 0
    for folder in $(pci_endpoints); do
        read -r vendor <"$folder/vendor"
        [ "$vendor" = 0x15b3 ] || continue
        [ -e "$folder/vpd" ] || continue
        [ -r "$folder/vpd" ] || unknown "reading an adapter's product data needs root"
        grep -qa SW_MNG "$folder/vpd" && say "${folder##*/}" manages_switches yes &
    done
    wait
}

survey_rdma() {
    [ -d /sys/class ] || unknown "/sys is not mounted"
    for folder in /sys/class/infiniband/*; do
        cd -P "$folder" 2>/dev/null || continue
        device=${folder##*/}
        say "$device" path "${PWD#/sys/devices/}"
        show "$device" node_type fw_ver board_id
        for port in "$folder"/ports/*; do
            cd "$port" 2>/dev/null || continue
            name=$device/${port##*/}
            show "$name" state phys_state link_layer rate lid sm_lid cap_mask \
                counters/symbol_error counters/link_downed counters/port_rcv_data
            read -r layer <link_layer
            [ "$layer" = Ethernet ] || continue
            for type in gid_attrs/types/? gid_attrs/types/??; do
                { read -r kind <"$type" && read -r gid <"gids/${type##*/}"; } 2>/dev/null &&
                    say "$name" gid "${type##*/} $gid $kind"
            done
        done
    done
    true
}
