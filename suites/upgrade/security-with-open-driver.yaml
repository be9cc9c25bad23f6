# The open modules need firmware of exactly their version. If an update brings newer firmware and
# libraries but no newer open modules, apt removes the modules in order to install the update.
summary: GPUDirect RDMA works after the security updates, with the open kernel modules
tags: [slow]
fault_from: real
peer: healthy
given:
  - use: open-driver-on-ofed
when:
  - upgrade: security
  - reboot
then:
  - load: nvidia
    id: load the driver
  - run: grep "Open Kernel Module" /proc/driver/nvidia/version
  - install: [fabricmanager]
  - run: | # Fabric manager is installed only on a machine with NVSwitches.
      ! systemctl is-enabled nvidia-fabricmanager || systemctl restart nvidia-fabricmanager
  - load: nvidia-peermem
  - gpudirect: works
known_breakage:
  distributions: [debian]
  at: load the driver
  symptom: not found in directory
  cause: package-removal-cascade
  instead: # The kernel is held too, since the old modules may not build for a newer one.
    - run: apt-mark hold nvidia-open-kernel-dkms libcuda1 nvidia-smi linux-image-amd64 linux-headers-amd64
    - upgrade: security
    - reboot
