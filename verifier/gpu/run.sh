#!/bin/sh
# Runs this bundle's cases on the first GPU, and writes results/results.json for cuda-coalesce-lint to read.
# Needs the CUDA driver and nvcc ($NVCC). If Nsight Compute ($NCU) may read the counters, it collects those too.
# Exit status: 0 every case passed, 1 some did not, 2 trouble, 77 no GPU.
set -u

usage="usage: run.sh [--budget SECONDS] [--timeout SECONDS] [--output FOLDER] [--no-counters]"
started=$(date +%s)
bundle=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
budget=600 case_timeout=60 output=$bundle/results counters=yes

fail() {
    printf '%s\n' "$1" >&2
    exit 2
}

check_seconds() {
    case $2 in
    '' | 0* | *[!0-9]* | ??????????*) fail "$1 takes a whole number of seconds, from 1" ;;
    esac
}

# A twentieth of the budget is kept back for stopping whatever is running when the rest is spent.
seconds_left() {
    echo $((started + budget - budget / 20 - $(date +%s)))
}

# Prints a program's absolute path. The toolkit's folder is often not on the PATH.
find_program() (
    PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
    found=$(command -v -- "$1") || exit
    case $found in
    /*) printf '%s\n' "$found" ;;
    *) printf '%s\n' "$PWD/$found" ;;
    esac
)

# nvcc passes paths through a shell, so it is given only relative ones.
build_runner() (
    cd "$work" && cp -R "$bundle/runner/verifier" . && chmod -R u+w verifier &&
        "$NVCC" -O2 -cudart none --no-device-link -D_GNU_SOURCE -I. -o runner \
            verifier/gpu/*.c verifier/gpu/runner/*.c verifier/launch/*.c -ldl
)

# Runs a command for no longer than one case, or the budget, allows.
in_time() {
    limit=$(seconds_left)
    [ "$limit" -le "$case_timeout" ] || limit=$case_timeout
    [ "$limit" -gt 0 ] && timeout -k 2 "$limit" "$@"
}

# cuBLAS is looked for in nvcc's toolkit too.
time_baselines() (
    LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$(dirname -- "$NVCC")/../lib64
    export LD_LIBRARY_PATH
    while read -r kind rows cols; do
        in_time "$work/runner" baseline "$kind" "$rows" "$cols" </dev/null ||
            printf '%s\n' "the baseline $kind $rows $cols was skipped" >&2
    done <"$bundle/baselines" >"$output/baselines"
)

# profile CASE_ID old|new
profile() (
    cd "$bundle/cases/$1" && rm -f "$work/report.ncu-rep" &&
        in_time "$NCU" --section SourceCounters --clock-control none --import-source yes --source-folders "$2" \
            --force-overwrite --export "$work/report" "$work/runner" once "$bundle" "$1" "$2" &&
        in_time "$NCU" --import "$work/report.ncu-rep" --page source --print-source cuda,sass --csv \
            >"$work/counters.csv" &&
        mv "$work/counters.csv" "$output/counters/$1-$2.csv"
)

# Only cases that passed are profiled. A profiler that is refused once is refused every time.
collect_counters() {
    mkdir -p "$output/counters" || return
    log=$output/counters/ncu.log
    sed -n -E 's/^ *\{"id": "([0-9a-f]+)".*"status": "(same|timed)".*/\1/p' "$output/results.json" |
        while read -r id; do
            for version in old new; do
                if [ "$(seconds_left)" -le 0 ]; then
                    echo "the time budget ran out before all counters were collected" >&2
                    exit
                fi
                LC_ALL=C profile "$id" "$version" </dev/null >>"$log" 2>&1 && continue
                printf '%s\n' "no counters for $id-$version: see $log" >&2
                ! grep -q -E 'ERR_NVGPUCTRPERM|Failed to initialize the profiler|failed to connect' "$log" || exit
            done
        done
}

while [ $# -gt 0 ]; do
    case $1 in
    --budget | --timeout | --output) [ $# -ge 2 ] || fail "$usage" ;;
    esac
    case $1 in
    --budget) check_seconds "$1" "$2" && budget=$2 && shift ;;
    --timeout) check_seconds "$1" "$2" && case_timeout=$2 && shift ;;
    --output) output=$2 && shift ;;
    --no-counters) counters=no ;;
    --help) echo "$usage" && exit ;;
    *) fail "$usage" ;;
    esac
    shift
done

mkdir -p -- "$output" && output=$(CDPATH='' cd -- "$output" && pwd) || exit 2
rm -f "$output/results.json" "$output/baselines" "$output"/counters/*-old.csv "$output"/counters/*-new.csv "$output/counters/ncu.log"
NVCC=$(find_program "${NVCC:-nvcc}") || fail "nvcc was not found: put it on the PATH or name it in NVCC"
export NVCC
work=$(mktemp -d "$output/.work-XXXXXX") || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
build_runner || fail "nvcc could not build the runner"

# To the runner, a budget of 0 means no limit.
left=$(seconds_left)
[ "$left" -gt 0 ] || left=0.000000001
"$work/runner" run "$bundle" "$output/results.json" "$case_timeout" "$left" >/dev/null
status=$?
case $status in
0 | 1) printf '%s\n' "$output/results.json" ;;
77) exit 77 ;;
*) exit 2 ;;
esac

[ ! -f "$bundle/baselines" ] || time_baselines
if [ $counters = yes ]; then
    if NCU=$(find_program "${NCU:-ncu}"); then
        collect_counters
    else
        echo "no counters: Nsight Compute (ncu) was not found" >&2
    fi
fi
exit $status
