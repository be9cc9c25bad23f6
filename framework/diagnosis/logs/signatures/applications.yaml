# GPUDirect Storage, GDRCopy, NVSHMEM, NCCL and MPI

terms:
  # A row of gdscheck's table with no direct path: "Unsupported" in the old format, and no mode
  # but "compat" in the new. Newer releases list dmabuf for some file systems on any machine.
  gds_row_without: '[\w ]{2,30} : (Unsupported|(dmabuf, )?compat)'

signatures:
  - cause: gds-driver-unsupported
    match:
      - Driver not registered with nvidia-fs
      - nvidia-fs(\.ko)? driver (is )?not loaded
      - NVFS driver initialization error
      - CU_FILE_DRIVER_NOT_INITIALIZED
      - 'FATAL: Module nvidia-fs not found'
      - '/proc/driver/nvidia-fs/\w*:? No such file'
      - cuFile err(or)?[ =:]{0,3}5001\D
      - /dev/nvidia-fs\d*:? No such file
      - (Failed|unable) to open /proc/driver/nvidia-fs
      - (nvidia_fs|nvidia-fs) (kernel )?(module|driver) (is )?not (loaded|found|installed)
      - failed to load nvidia-fs module
    examples:
      - " 27-06-2023 16:20:53:48 [pid=41337 tid=41337] ERROR  cufio-fs:204 NVMe Driver not registered with nvidia-fs!!!"
      - "ERROR  cufio-drv:716 nvidia-fs.ko driver not loaded"
      - 'RuntimeError: cuFileDriverOpen failed (cuFile err=5001, cuda_err=0)'

  - cause: gds-driver-unsupported
    severity: warning
    match:
      - 'DRIVER CONFIGURATION: =* <<gds_row_without>>{3,24} (--Mellanox|--rdma|=====)'
      - 'cufio-drv:\d+ running in compatible mode'
      - cuFile compat mode GDS not enabled
      - GDS not supported or disabled by config, using cuFile posix
      - GDS driver \| N/A \(Compatibility Mode\)
    examples:
      - |
        =====================
        DRIVER CONFIGURATION:
        =====================
        NVMe P2PDMA        : Unsupported
        NVMe               : Unsupported
        NVMeOF             : Unsupported
        Userspace RDMA     : Unsupported
        --Mellanox PeerDirect : Disabled
      - |
        DRIVER CONFIGURATION:
        =====================
        NVMe               : compat
        NVMeOF             : compat
        IBM Spectrum Scale : dmabuf, compat
        NFS                : compat
        =====================
      - "NOTICE  cufio-drv:720 running in compatible mode"
      - GDS driver        | N/A (Compatibility Mode)
    healthy:
      - |
        DRIVER CONFIGURATION:
        =====================
        NVMe               : Unsupported
        NVMeOF             : Unsupported
        SCSI               : Unsupported
        DDN EXAScaler      : Supported
        Userspace RDMA     : Unsupported
        --Mellanox PeerDirect : Disabled
        --rdma library        : Not Loaded (libcufile_rdma.so)
        properties.use_compat_mode : true

  # An excerpt of that table, or one in which only the remote file systems are served.
  - cause: gds-driver-unsupported
    certain: false
    severity: warning
    match: 'NVMe : (Unsupported|compat)'
    unless: '(NVMe|P2PDMA|NVMeOF|NFS|EXAScaler|Scale|BeeGFS|WekaFS|NVMesh|CSD|ScaTeFS) : (Supported|nvfs|p2pdma|c2c)'
    examples: " NVMe               : Unsupported\n NVMeOF             : Unsupported"
    healthy:
      - "NVMe               : nvfs, compat\nNVMeOF             : compat"
      - "NVMe P2PDMA        : Supported\nNVMe               : Unsupported"

  - cause: gds-driver-unsupported
    certain: false
    match:
      - GPUDirect Storage not supported on current file
      - GPUDirect Storage not supported on current platform
      - CU_FILE_(IO|PLATFORM)_NOT_SUPPORTED
      - cuFile err(or)?[ =:]{0,3}50(07|08|30)\D
      - cuFile(DriverOpen|HandleRegister)(\(\))? (error|failed)
      - cuFile driver open error
      - CUFile import failed
      - Platform verification (error|failed)
      - nvidia-fs driver version (mismatch|read error)
    examples:
      - 'file register error: GPUDirect Storage not supported on current file filename:/mnt/nvme/gdsio.0'
      - 'RuntimeError: cuFileHandleRegister failed (cuFile err=5030, cuda_err=0)'
    healthy:
      - |
        IOMMU: disabled
        Platform verification succeeded

  - cause: [gdrdrv-not-loaded, gdrdrv-node-missing]
    match:
      - Is gdrdrv driver installed and loaded
      - unable to open GDR driver
      - error opening driver \(errno=(2|6|19)/
      - gdr_open(\(\))? (failed|error)
      - (Failed to|could not) open gdr ?copy
      - Failed to create GDRCopy handle
      - is gdrdrv(\.ko)? loaded
      - (Failed to|Cannot|Could not|Unable to) open /dev/gdrdrv
      - gdr_open(\(\))? returned (NULL|0)
      - gdr_open\(\)\) != \(?(NULL|\(void|0)
    check: lsmod | grep gdrdrv; ls -l /dev/gdrdrv. The module alone makes no device node.
    examples:
      - "gdr_open error: Is gdrdrv driver installed and loaded?"
      - "ERR:  error opening driver (errno=2/No such file or directory)"
      - gdr_open() returned NULL
    unless:
      - DEBUG could not open gdr copy
    healthy:
      - gdr_copy_md.c:411  UCX  DEBUG could not open gdr copy. disabling gdr copy resource

  - cause: [gdrdrv-node-missing, gdrdrv-not-loaded]
    match:
      - /dev/gdrdrv:? (No such file|no such device|does not exist|not found)
      - 'mknod: /dev/gdrdrv: Operation not permitted'
    check: lsmod | grep gdrdrv; ls -l /dev/gdrdrv. The module alone makes no device node.
    examples:
      - 'ls: cannot access ''/dev/gdrdrv'': No such file or directory'
      - 'mknod: ''/dev/gdrdrv'': Operation not permitted'

  - cause: [gdrdrv-not-loaded, gdrdrv-node-missing]
    severity: warning
    match: [GDRCopy open call failed, transport gdr_copy is not available, gdrcopy initialization failed]
    check: lsmod | grep gdrdrv; ls -l /dev/gdrdrv. The module alone makes no device node.
    examples: GDRCopy open call failed, falling back to not using GDRCopy
    healthy: GDRCopy library not found. disabling GDRCopy.

  - cause: gdrdrv-not-loaded
    match:
      - 'FATAL: Module gdrdrv not found'
      - gdrdrv (module |driver )is not loaded
      - Module gdrdrv (not found|is not currently loaded)
      - could not load module <<path>>gdrdrv\.ko
      - failed to load gdrdrv
    examples:
      - 'modprobe: FATAL: Module gdrdrv not found in directory /lib/modules/6.8.0-45-generic'
      - 'insmod: ERROR: could not load module src/gdrdrv/gdrdrv.ko: No such file or directory'

  - supports: gdrdrv-node-missing
    contradicts: gdrdrv-not-loaded
    match: ['gdrdrv \d{5,7}', 'gdrdrv(:gdrdrv_init)?:device registered with major number']
    examples: "gdrdrv                 24576  0\ngdr_open error: Is gdrdrv driver installed and loaded?"

  # /dev/gdrdrv opened, but the driver behind its major number did not know the ioctl.
  - cause: [gdrdrv-node-missing, gdrdrv-not-loaded]
    match: Error getting the gdrdrv driver version with ioctl error
    check: ls -l /dev/gdrdrv; grep gdrdrv /proc/devices. The major numbers must be equal.
    examples: "ERR:  Error getting the gdrdrv driver version with ioctl error (errno=25). gdrdrv might be too old."

  - cause: launcher-missing
    match:
      - Bootstrap unable to load nvshmem_bootstrap
      - (nvshmrun|mpirun|mpiexec|oshrun|(:|/)orted|prted|hydra_pmi_proxy|srun)(\.hydra)?:( command)? not found
      - 'execvp error on file <<path>>hydra_pmi_proxy'
      - was not built with SLURM's PMI support
      - (Couldn't|Could not|cannot) find (the specified plugin name for mpi/|mpi plugin for)
      - Invalid MPI type
      - unable to find a usable PMI
      - No such file or directory:? mpirun
      - '(nvshmrun|mpirun|mpiexec|hydra_pmi_proxy|hydra_bstrap_proxy|/orted|prterun)(\.hydra)?: No such file'
      - Command (nvshmrun|mpirun|mpiexec|srun) not found
      - 'command not found: (nvshmrun|mpirun|mpiexec|srun)'
      - plm_rsh_agent"? was set to a path
      - not built with (SLURM|PMI)<<few>> support
      - 'libpmi[2x]?\.so[.\d]{0,6}: cannot open shared object'
      - 'nvshmem_bootstrap_\w{2,6}\.so[.\d]{0,6}: cannot open shared object'
      - (mpirun|mpiexec|nvshmrun):? executable file not found
      - horovodrun (does not|cannot) find an installed MPI
      - unable to (locate|find) (the |an? )?(prterun|prted|orted)
    examples:
      - "src/bootstrap/bootstrap_loader.cpp:46: NULL value Bootstrap unable to load 'nvshmem_bootstrap_mpi.so'"
      - "bash: line 1: orted: command not found"
      - |
        The application appears to have been direct launched using "srun",
        but OMPI was not built with SLURM's PMI support and therefore cannot
      - "srun: error: Couldn't find the specified plugin name for mpi/pmix looking at all files"
      - 'bash: ./hydra_pmi_proxy: No such file or directory'
      - |
        The value of the MCA parameter "plm_rsh_agent" was set to a path
        that could not be found:
      - "Command 'mpirun' not found, but can be installed with:"
    healthy: "request aborted: not found"

  - cause: launcher-missing
    certain: false
    match:
      - (PMI2?|PMIx)_Init(_ext)? (failed|returned)
      - bootstrap_pmi_init failed
      - (nvshmem_bootstrap|bootstrap_init) failed
      - ORTE was unable to reliably start one or more daemons
      - Unable to start a daemon on the local node
      - Launch proxy failed
      - bootstrap_(loader|mpi|pmi2|pmix)_init failed
      - The application appears to have been direct launched using
      - PMI server not found
      - unable to run bstrap_proxy
    examples:
      - 'init.cpp:90: non-zero status: 7 bootstrap_init failed'
      - 'ORTE_ERROR_LOG: Unable to start a daemon on the local node in file ess_singleton_module.c'

  - cause: remote-transport-missing
    match:
      - Peer GPU \d+ is not accessible, exiting
      - building transport map failed
      - Unable to initialize any transports
      - No transport found for (rank|recv peer|send peer)
      - 'NCCL WARN (Error: )?network \w+ not found'
      - Failed to initialize any NET plugin
      - no (active messages|remote registered memory access) transport to
      - nvshmem detect topo failed
      - At least one pair of MPI processes are unable to reach each other
      - Could not find (a |any )?(NET with id|path to NIC|local path from gpu \d+ to net)
      - no socket interface found
    examples:
      - |
        src/topo/topo.cpp:68: [GPU 0] Peer GPU 1 is not accessible, exiting ...
        src/init/init.cu:714: non-zero status: 3 building transport map failed
      - "NCCL WARN Error: network IB not found."
      - 'init.cu:995: non-zero status: 7 nvshmem detect topo failed'
    healthy: "NCCL INFO NET/Plugin: No plugin found (libnccl-net.so), using internal implementation"

  - cause: [remote-transport-missing, roce-gid-mismatch, verbs-providers-missing]
    match:
      - No available RNIC
      - Failed to install RDMA transport
    check: ibv_devinfo -v; each device needs an active port and a GID with an address
    examples: 'rdma_transport.cpp:662] RdmaTransport: No available RNIC'

  - cause: remote-transport-missing
    severity: warning
    match: init failed for (remote )?transport
    examples: "WARN: init failed for remote transport: ibrc"

  # From NVSHMEM's ibgda.cpp. Once it has skipped the adapter, no fallback is left.
  - cause: ibgda-unavailable
    match: GPU cannot map UAR of device
    examples: 'WARN: GPU cannot map UAR of device mlx5_4. Skipping...'
  - cause: ibgda-unavailable
    severity: warning
    match:
      - cudaHostRegister with IoMemory failed
      - ibgda_nic_mem_gpu_map failed
      - ibgda_alloc_and_map_qp_uar with GPU as handler failed
    examples: 'WARN: ibgda_nic_mem_gpu_map failed. We may need to use the CPU fallback path.'
  - cause: ibgda-unavailable
    certain: false
    match: 'init failed for transport: IBGDA'
    unless: [detected\. Skipping transport, cannot allocate buffer on the specified memory type]
    examples: 'src/host/transport/transport.cpp:nvshmemi_transport_init:275: init failed for transport: IBGDA'

  # From NIXL's ucx_utils.cpp, and UCX's ucp_context.c and perftest.
  - cause: ucx-without-cuda
    match:
      - VRAM memory is detected as host by UCX
      - UCX is likely not configured with CUDA
      - UCX CUDA support was not found
      - transports? <<few>>cuda(_copy|_ipc)?[\w,]{0,40}? (is|are) not available
      - 'unsupported memory type:? cuda'
      - Unsupported memory types (cuda|host<->cuda)
    examples:
      - "UCX  WARN  transports 'cuda_copy','cuda_ipc' are not available, please use one or more of: cma, mm"
      - 'UCX  ERROR unsupported memory type: "cuda"'
    healthy: "UCX  WARN  transport 'knem' is not available, please use one or more of: cma, cuda, cuda_copy"

  # From NCCL's shmutils.cc, UCX's mm_posix.c, and PyTorch's DataLoader.
  - cause: shm-too-small
    match:
      - shared memory segment /dev/shm/nccl-<<few>> No space left on device
      - failed to extend /dev/shm/nccl-
      - Call to posix_fallocate failed ?:? No space left on device
      - Please check that /dev/shm or the directory you specified has
      - insufficient shared memory \(shm\)
      - workers are out of shared memory
    examples:
      - 'NCCL WARN Error: failed to extend /dev/shm/nccl-0Fk2aB to 9637892 bytes, error: No space left on device (28)'
      - 'UCX  ERROR Not enough memory to write total of 4292720 bytes. Please check that /dev/shm or the directory you specified has more available memory.'
  - cause: shm-too-small
    certain: false
    match: Error while creating shared memory segment (/dev/shm/)?nccl-
    unless: [Permission denied, Read-only file system, Too many open files]
    examples: NCCL WARN Error while creating shared memory segment /dev/shm/nccl-pQ3x7d (size 9637888)
