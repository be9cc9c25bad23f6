# Leaves the packages of the legacy peer client in /root.
- run: |
    cd /root; tar xzf /srv/vendor/nvidia_peer_memory-1.1.tar.gz
    (cd nvidia_peer_memory-1.1; ./build_module.sh)
    tar xzf /tmp/nvidia-peer-memory_1.1.orig.tar.gz
    cd nvidia-peer-memory-1.1; dpkg-buildpackage -us -uc -b
