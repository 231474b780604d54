/* Inline PTX. Loads, stores, asynchronous copies, barriers and reads of thread ids are modelled; any other
 * instruction computes unknown values, and makes an unknown access through an address that it is given. */
#include <stdlib.h>
#include "analyzer/frontend/lowering.h"

struct assembly {
    struct ccl_lowering *lowering;
    struct ccl_span span;
    ccl_expr *operands; /* outputs, then inputs */
    unsigned n_operands, n_outputs;
    ccl_expr *results; /* for each output, if known */
    GPtrArray *statements;
    bool is_unread; /* a macro supplies part of the text, or it is irregular */
};

/* Join the string literals of the template, and count the outputs after them. */
static char *read_template(struct assembly *assembly, const char *text)
{
    GString *template = g_string_new("");
    int n_colons = 0, depth = 1;

    for (const char *c = strchrnul(text, '('); *c && c[1] && depth && n_colons < 2;) {
        c++;
        if (*c == '"') {
            assembly->n_outputs += n_colons == 1;
            for (c++; *c && *c != '"'; c++)
                if (!n_colons)
                    g_string_append_c(template, *c == '\\' && c[1] ? (c++, ' ') : *c);
        } else if (*c == '/' && c[1] == '/') {
            c = strchrnul(c, '\n') - 1;
        } else {
            assembly->is_unread |= !n_colons && g_ascii_isalpha(*c);
            depth += (*c == '(') - (*c == ')');
            n_colons += *c == ':' && depth == 1;
        }
    }
    return g_string_free(template, FALSE);
}

/* A jump, a label or a comment. */
static bool is_irregular(const char *template)
{
    return g_regex_match_simple("\\b(bra|brx|call|ret|exit|trap)\\b|\\w\\s*:(?!:)|/", template, G_REGEX_RAW,
                                0);
}

static void emit(struct assembly *assembly, ccl_expr expr)
{
    g_ptr_array_add(assembly->statements,
                    ccl_build_stmt(assembly->lowering, CCL_STMT_EXPR, assembly->span, expr));
}

/* The number of the first "%N" in "text", or -1. */
static int operand_in(const struct assembly *assembly, const char *text)
{
    const char *mark = strchr(text, '%');
    long number = mark && g_ascii_isdigit(mark[1]) ? strtol(mark + 1, NULL, 10) : -1;

    return number < (long)assembly->n_operands ? (int)number : -1;
}

/* The address in "[%N]" or "[%N + 16]" as a byte pointer, or NULL. */
static ccl_expr address_in(struct assembly *assembly, const char *bracket)
{
    struct ccl_lowering *lowering = assembly->lowering;
    g_autofree char *inside = bracket ? g_strndup(bracket, strcspn(bracket, "]")) : NULL;
    int operand = inside ? operand_in(assembly, inside) : -1;

    if (operand < 0)
        return NULL;
    ccl_expr base = ccl_build_cast(lowering, assembly->operands[operand], &ccl_type_address);
    const char *plus = strchr(inside, '+');
    int added = plus ? operand_in(assembly, plus) : -1;
    ccl_expr offset = added >= 0
                          ? ccl_build_value(lowering, assembly->operands[added])
                          : ccl_build_int(lowering, &ccl_type_long, plus ? strtol(plus + 1, NULL, 0) : 0);
    struct ccl_expr *address =
        (struct ccl_expr *)ccl_build_binary(lowering, CCL_OP_ADD, &ccl_type_address, base, offset);

    address->span = assembly->span;
    return address;
}

/* The bytes that "ld.global.v4.f32" moves, as a type. */
static const struct ccl_type *moved_type(struct ccl_lowering *lowering, const char *opcode)
{
    struct ccl_type *type = CCL_NEW(lowering->arena, struct ccl_type);
    const char *vector = strstr(opcode, ".v"), *last = strrchr(opcode, '.');

    while (vector && !g_ascii_isdigit(vector[2]))
        vector = strstr(vector + 1, ".v");
    *type = (struct ccl_type){.kind = CCL_TYPE_RECORD, .name = "bytes"};
    type->size_bytes = CLAMP(strtol(last + strcspn(last, "123456789"), NULL, 10) / 8, 1, 16) *
                       (vector ? MAX(vector[2] - '0', 1) : 1);
    type->align_bytes = type->size_bytes;
    ccl_type_finish(lowering->arena, type);
    return type;
}

