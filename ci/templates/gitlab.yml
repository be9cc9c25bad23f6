# Tests a build's packages with gdrlab, on GitLab or Salsa. Include this file in the pipeline, and
# set GDRLAB_IMAGE or GDRLAB_GIT. The runner must be privileged, since gdrlab makes namespaces.

variables:
  GDRLAB_IMAGE: debian:trixie # Or an image from gdrlab's ci/Containerfile, which starts at once
  GDRLAB_GIT: "" # Where to clone gdrlab from, if the image lacks it
  GDRLAB_PACKAGES: debian/output # The folder that the job `build` leaves, with its .changes file
  GDRLAB_BUDGET: 30m
  GDRLAB_DEADLINE: 100m # A cold cache overruns the budget. This leaves time to save it.

gdrlab:
  stage: test
  needs: [build]
  image: $GDRLAB_IMAGE
  timeout: 150m
  cache: # It holds NVIDIA's binaries. Never make it an artifact.
    key: gdrlab
    paths: [.gdrlab/]
    when: always
  script:
    - |
      if ! command -v gdrlab; then
        apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
        git clone --depth 1 "${GDRLAB_GIT:?is not set, and the image has no gdrlab}" /tmp/gdrlab
        /tmp/gdrlab/ci/install .gdrlab
      fi
    - if [ -e .gdrlab/cache.tar.zst ]; then gdrlab cache restore .gdrlab/cache.tar.zst; fi
    - mkdir -p .gdrlab && touch /tmp/started
    # Salsa sets RELEASE. Without it, the .changes file says which release the build is for.
    - status=0
    - timeout "$GDRLAB_DEADLINE" gdrlab run --package "$GDRLAB_PACKAGES" ${RELEASE:+--release "$RELEASE"}
      --ab --budget "$GDRLAB_BUDGET" || status=$?
    - gdrlab cache save .gdrlab/cache.tar.zst --used-since /tmp/started
    - exit "$status"
  artifacts:
    when: always
    expose_as: gdrlab report
    paths: [gdrlab-results/]
    reports:
      junit: gdrlab-results/junit.xml
