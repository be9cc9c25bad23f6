summary: nv_peer_mem builds and installs as an rpm, as NVIDIA's manual has it
reference: https://docs.nvidia.com/networking/display/GPUDirectRDMAv18/Installation
peer: healthy
given:
  - absent: [ofed, driver]
  - healthy
  - install: [nv-peer-mem-source]
  - install: [rpm]
when:
  - unload: nvidia-peermem
  - use: mended-nv-peer-mem
  - run: |
      cd /root/nvidia_peer_memory-1.1; ./build_module.sh
      rpmbuild --rebuild /tmp/nvidia_peer_memory-1.1-0.src.rpm
  # rpm's database knows nothing of dpkg's packages, not even the shell.
  - run: rpm -ivh --force-debian --nodeps /root/rpmbuild/RPMS/*/nvidia_peer_memory-1.1-0.*.rpm
then:
  - run: service nv_peer_mem status
  - gpudirect: works