static void lower_transfer(struct assembly *assembly, const char *opcode, ccl_expr address)
{
    struct ccl_lowering *lowering = assembly->lowering;
    ccl_expr place = ccl_build_deref(lowering, address, moved_type(lowering, opcode), assembly->span);

    if (g_str_has_prefix(opcode, "st."))
        emit(assembly, ccl_build_assign(lowering, CCL_OP_NONE, place,
                                        ccl_build_record(lowering, place->type, 0, NULL)));
    else if (g_str_has_prefix(opcode, "ld."))
        emit(assembly, ccl_build_value(lowering, place));
    else
        emit(assembly, ccl_build_intrinsic(lowering, CCL_INTRINSIC_ATOMIC, "asm", &ccl_type_int,
                                           assembly->span, 1, &place));
    for (unsigned i = 0; i < assembly->n_outputs; i++)
        assembly->results[i] = ccl_build_intrinsic(lowering, CCL_INTRINSIC_FETCH, "asm",
                                                   assembly->operands[i]->type, assembly->span, 1, &address);
}

static bool lower_async_copy(struct assembly *assembly, const char *arguments)
{
    const char *second = strrchr(arguments, '['), *size = second ? strchr(second, ',') : NULL;
    int operand = size && size[1 + strspn(size + 1, " ")] == '%' ? operand_in(assembly, size) : -1;
    ccl_expr operands[] = {address_in(assembly, strchr(arguments, '[')), address_in(assembly, second), NULL};

    if (!operands[0] || !operands[1] || !size)
        return false;
    operands[2] = operand >= 0 ? ccl_build_value(assembly->lowering, assembly->operands[operand])
                               : ccl_build_int(assembly->lowering, &ccl_type_int, strtol(size + 1, NULL, 0));
    emit(assembly, ccl_build_intrinsic(assembly->lowering, CCL_INTRINSIC_COPY, "cp.async", &ccl_type_void,
                                       assembly->span, 3, operands));
    return true;
}

static ccl_expr special_register(struct ccl_lowering *lowering, const char *arguments)
{
    static const char *const names[] = {"%tid.", "%ctaid.", "%ntid.", "%nctaid."};

    for (enum ccl_builtin builtin = 0; builtin < CCL_N_BUILTINS; builtin++) {
        const char *name = strstr(arguments, names[builtin]);

        if (name)
            return ccl_build_builtin(lowering, builtin, CLAMP(name[strlen(names[builtin])] - 'x', 0, 2));
    }
    if (!strstr(arguments, "%laneid"))
        return NULL;
    return ccl_build_binary(lowering, CCL_OP_MOD, &ccl_type_long, ccl_build_thread_rank(lowering),
                            ccl_build_int(lowering, &ccl_type_long, 32));
}

static void lower_unknown_accesses(struct assembly *assembly, const char *opcode, const char *arguments)
{
    const char *name = ccl_arena_printf(assembly->lowering->arena, "%s", opcode);

    for (const char *bracket = strchr(arguments, '['); bracket; bracket = strchr(bracket + 1, '[')) {
        ccl_expr address = address_in(assembly, bracket);

        if (address)
            emit(assembly, ccl_build_intrinsic(assembly->lowering, CCL_INTRINSIC_EXTERNAL, name,
                                               &ccl_type_void, assembly->span, 1, &address));
    }
}

/* A literal or "%N"; NULL for anything else, such as a register that the text declares. */
static ccl_expr number_in(struct assembly *assembly, char *text)
{
    bool is_operand = *g_strstrip(text) == '%';
    char *end;
    long number = strtol(text + is_operand, &end, 0);

    if (*end || !g_ascii_isdigit(text[is_operand]))
        return NULL;
    if (!is_operand)
        return ccl_build_int(assembly->lowering, &ccl_type_long, number);
    return number >= assembly->n_outputs && number < assembly->n_operands
               ? ccl_build_value(assembly->lowering, assembly->operands[number])
               : NULL;
}

/* A reduction has its result before the id and the count, and a predicate after them. */
static void lower_barrier(struct assembly *assembly, const char *opcode, const char *arguments,
                          bool is_predicated)
{
    struct ccl_lowering *lowering = assembly->lowering;
    g_auto(GStrv) parts = g_strsplit(arguments, ",", -1);
    int n_before = strstr(opcode, ".red") != NULL, n_numbers = (int)g_strv_length(parts) - 2 * n_before;
    bool is_read = !is_predicated && !assembly->is_unread && n_numbers >= 1 && n_numbers <= 2;
    ccl_expr numbers[2] = {NULL};

    for (int i = 0; is_read && i < n_numbers; i++)
        is_read = (numbers[i] = number_in(assembly, parts[n_before + i]));
    emit(assembly,
         ccl_build_intrinsic(lowering, CCL_INTRINSIC_BARRIER, ccl_arena_printf(lowering->arena, "%s", opcode),
                             &ccl_type_void, assembly->span, is_read ? n_numbers : 0, numbers));
}

