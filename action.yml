name: cuda-coalesce-lint
description: Find uncoalesced memory accesses in CUDA source, annotate them, and offer verified rewrites as a patch
branding:
  icon: align-justify
  color: green

inputs:
  paths:
    description: Files and folders to lint, one to a line
    default: .
  options:
    description: Options for linting and rewriting, such as --baseline FILE. Quotes group words; nothing is expanded.
    default: ''
  fix-options:
    description: Options for rewriting only, such as --unsafe-fixes
    default: ''
  compiler-flags:
    description: Include folders, macros and the like, for all files
    default: ''
  patch:
    description: Whether to offer a patch, which needs nvcc. One of true, false and auto (if there is nvcc).
    default: auto
  sarif:
    description: A file to write a SARIF report to
    default: ''
  bundle:
    description: A folder to pack the rewrites' launches into, for a GPU runner
    default: ''
  gpu-results:
    description: The results.json of such a bundle. The patch then holds only what the GPU bore out.
    default: ''
  fail-on-findings:
    description: Whether warnings fail the step, true or false. A job that could not be done always fails it.
    default: 'true'
  artifact-name:
    description: The name under which the patch is uploaded; empty for no upload
    default: cuda-coalesce-lint-patch
  working-directory:
    description: Where the linter runs. Paths in the other inputs and in the patch start there.
    default: .
  executable:
    description: A linter that is already there. By default, this action's own version is built.
    default: ''

outputs:
  status:
    description: 0 if no warning or error was found, 1 if some were, 2 if the job could not be done
    value: ${{ steps.lint.outputs.status }}
  patch:
    description: The path of the patch; empty if there is none
    value: ${{ steps.lint.outputs.patch }}
  bundle:
    description: The path of the bundle; empty if there is nothing to run
    value: ${{ steps.lint.outputs.bundle }}

runs:
  using: composite
  steps:
    - name: Build the linter
      id: build
      if: inputs.executable == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/build"

    - name: Lint
      id: lint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/lint"
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_EXECUTABLE: ${{ inputs.executable || steps.build.outputs.executable }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_FIX_OPTIONS: ${{ inputs.fix-options }}
        INPUT_COMPILER_FLAGS: ${{ inputs.compiler-flags }}
        INPUT_PATCH: ${{ inputs.patch }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_BUNDLE: ${{ inputs.bundle }}
        INPUT_GPU_RESULTS: ${{ inputs.gpu-results }}
        INPUT_FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}

    - name: Upload the patch
      if: ${{ !cancelled() && steps.lint.outputs.patch != '' && inputs.artifact-name != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.lint.outputs.patch }}
