# Every cause that `doctor`, `explain` and a scenario can name. Among findings of one severity, an
# earlier cause ranks higher, so list each cause before the causes that it leads to.
#
#   meaning   one line
#   remedy    what to do, unless the finding has a more specific remedy
#   check     what confirms it, or tells it from its look-alikes
#   leads_to  causes that follow from it directly, and are folded under it
#   drains    whether an error takes a node out of service: at-once if NVIDIA prescribes a reset or
#             a repair, and if-it-lasts if the error keeps jobs from using the GPUs or their rails

device-missing:
  meaning: The node has fewer GPUs, NVSwitches or adapters than its machine profile or baseline
  remedy: Power the node off and on. If the device stays away, have it reseated or replaced.
  check: "lspci -d 10de:; lspci -d 15b3:; the BMC's event log"
  leads_to: [gpu-nic-distance, rdma-device-missing]
  drains: at-once
gpu-dropped-by-driver:
  meaning: This driver branch no longer supports the GPU
  remedy: Install the last branch that supports it, which is 580 for Maxwell, Pascal and Volta, and 470 for Kepler.
  check: "lspci -nn -d 10de:; dmesg | grep NVRM"
  leads_to: [wrong-module-flavour, driver-not-loaded, gpu-init-failed]
  drains: if-it-lasts
gpu-without-gpudirect:
  meaning: The GPU is a consumer model, on which NVIDIA disables GPUDirect RDMA
  remedy: Use a data-centre or RTX professional GPU. No driver or setting enables it on GeForce.
  check: nvidia-smi --query-gpu=name --format=csv
  leads_to: [bar1-too-small, gpu-nic-distance, peermem-not-loaded]

# Packages
repository-signature:
  meaning: The signature of a repository or a package cannot be verified
  remedy: Install the vendor's current signing key and name it in the source (signed-by= or gpgkey=). Do not use trusted=yes.
  check: apt-get update, or dnf makecache; compare the key id with the one that the vendor publishes
package-conflict:
  meaning: Two packages exclude each other, or ship the same file
  remedy: Remove the one of the two that you do not need, then repeat the install.
  check: apt-get --simulate install PACKAGE; dpkg --search FILE, or rpm --query --file FILE
  leads_to: [package-half-configured]
package-removal-cascade:
  meaning: An install or upgrade takes other packages away with it
  remedy: Answer no. Install OFED's members without ucx, sharp and hcoll, which displace the distribution's libucx0. If an upgrade removes the driver's modules, hold the driver's packages and the kernel that they build for.
  check: apt-get --simulate install PACKAGE | grep ^Remv
  leads_to: [module-not-built-for-kernel]
leftover-init-script:
  meaning: A maintainer script starts the init script of a program that is no longer installed
  remedy: systemctl disable --now iwpmd; rm /etc/init.d/iwpmd; dpkg --configure --pending
  check: ls -l /etc/init.d/iwpmd /usr/sbin/iwpmd
  leads_to: [package-half-configured]

# Building modules
dkms-stale-tree:
  meaning: What a removed version left under /var/lib/dkms stops dkms
  remedy: rm -r /var/lib/dkms/MODULE/VERSION && dkms autoinstall
  check: ls -lL /var/lib/dkms/*/*/source/dkms.conf
  leads_to: [dkms-build-failed, package-half-configured, module-not-built-for-kernel]
dkms-dependency-missing:
  meaning: A module's dkms.conf names a module that DKMS does not have, so DKMS builds it for no new kernel
  remedy: Name the installed module in /var/lib/dkms/MODULE/VERSION/source/dkms.conf, as in BUILD_DEPENDS[0]=nvidia-current-open. Then run dpkg --configure --pending. An upgrade of the module's package undoes this; /etc/dkms/MODULE.conf lasts, but takes a DKMS later than 3.1.4.
  check: grep BUILD_DEPENDS /var/lib/dkms/*/*/source/dkms.conf; dkms status
  leads_to: [package-half-configured]
