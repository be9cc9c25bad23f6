# The question that --driver and --kernel ask of each series and each kernel.
summary: The driver builds and loads, and nvidia-smi lists each GPU
exercises: ["*nvidia*", "glx-*", update-glx, "/*/libnvidia-ml.so*", "/*/nvidia-smi", "/*/modprobe.d/*", "/etc/nvidia/*",
  "/usr/bin/nvidia-modprobe", "/usr/src/nvidia-[clot]*"]
given:
  - absent: [driver]
when:
  - install: [bare-driver]
then:
  - load: nvidia
  - load: nvidia-uvm
  - id: peermem is built
    run: | # Debian gives each series' modules a prefix of their own.
      uvm=$(find "/lib/modules/$(uname -r)" -name 'nvidia*-uvm.ko*' -printf '%f' -quit)
      modprobe --dry-run --ignore-install "$(echo "$uvm" | sed 's/uvm.*/peermem/')"
  - id: nvidia-smi lists each GPU
    run: |
      gpus=$(lspci -n -d 10de: | grep -c ' 030[02]: ')
      nvidia-smi
      test "$(nvidia-smi --list-gpus | grep -c ^GPU)" = "$gpus"
