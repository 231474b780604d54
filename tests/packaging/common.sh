# shellcheck shell=bash disable=SC2034
# What the packaging tests share. Sourcing it moves to an empty folder, which is removed at the end.
set -euo pipefail

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath "$1")
linter=$build/cuda-coalesce-lint
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The example of examples/cmake, in a form that needs no flags.
write_strided() {
    sed 's/#include "scale.h"/#define TILE 32/' "$project/examples/cmake/scale.cu" >"$1"
}

fail() {
    printf '%s:%s: %s\n%s\n' "$0" "${BASH_LINENO[-2]}" "$1" "${output:-}" >&2
    exit 1
}

# expect STATUS PATTERN COMMAND...: the pattern is for the whole of both streams, which stay in "output".
expect() {
    local status=0

    output=$("${@:3}" 2>&1) || status=$?
    # shellcheck disable=SC2053
    [[ $status == $1 && $output == $2 ]] || fail "wanted status $1 and \"$2\" from ${*:3}; got $status and:"
}
