# Leaves working packages of the legacy peer client in /root.
- use: mended-nv-peer-mem
- use: package-nv-peer-mem
