summary: GDRCopy builds from its source, and copies through a mapping of GPU memory
reference: https://docs.nvidia.com/networking/display/GPUDirectRDMAv18/Installation
given:
  - absent: [ofed, driver]
  - healthy
  - install: [gdrcopy-source]
when:
  - run: cd /root; tar xzf /srv/vendor/gdrcopy.tar.gz; cd gdrcopy; make all
  - run: cd /root/gdrcopy; ./insmod.sh
then:
  - run: /root/gdrcopy/tests/gdrcopy_sanity
