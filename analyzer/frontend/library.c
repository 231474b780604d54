/* The toolkit's and the standard library's functions, modelled by name. */
#include "analyzer/frontend/lowering.h"

typedef ccl_expr model_function(struct ccl_lowering *lowering, const struct ccl_call_site *site, int detail);

static ccl_expr value_of(struct ccl_lowering *lowering, const struct ccl_call_site *site, unsigned index)
{
    return ccl_build_value(lowering, site->arguments[index]);
}

static const struct ccl_type *result_type(const struct ccl_call_site *site)
{
    return site->type->is_reference ? site->type->element : site->type;
}

static ccl_expr implied(struct ccl_lowering *lowering, const struct ccl_call_site *site, ccl_expr place)
{
    if (place->kind == CCL_EXPR_VARIABLE)
        return place;
    struct ccl_expr *copy = ccl_arena_copy(lowering->arena, place, sizeof *place);

    copy->is_implied = true;
    copy->is_volatile |= g_str_equal(site->name, "__ldcv");
    return copy;
}

static ccl_expr pointee(struct ccl_lowering *lowering, const struct ccl_call_site *site, unsigned index)
{
    ccl_expr pointer = value_of(lowering, site, index);
    const struct ccl_type *type =
        pointer->type->kind == CCL_TYPE_POINTER ? pointer->type->element : &ccl_type_int;

    return implied(lowering, site, ccl_build_deref(lowering, pointer, type, site->span));
}

/* The intrinsic on the values of the object and of the arguments. */
static ccl_expr as_intrinsic(struct ccl_lowering *lowering, const struct ccl_call_site *site, int intrinsic)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();

    if (site->object)
        g_ptr_array_add(operands, (gpointer)ccl_build_value(lowering, site->object));
    for (unsigned i = 0; i < site->n_arguments; i++)
        g_ptr_array_add(operands, (gpointer)value_of(lowering, site, i));
    return ccl_build_intrinsic(lowering, intrinsic, site->name, result_type(site), site->span, operands->len,
                               (const ccl_expr *)operands->pdata);
}

static ccl_expr as_binary(struct ccl_lowering *lowering, const struct ccl_call_site *site, int op)
{
    const struct ccl_type *type = result_type(site);

    if (ccl_type_is_aggregate(type) || site->n_arguments != 2)
        return NULL;
    return ccl_build_binary(lowering, op, type, ccl_build_cast(lowering, site->arguments[0], type),
                            ccl_build_cast(lowering, site->arguments[1], type));
}

static ccl_expr as_unary(struct ccl_lowering *lowering, const struct ccl_call_site *site, int op)
{
    if (ccl_type_is_aggregate(site->type) || ccl_type_is_aggregate(site->arguments[0]->type))
        return NULL;
    ccl_expr operand = ccl_build_cast(lowering, site->arguments[0], site->type);
    struct ccl_expr *expr = ccl_build(lowering, CCL_EXPR_UNARY, site->type, site->span, 1, &operand);

    expr->op = op;
    return op == CCL_OP_NONE ? operand : expr;
}

static ccl_expr as_same_place(G_GNUC_UNUSED struct ccl_lowering *lowering, const struct ccl_call_site *site,
                              G_GNUC_UNUSED int detail)
{
    return site->n_arguments == 1 ? site->arguments[0] : NULL;
}

static ccl_expr as_load(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                        G_GNUC_UNUSED int detail)
{
    return ccl_build_value(lowering, pointee(lowering, site, 0));
}

static ccl_expr as_store(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                         G_GNUC_UNUSED int detail)
{
    return ccl_build_assign(lowering, CCL_OP_NONE, pointee(lowering, site, 0), site->arguments[1]);
}

static ccl_expr as_atomic(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                          G_GNUC_UNUSED int detail)
{
    ccl_expr operands[3] = {pointee(lowering, site, 0)};
    unsigned n_operands = MIN(site->n_arguments, G_N_ELEMENTS(operands));

    for (unsigned i = 1; i < n_operands; i++)
        operands[i] = value_of(lowering, site, i);
    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_ATOMIC, site->name, site->type, site->span, n_operands,
                               operands);
}

