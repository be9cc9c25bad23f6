summary: The stack works after a switch to the open modules and a new OFED, whatever is removed when
peer: healthy
given:
  - boot-kernel: [kernel/release] # The point release's open driver may not build for a newer one.
  - install: [ofed]
  - install: [driver/release]
actions:
  - install: [open-driver/release]
  - remove: [proprietary-modules]
  - purge: [proprietary-modules]
  - install: [ofed/vendor-next]
then:
  - install: [fabricmanager]
  - reboot
  - load: nvidia-peermem
  - gpudirect: works
