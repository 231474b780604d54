/* The device functions that staged kernels call. Whichever lanes call one together, it does for each thread
 * just what a private copy would, so guards and early returns need no change. */
#include "transforms/rewrites/row_tiles.h"

#define COLUMN                                                                                               \
    "\tconst int $column = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % "         \
    "$WIDTH;\n"

const char *ccl_row_loader(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "load_rows",
        "// Copies up to $WIDTH elements from each thread's row to its line of a tile with a pitch of $WIDTH "
        "+ 1.\n"
        "// A full warp reads along one row at a time, with all its loads in flight together.\n"
        "template <int $WIDTH, typename $T>\n"
        "static __device__ __forceinline__ void $@($T *$line, const $T *$row, int $count)\n"
        "{\n"
        "\tif (__activemask() != 0xffffffff) {\n"
        "#pragma unroll\n"
        "\t\tfor (int $i = 0; $i < $WIDTH; $i++)\n"
        "\t\t\tif ($i < $count)\n"
        "\t\t\t\t$line[$i] = $row[$i]; // NOLINT(uncoalesced-access): only in a partial warp\n"
        "\t\treturn;\n"
        "\t}\n" COLUMN "\t$T $loaded[$WIDTH];\n"
        "\t__syncwarp();\n"
        "#pragma unroll\n"
        "\tfor (int $i = 0; $i < $WIDTH; $i++) {\n"
        "\t\tconst $T *$from = (const $T *)__shfl_sync(0xffffffff, (size_t)$row, $i, $WIDTH);\n"
        "\t\t$loaded[$i] = $column < __shfl_sync(0xffffffff, $count, $i, $WIDTH) ? $from[$column] : $T();\n"
        "\t}\n"
        "#pragma unroll\n"
        "\tfor (int $i = 0; $i < $WIDTH; $i++)\n"
        "\t\t$line[($i - $column) * ($WIDTH + 1) + $column] = $loaded[$i];\n"
        "\t__syncwarp();\n"
        "}\n");
}

const char *ccl_row_storer(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "store_rows",
        "// Copies up to $WIDTH elements to each thread's row from its line of a tile with a pitch of $WIDTH "
        "+ 1.\n"
        "// A full warp writes along one row at a time.\n"
        "template <int $WIDTH, typename $T>\n"
        "static __device__ __forceinline__ void $@($T *$row, const $T *$line, int $count)\n"
        "{\n"
        "\tif (__activemask() != 0xffffffff) {\n"
        "#pragma unroll\n"
        "\t\tfor (int $i = 0; $i < $WIDTH; $i++)\n"
        "\t\t\tif ($i < $count)\n"
        "\t\t\t\t$row[$i] = $line[$i]; // NOLINT(uncoalesced-access): only in a partial warp\n"
        "\t\treturn;\n"
        "\t}\n" COLUMN "\t__syncwarp();\n"
        "#pragma unroll\n"
        "\tfor (int $i = 0; $i < $WIDTH; $i++) {\n"
        "\t\t$T *$to = ($T *)__shfl_sync(0xffffffff, (size_t)$row, $i, $WIDTH);\n"
        "\t\tif ($column < __shfl_sync(0xffffffff, $count, $i, $WIDTH))\n"
        "\t\t\t$to[$column] = $line[($i - $column) * ($WIDTH + 1) + $column];\n"
        "\t}\n"
        "\t__syncwarp();\n"
        "}\n");
}

const char *ccl_row_overlap_test(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "overlaps",
        "// Whether `$count` elements at `$row` share a byte with those from `$first` to "
        "`$last`, in either order.\n"
        "template <typename $T, typename $U>\n"
        "static __device__ __forceinline__ bool $@(const $T *$row, size_t $count, const $U "
        "*$first, const $U *$last)\n"
        "{\n"
        "\treturn (size_t)$row < (size_t)(($first < $last ? $last : $first) + 1) &&\n"
        "\t       (size_t)($first < $last ? $first : $last) < (size_t)($row + $count);\n"
        "}\n");
}
