# An upgrade replaces the libraries at once, and the loaded module only at the next boot.
summary: The driver answers after an upgrade
fault_from: real
peer: healthy
given:
  - use: previous-driver
when:
  - {upgrade: true, moves: driver}
  - install: [fabricmanager]
then:
  - run: nvidia-smi --list-gpus
  - load: nvidia-peermem
  - gpudirect: works
known_breakage:
  at: run
  symptom: Driver/library version mismatch
  cause: driver-library-mismatch
  remedy:
    - reboot
