# The package accepts the open driver, but its dkms.conf has DKMS wait for the proprietary one.
summary: nvidia-fs loads on the open driver after an upgrade from the previous kernel
tags: [slow]
given:
  - install: [kernel/previous]
  - run: apt-get purge --yes "linux-image-$(uname -r)" "linux-headers-$(uname -r)"
  - reboot
  - install: [ofed]
  - install: [open-driver]
  - install: [nvidia-fs]
  - reboot
  - load: nvidia-peermem
when:
  - install: [kernel]
  - reboot
then:
  - load: nvidia-fs
  - gds: []
known_breakage:
  distributions: [debian]
  at: install
  symptom: autoinstall failed due to missing dependencies
  cause: dkms-dependency-missing
  remedy:
    - run: echo 'BUILD_DEPENDS[0]=nvidia-current-open' >>/var/lib/dkms/${nvidia-fs.dkms}/source/dkms.conf
    - run: dpkg --configure --pending