kernel-headers-missing:
  meaning: The kernel's headers are not installed, so no module can be built for it
  remedy: Install linux-headers-KERNEL (deb) or kernel-devel-KERNEL (rpm), then run dkms autoinstall -k KERNEL.
  check: ls /lib/modules/$(uname -r)/build/Makefile
  leads_to: [dkms-build-failed, package-half-configured, module-not-built-for-kernel]
compiler-mismatch:
  meaning: A module fails to build with a compiler other than the kernel's
  remedy: Install the compiler that /proc/version names, and build with it, as in CC=gcc-12 dkms autoinstall.
  check: cat /proc/version; cc --version
  leads_to: [dkms-build-failed, package-half-configured, module-not-built-for-kernel]
module-license-conflict:
  meaning: A module that needs GPL-only symbols may not link to the proprietary driver
  remedy: Change to NVIDIA's open kernel modules, then rebuild the module that was refused.
  check: modinfo --field=license nvidia
  leads_to: [dkms-build-failed, gds-driver-unsupported, gdrdrv-not-loaded, peermem-not-loaded]
dkms-build-failed:
  meaning: A module's build failed
  remedy: Read the first error in /var/lib/dkms/MODULE/VERSION/build/make.log. A kernel newer than the module supports is the usual reason.
  check: dkms status
  leads_to: [package-half-configured, module-not-built-for-kernel]

# Loading modules
module-signature-rejected:
  meaning: The kernel loads only modules signed with a key that it trusts, and this one is not
  remedy: mokutil --import /var/lib/dkms/mok.pub, then reboot and confirm at the console. Or install the distribution's signed modules.
  check: mokutil --sb-state; cat /sys/kernel/security/lockdown; modinfo --field=signer MODULE
  leads_to: [driver-not-loaded, peermem-not-loaded, gdrdrv-not-loaded, gds-driver-unsupported, ofed-not-started]
module-symbol-mismatch:
  meaning: A module was built against another build of the module whose symbols it uses
  remedy: Rebuild it against what is installed now, with dkms build --force and dkms install --force. Replace nv_peer_mem by nvidia-peermem.
  check: dmesg | grep 'disagrees about version'; readlink -f /usr/src/ofa_kernel/default
  leads_to: [peermem-not-loaded, gdrdrv-not-loaded, gds-driver-unsupported, driver-not-loaded, package-half-configured]
package-half-configured:
  meaning: An install failed or was interrupted, and left packages unconfigured
  remedy: Fix the first error of that install, then run dpkg --configure --pending && apt-get --fix-broken install.
  check: dpkg --audit
  leads_to: [module-not-built-for-kernel]
module-not-built-for-kernel:
  meaning: The running kernel, or the one that boots next, has no NVIDIA or OFED module
  remedy: Install that kernel's headers, then run dkms autoinstall -k KERNEL.
  check: dkms status; find /lib/modules -name 'nvidia*.ko*'
  leads_to: [driver-not-loaded, peer-memory-api-missing, peermem-not-loaded]
module-alias-missing:
  meaning: The module is built under another name, and no modprobe rule maps its usual name to it
  remedy: apt-get install libcuda1, which selects the nvidia alternative and with it the rules.
  check: modprobe --showconfig | grep '^install nvidia '; modinfo nvidia-current
  leads_to: [driver-not-loaded]
module-shadowed:
  meaning: Two copies of a module are installed, and modprobe picks the wrong one
  remedy: Remove the package that owns the unwanted copy, then run depmod.
  check: find /lib/modules/$(uname -r) -name 'nvidia.ko*'; modinfo --filename nvidia
  leads_to: [driver-library-mismatch]
stale-initramfs:
  meaning: The initramfs loads another build of a module than the one that is installed
  remedy: update-initramfs -u -k all (or dracut --force --regenerate-all), then reboot.
  check: lsinitramfs /boot/initrd.img-$(uname -r) | grep -E 'nvidia|nvme|mlx'
  leads_to: [driver-library-mismatch, gsp-firmware-missing, ofed-not-started, gds-driver-unsupported]
gpu-bound-to-other-driver:
  meaning: Another driver, such as nouveau, nova or vfio-pci, holds the GPU
  remedy: Blacklist that driver in /etc/modprobe.d, rebuild the initramfs and reboot.
  check: "lspci -k -d 10de:"
  leads_to: [driver-not-loaded, gpu-init-failed]
  drains: if-it-lasts
