summary: GPUDirect RDMA works with the open kernel modules
peer: healthy
given:
  - install: [ofed]
when:
  - install: [open-driver]
  - reboot
then:
  - run: grep "Open Kernel Module" /proc/driver/nvidia/version
  - load: nvidia-peermem
  - gpudirect: works
