# shellcheck shell=sh
# Lists the GPUs and their instances, and fails unless a GPU is in MIG mode. nvidia-smi is not run
# where it would load the driver.
[ -e /proc/driver/nvidia/version ] &&
    nvidia-smi --query-gpu=mig.mode.current --format=csv,noheader | grep -qx Enabled && nvidia-smi -L
