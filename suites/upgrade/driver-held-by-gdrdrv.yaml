# A script that replaces the driver without a reboot unloads the modules that come with the driver.
# gdrdrv is not among them, and uses the driver too.
summary: An upgraded driver takes the old one's place without a reboot, on a node with GDRCopy
reference: https://github.com/NVIDIA/gpu-driver-container/issues/869
tags: [slow]
fault_from: [gdrcopy]
peer: healthy
given:
  - use: previous-driver
  - install: [gdrdrv-dkms/vendor]
when:
  - {upgrade: true, moves: driver}
  - install: [fabricmanager]
  - id: unload the old driver
    run: |
      ! systemctl is-active nvidia-fabricmanager || systemctl stop nvidia-fabricmanager
      for module in nvidia_peermem nvidia_uvm nvidia_drm nvidia_modeset nvidia; do
          [ ! -d /sys/module/$module ] || rmmod $module
      done
then:
  - load: nvidia-peermem
  - run: "! systemctl is-enabled nvidia-fabricmanager || systemctl start nvidia-fabricmanager"
  - gpudirect: works
known_breakage:
  at: unload the old driver
  symptom: "is in use by: gdrdrv"
  cause: driver-in-use
  remedy:
    - run: /etc/init.d/gdrdrv stop