wrong-module-flavour:
  meaning: This GPU needs the other flavour of the kernel modules, open or proprietary
  remedy: Install the open modules for Blackwell and Grace Hopper, and the proprietary ones for Volta and older. Then reboot.
  check: "cat /proc/driver/nvidia/version; lspci -nn -d 10de:"
  leads_to: [driver-not-loaded, gpu-init-failed]
  drains: if-it-lasts
driver-in-use:
  meaning: A module or a program keeps the driver from unloading
  remedy: Stop nvidia-persistenced, fabric manager, DCGM and all GPU jobs, and unload nvidia_peermem, nvidia_fs and gdrdrv. Or reboot.
  check: lsmod | grep ^nvidia; fuser --verbose /dev/nvidia*
  leads_to: [driver-library-mismatch]
driver-library-mismatch:
  meaning: The driver's libraries and its kernel module have different versions
  remedy: Reboot, or unload and reload the nvidia modules. If it remains, install one version of every driver package.
  check: cat /proc/driver/nvidia/version; readlink -f /usr/lib*/{,*/}libcuda.so.1
  leads_to: [gsp-firmware-missing, gpu-init-failed, fabricmanager-version-mismatch, nscq-version-mismatch]
  drains: if-it-lasts
gsp-firmware-missing:
  meaning: The driver cannot find its GSP firmware
  remedy: Install the firmware package of the driver's version, and rebuild the initramfs.
  check: ls /lib/firmware/nvidia/$(cat /sys/module/nvidia/version)
  leads_to: [gpu-init-failed]
gsp-firmware-mismatch:
  meaning: The GSP firmware belongs to another version of the driver
  remedy: Reinstall the firmware package at the driver's version, rebuild the initramfs and reboot.
  check: cat /sys/module/nvidia/version; ls /lib/firmware/nvidia
  leads_to: [gpu-init-failed]
driver-not-loaded:
  meaning: NVIDIA's kernel module is not loaded
  remedy: modprobe nvidia, and read dmesg if that fails.
  check: lsmod | grep ^nvidia; modprobe --dry-run --verbose nvidia
  leads_to: [fabricmanager-not-running, peermem-not-loaded, gdrdrv-not-loaded, gds-driver-unsupported]
  drains: if-it-lasts

# The GPU
gpu-xid:
  meaning: The driver reported an Xid error of a GPU, or an SXid of an NVSwitch
  remedy: Look the number up in NVIDIA's Xid catalogue. Drain the node and reset the GPU if it concerns hardware.
  check: dmesg | grep Xid; nvidia-bug-report.sh
  leads_to: [driver-unresponsive, gpu-init-failed, gpu-memory-remap-pending, nvlink-down]
  drains: at-once
gpu-memory-remap-pending:
  meaning: A row of a GPU's memory waits to be remapped, or could not be
  remedy: Drain the node and reset the GPU, which completes a pending remap. If a remap has failed, run NVIDIA's field diagnostic, and have the GPU replaced.
  check: nvidia-smi --query --display=ROW_REMAPPER
  drains: at-once
gpu-throttled:
  meaning: A hardware slowdown or the power brake holds a GPU's clocks down
  remedy: Check the node's power supplies and cooling, and read the BMC's event log.
  check: nvidia-smi --query --display=PERFORMANCE,TEMPERATURE,POWER
gpu-init-failed:
  meaning: The driver is loaded, but cannot bring a GPU up
  remedy: Read the NVRM lines in dmesg. Power-cycle the node; if that does not help, check the GPU's power, seating and BAR assignment.
  check: dmesg | grep NVRM; nvidia-smi --list-gpus
  drains: if-it-lasts
driver-unresponsive:
  meaning: nvidia-smi hangs, so the driver is stuck on a GPU
  remedy: Drain the node and reboot it. If GPUs only start slowly, enable nvidia-persistenced.
  check: dmesg | grep -E 'NVRM|blocked for more than'
  drains: if-it-lasts

