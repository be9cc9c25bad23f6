# OFED, libibverbs and the fabric

terms:
  # From mlx5's health.c and main.c.
  adapter_hung:
    - Firmware over \d+ MS in (pre-)?initializing state, aborting
    - device's health compromised
    - 'poll_health:\d+:(\(pid \d+\):)? Fatal error \d+ detected'
  adapter_recovered: health re(c|v)overy succe
  port_active: ['State: Active', 'state: (4: |PORT_)ACTIVE', state ACTIVE physical_state]
  port_down:
    - 'State: Down Physical state: (Polling|Disabled|Sleep|PortConfigurationTraining)'
    - 'state: (1: |PORT_)DOWN'
    - state DOWN physical_state
    - port \d ==> \w{2,16} \(Down\)
    - 'Physical state: (Polling|Disabled) (Rate|Base lid)'
    - 'phys state: [23]: (Polling|Disabled)'
    - 'State : (Polling|Disable) Physical state : (ETH_AN_FSM|N/A|Disabled)'
  # The status of a work completion, in the words of NCCL, UCX, perftest, Open MPI and rdma-core.
  completion: Got completion <<gap>>with (error|status=)
  retries_exceeded:
    - <<completion>> 12\D
    - IBV_WC_RETRY_EXC_ERR
    - Transport retry count(er)? exceeded
    - Failed status 12:? wr_id
    - RETRY EXCEEDED ERROR status number 12
    - 'got completion with error: .{96,200}?00008115'
    - vendor err(or)?[ =:]{0,2}(129\D|0x81)
    - retry counter exceeded
  verbs_call: ibv_(exp_)?(reg_mr|create_cq|create_qp|create_srq)

