# For a user's own Ubuntu or DGX OS image. Untested: none has been run.
distribution: ubuntu
origin: Ubuntu
components: [main, restricted, universe, multiverse]
keyring: /usr/share/keyrings/ubuntu-archive-keyring.gpg
updates: # for --updates and the same-named sources: suite suffixes, as in RELEASE-security
  security: [updates, security]
  proposed-updates: [updates, security, proposed]
rdma_modules: linux-modules-extra-
peer_memory: true # Ubuntu patches it into ib_uverbs, which an image may not have yet.
packages:
  - dkms
  - gcc
  - ibverbs-providers
  - ibverbs-utils
  - iproute2
  - libc6-dev
  - lsof
  - openssl
  - pciutils
  - procps
  - rdma-core
  - rdmacm-utils
