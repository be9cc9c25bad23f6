# shellcheck shell=sh disable=SC2154
# What nvidia-smi says of the GPUs. It is never run where it would load the driver.

need_smi() {
    if [ ! -e /proc/driver/nvidia/version ] && module_files "$running" | grep -q /nvidia; then
        unknown "nvidia-smi was not run, since it would load the driver"
    fi
    need nvidia-smi
}

# NVIDIA's library loads nvidia-uvm if it can, and does without it otherwise.
smi() {
    if [ ! -d /sys/module/nvidia_uvm ] && [ -w /proc/sys/kernel/modprobe ] &&
        setpriv --bounding-set -sys_module true 2>/dev/null; then
        setpriv --bounding-set -sys_module nvidia-smi "$@"
    else
        nvidia-smi "$@"
    fi
}

# Usage: ask_smi ARGUMENT... Sets $answer.
ask_smi() {
    answer=$(smi "$@" 2>&1) || unknown "nvidia-smi says: $(echo "$answer" | grep -m 1 .)"
}

# Usage: smi_rows KEY... Turns $answer, which is CSV that starts with a GPU's address, into rows.
# A value in brackets, such as [N/A], is no answer.
smi_rows() {
    printf '%s\n' "$answer" | awk -F ', ' -v keys="$*" '
        NF == split(keys, key, " ") + 1 && /^[0-9A-F]+:/ {
            for (i = 2; i <= NF; i++) if ($i !~ /^\[.*\]$/) print $1 "\t" key[i - 1] "\t" $i
        }'
}

survey_smi() {
    need_smi
    # A job's cgroup denies access to the GPUs that the job was not given.
    for gpu in /dev/nvidia[0-9]*; do
        [ ! -c "$gpu" ] || [ -r "$gpu" ] || say smi denied "$gpu"
    done
    answer=$(smi --query-gpu=pci.bus_id,pstate,name --format=csv,noheader 2>&1)
    say smi status $?
    printf '%s\n' "$answer" | while read -r line; do say smi line "$line"; done
}

# One field that nvidia-smi does not know fails the whole query, so only those in its help are asked.
survey_gpu_state() {
    need_smi
    ask_smi --help-query-gpu
    fields=pci.bus_id keys='' reasons='clocks_(event|throttle)_reasons'
    for field in vbios_version mig.mode.current fabric.state fabric.status fabric.clusterUuid \
        "$reasons.hw_slowdown" "$reasons.hw_thermal_slowdown" "$reasons.hw_power_brake_slowdown"; do
        name=$(echo "$answer" | grep -oE "\"$field\"" | tr -d '"' | grep -m 1 .) || continue
        fields=$fields,$name keys="$keys ${field#*_reasons.}"
    done
    ask_smi --query-gpu="$fields" --format=csv,noheader
    # Of a cluster's UUID, only whether there is one is kept.
    smi_rows "$keys" | sed -E 's/\tfabric.clusterUuid\t[-0]*[1-9a-f][-0-9a-f]*$/\tcluster\tyes/
        /\tfabric.clusterUuid\t/d'
}

survey_row_remaps() {
    need_smi
    ask_smi --help
    echo "$answer" | grep -q -e --query-remapped-rows || unknown "this nvidia-smi knows no row remaps"
    ask_smi --query-remapped-rows=gpu_bus_id,remapped_rows.pending,remapped_rows.failure \
        --format=csv,noheader
    smi_rows pending failure
}

survey_nvlinks() {
    need_smi
    ask_smi --query-gpu=uuid,pci.bus_id --format=csv,noheader
    gpus=$answer
    ask_smi nvlink --status
    printf '%s\n' "$gpus" "$answer" | awk '
        /^GPU-/ { address[$1] = $2 }
        /^GPU [0-9]+:/ { sub(/\)$/, ",", $NF); gpu = address[$NF]; up[gpu] = 0 }
        /Link [0-9]+: [0-9.]*[1-9][0-9.]* GB/ { up[gpu]++ }
        END { for (gpu in up) if (gpu != "") print gpu "\tup\t" up[gpu] }' | sort
}

survey_driver_options() {
    [ -r /proc/driver/nvidia/params ] || unknown "the driver shows no options"
    # The options that are left out hold paths and GPUs' UUIDs.
    sed -nE -e '/^\w*(Path|Gpus|Blacklist):/d' -e 's/^(\w+): "?([^"]*)"?$/\1\tvalue\t\2/p' \
        /proc/driver/nvidia/params
}

survey_imex() {
    for channel in /dev/nvidia-caps-imex-channels/channel*; do
        [ ! -e "$channel" ] || { say channel found yes && break; }
    done
    ! grep -qsx nvidia-imex /proc/[0-9]*/comm || say daemon found yes
}
