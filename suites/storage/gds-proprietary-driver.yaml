summary: nvidia-fs works on the proprietary driver
given: healthy
when:
  - install: [nvidia-fs]
  - load: nvidia-fs
then:
  - gds: []
