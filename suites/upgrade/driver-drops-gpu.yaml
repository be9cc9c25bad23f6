# Branch 470 is the last for Kepler. A later one installs all the same, and takes its place.
summary: The driver loads on an old GPU after the current series is installed
reference: https://github.com/NixOS/nixos-hardware/issues/1880
tags: [slow]
machine: kepler-server
fault_from: real
given:
  - install: [tesla-470-driver]
  - load: nvidia
when:
  - install: [bare-driver]
  - reboot
then:
  - load: nvidia
known_breakage:
  at: load
  symptom: No such device
  cause: gpu-dropped-by-driver
  remedy:
    - purge: [bare-driver]