# NVSwitch
fabricmanager-version-mismatch:
  meaning: Fabric manager's version is not the driver's, now or after a pending upgrade
  remedy: Install fabric manager at exactly the driver's version, and upgrade or hold the two together.
  check: nv-fabricmanager --version; cat /sys/module/nvidia/version
  leads_to: [fabricmanager-not-running]
fabricmanager-prerequisite-missing:
  meaning: Fabric manager lacks something that it needs to start, such as ib_umad or nvlsm
  remedy: modprobe ib_umad, install nvlsm and infiniband-diags, then systemctl restart nvidia-fabricmanager.
  check: journalctl --unit nvidia-fabricmanager
  leads_to: [fabricmanager-not-running]
fabricmanager-not-running:
  meaning: The machine has NVSwitches and no fabric manager, so CUDA fails with error 802
  remedy: Install fabric manager at the driver's version, then systemctl enable --now nvidia-fabricmanager.
  check: systemctl status nvidia-fabricmanager
  leads_to: [nvlink-down, nvlink-fabric-stale]
  drains: if-it-lasts
nvlink-down:
  meaning: A GPU has lost NVLinks that its siblings have
  remedy: Drain the node, and reset the GPUs or reboot. If the links stay down, have the GPU or its board checked.
  check: nvidia-smi nvlink --status; nvidia-smi topo -m
  leads_to: [nvlink-fabric-stale]
  drains: if-it-lasts
nvlink-fabric-stale:
  meaning: Fabric manager restarted without a GPU reset, or a GPU never registered with it
  remedy: Stop all GPU jobs and fabric manager, run nvidia-smi --gpu-reset, and start fabric manager again. Or reboot.
  check: nvidia-smi --query | grep -A 2 Fabric; journalctl --unit nvidia-fabricmanager
  drains: if-it-lasts
imex-channel-missing:
  meaning: NVLink across nodes lacks its IMEX daemon or channel
  remedy: Start nvidia-imex on every node of the job, and give the job a channel, as with NVreg_CreateImexChannel0=1 or the scheduler's IMEX plugin.
  check: ls /dev/nvidia-caps-imex-channels, inside the job; nvidia-imex-ctl -N
nscq-version-mismatch:
  meaning: The version of libnvidia-nscq is not the driver's
  remedy: Install libnvidia-nscq at exactly the driver's version.
  check: readlink -f /usr/lib*/{,*/}libnvidia-nscq.so.2; cat /sys/module/nvidia/version

