# DKMS's hook runs before those that make the initramfs and the boot entry. If any module fails to
# build, even one that nobody uses, the kernel's package stays half configured.
summary: A new kernel installs although a forgotten DKMS module does not build for it
reference: https://bugs.debian.org/1037425
exercises: [dkms, /usr/lib/dkms/dkms_autoinstaller, "/etc/kernel/*"]
fault_from: real
given:
  - use: small-dkms
  - id: it has glue only for the kernel series of its day
    run: |
      cd /usr/src/small-1
      touch "glue-$(uname -r | cut -d . -f 1,2).h"
      echo 'ccflags-y := -include $(src)/glue-$(VERSION).$(PATCHLEVEL).h' >>Kbuild
when:
  - install: [kernel/backports]
  - reboot
then:
  - run: test "$(uname -r)" = "$(linux-version list | linux-version sort | tail -n 1)"
known_breakage:
  at: install
  symptom: Bad return status for module build
  cause: dkms-build-failed
  remedy:
    - run: dkms remove small/1 --all && dpkg --configure --pending
