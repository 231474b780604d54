# One process gets all the files, so that a header which several include is reported and edited once.
- id: cuda-coalesce-lint
  name: cuda-coalesce-lint
  description: Find uncoalesced memory accesses in CUDA source
  language: script
  entry: packaging/pre-commit-hook
  files: \.cuh?$
  require_serial: true

- id: cuda-coalesce-lint-fix
  name: cuda-coalesce-lint --fix
  description: Apply the verified rewrites, which needs nvcc
  language: script
  entry: packaging/pre-commit-hook --fix
  files: \.cuh?$
  require_serial: true
