# Unpacks nv_peer_mem's source in /root, with a script that reads the driver's symbol versions rightly.
- run: |
    cd /root; tar xzf /srv/vendor/nvidia_peer_memory-1.1.tar.gz
    cat >nvidia_peer_memory-1.1/create_nv.symvers.sh <<'END'
    #!/bin/sh
    find "/lib/modules/$1" -name 'nvidia*.ko*' -exec /usr/sbin/modprobe --show-exports {} \; 2>/dev/null |
      awk '/nvidia_p2p_/ { print $1 "\t" $2 "\tnvidia\tEXPORT_SYMBOL\t" }' >nv.symvers
    END