static void lower_instruction(struct assembly *assembly, const char *text)
{
    struct ccl_lowering *lowering = assembly->lowering;

    text += strspn(text, " \t{}");
    bool is_predicated = *text == '@';

    if (is_predicated) { /* a predicate counts as passed */
        text += strcspn(text, " \t");
        text += strspn(text, " \t");
    }
    g_autofree char *opcode = g_strndup(text, strcspn(text, " \t"));
    const char *arguments = text + strlen(opcode);
    ccl_expr address = address_in(assembly, strchr(arguments, '[')),
             special = special_register(lowering, arguments);
    bool is_transfer = g_str_has_prefix(opcode, "ld.") || g_str_has_prefix(opcode, "st.") ||
                       g_str_has_prefix(opcode, "atom.") || g_str_has_prefix(opcode, "red.");

    if (g_str_has_prefix(opcode, "bar") && !strstr(opcode, ".warp"))
        lower_barrier(assembly, opcode, arguments, is_predicated);
    else if (special && g_str_has_prefix(opcode, "mov") && operand_in(assembly, arguments) == 0 &&
             assembly->n_outputs)
        assembly->results[0] = special;
    else if (g_str_has_prefix(opcode, "cvta") && assembly->n_outputs == 1 && assembly->n_operands == 2)
        assembly->results[0] = assembly->operands[1];
    else if (address && is_transfer)
        lower_transfer(assembly, opcode, address);
    else if (address && !g_str_has_prefix(opcode, "prefetch") &&
             !(g_str_has_prefix(opcode, "cp.async.c") && lower_async_copy(assembly, arguments)))
        lower_unknown_accesses(assembly, opcode, arguments);
}

static void write_outputs(struct assembly *assembly)
{
    struct ccl_lowering *lowering = assembly->lowering;

    for (unsigned i = 0; i < assembly->n_outputs; i++) {
        ccl_expr output = assembly->operands[i], result = assembly->results[i];

        if (!result)
            result = ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, "asm", output->type,
                                         assembly->span, 0, NULL);
        emit(assembly, ccl_build_assign(lowering, CCL_OP_NONE, output, result));
    }
}

/* Each input is evaluated once, into a variable of its own. */
static ccl_expr hold(struct assembly *assembly, ccl_expr value)
{
    struct ccl_lowering *lowering = assembly->lowering;
    struct ccl_stmt *declaration =
        ccl_build_stmt(lowering, CCL_STMT_DECLARE, assembly->span, ccl_build_value(lowering, value));

    declaration->variable = ccl_scope_add_local(lowering, "asm operand", value->type);
    g_ptr_array_add(assembly->statements, declaration);
    return ccl_build_variable(lowering, declaration->variable, assembly->span);
}

const struct ccl_stmt *ccl_lower_assembly(struct ccl_lowering *lowering, CXCursor cursor)
{
    struct ccl_children children = ccl_cursor_operands(lowering, cursor);
    struct assembly assembly = {lowering,
                                ccl_cursor_span(lowering, cursor),
                                CCL_NEW_N(lowering->scratch, ccl_expr, children.n),
                                children.n,
                                0,
                                CCL_NEW_N(lowering->scratch, ccl_expr, children.n),
                                g_ptr_array_new(),
                                false};
    g_autofree char *template =
        read_template(&assembly, ccl_location_text(lowering, clang_getCursorLocation(cursor)));
    g_auto(GStrv) instructions = g_strsplit(template, ";", -1);

    assembly.n_outputs = MIN(assembly.n_outputs, children.n);
    for (unsigned i = 0; i < children.n; i++) {
        ccl_expr operand = ccl_lower(lowering, children.at[i]);

        assembly.operands[i] = i < assembly.n_outputs ? operand : hold(&assembly, operand);
    }
    assembly.is_unread |= is_irregular(template);
    if (assembly.is_unread)
        emit(&assembly, ccl_build_intrinsic(lowering, CCL_INTRINSIC_PER_THREAD, CCL_UNREAD_ASSEMBLY,
                                            &ccl_type_void, assembly.span, 0, NULL));
    for (char **instruction = instructions; *instruction; instruction++)
        lower_instruction(&assembly, *instruction);
    write_outputs(&assembly);
    return ccl_build_block(lowering, assembly.span, assembly.statements);
}
