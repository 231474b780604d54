#include "cli/trace_model.h"
#include <stdio.h>
#include <stdlib.h>
#include "verifier/runtime/names.h"

static void free_analysis(gpointer data)
{
    struct ccl_program *program = ((struct ccl_analysis *)data)->program;

    ccl_analysis_free(data);
    ccl_program_free(program);
}

struct ccl_trace_model *ccl_trace_model_new(const struct ccl_inputs *inputs)
{
    struct ccl_pool *pool = ccl_pool_new();
    struct ccl_trace_model model = {inputs,
                                    pool,
                                    ccl_pool_arena(pool),
                                    g_ptr_array_new_with_free_func(free_analysis),
                                    g_ptr_array_new_with_free_func((GDestroyNotify)ccl_behaviour_free),
                                    g_ptr_array_new_with_free_func((GDestroyNotify)ccl_instance_free),
                                    g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL)};

    return g_memdup2(&model, sizeof model);
}

void ccl_trace_model_free(struct ccl_trace_model *model)
{
    g_hash_table_unref(model->sources);
    g_ptr_array_unref(model->instances);
    g_ptr_array_unref(model->stand_ins);
    g_ptr_array_unref(model->analyses);
    ccl_pool_free(model->pool);
    g_free(model);
}

void ccl_trace_model_add(struct ccl_trace_model *model, const struct ccl_lint_task *task)
{
    struct ccl_program *program = ccl_lint_read(task, NULL);

    if (!program)
        return;
    g_ptr_array_add(model->analyses, ccl_analysis_new(program, &task->options->hints, NULL));
    for (unsigned i = 0; i < program->sources->len; i++) {
        char *path = realpath(((const struct ccl_source *)program->sources->pdata[i])->path, NULL);

        if (path)
            g_hash_table_insert(model->sources, path, program->sources->pdata[i]);
    }
}

static bool is_under_a_root(const struct ccl_inputs *inputs, const char *path)
{
    for (char **root = (char **)inputs->roots->pdata; *root; root++)
        if (g_str_has_prefix(path, *root) && (path[strlen(*root)] == '/' || g_str_equal(*root, "/")))
            return true;
    return false;
}

static struct ccl_source *read_source(struct ccl_trace_model *model, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                  ? ccl_file_read(&(struct ccl_file){.path = path}, NULL)
                                  : NULL;
    struct ccl_source *source = text ? ccl_source_new(model->arena, path, text->str, text->len) : NULL;

    if (source)
        source->is_reported = is_under_a_root(model->inputs, path);
    return source;
}

static const struct ccl_source *source_at(struct ccl_trace_model *model, const char *name)
{
    char *path = name ? realpath(name, NULL) : NULL;
    struct ccl_source *source = path ? g_hash_table_lookup(model->sources, path) : NULL;

    if (path)
        g_hash_table_insert(model->sources, path, source = source ? source : read_source(model, name));
    return source;
}

struct ccl_span ccl_trace_model_span(struct ccl_trace_model *model, struct ccl_emu_location location)
{
    const struct ccl_source *source = source_at(model, location.file);

    if (!source || location.line < 1 || location.line > source->n_lines)
        return (struct ccl_span){0};
    struct ccl_span span = ccl_source_line(source, location.line);

    span.begin = MIN(span.begin + MAX(location.column, 1) - 1, span.end);
    span.end = span.begin + strcspn(source->text + span.begin, ";{");
    return span;
}

bool ccl_trace_span_is_reported(struct ccl_span span)
{
    return span.source && span.source->is_reported;
}

static unsigned last_line(struct ccl_span span)
{
    return ccl_source_position(span.source, span.end).line;
}

bool ccl_trace_span_meets(struct ccl_span outer, struct ccl_span inner)
{
    return outer.source && inner.source && g_str_equal(outer.source->path, inner.source->path) &&
           ccl_span_position(outer).line <= last_line(inner) &&
           ccl_span_position(inner).line <= last_line(outer);
}

/* The demangler writes "<32u, true>" where the front end writes "<32, 1>". */
static char *plainly(const char *name)
{
    g_autoptr(GRegex) noise = g_regex_new("(?<=\\d)[ul]+\\b|\\(\\w+\\)| ", 0, 0, NULL);
    GString *text = g_string_new(name);

    g_string_replace(text, "true", "1", 0);
    g_string_replace(text, "false", "0", 0);
    g_autofree char *numbered = g_string_free(text, FALSE), *valid = g_utf8_make_valid(numbered, -1);

    return g_regex_replace_literal(noise, valid, -1, 0, "", 0, NULL);
}

/* The name must agree, and the place. The instantiation counts next, and then the block shape. */
static int likeness(const struct ccl_function *wanted, const struct ccl_function *kernel)
{
    if (!g_str_equal(wanted->name, kernel->name) ||
        (wanted->span.source && !ccl_trace_span_meets(kernel->span, wanted->span)))
        return 0;
    g_autofree char *a = plainly(wanted->display_name), *b = plainly(kernel->display_name);

    return g_str_equal(a, b) ? 8 : 4;
}

static bool has_block(const struct ccl_kernel_facts *facts, const struct ccl_shapes *shapes)
{
    return facts->shapes.source == CCL_BLOCK_LAUNCH &&
           memcmp(facts->shapes.blocks[0], shapes->blocks[0], sizeof shapes->blocks[0]) == 0;
}

