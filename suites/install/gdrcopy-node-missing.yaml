# An init script creates /dev/gdrdrv, not udev. So the module can be loaded with no device node.
summary: GDRCopy works once its module is loaded
fault_from: [gdrcopy]
given:
  - absent: [ofed, driver]
  - healthy
  - install: [gdrcopy-source]
  - install: [gdrdrv-dkms/vendor]
  - run: cd /root; tar xzf /srv/vendor/gdrcopy.tar.gz; cd gdrcopy; make exes
when:
  - run: /etc/init.d/gdrdrv stop
  - load: gdrdrv
then:
  - run: /root/gdrcopy/tests/gdrcopy_sanity
    id: copy
known_breakage:
  at: copy
  symptom: No such file or directory
  cause: gdrdrv-node-missing
  remedy:
    - run: /etc/init.d/gdrdrv start
