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
  - gpudirect: works
  - load: nvidia-fs # Last, so that a release on which it never loads still has its transfer checked.
