# The GPU and its PCIe path

terms:
  geforce:
    - (NVIDIA|\[NVIDIA|Name :) GeForce
    - GeForce (RTX|GTX|GT) \d
    - NVIDIA (TITAN|RTX [2-5]0[5-9]0\D)
  no_gpudirect:
    - RDMA is not supported or not enabled
    - Fail(ed)? to Allocate GPU Payload memory
    - check_gdr_support\(dev\)\) == \(true\)" failed
    - does not support GPUDirect RDMA
    - GPU ?Direct RDMA (is )?not supported (on|by|for) (this|the|your|device|GPU)
    - GPU_DIRECT_RDMA_SUPPORTED ([:=]|is) (0|false)
    - nvidia_p2p_get_pages(_persistent)?\(<<gap>> failed \[ret = -22\]
    - 'nvidia-fs MAP ioctl failed : ioctl_return: -22'
    - (error|Error ret) -22 (while calling|invoking) nvidia_p2p_get_pages
    - GPUDirect RDMA (is )?(not supported|unsupported)(\.|!|,|:)
    - (does not|doesn't) support GPU ?Direct
    - gdr_pin_buffer\(<<gap>>\) == \(0\)" failed
    - gdr_pin_buffer failed[!.,:]? (error:|ret:?|length \d+ ret:) (Invalid argument|22\D)
    - 'pin ret: 22\D'
  unaligned_pin: address or length (are|is) not aligned

signatures:
  # Messages with the number of an Xid or SXid are classed by framework/diagnosis/xids.yaml.
  - cause: gpu-xid
    match:
      - GPU has fallen off the bus
      - Timeout (after \d+s of )?waiting for RPC (response )?from (GPU\d+ )?GSP
    examples:
      - "NVRM: Xid (PCI:0000:b1:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus."
      - "NVRM: Xid (PCI:0000:18:00): 119, pid=2211, name=nvidia-smi, Timeout after 6s of waiting for RPC response from GPU0 GSP"
    healthy:
      - 'r8169 0000:05:00.0 eth0: RTL8168h/8111h, 00:00:5e:00:53:01, XID 541, IRQ 130'
      - 'nvidia-nvswitch0: SXid (PCI:0000:c4:00.0): 12028, Non-fatal, Link 32 egress non-posted PRIV error'

  # The driver says this at its probe, where it reports no Xid (nv-pci.c).
  - cause: [gpu-init-failed, gpu-xid]
    match: fallen off the bus and is not responding
    check: "lspci -d 10de:, after the node was powered off and on; journalctl -k -b -1 | grep Xid"
    examples: |
      NVRM: (PCI ID: 10de:26b5) installed in this system has
      NVRM: fallen off the bus and is not responding to commands.

  - cause: gpu-xid
    severity: warning
    match: DCGM_FR_XID_ERROR
    examples: 'Error code: DCGM_FR_XID_ERROR'

  - cause: gpu-xid
    certain: false
    match:
      - uncorrectable (ECC error encountered|NVLink error detected)
      - GPU is lost\. Reboot the system
    examples: "RuntimeError: CUDA error: uncorrectable ECC error encountered"

  - cause: gpu-init-failed
    match:
      - RmInitAdapter failed
      - rm_init_adapter failed
      - This PCI I/O region assigned to your NVIDIA device is invalid
    examples: "NVRM: GPU 0000:98:00.0: RmInitAdapter failed! (0x62:0x65:1792)"

  - cause: [gpu-xid, gpu-init-failed]
    match:
      - Unable to determine the device handle for GPU
      - GPU requires reset
      - NVML_ERROR_GPU_IS_LOST
    check: dmesg | grep NVRM; Xid 79 means that the GPU has left the bus
    examples: 'Unable to determine the device handle for GPU0000:b1:00.0: Unknown Error'

  - cause: driver-unresponsive
    match: task (nvidia-smi|nvidia-persiste|nv-hostengine):\d+ blocked for more than
    examples: "INFO: task nvidia-smi:40212 blocked for more than 120 seconds."

  # From nvidia-smi's --query and CSV, DCGM's dcgm_errors.h, and its diagnostic's details.
  - cause: gpu-throttled
    severity: warning
    match:
      - 'HW (Thermal |Power Brake )?Slowdown : Active'
      - clocks_(event|throttle)_reason_hw_(thermal_|power_brake_)?slowdown:( either)? the
      - clocks_(event|throttle)_reasons\.hw_(thermal_|power_brake_)?slowdown Active
      - clocks_(event|throttle)_reasons\.hw_(thermal_|power_brake_)?slowdown (\w{1,40}(:\w+:\w+\.\d)?, )+Active
    examples:
      - "HW Slowdown : Active\n  HW Thermal Slowdown : Not Active\n  HW Power Brake Slowdown : Active"
      - "clocks_event_reason_hw_power_brake_slowdown: the power brake assertion has triggered."
      - "index, clocks_throttle_reasons.hw_slowdown\n0, Not Active\n1, Active"
    healthy:
      - "SW Power Cap : Active\nHW Slowdown : Not Active\n  HW Thermal Slowdown : Not Active"
      - "index, clocks_throttle_reasons.hw_slowdown\n0, Not Active\n1, Not Active"

  # From nvidia-smi, with the retired pages of Volta and older, and from DCGM's dcgm_errors.h.
  - cause: gpu-memory-remap-pending
    match:
      - 'Uncorrectable Error : \d+ (Inactive Uncorrectable Error : \d+ )?Pending : Yes'
      - 'Remapping Failure Occurred : Yes'
      - 'Pending Page Blacklist : Yes'
      - <remapped_row_(pending|failure)>Yes
      - had memory errors and row remappings are pending
      - memory errors and row remapping failed
      - exceeded uncorrectable row remap limit
      - A pending retired page has been detected
      - DCGM_FR_(PENDING_ROW_REMAP|ROW_REMAP_FAILURE)
    examples:
      - "Remapped Rows\n  Correctable Error : 0\n  Uncorrectable Error : 2\n  Pending : Yes"
      - GPU 5 had uncorrectable memory errors and row remapping failed.
    healthy:
      - "Uncorrectable Error : 2\n  Pending : No\n  Remapping Failure Occurred : No"
      - "ECC Mode\n  Current : Enabled\n  Pending : Enabled"

  # From the driver's nv-p2p.c. The callers then fail with EINVAL, as they do on a GeForce.
  - cause: gpu-pin-unaligned
    match: <<unaligned_pin>>
    examples: |
      NVRM: Invalid argument in nv_p2p_get_pages,address or length are not aligned address=0x7f2e00000, length=0x10008
      gdrdrv:__gdrdrv_pin_buffer:nvidia_p2p_get_pages(va=7f2e00000 len=65544 p2p_token=0 va_space=0) failed [ret = -22]

  - cause: gpu-without-gpudirect
    match: [<<no_gpudirect>>, <<gpu_registration_failed>>]
    with: <<geforce>>
    examples:
      - |
        RDMA is not supported or not enabled, status = 0 val = 0
        |   0  NVIDIA GeForce ...  On   | 00000000:26:00.0  On |                  N/A |
      - |
        [pid = 4869, dev = 0] device name = [NVIDIA GeForce RTX 4090]
        Couldn't allocate MR with error=14

  - cause: [gpu-without-gpudirect, peermem-not-loaded]
    match: <<no_gpudirect>>
    unless: <<unaligned_pin>>
    check: nvidia-smi --query-gpu=name --format=csv; a GeForce card cannot do it, whatever is loaded
    examples:
      - RDMA is not supported or not enabled, status = 0 val = 0
      - "gdrdrv:__gdrdrv_pin_buffer:nvidia_p2p_get_pages(va=7ff512200000 len=65536 p2p_token=0 va_space=0) failed [ret = -22]"
      - "nvidia-fs:nvfs_pin_gpu_pages:1292 Error ret -22 invoking nvidia_p2p_get_pages"
      - Assertion "(gdr_pin_buffer(g, d_A, size, 0, 0, &mh)) == (0)" failed at sanity.cpp:344

  - cause: gpu-without-gpudirect
    match:
      - GPU index \d+ (NVIDIA )?GeForce <<gap>> (Model Not Supported|not supported)
      - GPUDirect Storage not supported on current GPU
      - CU_FILE_DEVICE_NOT_SUPPORTED
    examples:
      - 'GPU index 0 NVIDIA GeForce RTX 3090: Model Not Supported'
      - 'cuFileBufRegister error: GPUDirect Storage not supported on current GPU'

  - cause: gpu-without-gpudirect
    severity: info
    match: <<geforce>>
    with: [ConnectX, <<peermem>>, NET/IB, gdrdrv]
    examples: |
      25:00.0 Ethernet controller: Mellanox Technologies MT28800 Family [ConnectX-5 Ex]
      26:00.0 VGA compatible controller: NVIDIA Corporation GA102 [GeForce RTX 3090] (rev a1)

  - supports: gpu-without-gpudirect
    match: <<geforce>>
  - contradicts: gpu-without-gpudirect
    match:
      - 'NVIDIA (A100|A800|H100|H800|H20|B200|GH200|GB200|L40|A40|RTX A\d{4})'
      - 'Tesla [VPTK]\d'

  - cause: bar1-too-small
    match:
      - Inc-bar-usage failed
      - nvidia_p2p_get_pages(_persistent)?\(<<gap>> failed \[ret = -12\]
      - (error|Error ret) -12 (while calling|invoking) nvidia_p2p_get_pages
      - (insufficient|not enough|out of) BAR1
      - 'pin ret: 12\D'
      - gdr_pin_buffer failed[!.,:]? (error:|ret:?|length \d+ ret:) (Cannot allocate memory|12\D)
      - BAR1? (space|memory|size|aperture) (is )?(exhausted|too small|insufficient|exceeded)
      - exceeds (the )?(available |free )?BAR1
    examples:
      - "nvidia-peermem nv_mem_get_pages:196 ERROR error -12 while calling nvidia_p2p_get_pages()"
      - "ERROR  0:1072 Inc-bar-usage failed: size 524288000 remaining bytes 281018368"
      - |
        ERR:  ioctl error (errno=12)
        pin ret: 12
        ERR:  mh is mapped already

  - cause: bar1-too-small
    certain: false
    match:
      - "dmaAllocMapping_GM107: can't alloc VA space for mapping"
      - NV_ERR_NO_MEMORY\] <<few>> returned from (kbusMapFb|reusemappingdbMap)
      - 'ERR: ioctl error \(errno=12\)'
    examples:
      - "NVRM: dmaAllocMapping_GM107: can't alloc VA space for mapping."
      - 'NVRM: Assertion failed: Out of memory [NV_ERR_NO_MEMORY] (0x00000051) returned from kbusMapFbAperture_HAL'

  - cause: bar1-too-small
    severity: info
    supports: bar1-too-small
    match: ['BAR1 Memory Usage Total : (128|256) MiB', 'bar size \(MiB\): (128|256)\D']
    examples: "    BAR1 Memory Usage\n        Total                             : 256 MiB"
    healthy: "    BAR1 Memory Usage\n        Total                             : 262144 MiB"

  # A message alone does not say whether the bridge lies between a GPU and a NIC.
  - cause: acs-redirect
    about: path
    certain: false
    severity: warning
    supports: acs-redirect
    match:
      - 'ACSCtl: SrcValid\+? TransBlk\+? (ReqRedir\+|ReqRedir- CmpltRedir\+)'
      - Found ACS enabled for switch
      - ACS redirect is set between the client and provider
      - ACS (is )?enabled (on|for) (PCI|bridge|switch|device|\d)
      - 'ACSCtl: <<few>> ReqRedir\+'
    unless: # ATS and Data Direct need some redirection.
      - 'ACSCtl: SrcValid\+ TransBlk- ReqRedir\+ CmpltRedir\+ UpstreamFwd\+ EgressCtrl- DirectTrans\+'
      - 'ACSCtl: SrcValid\+ TransBlk- ReqRedir- CmpltRedir\+ UpstreamFwd\+'
    check: lspci -tv shows whether this bridge lies between a GPU and its NIC or drive; elsewhere it does no harm
    examples:
      - "\t\tACSCtl:\tSrcValid+ TransBlk- ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl- DirectTrans-"
      - Found ACS enabled for switch 0000:87:09.0
      - 'ACSCtl: SrcValid+ ... ReqRedir+ CmpltRedir+'
    healthy:
      - |
        ACSCap: SrcValid+ TransBlk+ ReqRedir+ CmpltRedir+ UpstreamFwd+ EgressCtrl+ DirectTrans+
        ACSCtl: SrcValid- TransBlk- ReqRedir- CmpltRedir- UpstreamFwd- EgressCtrl- DirectTrans-

  - cause: iommu-translating
    match:
      - '(nvidia|mlx5_core|nvme) <<pci>>: (AMD-Vi: )?Event logged \[IO_PAGE_FAULT'
    examples: "mlx5_core 0000:c1:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0045 address=0x28000000000 flags=0x0020]"

  - cause: iommu-translating
    certain: false
    severity: warning
    supports: iommu-translating
    about: path
    match:
      - 'DMAR: ?\[DMA (Read|Write)<<few>>\] Request device'
      - 'AMD-Vi: Event logged \[IO_PAGE_FAULT'
      - 'arm-smmu-v3<<few>>: event:? (0x10|F_TRANSLATION)'
      - 'DMAR: \[fault reason (0x)?0[1256]\]'
      - PTE (Read|Write) access is not set
      - IO_PAGE_FAULT (device|domain)=
    check: lspci -s DEVICE, for the address in the message; it matters if that is a GPU, a NIC or an NVMe drive
    examples:
      - 'DMAR: [DMA Write NO_PASID] Request device [3b:00.0] fault addr 0x38e000000000 [fault reason 0x05] PTE Write access is not set'
      - 'DMAR: [fault reason 05] PTE Write access is not set'
    healthy:
      - |
        DMAR: DRHD: handling fault status reg 2
        DMAR: [INTR-REMAP] Request device [f0:1f.0] fault index 0x0

  # The kernel names a default domain even when there is no IOMMU.
  - cause: iommu-translating
    certain: false
    severity: info
    supports: iommu-translating
    match: 'Default domain type: Translated'
    with: [Adding to iommu group, 'DMAR: IOMMU enabled']
    examples: "iommu: Default domain type: Translated\npci 0000:3b:00.0: Adding to iommu group 41"
    healthy: "iommu: Default domain type: Translated"

  - cause: iommu-translating
    certain: false
    severity: info
    match: ['IOMMU: Pass-through or enabled', GDS is not guaranteed to work functionally]
    examples: "IOMMU: Pass-through or enabled"

  - contradicts: iommu-translating
    match: ['Default domain type: Passthrough', 'IOMMU: disabled', iommu=(pt|off)]

  # On Grace the GPU has its own link to the CPU, and needs no switch.
  - cause: gpu-nic-distance
    severity: warning
    match: GPU0 (GPU\d+)* (NIC0|mlx|ib|roce|hfi|bnxt|irdma|rdma)
    reader: gpus-far-from-nics
    unless: NVIDIA (GH200|GB200|GB300|GB10)
    examples:
      - |
        GPU0 GPU1 mlx5_0 CPU Affinity NUMA Affinity
        GPU0 X SYS SYS 0-63 N/A
        GPU1 SYS X PHB 0-63 N/A
        mlx5_0 SYS PHB X
      - "\tGPU0\tGPU1\tNIC0\tNIC1\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\nGPU0\t X \tNV12\tPXB\tNODE\t0-31\t0\t\tN/A\nGPU1\tNV12\t X \tSYS\tNODE\t32-63\t1\t\tN/A\n"
    healthy:
      - "\tGPU0\tGPU1\tNIC0\tNIC1\tCPU Affinity\nGPU0\t X \tNV18\tPIX\tSYS\t0-55\nGPU1\tNV18\t X \tSYS\tPXB\t56-111\nNIC0\tPIX\tSYS\t X \tSYS\n"
      - "GPU0 GPU1 NIC0 NIC1 CPU Affinity\nGPU0 X SYS NODE SYS 0-31\nGPU1 SYS X SYS NODE 32-63\n"
      - "GPU0 GPU1 NIC0 CPU Affinity NUMA Affinity GPU NUMA ID\nGPU0 X NV18 SYS 0-71 0 2\nGPU1 NV18 X SYS 0-71 0 10\n"
      - "\tGPU0\tGPU1\tCPU Affinity\nGPU0\t X \tSYS\t0-15\nGPU1\tSYS\t X \t16-31\n"

  # NCCL logs this for every distant GPU and NIC, even when each GPU also has a near NIC.
  - cause: gpu-nic-distance
    severity: warning
    match: GPU Direct RDMA Disabled for GPU <<few>> \(distance \d+ >
    unless: [/GDRDMA, GPU Direct RDMA Enabled for GPU]
    examples: NCCL INFO GPU Direct RDMA Disabled for GPU 7000 / HCA 0 (distance 7 > 4)
    healthy: |
      NCCL INFO GPU Direct RDMA Disabled for GPU 7000 / HCA 1 (distance 7 > 4)
      NCCL INFO GPU Direct RDMA Enabled for GPU 7000 / HCA 0 (distance 4 <= 4), read 1

  - cause: pcie-link-degraded
    severity: warning
    match:
      - 'mlx(4|5)_core <<pci>>: [\d.]+ Gb/s available PCIe bandwidth, limited by'
      - 'mlx(4|5)_core <<pci>>: PCIe (link (width|speed) is <<few>> device supports|BW is different than)'
      - 'Link Width Max : 16x Current : [1248]x'
      - is running at PCI link (width|generation) \d+X?, which is below
      - DCGM_FR_PCIE_(WIDTH|GENERATION)
      - pcie\.link\.width\.current, pcie\.link\.width\.max [1248], 16\D
      - pcie\.link\.width\.max, pcie\.link\.width\.current 16, [1248]\D
      - PCI(e)? (link )?(width|speed) (is )?(degraded|downgraded)
      - 'Link Width Current : [1248]x Max : 16x'
    examples:
      - "mlx5_core 0000:5e:00.0: 63.008 Gb/s available PCIe bandwidth, limited by 8.0 GT/s PCIe x8 link at 0000:5d:00.0 (capable of 252.048 Gb/s with 16.0 GT/s PCIe x16 link)"
      - "Link Width\n    Max                       : 16x\n    Current                   : 4x"
      - GPU 3 is running at PCI link width 8X, which is below the minimum allowed link generation of 16
    healthy:
      - "mlx5_core 0000:5e:00.0: 252.048 Gb/s available PCIe bandwidth (16.0 GT/s PCIe x16 link)"
      - "pci 0000:17:00.0: 32.000 Gb/s available PCIe bandwidth, limited by 2.5 GT/s PCIe x16 link at 0000:16:02.0 (capable of 252.048 Gb/s with 16.0 GT/s PCIe x16 link)"

  # An idle GPU slows its link to 2.5 or 5 GT/s, but never narrows it. An older lspci also calls a
  # bridge's link downgraded if a narrower card is in it, so the reader must look at the device.
  - cause: pcie-link-degraded
    certain: false
    severity: warning
    about: link
    match:
      - 'Width x[1248] \(downgraded\)'
      - 'LnkSta: Speed (8|16|32)(\.0)?GT/s \(downgraded\), Width x(8|16)'
    check: See whose block of lspci -vv this line is in. It matters for a GPU or an RDMA NIC.
    examples: "\t\tLnkSta:\tSpeed 16GT/s (ok), Width x8 (downgraded)"
    healthy:
      - "\t\tLnkSta:\tSpeed 2.5GT/s (downgraded), Width x16 (ok)"
      - "\t\tLnkSta:\tSpeed 2.5GT/s (downgraded), Width x0 (downgraded)"

  # An old lspci does not say "downgraded", and the kernel does not say what the device is.
  - cause: pcie-link-degraded
    certain: false
    severity: warning
    about: link
    match:
      - 'LnkCap: Port #\d+, Speed [\d.]+GT/s, Width x16[^:]{0,90}?LnkSta: Speed [\d.]+GT/s, Width x[1248]([^\d(]|\(d)'
      - available PCIe bandwidth, limited by [\d.]+ GT/s (PCIe )?x[1248] link at <<pci>> \(capable of [\d.]+ Gb/s with (16|32)(\.0)? GT/s (PCIe )?x16
    unless:
      - PCI bridge
      - Root Port
    check: See which device this is. It matters for a GPU or an RDMA NIC.
    examples:
      - |
        LnkCap: Port #0, Speed 8GT/s, Width x16, ASPM not supported
        LnkSta: Speed 8GT/s, Width x8, TrErr- Train- SlotClk+
    healthy:
      - |
        LnkCap: Port #0, Speed 16GT/s, Width x16, ASPM not supported
        LnkSta: Speed 2.5GT/s, Width x16, TrErr- Train- SlotClk+
