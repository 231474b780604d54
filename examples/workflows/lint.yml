# Annotate pull requests, and send the findings to code scanning. This needs no CUDA toolkit.
# Copy this to .github/workflows/, and put this project's repository and version in place of OWNER and REF.
name: CUDA lint
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/cuda-coalesce-lint@REF
        with:
          paths: src
          compiler-flags: -Iinclude
          sarif: cuda-coalesce-lint.sarif
      - if: ${{ !cancelled() && hashFiles('cuda-coalesce-lint.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cuda-coalesce-lint.sarif
