# DKMS only warns when a new kernel has no headers, so the install succeeds with no module built.
summary: The driver loads after a new kernel's image is installed
tags: [slow]
peer: healthy
given:
  - install: [kernel/previous]
  - run: apt-get purge --yes "linux-image-$(uname -r)" "linux-headers-$(uname -r)"
  - reboot
  - install: [ofed]
  - install: [driver]
when:
  - install: [kernel-image]
  - reboot
then:
  - load: nvidia
    id: driver
  - load: nvidia-peermem
  - gpudirect: works
known_breakage:
  at: driver
  symptom: not found in directory
  cause: kernel-headers-missing
  remedy:
    - install: [kernel]
  resume: reboot
