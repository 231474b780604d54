# Annotate pull requests, and offer the rewrites that the emulator has verified as a patch. This needs no GPU.
# Copy this to .github/workflows/, and put this project's repository and version in place of OWNER and REF.
name: CUDA lint and patch
on: pull_request

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/cuda-coalesce-lint@REF
        with:
          paths: src
          compiler-flags: -Iinclude
          patch: true
