# Fabric manager must match the driver's version exactly, but depends on no driver package. So a
# hold on the driver does not hold it.
summary: CUDA starts on a machine with NVSwitches after `apt upgrade`, with the driver on hold
reference: https://github.com/Azure/azhpc-images/issues/86
requires: nvswitch
fault_from: [fabricmanager, cuda]
peer: healthy
given:
  - absent: [ofed, driver]
  - use: previous-driver
when:
  - fetch: [driver] # With its fabric manager, as the vendor's repository would offer them.
  - id: hold the driver
    run: |
      dpkg-query --show --showformat '${db:Status-Status} ${source:Package} ${Package}\n' |
          awk '/^installed nvidia-graphics-drivers/ { print $3 }' | xargs apt-mark hold
  - {run: apt-get upgrade --yes, output: ^Setting up nvidia-fabricmanager}
  - reboot
then:
  - load: nvidia-peermem
  - gpudirect: works
known_breakage:
  at: gpudirect
  symptom: CUDA_ERROR_SYSTEM_NOT_READY (802)
  cause: fabricmanager-version-mismatch
  remedy:
    - install: [fabricmanager]
    - run: systemctl restart nvidia-fabricmanager
