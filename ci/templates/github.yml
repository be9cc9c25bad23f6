# Tests a build's packages with gdrlab. Save it in .github/workflows/, and call it after the job
# that builds, with either `image` or `git`:
#
#   gdrlab:
#     needs: build
#     uses: ./.github/workflows/gdrlab.yml
#     with: {artifact: debs, git: URL}
name: gdrlab
on:
  workflow_call:
    inputs:
      artifact:
        description: The artifact with the .deb files to test, and their .changes file
        type: string
        required: true
      image:
        description: An image from gdrlab's ci/Containerfile, or else a plain Debian
        type: string
        default: debian:trixie
      git:
        description: Where to clone gdrlab from, if the image lacks it
        type: string
      budget:
        type: string
        default: 30m

jobs:
  gdrlab:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    container:
      image: ${{ inputs.image }}
      # gdrlab makes namespaces, uses KVM where there is one, and needs an init to reap its QEMUs.
      options: --privileged --init
    env:
      GDRLAB_GIT: ${{ inputs.git }}
      GDRLAB_BUDGET: ${{ inputs.budget }}
      GDRLAB_CACHE_LIMIT: 6GiB # A runner has 14 GB of disk.
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ inputs.artifact }}
          path: candidates
      # The cache holds NVIDIA's binaries, and whoever can open a pull request can read it.
      - uses: actions/cache/restore@v4
        if: github.event.repository.private
        with:
          path: .gdrlab
          key: gdrlab-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gdrlab-
      - run: |
          if ! command -v gdrlab; then
            apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
            git clone --depth 1 "${GDRLAB_GIT:?is not set, and the image has no gdrlab}" /tmp/gdrlab
            /tmp/gdrlab/ci/install .gdrlab
          fi
          if [ -e .gdrlab/cache.tar.zst ]; then gdrlab cache restore .gdrlab/cache.tar.zst; fi
          mkdir -p .gdrlab && rm -f .gdrlab/cache.tar.zst && touch /tmp/started
      # A cold cache overruns the budget. The deadline leaves time to save it.
      - run: timeout 100m gdrlab run --package candidates --ab --budget "$GDRLAB_BUDGET"
      - if: ${{ !cancelled() && github.event.repository.private }}
        run: gdrlab cache save .gdrlab/cache.tar.zst --used-since /tmp/started
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && github.event.repository.private }}
        with:
          path: .gdrlab
          key: gdrlab-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        run: cat gdrlab-results/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gdrlab-results # With report.html and junit.xml
          path: gdrlab-results
