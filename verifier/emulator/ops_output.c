/* The device's printf and assert. */
#include "verifier/emulator/floats.h"
#include "verifier/emulator/forms.h"
#include "verifier/emulator/request.h"

enum { MAX_STRING_BYTES = 1 << 16, MAX_FIELD_WIDTH = 4096 };

/* One lane's call. */
struct caller {
    struct warp *warp;
    const struct instruction *in;
    uint32_t lane;
    uint64_t next_value; /* the address of printf's next argument */
    uint32_t n_values;
};

static uint64_t slot_address(const struct caller *caller, uint32_t operand)
{
    return LOCAL_WINDOW + caller->warp->context->first_local_byte + caller->in->operands[operand].offset;
}

static uint64_t peek(const struct caller *caller, uint64_t address, uint32_t n_bytes)
{
    return ccl_request_peek(caller->warp, caller->in, caller->lane, address, n_bytes);
}

static char *read_string(const struct caller *caller, uint64_t address)
{
    GString *text = g_string_new(address ? NULL : "(null)");

    for (char c; address && text->len < MAX_STRING_BYTES && (c = (char)peek(caller, address + text->len, 1));)
        g_string_append_c(text, c);
    return g_string_free(text, false);
}

static uint64_t next_value(struct caller *caller, uint32_t n_bytes)
{
    uint64_t address = (caller->next_value + n_bytes - 1) / n_bytes * n_bytes;

    caller->next_value = address + n_bytes;
    caller->n_values++;
    return peek(caller, address, n_bytes);
}

/* Copy a width or precision to "spec", and return what follows it. */
static const char *copy_count(struct caller *caller, const char *at, GString *spec)
{
    char *end = (char *)at + 1;

    if (*at != '*' && !g_ascii_isdigit(*at))
        return at;
    int64_t count = *at == '*' ? (int32_t)next_value(caller, 4) : g_ascii_strtoll(at, &end, 10);
    if (count < 0 && spec->str[spec->len - 1] == '.')
        g_string_truncate(spec, spec->len - 1);
    else if (count != 0)
        g_string_append_printf(spec, "%d", (int)CLAMP(count, -MAX_FIELD_WIDTH, MAX_FIELD_WIDTH));
    return end;
}

/* "spec" is rebuilt from checked parts, so the host's printf never sees the kernel's own format. */
static void append_value(struct caller *caller, GString *spec, char conversion, unsigned bits, GString *out)
{
    bool is_integer = strchr("diouxX", conversion);

    g_string_append_printf(spec, "%s%c", is_integer ? "ll" : "", conversion);
    if (is_integer) {
        struct type type = {.bits = bits, .is_signed = strchr("di", conversion)};
        g_string_append_printf(out, spec->str,
                               (long long)extended(next_value(caller, bits == 64 ? 8 : 4), type));
    } else if (conversion == 's') {
        g_autofree char *text = read_string(caller, next_value(caller, 8));
        g_string_append_printf(out, spec->str, text);
    } else if (conversion == 'c')
        g_string_append_printf(out, spec->str, (int)next_value(caller, 4));
    else if (conversion == 'p')
        g_string_append_printf(out, "0x%llx", (unsigned long long)next_value(caller, 8));
    else
        g_string_append_printf(out, spec->str, f64_of(next_value(caller, 8)));
}

/* Format the conversion that starts at "percent", and return what follows it. */
static const char *append_conversion(struct caller *caller, const char *percent, GString *out)
{
    const char *at = percent + 1 + strspn(percent + 1, "-+ #0");
    g_autoptr(GString) spec = g_string_new_len(percent, at - percent);
    unsigned bits = 32;

    at = copy_count(caller, at, spec);
    if (*at == '.')
        at = copy_count(caller, at + 1, g_string_append_c(spec, '.'));
    for (; *at && strchr("hlzjt", *at); at++)
        bits = *at == 'h' ? MAX(bits / 2, 8) : 64;
    if (!*at || !strchr("diouxXcspeEfFgGaA", *at)) {
        g_string_append_c(out, '%');
        return percent + 1 + (percent[1] == '%');
    }
    append_value(caller, spec, *at, bits, out);
    return at + 1;
}

/* Operands: the callee, the result, the format and the address of the values. */
static void print(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    FOR_EACH_LANE (lane, mask) {
        struct caller caller = {warp, in, lane, 0, 0};
        g_autofree char *format = read_string(&caller, peek(&caller, slot_address(&caller, 2), 8));
        g_autoptr(GString) out = g_string_new(NULL);
        caller.next_value = peek(&caller, slot_address(&caller, 3), 8);
        for (const char *at = format; *at;)
            if (*at == '%')
                at = append_conversion(&caller, at, out);
            else
                g_string_append_c(out, *at++);
        if (warp->machine->options->output)
            fwrite(out->str, 1, out->len, warp->machine->options->output);
        if (in->operands[1].index == 4 && slot_address(&caller, 1) % 4 == 0)
            store_bytes(local_byte(warp, lane, (uint32_t)slot_address(&caller, 1)), caller.n_values, 4);
    }
}

static void fail_assertion(struct warp *warp, const struct instruction *in, uint32_t mask)
{
    struct caller caller = {warp, in, __builtin_ctz(mask), 0, 0};
    g_autofree char *condition = read_string(&caller, peek(&caller, slot_address(&caller, 1), 8));
    g_autofree char *message = g_strdup_printf("fails the assertion '%s'", condition);

    ccl_fault_at(CCL_EMU_TRAP, warp, in, mask, message);
}

const struct form ccl_forms_output[] = {
    {"#printf", UNTYPED, "", 0, print, 0, FLOW_NEXT},
    {"#assert", UNTYPED, "", 0, fail_assertion, 0, FLOW_PAUSE},
    {0},
};
