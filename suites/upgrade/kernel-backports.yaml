summary: GPUDirect RDMA works after an upgrade to the backports kernel
tags: [slow]
peer: healthy
given: healthy
when:
  - install: [kernel/backports]
  - reboot
then:
  - run: test "$(uname -r)" = "$(linux-version list | linux-version sort | tail -n 1)"
  - run: readlink -e /usr/src/ofa_kernel/default/Module.symvers
  - load: nvidia-peermem
  - gpudirect: works
