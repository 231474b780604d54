# shellcheck shell=bash
# What the linter's benchmarks share. LINTER names the program, and RUNS the number of runs behind each figure.
export LC_ALL=C
linter=${LINTER:-$(dirname "${BASH_SOURCE[0]}")/../../build/cuda-coalesce-lint}
runs=${RUNS:-3}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 2
}

[ -x "$linter" ] || fail "$linter is missing: run scripts/quickstart, or set LINTER"
[ -x /usr/bin/time ] || fail "GNU time is needed to measure memory: install the package \`time\`"
[[ $runs =~ ^[1-9][0-9]*$ ]] || fail "RUNS must be a positive number"
linter=$(realpath "$linter")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache

# measure PREPARE COMMAND...: run PREPARE, then time COMMAND, $runs times over. Print, for the run with the
# median time: its wall-clock seconds, the peak kilobytes of its largest process, and its exit status.
measure() {
    local run start status

    for ((run = 0; run < runs; run++)); do
        "$1"
        status=0
        start=$EPOCHREALTIME
        /usr/bin/time --quiet --format %M --output "$scratch/peak" "${@:2}" >"$scratch/output" 2>&1 </dev/null ||
            status=$?
        echo "$start $EPOCHREALTIME $(<"$scratch/peak") $status"
    done | awk '{ printf "%.4f %s %s\n", $2 - $1, $3, $4 }' | sort -n | sed -n "$(((runs + 1) / 2))p"
}
