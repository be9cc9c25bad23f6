summary: The stack works in whatever order it is installed
peer: healthy
actions:
  - install: [driver]
  - install: [ofed]
  - install: [nvidia-fs]
then:
  - reboot
  - load: nvidia-peermem
  - gpudirect: works
