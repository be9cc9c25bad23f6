# Linux 6.12.97 gave pci_resize_resource() another parameter. Debian's two flavours of the driver come
# from different source packages, and only the proprietary one builds for the newer kernels.
summary: The point release's open driver builds and loads on the point release's kernel
reference: https://github.com/NVIDIA/open-gpu-kernel-modules/issues/1272
tags: [slow]
fault_from: real
given:
  - absent: [ofed, driver]
  - boot-kernel: [kernel/release]
  - install: [ofed]
when:
  - install: [open-driver/release]
  - reboot
then:
  - load: nvidia
  - {run: cat /proc/driver/nvidia/version, output: UNIX Open Kernel Module}
known_breakage:
  distributions: [debian/trixie]
  at: install
  symptom: Bad return status for module build
  cause: dkms-build-failed