/* The value is at "index", with the lane and the width after it. */
static ccl_expr as_shuffle(struct ccl_lowering *lowering, const struct ccl_call_site *site, int index)
{
    bool asks_for_lane = g_str_equal(site->name, "__shfl_sync") || g_str_equal(site->name, "__shfl");
    ccl_expr operands[] = {
        value_of(lowering, site, index), value_of(lowering, site, index + 1),
        !asks_for_lane ? ccl_build_intrinsic(lowering, CCL_INTRINSIC_PER_THREAD, site->name, &ccl_type_int,
                                             site->span, 0, NULL)
        : site->n_arguments > (unsigned)index + 2 ? value_of(lowering, site, index + 2)
                                                  : ccl_build_int(lowering, &ccl_type_int, 32)};

    return ccl_build_intrinsic(lowering, CCL_INTRINSIC_SHUFFLE, site->name, site->type, site->span, 3,
                               operands);
}

static ccl_expr as_record(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                          G_GNUC_UNUSED int detail)
{
    if (site->type->kind != CCL_TYPE_RECORD)
        return NULL;
    if (site->n_arguments == site->type->n_fields)
        return ccl_build_record(lowering, site->type, site->n_arguments, site->arguments);
    ccl_expr source = site->object ? site->object : site->n_arguments == 1 ? site->arguments[0] : NULL;

    /* dim3 and uint3 convert into each other. */
    return source && source->type->n_fields == 3 && site->type->n_fields == 3
               ? ccl_build_value(lowering, ccl_build_member(lowering, source, 0, site->type, site->span))
               : NULL;
}

/* On the host, an assertion limits the arguments of the launches after it. */
static ccl_expr as_failed_assertion(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                                    G_GNUC_UNUSED int detail)
{
    return as_intrinsic(lowering, site, lowering->scope->is_device ? CCL_INTRINSIC_PURE : CCL_INTRINSIC_EXIT);
}

/* cudaMalloc(&pointer, bytes), which is taken to succeed; "size" is the position of the size. */
static ccl_expr as_allocation(struct ccl_lowering *lowering, const struct ccl_call_site *site, int size)
{
    ccl_expr n_bytes = value_of(lowering, site, size);
    ccl_expr memory = ccl_build_intrinsic(lowering, CCL_INTRINSIC_ALLOCATE, site->name, &ccl_type_address,
                                          site->span, 1, &n_bytes);
    ccl_expr effects = ccl_build_assign(lowering, CCL_OP_NONE, pointee(lowering, site, 0), memory);

    if (size == 2) {
        ccl_expr pitch = value_of(lowering, site, 1);

        effects = ccl_build_binary(lowering, CCL_OP_COMMA, site->type, effects,
                                   ccl_build_intrinsic(lowering, CCL_INTRINSIC_EXTERNAL, site->name,
                                                       site->type, site->span, 1, &pitch));
    }
    return ccl_build_binary(lowering, CCL_OP_COMMA, site->type, effects,
                            ccl_build_int(lowering, site->type, 0));
}

/* sincos(angle, &sine, &cosine) */
static ccl_expr as_two_results(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                               G_GNUC_UNUSED int detail)
{
    ccl_expr angle = ccl_build_variable(
        lowering, ccl_scope_add_local(lowering, "angle", site->parameter_types[0]), site->span);
    ccl_expr steps = ccl_build_assign(lowering, CCL_OP_NONE, angle, site->arguments[0]);
    ccl_expr operand = ccl_build_value(lowering, angle);

    for (unsigned i = 1; i < site->n_arguments; i++) {
        ccl_expr place = implied(
            lowering, site,
            ccl_build_deref(lowering, value_of(lowering, site, i), angle->type, site->arguments[i]->span));
        ccl_expr result = ccl_build_intrinsic(lowering, CCL_INTRINSIC_PURE, site->name, place->type,
                                              site->span, 1, &operand);

        steps = ccl_build_binary(lowering, CCL_OP_COMMA, place->type, steps,
                                 ccl_build_assign(lowering, CCL_OP_NONE, place, result));
    }
    return steps;
}

static ccl_expr as_swap(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                        G_GNUC_UNUSED int detail)
{
    ccl_expr a = site->arguments[0], b = site->arguments[1];
    ccl_expr spare =
        ccl_build_variable(lowering, ccl_scope_add_local(lowering, "swapped", a->type), site->span);
    ccl_expr steps =
        ccl_build_binary(lowering, CCL_OP_COMMA, a->type, ccl_build_assign(lowering, CCL_OP_NONE, spare, a),
                         ccl_build_assign(lowering, CCL_OP_NONE, a, b));

    return ccl_build_binary(lowering, CCL_OP_COMMA, a->type, steps,
                            ccl_build_assign(lowering, CCL_OP_NONE, b, spare));
}