# OFED and peer memory
ofed-module-in-use:
  meaning: openibd cannot unload the RDMA stack, because a module or a program holds it
  remedy: Stop or unload what holds it (often nvidia_peermem, opensm, nvme_rdma or rpcrdma) and restart openibd, or reboot.
  check: lsmod | grep -E '^(ib_core|ib_uverbs|rdma_cm) '; lsof /dev/infiniband/*
  leads_to: [ofed-not-started]
ofed-not-started:
  meaning: OFED is installed, but the kernel is not running its modules
  remedy: systemctl enable openibd && systemctl restart openibd, or rebuild the initramfs and reboot.
  check: lsmod | grep mlx_compat; systemctl status openibd
  leads_to: [peer-memory-api-missing, rdma-device-missing]
peer-memory-api-missing:
  meaning: The RDMA core has no peer-memory interface for nvidia-peermem to register with
  remedy: Install OFED and rebuild NVIDIA's modules, or use dma-buf with the open driver.
  check: grep ib_register_peer_memory_client /proc/kallsyms
  leads_to: [peermem-not-loaded]
peermem-built-without-ofed:
  meaning: nvidia-peermem was compiled before OFED was there, and so cannot do anything
  remedy: dkms build --force MODULE/VERSION && dkms install --force MODULE/VERSION, for the NVIDIA module in `dkms status`.
  check: modprobe --dump-modversions PATH-OF-nvidia-peermem.ko | grep ib_register_peer_memory_client
  leads_to: [peermem-not-loaded]
peermem-duplicate:
  meaning: The old nv_peer_mem is installed beside nvidia-peermem, and only one can register
  remedy: Purge nvidia-peer-memory and nvidia-peer-memory-dkms, then modprobe nvidia-peermem.
  check: lsmod | grep -E 'nv_peer_mem|nvidia_peermem'; dkms status
  leads_to: [peermem-not-loaded]
peermem-not-loaded:
  meaning: No peer-memory client is loaded, and dma-buf cannot stand in
  remedy: modprobe nvidia-peermem && echo nvidia-peermem >/etc/modules-load.d/nvidia-peermem.conf
  check: lsmod | grep -E 'nvidia_peermem|nv_peer_mem'
  leads_to: [remote-transport-missing]
  drains: if-it-lasts
peermem-lost-at-reboot:
  meaning: Nothing loads the peer-memory client at boot, so the next reboot ends GPUDirect RDMA
  remedy: echo nvidia-peermem >/etc/modules-load.d/nvidia-peermem.conf
  check: grep -r peermem /etc/modules /etc/modules-load.d /etc/systemd/system
peermem-not-detected:
  meaning: peermem is loaded, but this version of NCCL or NVSHMEM looks for it in the wrong place
  remedy: Upgrade to NCCL 2.23 or a current NVSHMEM, which also accept /sys/module/nvidia_peermem, or use dma-buf.
  check: ls /sys/kernel/mm/memory_peers /sys/module/nvidia_peermem/version
  leads_to: [remote-transport-missing]
devx-umem-unsupported:
  meaning: GPU memory is registered as DevX umem, which nv_peer_mem does not serve
  remedy: Register it with ibv_reg_mr (for UCX, set UCX_IB_MLX5_DEVX=no), or change to nvidia-peermem.
  check: lsmod | grep nv_peer_mem; try ib_write_bw --use_cuda=0, which calls ibv_reg_mr
dmabuf-unsupported:
  meaning: GPU memory is registered as a dma-buf, which the driver, kernel or provider cannot do
  remedy: Use the open driver on Linux 5.12 or later with rdma-core 34 or later. Or load nvidia-peermem and set NCCL_DMABUF_ENABLE=0.
  check: cat /proc/driver/nvidia/version; uname -r
vmm-memory-not-registrable:
  meaning: Memory from CUDA's VMM calls was made without the flag that RDMA needs
  remedy: Set allocFlags.gpuDirectRDMACapable for cuMemCreate. In PyTorch, take expandable_segments out of PYTORCH_CUDA_ALLOC_CONF.
  check: Run again with memory from cudaMalloc, as ib_write_bw --use_cuda=0 does
gpu-pin-unaligned:
  meaning: A pin's address or length is no multiple of the GPU's page
  remedy: Round the address down and the length up to 64 KiB, or upgrade to a GDRCopy or library that does.
  check: dmesg | grep 'not aligned'

# PCI
bar1-too-small:
  meaning: BAR1 is too small to map the GPU memory that is registered
  remedy: Enable Resizable BAR and Above 4G Decoding in the firmware, or register less at a time.
  check: nvidia-smi --query --display=MEMORY
  drains: if-it-lasts
acs-redirect:
  meaning: ACS on a PCIe bridge sends the traffic between GPU and NIC through the CPU
  remedy: With ConnectX-8 or later, or with ATS for virtual machines, run rdma-core's `rdma_topo check`, since those need some of ACS. Otherwise turn ACS off in the firmware, or for each bridge on the path with setpci -s BRIDGE ECAP_ACS+6.w=0:1d.
  check: lspci -vvv | grep ACSCtl, as root
  drains: if-it-lasts
iommu-translating:
  meaning: The IOMMU translates the DMA between GPU and NIC
  remedy: Boot with iommu=pt, or with the IOMMU off.
  check: cat /sys/kernel/iommu_groups/*/type | sort | uniq -c
gpu-nic-distance:
  meaning: A GPU shares no PCIe switch with a NIC, so libraries do not use GPUDirect RDMA for it
  remedy: Put a NIC on the GPU's PCIe switch. NCCL_NET_GDR_LEVEL=PHB or SYS forces it, often at a loss.
  check: nvidia-smi topo -m
pcie-link-degraded:
  meaning: The PCIe link of a GPU, a NIC or a switch above one is narrower or slower than it can be
  remedy: Reseat the card and its riser, and check the slot's lanes and its speed in the firmware.
  check: lspci -vv -s DEVICE | grep -E 'LnkCap|LnkSta', under load

