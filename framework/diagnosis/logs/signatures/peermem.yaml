# Registering GPU memory: peermem, dma-buf and DevX, as the kernel and the libraries report them

signatures:
  - cause: peermem-built-without-ofed
    match: module compiled without IB peer memory symbols
    examples: |
      nvidia-peermem: module compiled without IB peer memory symbols present
      modprobe: ERROR: could not insert 'nvidia_current_peermem': Invalid argument

  - cause: peer-memory-api-missing
    match:
      - unknown symbol ib_(un)?register_peer_memory_client
      - 'modpost: "ib_(un)?register_peer_memory_client"'
      - ib_(un)?register_peer_memory_client"? (\[<<path>>\] )?(undefined|not found|is not exported)
    unless:
      - disagrees about version of symbol ib_(un)?register_peer
      - peer_memory_client \(err -22\)
    examples:
      - "nvidia_peermem: Unknown symbol ib_register_peer_memory_client (err -2)"
      - "depmod: WARNING: /lib/modules/3.10.0-1127.el7.x86_64/extra/nv_peer_mem.ko needs unknown symbol ib_register_peer_memory_client"
      - 'WARNING: "ib_register_peer_memory_client" [/root/nv_peer_mem.ko] undefined!'

  - cause: [peermem-built-without-ofed, module-symbol-mismatch, peer-memory-api-missing, peermem-duplicate]
    match:
      - <<refused>>nvidia(-current)?(-open)?-peermem<<ko>> Invalid (argument|parameters)
      - failed to load nvidia-peermem module
    check: "dmesg | tail: 'disagrees about version' is a symbol mismatch. If it is silent, grep ib_register_peer_memory_client /proc/kallsyms: with a hit, rebuild peermem; without, install OFED."
    examples:
      - "modprobe: ERROR: could not insert 'nvidia_peermem': Invalid argument"
      - "systemd-modules-load[911]: Failed to insert module 'nvidia_peermem': Invalid argument"

  - cause: [module-symbol-mismatch, peermem-duplicate]
    match: <<refused>>nv_peer_mem<<ko>> Invalid (argument|parameters)
    check: dmesg | grep 'disagrees about version'; lsmod | grep nvidia_peermem
    examples: "modprobe: ERROR: could not insert 'nv_peer_mem': Invalid argument"

  - cause: [peer-memory-api-missing, module-symbol-mismatch]
    match: <<refused>><<peermem>><<ko>> Unknown symbol
    check: "dmesg | grep 'Unknown symbol': err -2 or 0 means that it is absent, err -22 that it differs"
    examples: "modprobe: ERROR: could not insert 'nv_peer_mem': Unknown symbol in module, or unknown parameter (see dmesg)"

  - cause: peermem-duplicate
    match:
      - cannot create duplicate filename /kernel/mm/memory_peers
      - kobject_add_internal failed for nv_mem
    examples: "sysfs: cannot create duplicate filename '/kernel/mm/memory_peers/nv_mem'"

  - cause: peermem-duplicate
    certain: false
    match: error while registering (traditional|nc) client
    examples: "nvidia-peermem nv_mem_client_init:531 ERROR nv_mem_client_init -- error while registering traditional client"

  - cause: peermem-duplicate
    severity: warning
    match:
      - nv_peer_mem \d{5}
      - '(nv_peer_mem|nvidia-peer-memory)(/|,) 1\.\d, <<few>>: installed'
    with: nvidia_peermem \d{5,7}
    examples: "nvidia_peermem         16384  0\nnv_peer_mem            16384  0"
    healthy: "nvidia_peermem         16384  0"

  - cause: peermem-not-loaded
    severity: warning
    match:
      - nv_peer_mem (module )?is not loaded
      - Failed to load nv_peer_mem
      - Module nvidia_peermem is not currently loaded
      - (peermem|peer_mem) (kernel )?(module|driver) (is )?not loaded
    unless: nvidia_peermem \d{5}
    examples:
      - nv_peer_mem module is not loaded.
      - 'rmmod: ERROR: Module nvidia_peermem is not currently loaded'

  - cause: [peermem-not-loaded, peermem-not-detected]
    match:
      - neither nv_peer_mem,? n?or nvidia_peermem detected
      - nv_peer_mem (module )?(is )?not detected
      - nv_peer_mem module (is )?not found
      - required for GPU RDMA without nvidia-peermem
      - nvidia_peermem (kernel )?module (is )?not (loaded|detected)
      - nvidia_peermem is not loaded(;|\.|,)
      - You requested to run with CUDA GPU Direct RDMA support but this OFED
      - Please (load|install) (the )?(nvidia_peermem|nv_peer_mem)
      - No module present for GPU Direct RDMA
    check: lsmod | grep -E 'nvidia_peermem|nv_peer_mem'; if it is there, this library looks for it in the wrong place
    examples:
      - 'ibrc.cpp:nvshmemt_init:1851: neither nv_peer_mem, or nvidia_peermem detected. Skipping transport.'
      - |
        You requested to run with CUDA GPU Direct RDMA support but this OFED
        installation does not have that support.
      - transport/net_ib.cu:204 WARN No module present for GPU Direct RDMA.

  - cause: dmabuf-unsupported
    certain: false
    severity: warning
    match: DMA BUF supported required for GPU RDMA
    examples: DMA BUF supported required for GPU RDMA without nvidia-peermem

  - cause: [peermem-not-loaded, peermem-not-detected, gpu-without-gpudirect]
    severity: warning
    match:
      - 'NET/IB(ext\w{0,4})? : GPU Direct RDMA Disabled for HCA'
      - cuda GPUDirect RDMA is disabled
      - '/sys/kernel/mm/memory_peers(/nv_mem(_nc)?(/version)?)?/?: No such file'
      - nvidia_peermem\.ko is not loaded\. Disabling UserSpace RDMA
      - '/sys/module/nv(idia)?_peer_?mem(/version)?/?: No such file'
    unless:
      - /GDRDMA
      - GPU Direct RDMA( \(\w+\))? Enabled? for
      - dmabuf is supported
      - GPUDirect RDMA is (enabled|detected)
    check: lsmod | grep -E 'nvidia_peermem|nv_peer_mem'; ls /sys/kernel/mm/memory_peers; nvidia-smi --query-gpu=name --format=csv
    examples:
      - "node1:7001:7033 [0] NCCL INFO NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'"
      - "ib_md.c:1054 UCX  DEBUG mlx5_0: cuda GPUDirect RDMA is disabled"
    healthy:
      - "NCCL INFO NET/Socket : GPU Direct RDMA Disabled for HCA 0 'eth0'"
      - "ib_md.c:1054 UCX  DEBUG mlx5_0: rocm GPUDirect RDMA is disabled"
      - 'UCX  DEBUG mlx5_0: cuda GPUDirect RDMA is not detected by checking /sys/kernel/mm/memory_peers/nv_mem/version'

  - cause: [peermem-not-loaded, gpu-nic-distance, peermem-not-detected]
    severity: warning
    match: use ring PXN \d GDR 0
    with: via NET/IB
    unless:
      - /GDRDMA
      - NVIDIA (GB10|GeForce)
    check: >-
      lsmod | grep peermem; nvidia-smi topo -m. NCCL_DEBUG_SUBSYS=NET,GRAPH prints the reason.
    examples:
      - |
        NCCL INFO Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0
        NCCL INFO Connected all rings, use ring PXN 0 GDR 0
    healthy:
      - |
        NCCL INFO Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0/GDRDMA
        NCCL INFO Connected all rings, use ring PXN 0 GDR 1

  - cause: [peermem-not-loaded, bar1-too-small, vmm-memory-not-registrable, gpu-without-gpudirect]
    match: <<gpu_registration_failed>>
    check: lsmod | grep -E 'nvidia_peermem|nv_peer_mem'. If that is loaded and a small buffer registers, BAR1 is too small.
    examples:
      - misc/ibvwrap.cc:257 NCCL WARN Call to ibv_reg_mr_iova2 failed with error Bad address
      - "ib_md.c:349  UCX  ERROR ibv_reg_mr(address=0x7f1bae800000, length=39845888, access=0xf) failed: Bad address"
      - "Couldn't allocate MR with error=14\nfailed to create mr"
      - "allocated GPU buffer address at 0000002305040000 pointer=0x2305040000\nCouldn't allocate MR\nfailed to create mr"
      - "ibrc.cpp:486: non-zero status: 2 Unable to register memory handle."
      - 'efa_mr_reg_impl():849<warn> Unable to register MR of 146800640 bytes: Bad address'
      - 'mlx5_0:mr_umem_get:709:(pid 15855): umem get failed (-14)'
    healthy: "nvidia-peermem nv_get_p2p_free_callback:127 ERROR detected invalid context, skipping further processing"

  - cause: [peermem-not-loaded, memlock-limit, bar1-too-small]
    match:
      - Couldn't allocate MR
      - Failed to register memory 0x
      - Mooncake memory registration failed
      - ibv_(exp_)?reg_mr\(address<<gap>> (Input/output error|Invalid argument)
      - Call to ibv_reg_mr(_iova2)? failed with error Invalid argument
      - 'ib_umem_get: failed to get user pages'
      - 'Failed to register memory: addr 0x'
      - (Failed to|Could not|Couldn't|Cannot|Unable to) register (the )?(GPU|CUDA) (memory|buffer)
      - failed to register address 0x
      - Couldn't register MR
      - Unable to register (MR|memory \(type)
      - ibv_reg_mr(_iova2?)?(\(\))? (failed|error)
      - (Failed|Unable) to (register|create|allocate) (an )?MR[.:,!]
      - (Failed|Unable) to register (a |the )?memory region
    unless:
      - <<gpu_registration_failed>>
      - MR with error=(12|93|95)
      - Cannot allocate memory
      - Call to ibv_reg_mr failed [^w]
      - ibv_reg_mr<<few>> (errno|error)[ =:]{0,3}12\D
    check: ulimit -l. If host memory registers and GPU memory does not, lsmod | grep peermem.
    examples:
      - |
        Couldn't allocate MR
        failed to create mr
        Failed to create MR
      - 'ib_umem_get: failed to get user pages, nr_pages=512'
      - 'RdmaTransport: Failed to register memory: addr 0x733a96e00000 length 2896659072'
      - ibv_reg_mr failed for a buffer of 4096 bytes

  # PyTorch's option, as in Mooncake's issues 351 and 2511, and CUDA's own names.
  - supports: vmm-memory-not-registrable
    match:
      - 'expandable_segments:True'
      - cuMemCreate
      - gpuDirectRDMACapable
      - enable[-_]memory[-_]saver
    unless: try setting PYTORCH_(CUDA_)?ALLOC_CONF
  - cause: [vmm-memory-not-registrable, peermem-not-loaded]
    match: <<gpu_registration_failed>>
    with: ['expandable_segments:True', gpuDirectRDMACapable]
    unless: try setting PYTORCH_(CUDA_)?ALLOC_CONF
    check: Run again without expandable_segments, or with memory from cudaMalloc
    examples: |
      PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True
      rdma_context.cpp:203] Failed to register memory 0x7b3700000: Bad address [14]

  - supports: peermem-not-detected
    contradicts: peermem-not-loaded
    match:
      - <<peermem>> \d{5,7}
      - Inserted module <<peermem>>
      - successfully loaded nvidia-peermem
      - 'Mellanox PeerDirect Supported: True'
    examples: |
      neither nv_peer_mem, or nvidia_peermem detected. Skipping transport.
      nvidia_peermem         16384  0

  - cause: [devx-umem-unsupported, peermem-not-loaded]
    match:
      - devx_umem_reg(_ex)?<<gap>> (Bad address|errno:? 14\D|EFAULT)
      - Failed to register umem for (CQ|SQ|RQ|QP)
      - mlx5dv_devx_umem_reg(_ex)?(\(\))? (failed|returned NULL)
      - cannot allocate buffer on the specified memory type
    check: ib_write_bw --use_cuda=0, which calls ibv_reg_mr; if that passes, only DevX is at fault
    examples:
      - "UCX  ERROR mlx5dv_devx_umem_reg() failed: Bad address"
      - "WARN: device mlx5_0 cannot allocate buffer on the specified memory type. Skipping..."
      - 'mlx5_0: mlx5dv_devx_umem_reg(ptr=0x7f3372600000 size=65728) failed: Bad address'
    unless:
      - max locked memory
    healthy:
      - 'xdp: failed to register UMEM: Invalid argument'

  - cause: dmabuf-unsupported
    match:
      - ibv_reg_dmabuf_mr<<gap>> (Operation|Protocol) not supported
      - mlx5dv_reg_dmabuf_mr<<few>> failed with error (Operation|Protocol) not supported
      - Couldn't allocate MR with error=(93|95)\D
      - DMA-BUF is not supported on this GPU
      - OFED stack does not support DMA-BUF
      - cuMemGetHandleForAddressRange<<gap>> (CUDA_ERROR_NOT_SUPPORTED|operation not supported|error=801)
      - (symbol lookup error|ImportError):<<gap>> undefined symbol:? ibv_reg_dmabuf_mr
      - DMA-?BUF (is )?not supported (by|on) (this|the|your) (device|driver|kernel|system|platform|NIC)
      - ibv_reg_dmabuf_mr<<few>> (errno|error)[ =:]{0,3}(93|95)\D
      - ibv_reg_dmabuf_mr<<gap>> Unknown error 524
      - Failed to (get|export|retrieve) (a |the )?dma-?buf <<gap>> (not supported|801\D)
    unless: [DEBUG <<few>> dmabuf is not supported, /GDRDMA]
    examples:
      - misc/ibvwrap.cc:288 NCCL WARN Call to ibv_reg_dmabuf_mr failed with error Protocol not supported
      - Couldn't allocate MR with error=93
      - DMA-BUF is not supported on this GPU
      - 'UCX  ERROR ibv_reg_dmabuf_mr(address=0x7f1bae800000, fd=88) failed: Unknown error 524'
    healthy:
      - NCCL INFO DMA-BUF is available on GPU device 0
      - |
        ib_md.c:1120 UCX  DEBUG mlx5_0: ibv_reg_dmabuf_mr(fd=-1) returned Protocol not supported
        ib_md.c:1127 UCX  DEBUG mlx5_0: dmabuf is not supported
      - 'NCCL INFO dlvsym failed on ibv_reg_dmabuf_mr - libibverbs.so: undefined symbol: ibv_reg_dmabuf_mr'

  - cause: [dmabuf-unsupported, bar1-too-small]
    match:
      - Call to ibv_reg_dmabuf_mr failed
      - ibv_reg_dmabuf_mr\(address<<gap>> failed
      - Failed to register dmabuf
      - cuMemGetHandleForAddressRange (error|failed)
      - Failed to (get|export|retrieve) (a |the )?dma-?buf (fd|handle|for)
      - ibv_reg_dmabuf_mr(\(\))? failed
    check: cat /proc/driver/nvidia/version must say "Open"; if it does and a small buffer registers, BAR1 is too small
    examples:
      - NCCL WARN Call to ibv_reg_dmabuf_mr failed with error Invalid argument
      - Failed to retrieve dmabuf for 0x7f3372600000
