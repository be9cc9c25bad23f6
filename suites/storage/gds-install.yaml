summary: GPUDirect Storage installs through a cluster manager's image
emulated: The drivers registered, and no I/O went to GPU memory.
tags: [slow]
requires: nvme
exercises: [nvidia-fs-dkms, "/usr/src/nvidia-fs-*", gds-tools, "libcufile*"]
given:
  - absent: [gds-drivers, nvidia-fs]
  - use: open-driver-on-ofed
  - {initramfs: update, add: nvme}
when:
  - image: clone
  - image: assign
  - image-kernel: newest
  - image-parameters: iommu=off
  - load-at-boot: [nvidia-peermem, nvidia-fs, nvme-rdma, nvmet, rpcrdma]
  - install: [gds-drivers/release]
  - install: [nvidia-fs, gds-tools]
  - image: capture
  - image: new-ramdisk
  - image: reprovision
then:
  - run: grep -w iommu=off /proc/cmdline
  - gds: [nvme, nvme_rdma, rpcrdma]
  - run: 'grep "PeerDirect Supported: True" /proc/driver/nvidia-fs/stats'
  - use: gdscheck
  - run: |
      disk=$(echo /dev/disk/by-id/nvme-*gdrlab-scratch); test -b "$disk"
      head -c 4M /dev/urandom >/run/written
      dd if=/run/written of="$disk" bs=1M oflag=direct
      dd if="$disk" bs=1M count=4 iflag=direct | cmp - /run/written
  - ruled-out: gds-driver-unsupported
