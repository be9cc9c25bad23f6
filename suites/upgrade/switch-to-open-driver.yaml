# Debian's two flavours can be installed side by side, and an alternative chooses between them.
summary: GPUDirect RDMA works after a switch to the open kernel modules, and after the way back
tags: [slow]
exercises: ["nvidia-*kernel-support", nvidia-alternative, "/etc/nvidia/*"]
peer: healthy
given:
  - boot-kernel: [kernel/release] # The point release's open driver may not build for a newer one.
  - install: [ofed]
  - install: [driver/release]
when:
  - install: [open-driver/release]
  - purge: [proprietary-modules]
  - reboot
then:
  - load: nvidia-peermem
  - {run: cat /proc/driver/nvidia/version, output: UNIX Open Kernel Module}
  - gpudirect: works
  - install: [driver/release]
  - purge: [open-modules]
  - reboot
  - load: nvidia-peermem
  - {run: cat /proc/driver/nvidia/version, output: UNIX x86_64 Kernel Module}
  - gpudirect: works
