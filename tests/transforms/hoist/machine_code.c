/* An instruction is 128 bits. Each names the scoreboard that its result will release and those that it waits
 * for, so no disassembler is needed. */
#include "tests/transforms/hoist/machine_code.h"
#include <elf.h>

enum { LOAD_GLOBAL = 0x181, OPCODE_MASK = 0x1ff, WRITE_SCOREBOARD_BIT = 110 - 64, WAIT_MASK_BIT = 116 - 64 };

GBytes *cubin_of(const char *path)
{
    const char *const *command =
        LIST(CCL_NVCC, "-arch=sm_80", "-cubin", "-Werror=all-warnings", "-o", "code.cubin", path);
    char *bytes;
    size_t n_bytes;
    int status;

    assert_true(
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, &status, NULL));
    assert_int_equal(status, 0);
    assert_true(g_file_get_contents("code.cubin", &bytes, &n_bytes, NULL));
    return g_bytes_new_take(bytes, n_bytes);
}

static int longest_run(const char *code, size_t n_bytes)
{
    int longest = 0, n_issued = 0;
    uint64_t pending = 0, words[2];

    for (size_t offset = 0; offset + sizeof words <= n_bytes; offset += sizeof words) {
        memcpy(words, code + offset, sizeof words);
        if (words[1] >> WAIT_MASK_BIT & 0x3f & pending)
            pending = n_issued = 0;
        if ((words[0] & OPCODE_MASK) != LOAD_GLOBAL)
            continue;
        pending |= UINT64_C(1) << (words[1] >> WRITE_SCOREBOARD_BIT & 7);
        n_issued++;
        longest = MAX(longest, n_issued);
    }
    return longest;
}

int loads_before_first_use(GBytes *cubin, const char *kernel)
{
    const char *bytes = g_bytes_get_data(cubin, NULL);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
    g_autofree char *wanted = g_strdup_printf(".text._Z%zu%s", strlen(kernel), kernel);

    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
        if (g_str_has_prefix(bytes + sections[header->e_shstrndx].sh_offset + section->sh_name, wanted))
            return longest_run(bytes + section->sh_offset, section->sh_size);
    fail_msg("no code for `%s`", kernel);
    return 0;
}