static bool is_span(const struct ccl_type *type)
{
    return g_pattern_match_simple("*std::*span<*", type->name) && type->n_fields &&
           type->fields[0].type->kind == CCL_TYPE_POINTER;
}

/* A span holds its pointer, and then its size unless the type fixes that. */
static ccl_expr as_span_field(struct ccl_lowering *lowering, const struct ccl_call_site *site, int index)
{
    if (!site->object || !is_span(site->object->type) || (unsigned)index >= site->object->type->n_fields)
        return NULL;
    const struct ccl_field *field = &site->object->type->fields[index];

    if (field->type->kind != site->type->kind)
        return NULL;
    return ccl_build_value(
        lowering, ccl_build_member(lowering, site->object, field->offset_bytes, field->type, site->span));
}

static ccl_expr as_span(struct ccl_lowering *lowering, const struct ccl_call_site *site, int detail)
{
    return is_span(site->type) && site->parameter_types[0]->kind == CCL_TYPE_POINTER &&
                   !site->parameter_types[0]->is_reference &&
                   site->parameter_types[1]->kind == CCL_TYPE_INT &&
                   site->type->fields[site->type->n_fields - 1].type->kind == CCL_TYPE_INT
               ? as_record(lowering, site, detail)
               : NULL;
}

static ccl_expr as_element(struct ccl_lowering *lowering, const struct ccl_call_site *site,
                           G_GNUC_UNUSED int detail)
{
    ccl_expr data = as_span_field(lowering, site, 0);

    if (data)
        return ccl_build_binary(lowering, CCL_OP_ADD, site->type, data, value_of(lowering, site, 0));
    if (!site->object || !site->type->is_reference ||
        !g_pattern_match_simple("*std::*array<*", site->object->type->name))
        return NULL;
    return ccl_build_binary(lowering, CCL_OP_ADD, site->type,
                            ccl_build_cast(lowering, ccl_build_address(lowering, site->object), site->type),
                            value_of(lowering, site, 0));
}

/* A group shares a copy out in consecutive words, starting wherever the library sees fit. */
static ccl_expr share_of_group(struct ccl_lowering *lowering, ccl_expr pointer)
{
    ccl_expr start = ccl_build_intrinsic(lowering, CCL_INTRINSIC_PER_WARP, "memcpy_async", &ccl_type_long,
                                         pointer->span, 0, NULL);
    ccl_expr word =
        ccl_build_binary(lowering, CCL_OP_ADD, &ccl_type_long, start, ccl_build_thread_rank(lowering));
    const struct ccl_type *words = ccl_type_pointer_to(lowering->arena, &ccl_type_int);

    return ccl_build_binary(lowering, CCL_OP_ADD, words, ccl_build_cast(lowering, pointer, words), word);
}

/* memcpy_async([group,] to, from, size, ...), where the size may promise an alignment. */
static ccl_expr as_async_copy(struct ccl_lowering *lowering, const struct ccl_call_site *site, int intrinsic)
{
    bool is_shared_out = site->arguments[0]->type->kind == CCL_TYPE_RECORD;
    ccl_expr operands[] = {value_of(lowering, site, is_shared_out),
                           value_of(lowering, site, is_shared_out + 1), value_of(lowering, site, 2)};
    bool is_aligned = strstr(operands[2]->type->name, "aligned_size_t");

    if (operands[0]->type->kind != CCL_TYPE_POINTER || operands[1]->type->kind != CCL_TYPE_POINTER)
        return NULL;
    for (int i = 0; is_shared_out && i < 2; i++)
        operands[i] = share_of_group(lowering, operands[i]);
    operands[2] = is_shared_out ? ccl_build_int(lowering, &ccl_type_int, ccl_type_int.size_bytes)
                  : is_aligned  ? ccl_build_value(lowering, ccl_build_member(lowering, operands[2], 0,
                                                                             &ccl_type_long, site->span))
                                : operands[2];
    return ccl_build_intrinsic(lowering, intrinsic, is_aligned ? site->name : "memcpy", &ccl_type_void,
                               site->span, 3, operands);
}

