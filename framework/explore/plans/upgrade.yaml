summary: The stack works in whatever order it is upgraded
peer: healthy
given:
  - boot-kernel: [kernel/previous]
  - install: [ofed]
  - install: [driver/release]
  - install: [nvidia-fs]
actions:
  - install: [kernel/release] # The updates' kernel comes with `upgrade`.
  - install: [driver]
  - install: [ofed/vendor-next]
  - upgrade
then:
  - install: [fabricmanager]
  - reboot
  - load: nvidia-peermem
  - load: nvidia-fs
  - gpudirect: works
