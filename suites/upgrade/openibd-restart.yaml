# openibd unloads the modules that it knows, and nvidia_peermem is not among them.
summary: openibd restarts while peermem is loaded
peer: healthy
given: healthy
when:
  # `systemctl restart` reports success all the same, with the old modules still in place.
  - run: |
      systemctl stop openibd
      if systemctl is-failed openibd; then
          journalctl --sync; journalctl --merge --unit openibd
          exit 1
      fi
      systemctl start openibd
then:
  - load: nvidia-peermem
  - gpudirect: works
known_breakage:
  at: run
  symptom: "is in use by: nvidia_peermem"
  cause: ofed-module-in-use
  remedy:
    - unload: nvidia-peermem
    - run: systemctl start openibd
