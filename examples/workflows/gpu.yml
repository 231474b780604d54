# Find rewrites on an ordinary runner, compare and time them on one with a GPU, and offer those that hold up.
# The GPU runner needs only the driver and nvcc. It runs kernels from the branch, so forks do not reach it.
# Copy this to .github/workflows/, and put this project's repository and version in place of OWNER and REF.
name: CUDA rewrites on a GPU
on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pack:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    outputs:
      bundle: ${{ steps.lint.outputs.bundle }}
    steps:
      - uses: actions/checkout@v4
      - id: lint
        uses: OWNER/cuda-coalesce-lint@REF
        with:
          paths: src
          compiler-flags: -Iinclude
          bundle: gpu-bundle
          artifact-name: ''
          fail-on-findings: false
      - if: steps.lint.outputs.bundle != ''
        uses: actions/upload-artifact@v4
        with:
          name: gpu-bundle
          path: gpu-bundle

  run:
    needs: pack
    if: needs.pack.outputs.bundle != ''
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: gpu-bundle
          path: ${{ runner.temp }}/gpu-bundle
      # Status 1 says that a case failed, which the next job acts on.
      - run: sh "$RUNNER_TEMP/gpu-bundle/run.sh" --no-counters || [ $? -eq 1 ]
      - uses: actions/upload-artifact@v4
        with:
          name: gpu-results
          path: ${{ runner.temp }}/gpu-bundle/results/results.json
          if-no-files-found: error

  # Results are looked up by the compiled code, so this job has the toolkit, paths and flags of the first.
  patch:
    needs: run
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: gpu-results
          path: gpu-results
      - uses: OWNER/cuda-coalesce-lint@REF
        with:
          paths: src
          compiler-flags: -Iinclude
          gpu-results: gpu-results/results.json
          fail-on-findings: false
