summary: GPUDirect RDMA works after `apt install nvidia-driver`, with all that it recommends
reference: https://wiki.debian.org/NvidiaGraphicsDrivers
tags: [slow]
peer: healthy
given:
  - absent: [ofed, driver]
  - install: [ofed]
when:
  - {install: [driver-metapackage], recommends: true}
  - install: [fabricmanager]
  - reboot
then:
  - {run: nvidia-smi --list-gpus, output: "^GPU 0: "}
  - load: nvidia-peermem
  - gpudirect: works
