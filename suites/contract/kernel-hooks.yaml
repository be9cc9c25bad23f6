# DKMS has one hook for a kernel's image and one for its headers. Either would hide a fault of the
# other, so each is also tried alone.
summary: A kernel that is installed gets its modules, initramfs and boot entry, and takes them along
exercises: [dkms, "grub*", "initramfs-tools*", linux-base, "linux-headers-*", "linux-image-*", "/etc/kernel/*",
  /usr/lib/dkms/dkms_autoinstaller, "/usr/lib/kernel/*"]
given:
  - use: small-dkms
  - run: linux-version list >/root/kernels
when:
  - install: [kernel/previous]
then:
  - id: the new kernel has all that it needs
    run: |
      kernel=$(linux-version list | grep -vxFf /root/kernels | tee /root/new-kernel)
      dkms status small -k "$kernel" | grep ': installed'
      lsinitramfs "/boot/initrd.img-$kernel" | grep -m 1 "modules/$kernel/"
      grep -m 1 "vmlinuz-$kernel" /boot/grub/grub.cfg
  - id: each of DKMS's hooks builds for it
    run: |
      kernel=$(cat /root/new-kernel)
      for hooks in header_postinst.d postinst.d; do
          dkms unbuild small/1 -k "$kernel"
          run-parts --exit-on-error --regex dkms --arg "$kernel" "/etc/kernel/$hooks"
          dkms status small -k "$kernel" | grep ': installed'
      done
  - id: nothing of it stays after a purge
    run: |
      kernel=$(cat /root/new-kernel)
      apt-get purge --yes "linux-image-$kernel"
      test -z "$(dkms status small -k "$kernel" | grep installed)"
      test ! -e "/boot/initrd.img-$kernel"
      dkms status small -k "$(uname -r)" | grep ': installed'
