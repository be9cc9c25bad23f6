summary: GPUDirect RDMA works after an upgrade of the whole stack to the next release
tags: [slow]
peer: healthy
given: healthy
when:
  - upgrade: next-release
  - install: [fabricmanager]
  - reboot
then:
  - run: test "$(uname -r)" = "$(linux-version list | linux-version sort | tail -n 1)"
  - load: nvidia-peermem
  - gpudirect: works
