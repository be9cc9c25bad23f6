# The packages rebuild the node's own initramfs, but the node boots the head node's ramdisk.
summary: nvidia-fs registers with nvme once OFED's drivers are captured in the image
requires: nvme
given:
  - install: [ofed]
  - install: [open-driver]
  - run: echo nvme >>/etc/initramfs-tools/modules; update-initramfs -u
  - install: [nvidia-fs]
  - run: printf '%s\n' nvidia-peermem nvidia-fs nvme-rdma nvmet rpcrdma >/etc/modules-load.d/gds.conf
  # Without this the node has a second fault: see upgrade/kernel-with-nvidia-fs.
  - run: echo 'BUILD_DEPENDS[0]=nvidia-current-open' >>/var/lib/dkms/${nvidia-fs.dkms}/source/dkms.conf
when:
  - image: clone
  - image: assign
  - install: [gds-drivers]
  - image: capture
  - image: reprovision
then:
  - gds: [nvme_rdma, rpcrdma]
  - {gds: [nvme], id: local-disk}
known_breakage:
  at: local-disk
  symptom: has not registered with nvme
  cause: gds-driver-unsupported
  remedy:
    - image: new-ramdisk
  resume: reprovision
