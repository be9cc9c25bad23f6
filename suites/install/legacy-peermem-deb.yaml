# Its build takes the values of the driver's __crc_ symbols for their CRCs. Since Linux 5.19 those
# values are offsets, so the kernel refuses the module.
summary: nv_peer_mem builds and installs as Debian packages, as NVIDIA's manual has it
reference: https://docs.nvidia.com/networking/display/GPUDirectRDMAv18/Installation
fault_from: [nv-peer-mem]
peer: healthy
given:
  - absent: [ofed, driver]
  - healthy
  - install: [nv-peer-mem-source]
  - install: [build-essential]
when:
  - unload: nvidia-peermem
  - run: cd /root; tar xzf /srv/vendor/nvidia_peer_memory-1.1.tar.gz
  - use: package-nv-peer-mem
  - run: dpkg -i /root/nvidia-peer-memory*.deb
    id: install
then:
  - run: service nv_peer_mem status
  - gpudirect: works
known_breakage:
  at: install
  symptom: "could not insert 'nv_peer_mem': Invalid argument"
  cause: module-symbol-mismatch
  instead:
    - unload: nvidia-peermem
    - use: build-nv-peer-mem
    - run: dpkg -i /root/nvidia-peer-memory*.deb
