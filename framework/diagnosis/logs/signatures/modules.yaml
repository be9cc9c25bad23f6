# Loading the driver and its neighbours: the kernel, kmod, NVRM, NVML and CUDA

terms:
  installed_version:
    - 'nvidia(-current|-open|-srv)?(/|,) <<version>>, <<few>>: installed'
    - 'modinfo nvidia <<gap>> version: <<version>>'
    - modinfo -F version nvidia <<version>>
    - 'alias: char-major-195-\* version: <<version>>'

signatures:
  - cause: module-signature-rejected
    match:
      - Loading of (unsigned module|module with unavailable key|module with unsupported crypto) is rejected
      - unsigned module loading is restricted
      - Loading of (unsigned|untrusted) modules? is restricted
      - <<refused>><<module>><<ko>> (-1)? (Key was rejected by service|Required key not available)
      - 'Kernel module load error: (Key was rejected by service|Required key not available)'
      - The kernel module failed to load(,| ) because it was not signed by a key
      - The kernel module failed to load\. Secure boot is enabled
      - The signed kernel module failed to load
      - (Failed|Unable) to load <<few>>(nvidia|mlx|gdrdrv)<<few>> Key was rejected by service
    examples:
      - "modprobe: ERROR: could not insert 'nvidia': Key was rejected by service"
      - "insmod: ERROR: could not insert module src/gdrdrv/gdrdrv.ko: Required key not available"
      - "Lockdown: modprobe: unsigned module loading is restricted; see man kernel_lockdown.7"
      - Loading of module with unavailable key is rejected
      - 'Failed to load module nvidia.ko: key was rejected by service'
    healthy:
      - "nvidia: module verification failed: signature and/or required key missing - tainting kernel"
      - "Lockdown: swapper/0: hibernation is restricted; see man kernel_lockdown.7"
      - |
        nvidia: loading out-of-tree module taints kernel.
        nvidia-nvswitch: Probing device 0000:c4:00.0, Vendor Id = 0x10de, Device Id = 0x1af1
        NVRM: loading NVIDIA UNIX x86_64 Kernel Module  535.183.01  Sun May 12 19:39:15 UTC 2024
        mlx5_core 0000:0c:00.1: Port module event: module 1, Cable unplugged
        IPv6: ADDRCONF(NETDEV_UP): ib0: link is not ready

  - cause: module-signature-rejected
    certain: false
    match:
      - <<refused>><<module>><<ko>> (-1)? Operation not permitted
      - 'Kernel module load error: Operation not permitted'
    # Old kmod reports any failure of an install rule as this error.
    unless: 'FATAL: Module nvidia-current'
    check: As root, and outside any container, repeat the modprobe; then mokutil --sb-state; cat /sys/kernel/security/lockdown
    examples: "modprobe: ERROR: could not insert 'nvidia_current': Operation not permitted"

  - cause: module-signature-rejected
    certain: false
    match:
      - Key was rejected by service
      - Required key not available
    with:
      - modprobe
      - insmod
      - insert
      - finit_module
      - '\.ko:'
    examples: "modprobe: ERROR: could not insert 'knem': Key was rejected by service"
    healthy: 'keyctl_search: Required key not available'

  # "module verification failed" is left out: only kernels that allow unsigned modules print it.
  - supports: module-signature-rejected
    match:
      - Secure ?Boot enabled
      - Kernel is locked down from
      - PKCS#7 signature not signed with a trusted key
    examples: "SecureBoot enabled\nNVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
  - contradicts: module-signature-rejected
    match: [Secure Boot (disabled|not enabled), 'module verification failed: signature']

  - cause: module-not-built-for-kernel
    match:
      - 'FATAL: Module (nvidia-(current|tesla)(-\d{3})?(-open)?(-uvm|-drm|-modeset)?|<<ofed>>) not found'
      - Module <<ofed>> does not exist, skipping
      - NVIDIA kernel module missing\. Falling back to nouveau
      - 'nvidia(-current)?: version magic <<gap>> should be'
      - missing module \(nvidia-drm or nvidia\)
      - does not have drivers available for this kernel
      - '(nvidia_uvm|nvidia_fs|gdrdrv|nv_peer_mem|mlx_compat): version magic <<gap>> should be'
    examples:
      - "modprobe: FATAL: Module nvidia-current not found in directory /lib/modules/6.1.0-50-amd64"
      - Module mlx5_core does not exist, skipping...               [FAILED]
      - "nvidia: version magic '5.15.0-86-generic SMP mod_unload modversions ' should be '5.15.0-88-generic SMP mod_unload modversions '"
      - |
        The 5.14.0-427.el9.x86_64 kernel is installed, MLNX_OFED_LINUX does not have
        drivers available for this kernel.

  - cause: [module-not-built-for-kernel, module-alias-missing]
    match:
      - '(FATAL|WARNING): Module nvidia(-\d{3})?(-uvm|-drm|-modeset|-peermem)? not found'
      - Failed to find module nvidia
      - could not find module by name=nvidia
      - 'module not found: nvidia'
      - could not find module by name nvidia
      - 'FATAL: nvidia(_drm|_uvm|_modeset)? not found in directory'
      - (Failed to find|Failed to lookup|Failed to load) module alias nvidia
    check: &built_or_not find /lib/modules/$(uname -r) -name 'nvidia*.ko*'; nothing means not built, nvidia-current.ko means that the alias is missing
    examples:
      - "modprobe: FATAL: Module nvidia not found in directory /lib/modules/6.8.0-45-generic"
      - "systemd-modules-load[612]: Failed to find module 'nvidia-uvm'"
      - "modprobe: ERROR: ../libkmod/libkmod-module.c:832 kmod_module_insert_module() could not find module by name='nvidia_384'"
      - "modprobe: ERROR: could not find module by name 'nvidia'"

  # modinfo says this on a healthy Debian system, since it follows no install rule.
  - cause: [module-not-built-for-kernel, module-alias-missing]
    match: Module nvidia(-uvm|-drm|-modeset)? not found
    unless: [<<loaded_version>>, 'nvidia \d{7}', 'FATAL: Module nvidia']
    check: *built_or_not
    examples: "modinfo: ERROR: Module nvidia not found."
    healthy: "modinfo: ERROR: Module nvidia not found.\nDriver Version : 535.261.03"

  - supports: module-alias-missing
    match:
      - 'nvidia-current(-open)?(/|,) <<gap>>: installed'
      - nvidia-current(-open)?\.ko
      - dkms/nvidia_\d{3}\.ko
    examples: |
      modprobe: FATAL: Module nvidia not found in directory /lib/modules/6.1.0-50-amd64
      nvidia-current/535.261.03, 6.1.0-50-amd64, x86_64: installed

  # A rule maps the name to "off", as prime-select and bumblebee leave it.
  - cause: [module-alias-missing, module-not-built-for-kernel]
    match:
      - could not find module by name=off
      - 'could not insert off: Unknown symbol'
    check: >-
      modprobe --showconfig | grep -E '^(alias|install) nvidia'; "alias nvidia off" hides the
      module
    examples:
      - "modprobe: ERROR: ../libkmod/libkmod-module.c:838 kmod_module_insert_module() could not find module by name='off'"

  - cause: module-not-built-for-kernel
    severity: warning
    match:
      - 'nvidia(-current|-open|-srv)?(/|,) \d{3}\.[\d.]+: added'
      - 'mlnx-ofed-kernel(/|,) [\w.]{3,40}: added'
    unless: <<installed_version>>
    examples: "nvidia/550.54.15: added"

  - cause: [module-not-built-for-kernel, peermem-not-loaded]
    match:
      - Module (nv_peer_mem|nvidia-current-peermem) (not found|does not exist)
      - (insmod|could not load module) <<path>>(nvidia|nv_peer_mem)\.ko:? No such file
    unless:
      - nvidia_peermem \d{5}
      - nvidia-peermem\.ko
    check: dkms status; find /lib/modules/$(uname -r) -name '*peer*mem*'
    examples: 'modinfo: ERROR: Module nv_peer_mem not found.'
    healthy:
      - |
        modinfo: ERROR: Module nv_peer_mem not found.
        nvidia_peermem         16384  0

  - cause: [module-not-built-for-kernel, module-symbol-mismatch, compiler-mismatch]
    match:
      - <<refused>><<module>><<ko>> (-1)? (Exec format error|Invalid module format)
      - 'Kernel module load error: (Exec format error|Invalid module format)'
      - Skipping invalid relocation target, existing value is nonzero
    check: modinfo --field=vermagic MODULE against uname -r, and dmesg for 'disagrees about version'
    examples: "modprobe: ERROR: could not insert 'nvidia': Exec format error"

  - cause: module-symbol-mismatch
    match:
      - disagrees about version of symbol (ib_|rdma_|uverbs|mlx|nv|backport|iw_cm|auxiliary|module_layout)
      - Unknown symbol (ib_|rdma_|mlx|nvidia|nvUvm|nvKms)\w{1,60} \(err -22\)
      - Unknown symbol (uverbs|iw_cm|backport|nvfs)\w{1,60} \(err -22\)
    examples:
      - |
        nvidia_peermem: disagrees about version of symbol ib_register_peer_memory_client
        nvidia_peermem: Unknown symbol ib_register_peer_memory_client (err -22)
        modprobe: ERROR: could not insert 'nvidia_peermem': Invalid argument
      - "nvme_rdma: Unknown symbol rdma_connect (err -22)"
      - "nvidia: disagrees about version of symbol module_layout"
    healthy: "nvidia_fs: no symbol version for nvidia_p2p_dma_unmap_pages"

  - cause: module-symbol-mismatch
    certain: false
    match:
      - '(nvidia|nvidia_uvm|nvidia_drm|nvidia_fs|gdrdrv|mlx5_core|mlx5_ib|ib_core): disagrees about version'
      - <<refused>>(nvidia-fs|gdrdrv)<<ko>> Invalid (argument|parameters)
      - '(nvidia_modeset|nvidia_peermem|nv_peer_mem|ib_uverbs|nvme_rdma|rpcrdma|ko2iblnd|beegfs): disagrees about version'
    examples:
      - 'insmod: ERROR: could not insert module gdrdrv/gdrdrv.ko: Invalid parameters'
      - 'ko2iblnd: disagrees about version of symbol __ib_alloc_pd'

  - cause: [module-license-conflict, module-symbol-mismatch, driver-not-loaded]
    match:
      - Unknown symbol nvidia_p2p_\w{1,30} \(err (-2|0)\)
      - <<refused>>(nvidia-fs|gdrdrv)<<ko>> Unknown symbol
      - Could not load nvidia_p2p\* symbols
    check: dmesg | grep -E 'GPL-only|disagrees about'; modinfo --field=license nvidia; lsmod | grep ^nvidia
    examples: "modprobe: ERROR: could not insert 'nvidia_fs': Unknown symbol in module, or unknown parameter (see dmesg)"

  - cause: [module-symbol-mismatch, module-shadowed]
    match: <<refused>>(<<driver>>|<<ofed>>|nvme-rdma|rpcrdma)<<ko>> (Unknown symbol|Invalid argument)
    check: dmesg | grep -E 'Unknown symbol|disagrees about'; modinfo --filename MODULE, for it and for what it depends on
    examples: "modprobe: ERROR: could not insert 'nvidia_uvm': Unknown symbol in module, or unknown parameter (see dmesg)"

  - cause: [module-symbol-mismatch, module-shadowed, ofed-not-started]
    match:
      - Unknown symbol (mlx5_|mlxfw_|mlxdevm_|nvUvmInterface|nvKms|nvidia_(get_rm_ops|register_module))\w{0,60} \(err (-2|0)\)
      - needs unknown symbol (nvidia_p2p|nvUvm|mlx5_)
      - 'Kernel module load error: (Unknown symbol|Invalid argument)'
    check: >-
      modinfo --filename MODULE, for it and for what it depends on; all must come from one build
    examples: 'mlx5_ib: Unknown symbol mlx5_core_get_vhca_id (err -2)'

  - cause: gpu-bound-to-other-driver
    match:
      - is already bound to (nouveau|nova|vfio|pci-stub|nvidiafb|rivafb)
      - The NVIDIA probe routine was not called for \d+ device
      - The Nouveau kernel driver is currently in use
      - was loaded and obtained ownership of the NVIDIA device
      - This can occur when (a driver such as|another driver was loaded)
      - Try unloading the conflicting kernel module
      - Nouveau (kernel )?driver is (currently )?(in use|running)
      - request_mem_region failed for <<gap>> This can occur when
    examples:
      - "NVRM: GPU 0000:41:00.0 is already bound to vfio-pci."
      - |
        NVRM: The NVIDIA probe routine was not called for 1 device(s).
        NVRM: This can occur when a driver such as:
        NVRM: nouveau, rivafb, nvidiafb or rivatv
      - "ERROR: The Nouveau kernel driver is currently in use by your system."
      - |
        NVRM: Try unloading the conflicting kernel module (and/or
        NVRM: reconfigure your kernel without the conflicting
    healthy: &installer_boilerplate |
      This happens most frequently when this kernel module was built against the wrong or improperly
      configured kernel sources, or if another driver, such as nouveau, is present and prevents the
      NVIDIA kernel module from obtaining ownership of the NVIDIA device(s).

  - cause: gpu-bound-to-other-driver
    severity: warning
    match:
      - 'Kernel driver in use: (nouveau|nova)'
      - '(3D|VGA compatible) controller( \[030[02]\])?: NVIDIA [^:]{0,120}(Subsystem:.{0,120}?)?Kernel driver in use: (vfio-pci|pci-stub)'
    examples:
      - "\tKernel driver in use: nouveau"
      - |
        41:00.0 3D controller: NVIDIA Corporation GA100 [A100 PCIe 40GB] (rev a1)
                Subsystem: NVIDIA Corporation Device 145f
                Kernel driver in use: vfio-pci
    healthy: "\tKernel driver in use: nvidia\n\tKernel modules: nvidiafb, nouveau, nvidia_drm, nvidia"

  - supports: gpu-bound-to-other-driver
    match: ['nouveau <<pci>>: (NVIDIA|DRM|bios)', 'nouveau \d{7}']

  - cause: [gpu-bound-to-other-driver, wrong-module-flavour, gpu-init-failed]
    match:
      - <<refused>><<driver>><<ko>> No such device
      - 'Kernel module load error: No such device'
      - No NVIDIA devices probed
      - No NVIDIA graphics adapter probed
    check: "lspci -k -d 10de: shows who holds the GPU; dmesg | grep NVRM says if this driver does not support it"
    examples:
      - "modprobe: ERROR: could not insert 'nvidia': No such device"
      - 'NVRM: No NVIDIA graphics adapter probed!'

  - cause: [gpu-init-failed, wrong-module-flavour, gpu-bound-to-other-driver]
    match:
      - None of the NVIDIA (devices|graphics adapters) were initialized
      - The NVIDIA probe routine failed for \d+ device
    check: dmesg | grep NVRM; the lines before this one give the reason
    examples:
      - |
        NVRM: The NVIDIA probe routine failed for 1 device(s).
        NVRM: None of the NVIDIA devices were initialized.

  - cause: wrong-module-flavour
    match:
      - is not supported by open (NVRM:)? nvidia\.ko
      - does not include the required GPU (NVRM:)? System Processor
      - requires use of the (NVRM:)? NVIDIA open (NVRM:)? kernel modules
      - Open nvidia\.ko is only ready for use on Data Center GPUs
      - To force use of Open nvidia\.ko on other GPUs
      - installed in this system is not supported by open
      - because it does not include the required GPU
      - requires use of the NVIDIA open
      - NVreg_OpenRmEnableUnsupportedGpus kernel module parameter
      - not supported by the (NVIDIA )?(open|proprietary) (GPU )?kernel module
    examples:
      - |
        NVRM: The NVIDIA GPU 0000:3b:00.0 (PCI ID: 10de:1db6)
        NVRM: installed in this system is not supported by open
        NVRM: nvidia.ko because it does not include the required GPU
        NVRM: System Processor (GSP).
      - |
        NVRM: The NVIDIA GPU 0000:18:00.0 (PCI ID: 10de:2901)
        NVRM: installed in this system requires use of the NVIDIA open kernel modules.
        NVRM: GPU 0000:18:00.0: RmInitAdapter failed! (0x22:0x56:884)
      - 'NVRM: installed in this system is not supported by open'

  # The codes are the stage that failed and its status: 0x56 is "not supported", 0x1a "no resources".
  - cause: [wrong-module-flavour, gsp-firmware-mismatch]
    match: RmInitAdapter failed! \(0x(22:0x56|62:0x1a|6[23]:0x56)
    check: cat /proc/driver/nvidia/version names the flavour; the NVRM lines before this one name a firmware fault
    examples: "NVRM: GPU 0000:01:00.0: RmInitAdapter failed! (0x22:0x56:884)"

  - cause: [gpu-init-failed, wrong-module-flavour, gsp-firmware-missing]
    match:
      - Cannot initialize GSP firmware RM
      - nvidia-smi:? No devices were found
    check: dmesg | grep -E "NVRM|firmware"; cat /proc/driver/nvidia/version names the flavour
    examples:
      - 'NVRM: RmInitAdapter: Cannot initialize GSP firmware RM'
      - |
        $ nvidia-smi
        No devices were found

  - cause: [gpu-init-failed, wrong-module-flavour]
    match: installed in this system is not supported by the
    check: Look the PCI id up in the driver's list of supported GPUs. If it is there, try the other flavour.
    examples: |
      NVRM: installed in this system is not supported by the
      NVRM: NVIDIA 535.183.01 driver release.

  - cause: gsp-firmware-missing
    match:
      - (Direct firmware load for|loading /lib/firmware/) nvidia/\d{3}\.[\d.]+/(gsp(_[a-km-z]\w{0,8})?|ucodes\w{0,8})\.bin failed
      - 'firmware: failed to load nvidia/\d{3}\.[\d.]+/gsp(\.|_[a-km-z])'
      - 'RmFetchGspRmImages: No firmware image found'
      - RmInitAdapter failed! \(0x61:0x56
      - Failed to load gsp_(ga10x|tu10x|ad10x)\.bin
      - '/firmware/nvidia/\d{3}\.[\d.]+(/gsp\w{0,8}\.bin)?/?: No such file'
      - Direct firmware load for nvidia/<<few>>gsp\.bin failed
    examples:
      - "nvidia 0000:17:00.0: Direct firmware load for nvidia/550.90.07/gsp_ga10x.bin failed with error -2"
      - "nvidia 0000:17:00.0: firmware: failed to load nvidia/535.183.01/gsp_tu10x.bin (-2)"
      - "NVRM: RmFetchGspRmImages: No firmware image found"
      - "ls: cannot access '/lib/firmware/nvidia/550.90.07/gsp_ga10x.bin': No such file or directory"
    healthy:
      - "nvidia 0000:17:00.0: firmware: direct-loading firmware nvidia/535.183.01/gsp_ga10x.bin"
      - "W: Possible missing firmware /lib/firmware/nvidia/ga102/gsp/gsp-535.113.01.bin for module nouveau"
      - 'nvidia 0000:17:00.0: Direct firmware load for nvidia/535.183.01/gsp_log_ga10x.bin failed with error -2'

  - cause: gsp-firmware-mismatch
    match:
      - GSP firmware (image )?version mismatch
      - '_kgspFwContainerVerifyVersion:'
      - got version \d{3}\.[\d.]+, expected version \d{3}\.
    examples:
      - 'NVRM: _kgspFwContainerVerifyVersion: GSP firmware image version mismatch: got version 550.90.07, expected version 550.54.15'
      - got version 550.90.07, expected version 550.54.15

  - cause: driver-library-mismatch
    match:
      - 'API mismatch: the (client|NVIDIA kernel module)'
      - this kernel module has the version \d
      - Driver/library version mismatch
      - (NVML_ERROR|NVMLError|ERROR)_?LIB_RM_VERSION_MISMATCH
      - RM has detected an NVML/RM version mismatch
      - system has unsupported display driver / cuda driver combination
      - (CUDA_ERROR_|cudaError)SYSTEM_DRIVER_MISMATCH
      - (cudaGetDeviceCount|cuInit\(?0?\)?) (returned|failed:?) 803
      - kernel version [\d.]+ does not match DSO version
      - Version mismatch detected between the NVIDIA <<few>> and the NVIDIA
      - 'Version mismatch: nvidia\.ko\('
      - Mismatch in versions between nvidia-smi and NVML
      - components have the same version
      - NVIDIA kernel module (has version|version) [\d.]+,? (but|does not match)
      - (Cuda failure|CUDA error|runtime error|CUDA driver library init:|cuInit err:) \(?803\D
      - 'nvidia-modeset: Version mismatch'
    check: cat /proc/driver/nvidia/version; modinfo --field=version nvidia. If they still differ after a reboot, the initramfs is stale.
    examples:
      - |
        NVRM: API mismatch: the client has the version 535.216.03, but
        NVRM: this kernel module has the version 535.261.03.  Please
      - "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 570.124"
      - "nvidia-container-cli: initialization error: nvml error: driver/library version mismatch: unknown"
      - "Error 803: system has unsupported display driver / cuda driver combination"
      - Mismatch in versions between nvidia-smi and NVML.
      - 'cuda driver library init: 803, giving up'

  - cause: driver-library-mismatch
    certain: false
    match:
      - forward compatibility was attempted on non supported HW
      - CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE
    examples: "Error 804: forward compatibility was attempted on non supported HW"

  - cause: stale-initramfs
    certain: false
    severity: warning
    match: ['API mismatch: the client', Direct firmware load for nvidia/\d]
    with:
      - Run /init as init process
      - Trying to unpack rootfs image as initramfs
      - Unpacking initramfs
      - Running in initial RAM disk
      - Running in initrd
      - lsinit(ramfs|rd)
    healthy: "Trying to unpack rootfs image as initramfs..."
    examples: |
      Run /init as init process
      NVRM: API mismatch: the client has the version 550.90.07, but

  # A version mismatch that survives a reboot has one of these causes.
  - cause: [stale-initramfs, module-shadowed]
    severity: warning
    match:
      - 'API mismatch: the client'
      - 'Version mismatch: nvidia\.ko\('
    check: >-
      If it outlasts a reboot, lsinitramfs /boot/initrd.img-$(uname -r) | grep nvidia; find
      /lib/modules/$(uname -r) -name 'nvidia.ko*'
    examples: 'nvidia-modeset: Version mismatch: nvidia.ko(410.73) nvidia-modeset.ko(390.87)'

  - cause: [stale-initramfs, module-shadowed]
    severity: warning
    match: this kernel module has the version <<version>>
    differs_from: <<installed_version>>
    check: &which_copy If there was a reboot since the upgrade, lsinitramfs /boot/initrd.img-$(uname -r) | grep nvidia; find /lib/modules/$(uname -r) -name 'nvidia.ko*'
    examples: |
      NVRM: this kernel module has the version 390.12.  Please
      $ modinfo nvidia | grep ^version
      version:        390.25

  - cause: [stale-initramfs, module-shadowed]
    severity: warning
    match:
      - <<loaded_version>>
      - firmware load for nvidia/<<version>>/gsp_
      - lsinit(ramfs|rd) .{0,600}?firmware/nvidia/<<version>>/gsp_
    differs_from: <<installed_version>>
    check: *which_copy
    examples: |
      NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.216.03  Fri Oct 25 22:43:06 UTC 2024
      nvidia-current/535.261.03, 6.1.0-50-amd64, x86_64: installed
    healthy: |
      NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  550.90.07  Release Build
      nvidia/550.90.07, 6.8.0-45-generic, x86_64: installed

  - cause: [module-not-built-for-kernel, module-signature-rejected, gpu-bound-to-other-driver, driver-not-loaded]
    match:
      - couldn't communicate with the NVIDIA driver
      - '(nvml error|Failed to initialize NVML|NVML Shared Library|cuda error): Driver Not Loaded'
      - (NVML_ERROR|NVMLError)_DRIVER_NOT_LOADED
      - Failed to (initialize|load) the NVIDIA kernel module
      - NVIDIA (driver|kernel module) is not loaded
      - Failed to query NVIDIA devices\. Please ensure that the NVIDIA device files
      - Unable to load the (kernel module nvidia\.ko|nvidia-drm kernel module)
      - could not communicate with the NVIDIA driver
      - NVIDIA-SMI has failed
      - kernel driver does not appear to be running on this host
      - /proc/driver/nvidia/version:? (No such file|does not exist)
      - Found no NVIDIA driver on your system
      - 'initialization error: driver error: failed to process request'
      - Error running install command <<gap>> for module nvidia
      - Error running install command for nvidia
    check: modprobe nvidia, as root. "not found" means not built, "Key was rejected" a signature, and "No such device" another driver.
    examples:
      - NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.
      - "nvidia-container-cli: initialization error: nvml error: driver not loaded: unknown"
      - 'cat: /proc/driver/nvidia/version: No such file or directory'
      - 'RuntimeError: Found no NVIDIA driver on your system.'
      - 'nvidia-container-cli: initialization error: driver error: failed to process request: unknown'
    healthy: *installer_boilerplate

  # From the driver's nv-pci.c and its message for legacy GPUs, and nvidia-installer's misc.c.
  - cause: gpu-dropped-by-driver
    match:
      - supported through the (NVRM:)? NVIDIA \d{2,3}\.[\w.]{1,8} Legacy
      - ignoring the legacy GPU
      - legacy Linux graphics drivers and will be ignored
      - driver will ignore (NVRM:)? this GPU
      - supported by the NVIDIA driver up to the \d{3}
    examples:
      - |
        NVRM: The NVIDIA Tesla V100-SXM2-32GB GPU installed in this system is
        NVRM:  supported through the NVIDIA 580.xx Legacy drivers. Please
      - 'NVRM: ignoring the legacy GPU 0000:04:00.0'

  # From kmod, the driver's nv-pci.c, nvidia-smi, nvidia-installer and the GPU Operator's container.
  - cause: driver-in-use
    match:
      - Module <<driver>> is in use
      - Could not unload NVIDIA driver kernel modules
      - An NVIDIA kernel module <<few>> appears to (already be|be already) loaded
      - Attempting to remove (minor )?device <<few>> with non-zero usage count
      - currently being used by one or more other processes
      - Unable to cleanup driver modules
    examples:
      - 'rmmod: ERROR: Module nvidia is in use by: nvidia_uvm nvidia_peermem'
      - "ERROR: An NVIDIA kernel module 'nvidia-uvm' appears to already be loaded in your kernel."
      - 'NVRM: Attempting to remove device 0000:3b:00.0 with non-zero usage count!'
    healthy: 'rmmod: ERROR: Module snd is in use by: snd_pcm'
