# No relation keeps a kernel from a driver that cannot be built for it.
summary: The point release's driver builds and loads on the backports kernel
reference: https://bugs.debian.org/1130057
tags: [slow]
fault_from: real
given:
  - boot-kernel: [kernel/release]
  - install: [ofed]
  - install: [driver/release]
  - reboot
  - load: nvidia-peermem
when:
  - install: [kernel/backports]
  - reboot
then:
  - run: test "$(uname -r)" = "$(linux-version list | linux-version sort | tail -n 1)"
  - load: nvidia
known_breakage:
  distributions: [debian/trixie]
  at: install
  symptom: Bad return status for module build
  cause: dkms-build-failed
