summary: DKMS builds, signs, installs and removes a module
exercises: [dkms, kmod, "linux-headers-*", "linux-kbuild-*", /usr/sbin/dkms, /usr/lib/dkms/common.postinst, "/etc/dkms/*"]
when:
  - use: small-dkms
then:
  - {run: dkms status small, output: "^small/1, .*: installed$"}
  - {run: modinfo --field signer small, output: .}
  - load: small
  - unload: small
  - run: dkms remove small/1 --all
  - fails: {load: small}
    symptom: not found
