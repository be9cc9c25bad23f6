# Makes Debian packages in /root of the source that is unpacked there.
- run: |
    cd /root/nvidia_peer_memory-1.1; ./build_module.sh
    cd /root; tar xzf /tmp/nvidia-peer-memory_1.1.orig.tar.gz
    cd nvidia-peer-memory-1.1; dpkg-buildpackage -us -uc -b
