# This is how the driver's options and nouveau's blacklist take effect before the root is mounted.
summary: The node boots from a new initramfs, which loads a DKMS module with its options
exercises: ["initramfs-tools*", "grub*", klibc-utils, kmod, "linux-image-*", "systemd*", udev, "/boot/vmlinuz-*",
  "/usr/sbin/*initramfs", "/usr/share/initramfs-tools/*"]
given:
  - use: small-dkms
when:
  - run: echo options small answer=42 >/etc/modprobe.d/small.conf
  - {initramfs: update, add: [small]}
  - run: rm /etc/modprobe.d/small.conf
  - reboot
then:
  - {run: cat /sys/module/small/parameters/answer, output: ^42$}