# Verbs and the fabric
adapter-firmware-fault:
  meaning: An adapter's firmware has hung or asserted
  remedy: Reset the adapter with mlxfwreset, or power the node off and on. If it happens again, update the firmware and check the adapter's cooling.
  check: dmesg | grep mlx5_core; devlink health
  leads_to: [rdma-device-missing, link-down]
  drains: if-it-lasts
rdma-device-missing:
  meaning: There is no RDMA adapter, or its driver has made no RDMA device
  remedy: modprobe mlx5_ib, and read dmesg if no device appears.
  check: "lspci -k -d 15b3:; ls /sys/class/infiniband"
  leads_to: [remote-transport-missing]
  drains: if-it-lasts
container-lacks-device:
  meaning: A container was not given the device, or has lost it
  remedy: Start it with --device /dev/infiniband and --gpus, or request both resources for the pod. Name each /dev/nvidia* with --device too, or use CDI, so that systemd's reload does not take them away.
  check: ls /dev/infiniband /dev/nvidia*, inside the container and on the host
  leads_to: [remote-transport-missing]
rdma-device-renamed:
  meaning: A setting names RDMA devices, and no device has such a name
  remedy: Use the present names, or keep the kernel's with NAME_KERNEL in a copy of 60-rdma-persistent-naming.rules in /etc/udev/rules.d.
  check: ls /sys/class/infiniband; grep NCCL_IB_HCA /etc/nccl.conf
libibverbs-missing:
  meaning: libibverbs cannot be loaded
  remedy: Install libibverbs1 and ibverbs-providers (deb) or libibverbs (rpm), inside the container if there is one.
  check: ldconfig -p | grep libibverbs
  leads_to: [verbs-providers-missing, remote-transport-missing]
verbs-provider-abi-mismatch:
  meaning: libibverbs and its providers come from different builds of rdma-core
  remedy: Install both from one source, and take other copies of libibverbs off LD_LIBRARY_PATH.
  check: ldd $(command -v ibv_devinfo); ls /usr/lib*/{,*/}libibverbs
  leads_to: [verbs-providers-missing, remote-transport-missing]
verbs-providers-missing:
  meaning: libibverbs has no provider for the RDMA device, so programs see no device
  remedy: Install ibverbs-providers (deb) or libibverbs (rpm), inside the container if there is one.
  check: ibv_devices; ls /etc/libibverbs.d /sys/class/infiniband
  leads_to: [remote-transport-missing]
verbs-provider-leftover:
  meaning: A file in /etc/libibverbs.d names a provider that is gone, which causes a warning and no more
  remedy: Delete that provider's file from /etc/libibverbs.d.
  check: ibv_devices still lists your devices
memlock-limit:
  meaning: The limit on locked memory is too low to register buffers
  remedy: Set memlock to unlimited in /etc/security/limits.d, LimitMEMLOCK=infinity for a service, or --ulimit memlock=-1 for a container.
  check: ulimit -l, inside the job
link-down:
  meaning: An RDMA port is down
  remedy: Check the cable and the switch's port. For RoCE, bring the interface up.
  check: ibstat; rdma link
  leads_to: [remote-transport-missing, rail-unreachable]
  drains: if-it-lasts
subnet-manager-missing:
  meaning: No subnet manager runs on the InfiniBand fabric, so ports stay in Init
  remedy: Start one, on the switch or on one host with systemctl enable --now opensm (opensmd in OFED).
  check: sminfo; ibstat
  leads_to: [remote-transport-missing, rail-unreachable]
  drains: if-it-lasts
subnet-manager-lacks-ndr:
  meaning: The subnet manager is too old for the fabric's NDR links
  remedy: Run OFED's opensm, or the switch's own subnet manager.
  check: opensm --version; ibstat | grep Rate
subnet-manager-duplicate:
  meaning: More than one subnet manager runs on the fabric
  remedy: Stop all but one, unless the others are meant to stand by with a lower priority.
  check: sminfo; saquery -s
