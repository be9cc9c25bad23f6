# DGX B200: eight GPUs, each on one switch with its rail's ConnectX-7. Its two NVSwitches are not on
# the PCI bus, and the bridge through which they are managed is left out. The GPUs need the open
# driver, of branch 570 or later.
root_port: xeon-root-port
switch: connectx-7-switch
host_bridges:
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
  - - switch: [connectx-7, b200]
