#include "analyzer/frontend/lowering.h"

static void free_definition(gpointer data)
{
    struct ccl_definition *definition = data;

    g_ptr_array_unref(definition->callers);
    g_free(definition);
}

struct ccl_lowering *ccl_lowering_new(const struct ccl_input *input, struct ccl_program *program,
                                      CXTranslationUnit unit)
{
    struct ccl_lowering *lowering = g_new(struct ccl_lowering, 1);

    *lowering = (struct ccl_lowering){
        .input = input,
        .program = program,
        .arena = program->arena,
        .scratch = ccl_arena_new(),
        .unit = unit,
        .sources = g_hash_table_new(NULL, NULL),
        .types = g_hash_table_new(NULL, NULL),
        .functions = ccl_cursor_table_new(),
        .globals = ccl_cursor_table_new(),
        .models = g_hash_table_new(g_str_hash, g_str_equal),
        .errors = g_array_new(FALSE, FALSE, sizeof(struct ccl_error)),
        .definitions = ccl_cursor_table_new(),
        .surveyed = g_ptr_array_new_with_free_func(free_definition),
        .kernel_templates = g_array_new(FALSE, FALSE, sizeof(CXCursor)),
        .changed_globals = ccl_cursor_table_new(),
        .constants = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return lowering;
}

void ccl_lowering_free(struct ccl_lowering *lowering)
{
    GHashTable *tables[] = {lowering->sources,         lowering->types,    lowering->functions,
                            lowering->globals,         lowering->models,   lowering->definitions,
                            lowering->changed_globals, lowering->constants};

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_array_unref(lowering->errors);
    g_array_unref(lowering->kernel_templates);
    g_ptr_array_unref(lowering->surveyed);
    ccl_arena_free(lowering->scratch);
    clang_disposeTranslationUnit(lowering->unit);
    g_free(lowering);
}
