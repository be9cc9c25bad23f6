# The order that NVIDIA documents: DKMS finds OFED's symbols when it first builds nvidia-peermem.
summary: GPUDirect RDMA works when the driver is installed after OFED
reference: https://bugs.debian.org/1074350
tags: [smoke]
exercises: ["*cuda1", "nvidia-*kernel*", "mlnx-ofed-*", "/*/libcuda.so*", "/usr/src/nvidia-[clot]*"]
machine: dgx-a100
peer: healthy
given:
  - absent: [ofed, driver]
  - install: [ofed]
when:
  - install: [driver]
  - reboot
then:
  - load: nvidia-peermem
  - gpudirect: works
