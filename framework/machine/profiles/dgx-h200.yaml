# DGX H200: eight GPUs, each on one switch with its rail's ConnectX-7, and four NVSwitches.
root_port: xeon-root-port
switch: connectx-7-switch
host_bridges:
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [connectx-7, h200-sxm5]
  - - switch: [nvswitch-h100, nvswitch-h100, nvswitch-h100, nvswitch-h100]