signatures:
  - cause: ofed-module-in-use
    match:
      - Module (<<ofed>>|ib_peer_mem|nvme_rdma|rpcrdma|ib_isert?|auxiliary) is in use
      - Cannot unload the Infiniband driver stack
      - Please stop <<few>> and all applications running over InfiniBand
      - Please stop the following applications still using Infiniband devices
      - Please make sure module <<few>> is not in use and unload it
      - Unloading (HCA driver:|<<ofed>>) \[FAILED
      - Module (ib_\w{2,8}|rdma_\w{2,4}|mlx\w{3,12}) is in use
      - Failed to unload (<<ofed>>|ib_\w{2,8})
    examples:
      - "Unloading ib_uverbs                                        [FAILED]\nrmmod: ERROR: Module ib_uverbs is in use by: nvidia_peermem"
      - 'Please stop "opensm" and all applications running over InfiniBand.'
      - "modprobe: FATAL: Module mlx5_core is in use."
      - 'rmmod: ERROR: Module ib_srpt is in use'
    healthy: "Unloading HCA driver:                                      [  OK  ]"

  - cause: ofed-not-started
    match:
      - Avoid loading inbox module
      - Detected loaded old version of module
      - 'Loading (HCA driver and Access Layer|Mellanox MLX\w+ HCA driver): \[FAILED'
      - Failed loading kernel module <<ofed>>
      - Failed to start (openibd)
      - Job for openibd\.service failed
      - 'openibd\.service: Failed with result'
      - HCA driver is not loaded
      - which is not a part of (MLNX|OFED|DOCA)
      - Loading (rdma_u?cm|ib_\w{3,6}) \[FAILED
      - Loading Mellanox MLX\w{1,8} (HCA )?driver:? \[FAILED
    examples:
      - "Avoid loading inbox module: mlx5_core"
      - "Module mlx5_ib belong to kernel which is not a part of MLNX_OFED, skipping...[FAILED]"
      - "Loading HCA driver and Access Layer:                       [FAILED]"
      - Loading rdma_ucm                                           [FAILED]
    healthy: "Loading HCA driver and Access Layer:                       [  OK  ]"

  - cause: [ofed-not-started, rdma-device-missing, container-lacks-device]
    check: 'lsmod | grep -E "ib_uverbs|mlx5_ib"; lspci -k -d 15b3:'
    match:
      - couldn't read uverbs ABI version
      - 'Failed to get (IB )?devices list: Function not implemented'
      - can't read ABI version from /sys/class/infiniband_mad
      - Unknown symbol (mlx_)?backport_dependency_symbol
      - "librdmacm: (Warning: )?couldn't read ABI version"
      - unable to get RDMA device list
      - is ib_u(mad|verbs) module loaded
      - No local ports detected
      - '/(dev|sys/class)/infiniband/?: no such file'
      - 'mlx5dv_devx_create_event_channel\(\) failed: Protocol not supported'
      - sys files not found \(/sys/class/infiniband
      - rdma_create_event_channel(\(\))? failed
    examples:
      - 'Failed to get IB devices list: Function not implemented'
      - 'librdmacm: Fatal: unable to get RDMA device list'
      - "ls: cannot access '/dev/infiniband': No such file or directory"
      - 'Fatal error:  device ''*'': sys files not found (/sys/class/infiniband/*/ports)'

  - cause: [ofed-not-started, verbs-provider-abi-mismatch]
    match:
      - ibv_(exp_)?(query|open)_device<<few>> (Inappropriate ioctl|Protocol not supported|Function not implemented)
      - 'ibv_exp_query_device: invalid comp_mask'
    check: modinfo --filename mlx5_ib; ofed_info -s. OFED's libraries need OFED's modules.
    examples: 'UCX  ERROR ibv_exp_query_device(mlx5_0) returned 38: Inappropriate ioctl for device'

  - cause: ofed-not-started
    certain: false
    severity: warning
    match:
      - '(mlx5_core|mlx5_ib|ib_core|ib_uverbs|ib_umad|ib_ipoib|rdma_cm|rdma_ucm): disagrees about version'
      - 'openibd\.service - openibd <<gap>> Loaded: <<gap>> Active: inactive'
    examples: "mlx5_ib: disagrees about version of symbol ib_umem_release"

  - cause: ofed-not-started
    certain: false
    severity: warning
    match: 'filename: /lib/modules/<<few>>/kernel/drivers/(infiniband/(hw/mlx5|core)|net/ethernet/mellanox/mlx5)/'
    with: [MLNX_OFED_LINUX-\d, OFED-internal-\d]
    examples: "MLNX_OFED_LINUX-5.8-3.0.7.0:\nfilename: /lib/modules/5.15.0-86-generic/kernel/drivers/infiniband/hw/mlx5/mlx5_ib.ko"

  - cause: libibverbs-missing
    match:
      - 'libibverbs\.so(\.1)?: cannot open shared object file'
      - libibverbs\.so\.1 => not found
      - libibverbs not found on the system
      - (Unable|Failed) to (dlopen|load) (libibverbs|ibverbs)
      - cannot find -libverbs
      - 'librdmacm\.so(\.1)?(: cannot open shared object| => not found)'
      - (Could not|Cannot|Couldn't) (find|load|open) (library )?libibverbs
      - Error loading shared library libibverbs
      - libibverbs\.so\.1(\(\)\(64bit\))? is needed by
      - infiniband/verbs\.h:? (No such file|file not found)
    examples:
      - "ImportError: libibverbs.so.1: cannot open shared object file: No such file or directory"
      - "ibrc.cpp:nvshmemt_init:1626: Unable to dlopen libibverbs. Skipping transport."
      - 'error while loading shared libraries: librdmacm.so.1: cannot open shared object file'
      - 'fatal error: infiniband/verbs.h: No such file or directory'

  # NCCL logs these two on every machine without RDMA, which a single-node job does not need.
  - cause: libibverbs-missing
    severity: info
    match: &no_libibverbs Failed to open libibverbs\.so
    examples: "NCCL INFO Failed to open libibverbs.so[.1]\nNCCL INFO comm 0x55 rank 0 nranks 2 - Init COMPLETE"
  - cause: libibverbs-missing
    severity: warning
    match: *no_libibverbs
    unless: <<nccl_ran>>
    examples: NCCL INFO Failed to open libibverbs.so[.1]
    healthy: "NCCL INFO Failed to open libibverbs.so[.1]\nNCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/IPC"
  - cause: libibverbs-missing
    severity: warning
    match: *no_libibverbs
    with: <<nccl_on_sockets>>
    examples: "NCCL INFO Failed to open libibverbs.so[.1]\nNCCL INFO Channel 00/0 : 1[0] -> 0[0] [receive] via NET/Socket/0"

  - cause: &no_device [verbs-providers-missing, link-down, container-lacks-device,
                       remote-transport-missing, ofed-not-started, rdma-device-missing]
    severity: warning
    match: 'NET/IB : No device found'
    unless: [<<nccl_ran>>, Failed to open libibverbs]
    check: &no_device_check ls /sys/class/infiniband /dev/infiniband; ibv_devinfo. A device only in sysfs lacks its provider, or was not given to the container.
    examples: "NCCL INFO NET/IB : No device found."
    healthy: "NCCL INFO NET/IB : No device found.\nNCCL INFO comm 0x55 rank 0 nRanks 8 nNodes 1 localRanks 8"
  - cause: *no_device
    severity: warning
    match: 'NET/IB : No device found'
    with: <<nccl_on_sockets>>
    check: *no_device_check

  # The device is in sysfs, and its node in /dev is not there or is denied. From NCCL's net_ib.cc.
  - cause: container-lacks-device
    certain: false
    supports: container-lacks-device
    match:
      - Call to ibv_open_device failed
      - 'NET/IB : Unable to open device'
      - ibv_open_device\(<<few>>\) failed
      - Couldn't get context for the device
      - /dev/infiniband/uverbs\d+:? (No such file|Operation not permitted)
    examples: "NCCL WARN Call to ibv_open_device failed\nNCCL INFO NET/IB : No device found."

  # A reload of systemd takes the GPUs from a running container (nvidia-container-toolkit's issue 48).
  - cause: [container-lacks-device, gpu-init-failed]
    match: 'Failed to initialize NVML: Unknown Error'
    check: nvidia-smi on the host. If that works, start the container again.
    examples: 'Failed to initialize NVML: Unknown Error'

  - cause: [verbs-providers-missing, ofed-not-started]
    match: No IB devices found
    check: *no_device_check
    examples: No IB devices found

  - cause: [verbs-providers-missing, ofed-not-started, rdma-device-missing]
    match:
      - Did not detect devices If device exists, check if driver is up
      - 'librdmacm: Fatal: no RDMA devices found'
      - No RDMA devices were detected
      - rdma_(create_event_channel|getaddrinfo)( failed)?:? No such device
      - Unable to find the Infiniband/RoCE device
      - NULL value get_device_list failed
      - No (RDMA|InfiniBand|RoCE|verbs|RDMA-capable) (devices?|NICs?) (were )?(found|available|detected)
      - No IB device found
      - Topology discovery complete\. Found 0 HCAs
      - ibv_devinfo(-[vl])? 0 HCAs found
      - ibv_get_device_list(\(\))? (failed|returned (0|no) devices)
    check: 'ls /sys/class/infiniband /dev/infiniband; lspci -k -d 15b3:'
    examples:
      - |
        Did not detect devices
        If device exists, check if driver is up
      - Topology discovery complete. Found 0 HCAs.
    healthy: Topology discovery complete. Found 8 HCAs.

  - cause: [verbs-providers-missing, ofed-not-started, rdma-device-missing, rdma-device-renamed]
    match: IB device <<few>> (not found|wasn't found)
    check: ls /sys/class/infiniband; ibv_devices. A device only in sysfs lacks its provider.
    examples: IB device 'mlx5_0' wasn't found

  - cause: [verbs-providers-missing, link-down, rdma-device-missing]
    severity: warning
    match:
      - network devices? <<few>>(mlx|roce|ib)<<gap>> (is|are) not available, please use one or more of
      - transports? (rc|dc|ud|ib)<<few>> (is|are) not available, please use one or more of
      - no active IB device (found|that supports)
    check: ibv_devinfo; ls /sys/class/infiniband. A device only in sysfs lacks its provider.
    examples:
      - "UCX  WARN  network device 'mlx5_0:1' is not available, please use one or more of: 'eth0'(tcp)"

  - cause: verbs-providers-missing
    match:
      - no userspace device-specific driver found for
      - couldn't open config directory <<few>>libibverbs\.d
      - 'libmlx5\.so\.1(: cannot open shared object| => not found)'
    examples:
      - "libibverbs: Warning: no userspace device-specific driver found for /sys/class/infiniband_verbs/uverbs0"
      - "libibverbs: Warning: couldn't open config directory '/etc/libibverbs.d'."
      - 'ImportError: libmlx5.so.1: cannot open shared object file: No such file or directory'

  - cause: verbs-providers-missing
    match: couldn't load driver <<path>>(mlx5|efa)(-rdmav\d+\.so)?:<<gap>> cannot open shared object
    with: [No IB devices found, No device found, no userspace device-specific driver]
    examples: |
      libibverbs: Warning: couldn't load driver 'libmlx5-rdmav34.so': libmlx5-rdmav34.so: cannot open shared object file: No such file or directory
      No IB devices found

  # Unlike the others, this provider is needed.
  - cause: [verbs-providers-missing, verbs-provider-abi-mismatch]
    severity: warning
    match: couldn't load driver <<path>>mlx5(-rdmav\d+\.so)?:<<gap>> cannot open shared object
    unless:
      - 'hca_id:'
      - 'NET/IB : Using'
    check: >-
      ibv_devices; ls /usr/lib*/{,*/}libibverbs. Another number after rdmav means another build.
    examples:
      - "libibverbs: Warning: couldn't load driver 'libmlx5-rdmav25.so': libmlx5-rdmav25.so: cannot open shared object file"

  - cause: verbs-provider-leftover
    severity: info
    match: couldn't load driver <<gap>> cannot open shared object
    examples: "libibverbs: Warning: couldn't load driver 'librxe-rdmav34.so': librxe-rdmav34.so: cannot open shared object file: No such file or directory"

  - cause: verbs-provider-abi-mismatch
    match:
      - version (IBVERBS|MLX5|EFA|RDMACM)_(PRIVATE_)?([\d.]+|OFED) not (found|defined)
      - does not support the kernel ABI of
      - couldn't load driver <<gap>> undefined symbol
      - 'undefined symbol: (verbs_|ibv_(cmd|exp)_)'
      # NCCL reports optional symbols in these words too, and ibv_reg_dmabuf_mr has its own cause.
      - (symbol lookup error|ImportError):.{0,240}?undefined symbol:? (ibv_[^r]|mlx5dv_|efadv_)
      - 'Fatal: kernel ABI version \d+ doesn''t match'
    examples:
      - "ibv_devinfo: /usr/lib/libibverbs.so.1: version `IBVERBS_PRIVATE_34' not found (required by /usr/lib/x86_64-linux-gnu/libmlx5.so.1)"
      - "libibverbs: Warning: Driver bnxt_re does not support the kernel ABI of 6 (supports 1 to 1) for device /sys/class/infiniband/bnxt_re2"
      - 'ucx_info: symbol lookup error: libuct_ib.so.0: undefined symbol: mlx5dv_devx_obj_create'
    healthy:
      - |
        NCCL INFO dlvsym failed on mlx5dv_get_data_direct_sysfs_path - /lib/x86_64-linux-gnu/libmlx5.so:
        undefined symbol: mlx5dv_get_data_direct_sysfs_path, version MLX5_1.25 version MLX5_1.25

  - cause: memlock-limit
    match:
      - Please set max locked memory
      - RLIMIT_MEMLOCK is \d+ bytes
      - max locked memory limit <<few>> is too low
      - memlock limits? (are|is) set too low
      - 'Memlock limit: \d'
      - RDMA transports are disabled because max locked memory
      - This will severely limit memory registrations
      - user memlock \(ulimit -l\) must be big enough
      - failed to initialize while trying to allocate some locked memory
    examples:
      - "UCX  ERROR mlx5_0: ibv_create_cq() failed: Cannot allocate memory. Please set max locked memory (ulimit -l) to 'unlimited' (current: 64 kbytes)"
      - "libibverbs: Warning: RLIMIT_MEMLOCK is 32768 bytes."
      - |
        The OpenFabrics (openib) BTL failed to initialize while trying to
        allocate some locked memory.  This typically can indicate that the
        memlock limits are set too low.
      - This will severely limit memory registrations.
    healthy:
      - 'libbpf: Failed to bump RLIMIT_MEMLOCK (err = -1)'

  - cause: [memlock-limit, bar1-too-small]
    match:
      - <<verbs_call>><<gap>> Cannot allocate memory
      - Couldn't allocate MR with error=12\D
      - Failed to create a (completion queue|queue pair) .{0,400}?Cannot allocate memory
      - 'rdma_iba_hca_init<<few>> cannot create cq'
      - Couldn't create (CQ|QP|SRQ) (Failed|Unable)
      - Failed to register memory <<few>> Cannot allocate memory
      - Call to ibv_(reg_mr|create_cq|create_qp) failed [^w]
      - (Failed to|Unable to|Couldn't|cannot) (create|allocate) (a |the )?(CQ|QP|completion queue|queue pair)<<few>> Cannot allocate memory
      - (fi_mr_reg|fi_endpoint|fi_cq_open|rdma_create_qp|mlx5dv_devx_umem_reg|mlx5dv_create_qp)<<gap>> Cannot allocate memory
      - 'Unable to register (MR|memory)<<gap>> (Cannot allocate memory|RC: -12\D)'
      - Failed to create a completion queue \(CQ\)
      - ibv_reg_mr<<few>> (errno|error)[ =:]{0,3}12\D
      - umem get failed \(-12\)
    check: ulimit -l, inside the job. If it is unlimited and the buffer is on a GPU, nvidia-smi --query --display=MEMORY.
    examples:
      - NCCL WARN Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory
      - misc/ibvwrap.cc:252 NCCL WARN Call to ibv_reg_mr failed
      - 'Failed to create a completion queue (CQ):'
      - 'NET/OFI Unable to register memory (type = 1) for device 0. RC: -12, Error: Cannot allocate memory'

  - cause: memlock-limit
    severity: info
    supports: memlock-limit
    match: (max locked memory \(kbytes, -l\)|ulimit -l) (32|64|8192|16384|65536)\D
    examples: "max locked memory       (kbytes, -l) 64\nmax memory size         (kbytes, -m) unlimited"
  - contradicts: memlock-limit
    match: max locked memory \(kbytes, -l\) unlimited

  - cause: [acs-redirect, iommu-translating]
    match:
      - <<completion>> (4|11)\D
      - IBV_WC_(LOC_PROT|REM_OP)_ERR
      - Local protection (error )?on mlx
      - Failed status (4|11):? wr_id
      - Failed status local protection error
      - local protection error
      - Remote (OP|operation error) on mlx
      - 'got completion with error: .{96,200}?0[04]005104'
      - vendor err(or)?[ =:]{0,2}(81\D|0x51)
    check: lspci -vvv | grep ACSCtl, as root, for ReqRedir+; dmesg | grep -E 'DMAR|IO_PAGE_FAULT'. With NCCL_NET_GDR_LEVEL=0 either goes away.
    examples:
      - "NCCL WARN NET/IB : Got completion with error 4, opcode 1, len 21938, vendor err 81"
      - "NCCL WARN NET/IB: Got completion from peer 192.0.2.12<60054> with status=IBV_WC_LOC_PROT_ERR(4) opcode=IBV_WC_SEND(0) vendor_err=81"
      - "NCCL WARN NET/IB: Got completion from peer 192.0.2.12<60054> with status=4 opcode=0 len=0 vendor err 81 (Send)"
      - " Completion with error at client\n Failed status 11: wr_id 0 syndrom 0x89"
      - |
        mlx5: node1: got completion with error:
        00000000 00000000 00000000 00000000
        00000000 00000000 00000000 00000000
        00000000 00000000 00000000 00000000
        00000000 04005104 0a0002fe 00028ad2
      - 'Process failed for slice (opcode: 0, length: 65536): local protection error'

  # Secondary errors: how a failure looks to the peer, or to a later request.
  - cause: [acs-redirect, iommu-translating, roce-gid-mismatch]
    match:
      - <<completion>> (5|10)\D
      - IBV_WC_(WR_FLUSH|REM_ACCESS)_ERR
      - Remote access (error )?on mlx
      - Failed status 10:? wr_id
    unless: <<retries_exceeded>>
    check: >-
      Find the first failed completion, on either node. If NCCL_NET_GDR_LEVEL=0 ends it, lspci -vvv
      | grep ACSCtl.
    examples: 'NCCL WARN NET/IB : Got completion with error 10, opcode 0, len 0, vendor err 136'

  - cause: [roce-gid-mismatch, link-down, rail-unreachable, link-degraded, subnet-manager-lacks-ndr]
    match: <<retries_exceeded>>
    check: ibstat on both nodes. On Ethernet, show_gids and ib_write_bw -x INDEX; on InfiniBand, ibqueryerrors, and at 400 Gb/s opensm --version.
    examples:
      - "NCCL WARN NET/IB : Got completion from peer 192.0.2.7<39411> with error 12, opcode 0, len 0, vendor err 129 (Recv)"
      - "UCX  ERROR Transport retry count exceeded on mlx5_0:1/RoCE (synd 0x15 vend 0x81 hw_synd 0/0)"
      - Failed status transport retry counter exceeded (12) for wr_id 2

  # Mooncake's worker_pool.cpp names both adapters.
  - cause: [rail-unreachable, roce-gid-mismatch, link-down]
    supports: rail-unreachable
    match: 'local_nic: <<few>> peer_nic: <<gap>> transport retry counter exceeded'
    check: ib_write_bw -d ADAPTER between those two adapters, and then between two of the same name
    examples: 'local_nic: mlx5_2, peer_nic: 192.0.2.9:15001@mlx5_0, dest_rkey: 4211, retry_cnt: 0): transport retry counter exceeded'

  # A port with a LID is InfiniBand, where no GID is chosen.
  - contradicts: roce-gid-mismatch
    match:
      - 'mlx5_\d+:1/IB'
      - 'Link layer: InfiniBand'
      - 'Link type : IB'
      - 'address: LID 0x0*[1-9a-f]'
    unless: [/RoCE, 'Link layer: Ethernet']

  - cause: [roce-gid-mismatch, link-down]
    match:
      - ibv_modify_qp<<few>> (Network is unreachable|Connection timed out|No such device|No data available|Invalid argument)
      - (Failed|Unable) to modify QP (\d+ )?to RTR
      - ibv_create_ah\(.{0,200}?failed:? (No such device|Connection timed out|Network is unreachable|Invalid argument)
      - NULL value Unable to create ah
      - ibv_modify_qp (failed|returned)(\(errno|:|with errno)? ?(19|22|101|110)\D
      - (Failed|Unable) to (modify|change|move|transition) (the )?QP <<few>>RTR
      - (mlx5 connect|RTR_QP|INIT2RTR_QP)<<gap>> (Connection timed out|Network is unreachable|failed, syndrome)
      - Failed to create AH
      - 'ibrc\.cpp:\d+: non-zero status: \d+ ibv_modify_qp failed'
      - Couldn't connect to remote QP
    check: show_gids on both nodes; ping the peer from the address of the GID in use
    examples:
      - NCCL WARN Call to ibv_modify_qp failed with error Network is unreachable
      - NCCL WARN Call to ibv_modify_qp failed with 110 Connection timed out, on dev mlx5_1:1, curr state INIT, next state RTR, local GID index 3
      - "Failed to modify QP 217 to RTR\n Unable to Connect the HCA's through the link"
      - 'ibv_modify_qp failed (errno 19) (Ib failure: No such device)'
      - |
        Failed to modify QP to RTR
        Couldn't connect to remote QP

  - cause: [roce-gid-mismatch, link-down, subnet-manager-missing]
    match:
      - ibv_(modify_qp|create_ah)(\(\))? failed
      - RDMA_CM_EVENT_(ADDR|ROUTE)_ERROR
      - rdma_resolve_(addr|route)(\(\))? (failed|error)
    check: >-
      ibstat and show_gids on both nodes; ping the peer from the address of the RDMA interface
    examples: cma event RDMA_CM_EVENT_ADDR_ERROR, error -110

  - cause: roce-gid-mismatch
    match:
      - Found Incompatibility issue with GID types
      - No suitable GID found
      - (Failed to|Could not|Couldn't|Unable to|can't) (query|read|get) (local )?s?GID (\d+ on|index|table|entry)
      - (Invalid|Empty|NULL) GID (index|entry|on)
      - read failed in ncclIbRoceGetVersionNum
      - Call to ibv_query_gid failed
    examples:
      - |
         Found Incompatibility issue with GID types.
         Please Try to use a different IP version.
      - rdma_context.cpp:581] No suitable GID found on mlx5_bond_1/
      - 'rdma_context.cpp:499] Failed to query GID 0 on mlx5_0/: Invalid argument [22]'
    healthy:
      - 'rdma_context.cpp:426] Find best gid index: 3 on mlx5_0/'
      - failed to get gid for group render

  # A second port with no cable is common, and no fault.
  - cause: link-down
    match: <<port_down>>
    unless: [<<port_active>>, 'port \d ==> \w{2,16} \(Up\)', 'State: Initializing']
    examples:
      - "CA 'mlx5_0'\n\tPort 1:\n\t\tState: Down\n\t\tPhysical state: Polling\n\t\tRate: 10"
      - "\t\t\tstate:\t\t\tPORT_DOWN (1)"
      - link mlx5_0/1 state DOWN physical_state DISABLED netdev ens1f0np0
    healthy: "Port 1:\n\tState: Active\n\tPhysical state: LinkUp\nPort 2:\n\tState: Down\n\tPhysical state: Disabled"
  - cause: link-down
    severity: info
    supports: link-down
    match: <<port_down>>
    check: ibstat; it is no fault if nothing is meant to use this port

  - cause: link-down
    match:
      - 'Got (async|non-fatal async) (error )?event ?(\w{0,12}:\d)?: port error'
      - 'IB Async event on \w+: port error'
      - IBV_EVENT_PORT_ERR
      - Port number \d+ state is Down
      - SM port is down
      - async (fatal )?event on <<few>> port error
      - 'IB Async event on \w{3,20}: port (\d )?(is )?down'
      - 'Recommendation : (Cable is unplugged|Negotiation failure|Signal not detected)'
    examples:
      - "NCCL WARN NET/IB : mlx5_2:1 Got async event : port error"
      - " Port number 1 state is Down\n Couldn't set the link layer"
      - 'Recommendation                     : Cable is unplugged.'
    healthy: "mlx5_core 0000:5e:00.1 ens1f1np1: Link down"

  - cause: [link-down, subnet-manager-missing]
    severity: warning
    match:
      - there are no active ports detected
      - No active (IB |InfiniBand )?ports (found|detected)
      - Port number \d+ state is not Active
      - (Device|RNIC) (mlx5|roce|ib)\w{1,16} (port \d? ?)?(is )?not active
      - Unable to (find|open) (an )?active (IB )?port
    check: ibstat. "Down" is the cable or the switch; "Initializing" is a missing subnet manager.
    examples:
      - |
        WARNING: There is at least non-excluded one OpenFabrics device found,
        but there are no active ports detected (or Open MPI was unable to use
      - Device mlx5_1 port not active

  - cause: subnet-manager-missing
    match:
      - 'State: Init(ializing)? Physical state: LinkUp'
      - 'state: (2: |PORT_)INIT'
      - state INIT physical_state LINK_UP
      - Port number \d+ state is Init
      - 'sminfo: iberror: (failed: )?query'
      - (No SM LID|cannot resolve SM port|can't resolve SM destination port)
      - Is the SM running
      - 'State: Initializing (Physical|Rate|Base|SM lid)'
      - (No|Missing) master SM
      - (subnet manager|opensmd?) is not running
    examples:
      - "\tPort 1:\n\t\tState: Initializing\n\t\tPhysical state: LinkUp\n\t\tRate: 200\n\t\tBase lid: 65535"
      - "\t\t\tstate:\t\t\tPORT_INIT (2)"
      - "sminfo: iberror: failed: query"
      - Unable to resolve network path. Is the SM running?
      - -E- Missing master SM in the discover fabric
    healthy: "sminfo: sm lid 1 sm guid 0x2c90300a1b2c3, activity count 9932 priority 15 state 3 SMINFO_MASTER"

  - cause: subnet-manager-duplicate
    severity: warning
    match:
      - Entering STANDBY state
      - state 2 SMINFO_STANDBY
      - Found more than one master SM
      - (Multiple|More than one|Duplicate) (master )?(SMs|subnet managers?) (found|detected|running)
      - Got SM <<few>> sm_key <<few>> doesn't match our local
      - Found remote SM <<few>> non-matching sm_key
    examples:
      - "OpenSM 3.3.23\nEntering DISCOVERING state\nEntering STANDBY state"
      - "-E- Found more than one master SM in fabric"
      - "ERR 2F18: Got SM with sm_key that doesn't match our local key. Exiting"
    healthy: "OpenSM 3.3.23\nEntering DISCOVERING state\nEntering MASTER state\nSUBNET UP"

  # opensm guesses this after any failure to bind.
  - cause: [subnet-manager-duplicate, ofed-not-started]
    match: Perhaps another instance of OpenSM is already running
    check: pgrep -a opensm; ibstat; lsmod | grep ib_umad
    examples: "Error from osm_opensm_bind (0x2A)\nPerhaps another instance of OpenSM is already running"

  # This opensm did not start. The fabric has a manager only if another one holds the port.
  - cause: [subnet-manager-duplicate, subnet-manager-missing, ofed-not-started]
    match:
      - 'ERR 5426: Unable to register class'
      - 'ERR 3118: Vendor specific bind failed'
      - SM MAD Controller bind failed
    check: pgrep -a opensm; sminfo; lsmod | grep ib_umad
    examples: 'osm_sm_mad_ctrl_bind: ERR 3118: Vendor specific bind failed'

  - cause: subnet-manager-lacks-ndr
    match: OpenSM 3\.3\.(1\d|2[0-3])
    with: &ndr ['Rate: 400', 4X 106\.25 Gbps, 4xNDR, 4X NDR, 'active_speed: 100\.0 Gbps']
    severity: warning
    examples: "OpenSM 3.3.23\nRate: 400"
    healthy: "OpenSM 5.19.0.MLNX20240421\nRate: 400"
  - supports: subnet-manager-lacks-ndr
    match: *ndr
    unless: OpenSM 5\.

  - cause: link-degraded
    severity: warning
    match:
      - Gbps Active/ LinkUp\)==> .{0,200}?\( ?Could be \d
      - Unexpected actual link (width|speed)
      - 'active_width: 1X \(1\)'
      - 'rate: [\d.]+ Gb/sec \(1X (FDR|EDR|HDR|NDR)'
      - 'LinkWidthActive:\.* 1X'
      - \[(SymbolErrorCounter|LinkErrorRecoveryCounter|LinkDownedCounter|PortRcvErrors|LocalLinkIntegrityErrors) == [1-9]
      - (SymbolErrorCounter|LinkErrorRecoveryCounter|PortRcvErrors):\.+[1-9]\d\d
      - (Symbol|Effective) BER exceeds threshold
      - (symbol_error_counter|link_down_counter|link_error_recovery_counter) <<few>> (increased during the run|threshold=)
      - Bad signal integrity
      - 'LinkUp rate: (2\.5|10) Gb/sec \([14]X( SDR)?\)'
      - 'State: Active Physical state: LinkUp Rate: (2\.5|2|10) Base lid: [1-9]'
      - \[(PortRcvRemotePhysicalErrors|ExcessiveBufferOverrunErrors) == [1-9]
      - LinkDownedCounter:\.+[1-9]\d
      - Links? (width|speed) check finished with errors
    unless: 'state: PORT_DOWN'
    examples:
      - '   12    3[  ] ==( 1X      53.125 Gbps Active/  LinkUp)==>      7    1[  ] "node7 mlx5_0" ( Could be 4X )'
      - "-E- Link: S7cfe900300a51030/P28<-->node2/U1/P1 - Unexpected actual link speed 14"
      - "GUID 0x1070fd0300370ea2 port 1: [LinkDownedCounter == 25] [PortRcvErrors == 26]"
      - SymbolErrorCounter:..............65535
      - 'Recommendation                     : Bad signal integrity'
      - |
        state: 4: ACTIVE
        phys state: 5: LinkUp
        rate: 10 Gb/sec (4X SDR)
    healthy:
      - '   12    3[  ] ==( 4X      53.125 Gbps Active/  LinkUp)==>      7    1[  ] "node7 mlx5_0" ( )'
      - "GUID 0x1070fd0300370ea2 port 1: [PortXmitWait == 14681376621]"
      - "SymbolErrorCounter:..............0\nLinkErrorRecoveryCounter:........0"
      - 'Recommendation                     : No issue was observed'

  - cause: adapter-firmware-fault
    match: <<adapter_hung>>
    unless: <<adapter_recovered>>
    examples:
      - "mlx5_core 0000:1a:00.0: poll_health:801:(pid 0): device's health compromised - reached miss count"
      - "mlx5_core 0000:1a:00.0: poll_health:702:(pid 930): Fatal error 1 detected"

  - cause: adapter-firmware-fault
    severity: warning
    match:
      - <<adapter_hung>>
      - '(Health issue observed,|synd 0x\w{1,2}:) (firmware internal error|irisc not responding|unrecoverable hardware error|firmware CRC error|ICM fetch PCI error|HW fatal error|High temperature)'
      - \(0x\w{3}\) (timeout\. Will cause a leak of a command resource|No done completion) # cmd.c
    examples:
      - "mlx5_core 0000:1a:00.0: print_health_info:431:(pid 0): Health issue observed, firmware internal error, severity(3) ERROR:"
      - |
        mlx5_core 0000:1a:00.0: poll_health:702:(pid 930): Fatal error 1 detected
        mlx5_core 0000:1a:00.0: health recovery succeeded