route-missing:
  meaning: The switches' tables do not lead from every InfiniBand adapter to every other
  remedy: Read opensm's log for a routing engine that failed, and have it sweep again with pkill -HUP opensm.
  check: ibtracert FROM_LID TO_LID; dump_fts
  leads_to: [rail-unreachable]
transfers-fail:
  meaning: GPUDirect RDMA fails between this node and others that work among themselves
  remedy: Look at the rails that are named, from the adapter and its cable to the switch's port.
  check: gdrlab run --inventory FILE --nodes NODE datapath/write
  drains: at-once
roce-gid-mismatch:
  meaning: The RoCE GID in use cannot reach the peer
  remedy: Choose the RoCE v2 GID of the interface's IP address on both sides, as with NCCL_IB_GID_INDEX.
  check: show_gids; ib_write_bw -x INDEX between the two nodes
rail-unreachable:
  meaning: Two adapters that were paired cannot reach each other
  remedy: Check both cables and the switches between them. If the rails are separate networks, pair only like rails, as with NCCL_CROSS_NIC=0.
  check: ib_write_bw -d ADAPTER, between just those two adapters
link-degraded:
  meaning: An RDMA link is narrower or slower than it can be, counts errors, or keeps going down
  remedy: Reseat or replace the cable, then clear the counters and watch them.
  check: iblinkinfo; ibqueryerrors

# Storage, GDRCopy and applications
gds-driver-unsupported:
  meaning: GPUDirect Storage falls back to copying, since nvidia-fs or a storage driver built for it is not loaded
  remedy: Install nvidia-fs and OFED's mlnx-nvme-dkms or mlnx-nfsrdma-dkms, rebuild the initramfs and reboot.
  check: gdscheck -p; grep register_nvfs_dma_ops /proc/kallsyms
gdrdrv-not-loaded:
  meaning: GDRCopy's module is not loaded
  remedy: Install gdrdrv-dkms, then /etc/init.d/gdrdrv start (or insmod.sh in GDRCopy's source).
  check: lsmod | grep gdrdrv
  leads_to: [gdrdrv-node-missing]
gdrdrv-node-missing:
  meaning: /dev/gdrdrv is absent, or has another driver's major number
  remedy: rm -f /dev/gdrdrv; mknod -m 666 /dev/gdrdrv c $(awk '$2 == "gdrdrv" {print $1}' /proc/devices) 0
  check: ls -l /dev/gdrdrv; grep gdrdrv /proc/devices
ibgda-unavailable:
  meaning: The driver's options keep a GPU from ringing the adapter's doorbell
  remedy: Add `options nvidia NVreg_EnableStreamMemOPs=1 NVreg_RegistryDwords="PeerMappingOverride=1;"` to /etc/modprobe.d, rebuild the initramfs and reboot. Or install GDRCopy, with which the CPU rings it.
  check: grep RegistryDwords /proc/driver/nvidia/params
  leads_to: [remote-transport-missing]
ucx-without-cuda:
  meaning: UCX was built or packaged without CUDA
  remedy: Install ucx-cuda from HPC-X or DOCA, or build UCX with --with-cuda. Leave cuda_copy in UCX_TLS.
  check: ucx_info -d | grep cuda
shm-too-small:
  meaning: /dev/shm is too small for NCCL
  remedy: Start the container with --shm-size=1g or --ipc=host. In Kubernetes, mount an emptyDir with the medium Memory there.
  check: df -h /dev/shm, inside the job
launcher-missing:
  meaning: Nothing here can start a job across nodes
  remedy: Install Hydra, an MPI, or Slurm with PMI, and choose the matching NVSHMEM_BOOTSTRAP.
  check: command -v nvshmrun mpirun; srun --mpi=list
remote-transport-missing:
  meaning: NVSHMEM or NCCL has no transport to the other node
  remedy: Make sure of libibverbs, an active port, and peermem or dma-buf on every node. `gdrlab doctor` checks all three.
  check: Run again with NVSHMEM_DEBUG=INFO or NCCL_DEBUG=INFO, and see why each transport is passed over

differs-from-baseline:
  meaning: The node differs from a good one in a way that no other cause names
  remedy: Bring it into line with the baseline. If the change is meant, capture a new baseline.
  check: gdrlab doctor --from BASELINE
