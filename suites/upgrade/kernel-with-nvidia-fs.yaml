summary: nvidia-fs loads on the open driver after an upgrade from the previous kernel
tags: [slow]
given:
  - install: [kernel/previous]
  - run: apt-get purge --yes "linux-image-$(uname -r)" "linux-headers-$(uname -r)"
  - reboot
  - install: [ofed]
  - install: [open-driver]
  - install: [nvidia-fs]
when:
  - install: [kernel]
  - reboot
then:
  - load: nvidia-fs
  - run: cat /proc/driver/nvidia-fs/version
