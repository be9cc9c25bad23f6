# The nvidia-fs package accepts either driver. But from version 2.17.5 on its module links to the
# driver's symbols, and the kernel does not let a user of GPL-only symbols link to a proprietary one.
summary: nvidia-fs loads on the driver that its package accepts
tags: [slow]
fault_from: real
given:
  - absent: [nvidia-fs]
  - healthy
when:
  - install: [nvidia-fs]
then:
  - load: nvidia-fs
known_breakage:
  distributions: [debian/trixie]
  at: load
  symptom: Unknown symbol in module
  cause: module-license-conflict