static void look_in(const struct ccl_analysis *analysis, const struct ccl_function *wanted,
                    struct ccl_traced_kernel *kernel, int *best)
{
    for (unsigned i = 0; i < analysis->program->kernels->len; i++) {
        const struct ccl_function *function = analysis->program->kernels->pdata[i];

        if (!kernel->written && likeness(wanted, function))
            kernel->written = function;
    }
    for (unsigned i = 0; i < analysis->kernels->len; i++) {
        const struct ccl_kernel_facts *facts = analysis->kernels->pdata[i];
        int score = likeness(wanted, facts->behaviour->kernel);

        if (score && (score += has_block(facts, &kernel->facts.shapes)) > *best) {
            *best = score;
            kernel->modelled = facts;
            kernel->written = facts->behaviour->kernel;
        }
    }
}

/* A kernel with nothing in it but the profile's name and place. */
static struct ccl_function *empty_function(struct ccl_trace_model *model,
                                           const struct ccl_emu_profile *profile)
{
    static const struct ccl_stmt nothing = {.kind = CCL_STMT_BLOCK};
    g_autofree char *name = ccl_entry_source_name(profile->entry);
    struct ccl_function function = {.name =
                                        ccl_arena_printf(model->arena, "%.*s", (int)strcspn(name, "<"), name),
                                    .display_name = ccl_arena_printf(model->arena, "%s", name),
                                    .span = ccl_trace_model_span(model, profile->location),
                                    .result = &ccl_type_void,
                                    .body = &nothing,
                                    .is_kernel = true};

    function.name_span = function.span;
    return ccl_arena_copy(model->arena, &function, sizeof function);
}

/* A library's kernel is put at the start of the first file, so that its faults have a place to be shown. */
static struct ccl_span start_of_program(struct ccl_trace_model *model)
{
    const char *path = ((const struct ccl_file *)model->inputs->files->pdata[0])->path;
    struct ccl_span span = ccl_trace_model_span(model, (struct ccl_emu_location){path, 1, 1});
    struct ccl_source *blank = ccl_source_new(model->arena, path, "", 0);

    blank->is_reported = true;
    return (struct ccl_span){.source = ccl_trace_span_is_reported(span) ? span.source : blank};
}

static const struct ccl_behaviour *behaviour_for(struct ccl_trace_model *model,
                                                 const struct ccl_traced_kernel *kernel,
                                                 struct ccl_function *function)
{
    if (kernel->modelled) {
        struct ccl_behaviour *copy = ccl_arena_copy(model->arena, kernel->modelled->behaviour, sizeof *copy);
        const char *instantiation = function->display_name;

        *function = *kernel->written;
        function->display_name = instantiation;
        function->guess_group = NULL;
        copy->kernel = function;
        return copy;
    }
    if (kernel->written)
        function->name_span = kernel->written->name_span;
    if (!ccl_trace_span_is_reported(function->span))
        function->span = function->name_span = start_of_program(model);
    g_ptr_array_add(model->stand_ins, ccl_behaviour_new(model->pool, function));
    return model->stand_ins->pdata[model->stand_ins->len - 1];
}

struct ccl_traced_kernel *ccl_traced_kernel_new(struct ccl_trace_model *model,
                                                const struct ccl_emu_profile *profile)
{
    struct ccl_traced_kernel *kernel = g_new0(struct ccl_traced_kernel, 1);
    struct ccl_function *function = empty_function(model, profile);
    struct ccl_kernel_facts *facts = &kernel->facts;
    int best = 0;

    kernel->profile = profile;
    kernel->counters = g_array_new(FALSE, FALSE, sizeof(struct ccl_emu_counter));
    facts->shapes =
        (struct ccl_shapes){{{profile->block.x, profile->block.y, profile->block.z}}, 1, CCL_BLOCK_LAUNCH};
    facts->traffic = g_array_new(FALSE, FALSE, sizeof(struct ccl_traffic));
    for (unsigned i = 0; i < model->analyses->len; i++)
        look_in(model->analyses->pdata[i], function, kernel, &best);
    facts->arch = kernel->modelled ? kernel->modelled->arch : 0;
    facts->behaviour = behaviour_for(model, kernel, function);
    facts->launches = kernel->modelled && has_block(kernel->modelled, &facts->shapes)
                          ? g_ptr_array_ref(kernel->modelled->launches)
                          : g_ptr_array_new();
    if (profile->counters->len) { /* so the block's shape was a possible one */
        kernel->instance = ccl_instance_new(facts->behaviour, NULL, facts->shapes.blocks[0], NULL, NULL);
        g_ptr_array_add(model->instances, kernel->instance);
    }
    return kernel;
}

void ccl_traced_kernel_free(struct ccl_traced_kernel *kernel)
{
    g_array_unref(kernel->counters);
    g_array_unref(kernel->facts.traffic);
    g_ptr_array_unref(kernel->facts.launches);
    g_free(kernel);
}

const char *ccl_traced_kernel_buffer_name(const struct ccl_traced_kernel *kernel, const char *buffer)
{
    guint64 index;

    if (!kernel->written || !g_str_has_prefix(buffer, "argument ") ||
        !g_ascii_string_to_unsigned(buffer + strlen("argument "), 10, 0, UINT_MAX, &index, NULL) ||
        index >= kernel->written->n_parameters)
        return buffer;
    const char *name = kernel->written->parameters[index]->name;

    return name && *name ? name : buffer;
}
