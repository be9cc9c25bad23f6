summary: nvidia-fs registers with OFED's drivers after the node is provisioned again
tags: [slow]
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
  - image: reprovision
then:
  - gds: [nvme, nvme_rdma, rpcrdma]
known_breakage:
  at: gds
  symptom: has not registered with nvme, nvme_rdma, rpcrdma
  cause: gds-driver-unsupported
  remedy:
    - install: [gds-drivers]
    - image: capture
    - image: new-ramdisk
  resume: reprovision
