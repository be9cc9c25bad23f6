# A server with a Tesla K40 and a ConnectX-5 Ex on one switch.
root_port: epyc-root-port
switch: pex88000
host_bridges:
  - - switch: [connectx-5-ex, tesla-k40m]
