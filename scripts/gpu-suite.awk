# The table of scripts/gpu-suite, from verify's reports in ./ENTRY/VERSION/report and the file $BASELINES.
# With lists_baselines set, it prints the baselines to time instead: KIND ROWS COLS.
BEGIN {
    library["gemv"] = "sgemv"
    library["transpose"] = "dgeam"
    copy_goal["transpose"] = copy_goal["rotate"] = 85
    library_goal["gemv"] = 90
    format = "%-20s %-9s %11s %9s %8s %7s %9s %11s  %s\n"
    while ((getline <ENVIRON["BASELINES"]) > 0)
        baseline_ms[$1 " " $2 " " $3] = $4
    if (!lists_baselines)
        printf "\n" format, "entry", "version", "original ms", "ms", "speedup", "of copy", "of cuBLAS", "model ratio", "goal"
}

function argument(name) {
    return match($0, " " name "=[0-9]+") ? substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2) : 0
}

function share(baseline) {
    return baseline in baseline_ms ? sprintf("%d%%", 100 * baseline_ms[baseline] / ms) : "-"
}

function judge(baseline, goal, what) {
    return goal "% of " what ": " (share(baseline) == "-" ? "not measured" : share(baseline) + 0 >= goal ? "met" : "missed")
}

function model_text() {
    return model_ratio ? sprintf("%.2f", model_ratio) : "-"
}

# Times that are within 3% of each other have no order.
function compare(speed, other_speed, ratio, other_ratio) {
    if (speed < 1.03 * other_speed && other_speed < 1.03 * speed)
        return
    n_ranked++
    n_agreeing += (speed - other_speed) * (ratio - other_ratio) > 0
    n_reversed += (speed - other_speed) * (ratio - other_ratio) < 0
}

# Set a version against the original, and against the kernel's earlier versions.
function rank(group, speed, ratio,    i) {
    compare(speed, 1, ratio, 1)
    for (i = 1; i <= n_versions[group]; i++)
        compare(speed, speeds[group, i], ratio, ratios[group, i])
    speeds[group, ++n_versions[group]] = speed
    ratios[group, i] = ratio
}

FNR == 1 {
    split(FILENAME, parts, "/")
    pair = parts[2]
    version = parts[3]
}

# A verdict, which names its kernel between backquotes.
/^[^ ].*`.*`/ {
    split($0, parts, "`")
    kernel = parts[2]
    ms = model_ratio = 0
}

/^  note: modelled, not measured: / {
    model_ratio = $5 / $8
}

/^  on the GPU: / {
    original_ms = $4
    ms = $7
}

# A copy reads and writes, so half the bytes make the same traffic.
/^  note: the timed launch spans [0-9]+ bytes/ {
    copy = "copy " int(($6 + 1) / 2) " 1"
    call = pair in library && argument("rows") ? library[pair] " " argument("rows") " " argument("cols") : ""
    goal = ""
    if (lists_baselines)
        print copy (call ? "\n" call : "")
    else if (!ms)
        printf format, pair, version, "-", "-", "-", "-", "-", model_text(), "not timed"
    else {
        if (version == "fixed" && pair in copy_goal)
            goal = judge(copy, copy_goal[pair], "copy")
        if (version == "fixed" && pair in library_goal)
            goal = judge(call, library_goal[pair], "cuBLAS")
        printf format, pair, version, original_ms, ms, sprintf("%.2f", original_ms / ms), share(copy), share(call), model_text(), goal
        if (model_ratio)
            rank(pair " " kernel, original_ms / ms, model_ratio)
    }
    ms = model_ratio = 0
}

END {
    if (!lists_baselines)
        printf "\nThe timing model ranks %d of %d pairs of versions as their times do, and %d the other way round.\n",
            n_agreeing, n_ranked, n_reversed
}
