# Lines of "seconds kilobytes status" for each of four tools, then a file's name, to a table and its ratios.
function succeeded(tool) {
    return $(3 * tool) <= (tool <= WARM ? 1 : 0)    # the linter exits with 1 when it warns
}

BEGIN {
    COLD = 1; WARM = 2; NVCC = 3; TIDY = 4
    split("cold,warm,nvcc -c,clang-tidy", names, ",")
    for (tool = COLD; tool <= TIDY; tool++)
        printf "%16s  ", names[tool]
    print " file"
}

{
    for (tool = COLD; tool <= TIDY; tool++) {
        printf "%7.3f s %3d MB%s ", $(3 * tool - 2), $(3 * tool - 1) * 1024 / 1e6, succeeded(tool) ? " " : "!"
        for (ours = COLD; tool > WARM && ours <= WARM; ours++) {
            if (!succeeded(tool) || !succeeded(ours))
                continue
            ratio = $(3 * tool - 2) / $(3 * ours - 2)
            if (!count[tool, ours]++ || ratio < least[tool, ours])
                least[tool, ours] = ratio
            logs[tool, ours] += log(ratio)
        }
    }
    for (i = 3 * TIDY + 1; i <= NF; i++)
        printf " %s", $i
    print ""
    fflush()
}

END {
    print ""
    for (tool = NVCC; tool <= TIDY; tool++)
        for (ours = COLD; ours <= WARM; ours++) {
            n = count[tool, ours]
            printf "%s / %s: ", names[tool], names[ours]
            if (n)
                printf "geometric mean %.1f, least %.1f, over %d files\n", exp(logs[tool, ours] / n), least[tool, ours], n
            else
                print "no file on which both succeeded"
        }
}