static const struct model {
    const char *pattern;
    unsigned n_arguments; /* at least */
    model_function *lower;
    int detail;
} models[] = {
    {"min", 2, as_binary, CCL_OP_MIN},
    {"umin", 2, as_binary, CCL_OP_MIN},
    {"*llmin", 2, as_binary, CCL_OP_MIN},
    {"fmin*", 2, as_binary, CCL_OP_MIN},
    {"max", 2, as_binary, CCL_OP_MAX},
    {"umax", 2, as_binary, CCL_OP_MAX},
    {"*llmax", 2, as_binary, CCL_OP_MAX},
    {"fmax*", 2, as_binary, CCL_OP_MAX},
    {"*mul24", 2, as_binary, CCL_OP_MUL},
    {"*abs", 1, as_unary, CCL_OP_ABS},
    {"ceil", 1, as_unary, CCL_OP_CEIL},
    {"ceilf", 1, as_unary, CCL_OP_CEIL},
    {"floor*", 1, as_unary, CCL_OP_FLOOR},
    {"__builtin_expect", 1, as_unary, CCL_OP_NONE},
    {"__builtin_assume_aligned", 1, as_unary, CCL_OP_NONE},
    {"__cvta_*", 1, as_unary, CCL_OP_NONE},
    {"move", 1, as_same_place, 0},
    {"forward", 1, as_same_place, 0},
    {"swap", 2, as_swap, 0},
    {"operator[]", 1, as_element, 0},
    {"span*", 2, as_span, 0},
    {"data", 0, as_span_field, 0},
    {"size", 0, as_span_field, 1},
    {"*sincos*", 3, as_two_results, 0},
    {"__ldg", 1, as_load, 0},
    {"__ldc?", 1, as_load, 0},
    {"__ldlu", 1, as_load, 0},
    {"__stc?", 2, as_store, 0},
    {"__stw?", 2, as_store, 0},
    {"atomic_*", 0, NULL, 0},
    {"atomic*", 2, as_atomic, 0},
    {"__shfl*_sync", 3, as_shuffle, 1},
    {"__shfl*", 2, as_shuffle, 0},
    {"make_*2", 2, as_record, 0},
    {"make_*3", 3, as_record, 0},
    {"make_*4", 4, as_record, 0},
    {"make_cuda*", 3, as_record, 0},
    {"dim3", 1, as_record, 0},
    {"aligned_size_t*", 1, as_record, 0},
    {"operator uint3", 0, as_record, 0},
    {"memcpy", 3, as_intrinsic, CCL_INTRINSIC_COPY},
    {"__pipeline_memcpy_async", 3, as_intrinsic, CCL_INTRINSIC_COPY},
    {"memcpy_async", 4, as_async_copy, CCL_INTRINSIC_COPY},
    {"__mbarrier_*", 0, as_intrinsic, CCL_INTRINSIC_PER_THREAD},
    {"__syncthreads*", 0, as_intrinsic, CCL_INTRINSIC_BARRIER},
    {"__barrier_sync*", 1, as_intrinsic, CCL_INTRINSIC_BARRIER},
    {"__ballot*", 0, as_intrinsic, CCL_INTRINSIC_PER_WARP},
    {"__all*", 0, as_intrinsic, CCL_INTRINSIC_PER_WARP},
    {"__any*", 0, as_intrinsic, CCL_INTRINSIC_PER_WARP},
    {"__activemask", 0, as_intrinsic, CCL_INTRINSIC_PER_WARP},
    {"__reduce_*_sync", 0, as_intrinsic, CCL_INTRINSIC_PER_WARP},
    {"__match_*", 0, as_intrinsic, CCL_INTRINSIC_PER_THREAD},
    {"__nvvm_read_ptx_sreg_*", 0, as_intrinsic, CCL_INTRINSIC_EXTERNAL},
    {"malloc", 1, as_intrinsic, CCL_INTRINSIC_PER_THREAD},
    {"tex?D*", 1, as_intrinsic, CCL_INTRINSIC_FETCH},
    {"texCubemap*", 1, as_intrinsic, CCL_INTRINSIC_FETCH},
    {"printf", 0, as_intrinsic, CCL_INTRINSIC_PURE},
    {"__assert*", 0, as_failed_assertion, 0},
    {"free", 0, as_intrinsic, CCL_INTRINSIC_PURE},
    {"cudaFree", 0, as_intrinsic, CCL_INTRINSIC_PURE},
    {"cudaMem???Async", 0, as_intrinsic, CCL_INTRINSIC_PURE},
    {"__is*", 0, as_intrinsic, CCL_INTRINSIC_PURE},
    {"exit", 0, as_intrinsic, CCL_INTRINSIC_EXIT},
    {"abort", 0, as_intrinsic, CCL_INTRINSIC_EXIT},
    {"__trap", 0, as_intrinsic, CCL_INTRINSIC_EXIT},
    {"cudaMalloc", 2, as_allocation, 1},
    {"cudaMallocManaged", 2, as_allocation, 1},
    {"cudaMallocAsync", 2, as_allocation, 1},
    {"cudaMallocHost", 2, as_allocation, 1},
    {"cudaHostAlloc", 2, as_allocation, 1},
    {"cudaMallocPitch", 4, as_allocation, 2},
    {"cudaLaunchKernel", 5, ccl_lower_runtime_launch, 0},
    {"cudaLaunchCooperativeKernel", 5, ccl_lower_runtime_launch, 0},
    {"cudaLaunchKernelEx", 2, ccl_lower_configured_launch, false},
    {"cudaLaunchKernelExC", 3, ccl_lower_configured_launch, true},
};

