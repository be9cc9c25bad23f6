# NVLink, NVSwitch, fabric manager and IMEX

terms:
  fabricmanager: 'nvidia-fabric-?manager(-\d{3})?(:amd64|\.x86_64)?'

signatures:
  - cause: fabricmanager-version-mismatch
    match:
      - driver interface version [\d.]+ (don't|doesn't|does not) match with driver version
      - Please update with (the )?matching NVIDIA driver package
      - (don't|doesn't) match with driver version
      - for nvidia-fabric-?manager(-\d{3})? was not found
    examples:
      - |
        nv-fabricmanager[3341]: fabric manager NVIDIA GPU driver interface version 535.161.08 don't match with driver version 535.183.01. Please update with matching NVIDIA driver package.
        systemd[1]: Failed to start NVIDIA fabric manager service.
      - "E: Version '580.65.06-1' for 'nvidia-fabricmanager-580' was not found"

  - cause: fabricmanager-version-mismatch
    severity: warning
    match: ['<<fabricmanager>> \(?<<version>>', 'Fabric Manager version (is :)? <<version>>']
    differs_from:
      - <<loaded_version>>
      - (Setting up|ii|Inst) nvidia-(kernel-dkms|open-kernel-dkms|dkms|driver)(-\d{3})?(-server)?(-open)? (\[<<few>>\])? \(?<<version>>
    examples:
      - |
        ii  nvidia-driver-535-server   535.216.03-0ubuntu1   amd64   NVIDIA Server Driver metapackage
        ii  nvidia-fabricmanager-535   535.183.01-1          amd64   Fabric Manager for NVSwitch based systems.
      - "Fabric Manager version is : 550.54.15\n| NVIDIA-SMI 550.90.07    Driver Version: 550.90.07    CUDA Version: 12.4 |"
    healthy:
      - "ii  nvidia-fabricmanager-535  535.183.01-1\nNVRM version: NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12"
      - |
        Setting up nvidia-kernel-dkms (535.183.01-1) ...
        Setting up nvidia-fabricmanager-535 (535.183.01-1) ...
        Setting up nvidia-kernel-dkms (535.216.03-1) ...
        Setting up nvidia-fabricmanager-535 (535.216.03-1) ...

  - cause: nscq-version-mismatch
    severity: warning
    match: 'libnvidia-nscq(-\d{3})?(:amd64|\.x86_64|\.so\.)? \(?<<version>>'
    differs_from: <<loaded_version>>
    examples: "ii  libnvidia-nscq-535  535.161.08-1  amd64\nDriver Version                            : 535.183.01"

  - cause: [nscq-version-mismatch, fabricmanager-version-mismatch]
    match: 'nvidia-nvswitch: Version mismatch, kernel version'
    check: nv-fabricmanager --version; readlink -f /usr/lib*/{,*/}libnvidia-nscq.so.2. The one at the "user version" is at fault.
    examples: "nvidia-nvswitch: Version mismatch, kernel version 535.183.01 user version 535.161.08"

  - cause: nscq-version-mismatch
    match:
      - Ensure driver version matches NSCQ version
      - NSCQ_RC_ERROR_UNSUPPORTED_DRV
      - 'NSCQ error ret: -6\D'
    examples:
      - |
        ERROR [[NvSwitch]] NSCQ returned warning during session creation.
        Ensure driver version matches NSCQ version. NSCQ warning ret: 1
      - "Could not create NSCQ session for NscqManager. NSCQ error ret: -6 [DcgmNscqManager.cpp]"
    # DCGM says these on every machine without NVSwitches.
    healthy: |
      ERROR [[NvSwitch]] Could not load NSCQ. dlwrap_attach ret: Can not access a needed shared library
      ERROR [[NvSwitch]] Not attached to NvSwitches. Aborting

  - cause: nscq-version-mismatch
    certain: false
    match: NSCQ_RC_WARNING:? RDT init failure
    examples: 'NSCQ_RC_WARNING: RDT init failure (Code 1)'

  - cause: fabricmanager-prerequisite-missing
    match:
      - Please run "modprobe ib_umad" before starting
      - (ibstat|nvlsm)"? (command )?not found! Please install
      - /opt/nvidia/nvlsm/sbin/nvlsm"?:? (No such file|not found|does not exist)
      - "nvlsm: ibwarn: <<few>> can't read ABI version"
      - failed to (open|parse|read) (the )?fabric topology file
      - fabric manager cannot be started
      - Kernel module "?ib_umad"? has not been loaded
      - nvlsm"? (does not exist|is not installed|not found)
    examples:
      - Kernel module "ib_umad" has not been loaded, fabric manager cannot be started
      - '"ibstat" command not found! Please install ibstat.'
      - '"/opt/nvidia/nvlsm/sbin/nvlsm" does not exist'

  # Alone, this only says that the machine has no NVSwitch of the older kind.
  - cause: fabricmanager-prerequisite-missing
    certain: false
    match: NV_WARN_NOTHING_TO_DO
    with:
      - Detected NVL5\+ system
      - NVIDIA B[123]00
      - system not yet initialized
    examples: |
      request to query NVSwitch device information from NVSwitch driver failed with error:WARNING Nothing to do [NV_WARN_NOTHING_TO_DO]
      Error 802: system not yet initialized

  - cause: fabricmanager-not-running
    match:
      - system not yet initialized
      - (CUDA_ERROR_|cudaError)SYSTEM_NOT_READY
      - (cudaGetDeviceCount|cuInit)(\(0?\))? (returned|failed:?|failed with error) 802
      - 'Fabric State : (In Progress|Not Started)'
      - (cudaGetDeviceProperties returned|Cuda failure|CUDA error|runtime error|CUDA driver library init:|cuInit err:|cudaError) \(?802\D
      - (Fabric Manager|nvidia-fabricmanager)( service)? is not running
      - fabric\.state(, fabric\.status)? (In Progress|Not Started)
    unless: (sub|file)system not yet initialized
    examples:
      - "RuntimeError: Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized"
      - "failed call to cuInit: CUDA_ERROR_SYSTEM_NOT_READY"
      - "    Fabric\n        State                             : In Progress\n        Status : N/A"
      - cudaGetDeviceProperties returned 802, giving up
      - |
        fabric.state, fabric.status
        In Progress, N/A
    healthy: "    Fabric\n        State                             : Completed\n        Status : Success"

  - cause: fabricmanager-not-running
    match:
      - Failed to start (nvidia-fabricmanager\.service|NVIDIA fabric manager)
      - Job for nvidia-fabricmanager\.service failed
      - 'nvidia-fabricmanager\.service: Failed with result'
      - 'NVIDIA fabric manager service Loaded: <<gap>> Active: (failed|inactive)'
      - Unit nvidia-fabricmanager\.service (not found|could not be found|is masked)
      - 'nvidia-fabricmanager\.service: (Control|Main) process exited, code=\w+, status=[1-9]'
      - fabricmanager\.cfg"? failed! Exit code
      - failed to connect to (the )?Fabric Manager
    unless: [NV_WARN_NOTHING_TO_DO, <<geforce>>]
    examples:
      - Job for nvidia-fabricmanager.service failed because the control process exited with error code.
      - Unit nvidia-fabricmanager.service could not be found.
    healthy:
      - |
        nv-fabricmanager[1893]: request to query NVSwitch device information from NVSwitch driver failed with error:WARNING Nothing to do [NV_WARN_NOTHING_TO_DO]
        systemd[1]: nvidia-fabricmanager.service: Failed with result 'exit-code'.
        systemd[1]: Failed to start NVIDIA fabric manager service.
      - |
        Detected Pre-NVL5 system
        failed with error:WARNING Nothing to do [NV_WARN_NOTHING_TO_DO]
        "/usr/bin/nv-fabricmanager -c /usr/share/nvidia/nvswitch/fabricmanager.cfg" failed! Exit code: 1

  # From NCCL's transport/nvls.cc, and NVSHMEM's team_internal_nvls.cpp and mem_heap.cpp.
  - cause: [nvlink-fabric-stale, fabricmanager-not-running]
    match:
      - Failed to bind NVLink SHARP \(NVLS\) Multicast memory
      - nvls\.cc:\d+( \(\w+\))? NCCL WARN Cuda failure (1|401|999)? (invalid argument|the operation cannot|unknown error)
      - cuMulticast(Create|AddDevice|BindMem) failed
      - to MC group \d+ failed
      - multicast groups (for|to) UC heap failed
    check: systemctl status nvidia-fabricmanager; if it runs and is younger than the driver, the GPUs need a reset
    examples:
      - transport/nvls.cc:244 NCCL WARN Cuda failure 1 'invalid argument'
      - 'non-zero status: 7 Binding multicast groups to UC heap failed for pe 3 team ID 1'
    healthy: NCCL INFO NVLS multicast support is not available on dev 0

  # From the driver's nvstatuscodes.h and gpu_fabric_probe.c, and fabric manager's log as gpud reads it.
  - cause: nvlink-fabric-stale
    match:
      - NV_ERR_FABRIC_STATE_OUT_OF_SYNC
      - fabric state cached by the driver is out of sync
      - NV_ERR_NVLINK_FABRIC_FAILURE
      - Fabric Probe failed
      - failed to find the GPU handle \d+ in the multicast team
      - All GPUs in the partition need to be reset
      - 'Fabric State : Completed Status : (Unknown Error|Not Supported|Insufficient|Timeout|Fail)'
    examples:
      - 'NVRM: nvCheckOkFailedNoLog: Check failed: NVLink fabric state cached by the driver is out of sync [NV_ERR_FABRIC_STATE_OUT_OF_SYNC]'
      - '[ERROR] [tid 2186] failed to find the GPU handle 5187691962128 in the multicast team request setup 6130285.'
    healthy: "Fabric\n  State : Completed\n  Status : Success"

  - cause: nvlink-down
    match: GPU0 GPU1 GPU2
    reader: gpus-lacking-nvlinks
    unless: 'MIG Mode Current : Enabled'
    examples:
      - |
        GPU0 GPU1 GPU2 GPU3 CPU Affinity
        GPU0 X NV6 SYS NV6 0-31
        GPU1 NV6 X SYS NV6 0-31
        GPU2 SYS SYS X NODE 32-63
        GPU3 NV6 NV6 NODE X 32-63
      - "GPU0 GPU1 GPU2 GPU3\nGPU0 X NV17 NV18 NV18\nGPU1 NV17 X NV17 NV17\nGPU2 NV18 NV17 X NV18\nGPU3 NV18 NV17 NV18 X"
    healthy:
      - "GPU0 GPU1 GPU2 GPU3\nGPU0 X NV12 SYS SYS 0-7\nGPU1 NV12 X SYS SYS 0-7\nGPU2 SYS SYS X NODE 8-15\nGPU3 SYS SYS NODE X 8-15"
      - "GPU0 GPU1 GPU2 GPU3\nGPU0 X NV1 NV1 NV2 0-39\nGPU1 NV1 X NV2 NV1 0-39\nGPU2 NV1 NV2 X NV2 0-39\nGPU3 NV2 NV1 NV2 X 0-39"

  # From nvidia-smi nvlink --status. A PCIe card with no bridge says the same, so a sibling must be up.
  - cause: nvlink-down
    match: Unable to retrieve NVLink information as all links are inActive
    with: 'Link \d+: [\d.]+ GB/s'
    unless: ['PCIe(-\d+GB)? \(UUID', NVL \(UUID, NVIDIA (A30|A40|RTX|GeForce)]
    examples: |
      Link 17: 50 GB/s
      GPU 2: NVIDIA H100 80GB HBM3 (UUID: GPU-0)
      NVML: Unable to retrieve NVLink information as all links are inActive
    healthy: "GPU 0: NVIDIA A100 80GB PCIe (UUID: GPU-0)\nNVML: Unable to retrieve NVLink information as all links are inActive"

  # Some boards leave links unused. From nvidia-smi, DCGM's dcgm_errors.h and NCCL's graph/paths.cc.
  - cause: nvlink-down
    certain: false
    match:
      - 'GB/s Link \d+: <inactive'
      - '<inactive> Link \d+: [\d.]+ GB/s'
      - NvLink (link|port) \d+ is currently down
      - s NvLink \d+ is down
      - DCGM_FR_NVLINK_DOWN
      - P2P is disabled between NVLINK connected GPUs
    check: nvidia-smi nvlink --status; compare each GPU with its siblings
    examples:
      - "Link 2: 25.781 GB/s\nLink 3: <inactive>"
      - GPU 3's NvLink link 7 is currently down
    healthy: "Link 0: <inactive>\nLink 1: <inactive>"

  # From NCCL's mnnvl.cc and DCGM's dcgm_errors.h.
  - cause: imex-channel-missing
    match:
      - Check the IMEX (channel )?configuration
      - MNNVL \(cliqueSize \d+\) is available but not (working|supported)
      - nvidia-caps-imex-channels(/channel\d+)?/?:? No such file
      - Failed to start (nvidia-imex|NVIDIA IMEX)
      - 'nvidia-imex\.service: Failed with result'
      - DCGM_FR_IMEX_UNHEALTHY
    examples:
      - NCCL WARN MNNVL (cliqueSize 8) is available but not working on this system. Check the IMEX configuration (nvidia-imex-ctl -N).
      - "ls: cannot access '/dev/nvidia-caps-imex-channels': No such file or directory"
    healthy: 'nv-caps-imex channel0 created. Make sure you are aware of the IMEX security model.'

  - cause: imex-channel-missing
    certain: false
    match:
      - cuMem(Create|ImportFromShareableHandle|ExportToShareableHandle)<<gap>> (CUDA_ERROR_NOT_PERMITTED|operation not permitted)
      - cuMemExportToShareableHandle \(FABRIC\) failed
    examples: 'cuMemImportFromShareableHandle failed: operation not permitted'