/* "h = 1.0f", "h += x" and "++h" on a library's value type, such as __half. */
static ccl_expr lower_update(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    static const char *const names[] = {"operator=",  "operator+=", "operator-=", "operator*=",
                                        "operator/=", "operator++", "operator--", NULL};
    ccl_expr target = site->object ? site->object : site->n_arguments ? site->arguments[0] : NULL;

    if (!target || !g_strv_contains(names, site->name) || strstr(target->type->name, "atomic"))
        return NULL;
    ccl_expr source = site->n_arguments > !site->object ? site->arguments[site->n_arguments - 1]
                                                        : ccl_build_int(lowering, &ccl_type_int, 1);

    return ccl_build_assign(lowering, g_str_equal(site->name, "operator=") ? CCL_OP_NONE : CCL_OP_LIBRARY,
                            target, source);
}

static bool is_passed_by_value(const struct ccl_type *type)
{
    return type->is_reference ? type->points_to_const : type->kind != CCL_TYPE_POINTER;
}

/* What the library does inside its barriers and pipelines is not the user's traffic. */
static bool is_synchronizer(const struct ccl_type *type)
{
    const char *name = (type->kind == CCL_TYPE_POINTER ? type->element : type)->name;

    return g_str_has_prefix(name, "cuda::") && (strstr(name, "barrier") || strstr(name, "pipeline"));
}

/* Without a model, a function that is given only values computes a value, and any other may do anything. */
static ccl_expr lower_unmodelled(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    bool is_pure = !site->type->is_reference;

    if (site->object && !is_synchronizer(site->object->type)) {
        bool is_value = clang_CXXMethod_isConst(site->callee) && site->object->type->n_fields;

        is_pure &= is_value;
        g_ptr_array_add(operands,
                        (gpointer)(is_value ? ccl_build_value : ccl_build_address)(lowering, site->object));
    }
    for (unsigned i = 0; i < site->n_arguments; i++) {
        const struct ccl_type *type = site->parameter_types[i];

        if (is_synchronizer(type))
            continue;
        is_pure &= is_passed_by_value(type);
        g_ptr_array_add(operands, (gpointer)(is_passed_by_value(type)
                                                 ? value_of(lowering, site, i)
                                                 : ccl_build_initial(lowering, site->arguments[i], type)));
    }
    return ccl_build_intrinsic(lowering, is_pure ? CCL_INTRINSIC_PURE : CCL_INTRINSIC_EXTERNAL, site->name,
                               site->type, site->span, operands->len, (const ccl_expr *)operands->pdata);
}

static const struct model *model_named(struct ccl_lowering *lowering, const char *name)
{
    gpointer model = NULL;

    if (g_hash_table_lookup_extended(lowering->models, name, NULL, &model))
        return model;
    for (size_t i = 0; !model && i < G_N_ELEMENTS(models); i++)
        if (g_pattern_match_simple(models[i].pattern, name))
            model = (gpointer)&models[i];
    g_hash_table_insert(lowering->models, (gpointer)name, model);
    return model;
}

ccl_expr ccl_lower_library_call(struct ccl_lowering *lowering, const struct ccl_call_site *site)
{
    const struct model *model = model_named(lowering, site->name);
    ccl_expr expr = ccl_lower_group_call(lowering, site);

    if (!expr && model && model->lower && site->n_arguments >= model->n_arguments)
        expr = model->lower(lowering, site, model->detail);
    if (!expr)
        expr = lower_update(lowering, site);
    return expr ? expr : lower_unmodelled(lowering, site);
}
