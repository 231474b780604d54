#include "verifier/launch/manifest.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *allocation)
{
    if (!allocation) {
        perror("launch manifest");
        abort();
    }
    return allocation;
}

/* Grow "array" by one element and evaluate to the address of that element. */
#define APPEND(array, length)                                                                                \
    ((array) = checked(realloc((array), ((length) + 1) * sizeof *(array))), &(array)[(length)++])

struct ccl_manifest *ccl_manifest_new(const char *entry, struct ccl_xyz grid, struct ccl_xyz block)
{
    struct ccl_manifest *manifest = checked(malloc(sizeof *manifest));

    *manifest = (struct ccl_manifest){.entry = checked(strdup(entry)), .grid = grid, .block = block};
    return manifest;
}

static void clear_value(struct ccl_manifest_value *value)
{
    free(value->bytes);
    free(value->pointers);
}

void ccl_manifest_free(struct ccl_manifest *manifest)
{
    if (!manifest)
        return;
    for (size_t i = 0; i < manifest->n_arguments; i++)
        clear_value(&manifest->arguments[i]);
    for (size_t i = 0; i < manifest->n_buffers; i++)
        free(manifest->buffers[i].name);
    for (size_t i = 0; i < manifest->n_variables; i++) {
        free(manifest->variables[i].name);
        clear_value(&manifest->variables[i].value);
    }
    free(manifest->arguments);
    free(manifest->buffers);
    free(manifest->variables);
    free(manifest->sampled_blocks);
    free(manifest->entry);
    free(manifest);
}

uint32_t ccl_manifest_add_buffer(struct ccl_manifest *manifest, const char *name, const struct ccl_seed *seed)
{
    struct ccl_manifest_buffer buffer = {.name = checked(strdup(name)), .seed = *seed};

    *APPEND(manifest->buffers, manifest->n_buffers) = buffer;
    return manifest->n_buffers - 1;
}

static struct ccl_manifest_value value_of(const void *bytes, size_t n_bytes)
{
    struct ccl_manifest_value value = {.bytes = checked(calloc(n_bytes + 1, 1)), .n_bytes = n_bytes};

    if (bytes)
        memcpy(value.bytes, bytes, n_bytes);
    return value;
}

struct ccl_manifest_value *ccl_manifest_add_argument(struct ccl_manifest *manifest, const void *bytes,
                                                     size_t n_bytes)
{
    struct ccl_manifest_value *argument = APPEND(manifest->arguments, manifest->n_arguments);

    *argument = value_of(bytes, n_bytes);
    return argument;
}

void ccl_manifest_add_pointer_argument(struct ccl_manifest *manifest, uint32_t buffer, int64_t offset_bytes)
{
    ccl_manifest_value_add_pointer(ccl_manifest_add_argument(manifest, NULL, sizeof(uint64_t)),
                                   (struct ccl_manifest_pointer){0, buffer, offset_bytes});
}

struct ccl_manifest_value *ccl_manifest_add_variable(struct ccl_manifest *manifest, const char *name,
                                                     const struct ccl_seed *seed, const void *bytes,
                                                     size_t n_bytes)
{
    struct ccl_manifest_variable variable = {checked(strdup(name)), *seed, value_of(bytes, n_bytes)};

    *APPEND(manifest->variables, manifest->n_variables) = variable;
    return &manifest->variables[manifest->n_variables - 1].value;
}

void ccl_manifest_add_sampled_block(struct ccl_manifest *manifest, struct ccl_xyz block)
{
    *APPEND(manifest->sampled_blocks, manifest->n_sampled_blocks) = block;
}

bool ccl_manifest_value_add_pointer(struct ccl_manifest_value *value, struct ccl_manifest_pointer pointer)
{
    if (pointer.at_bytes + sizeof(uint64_t) > value->n_bytes)
        return false;
    *APPEND(value->pointers, value->n_pointers) = pointer;
    return true;
}

void ccl_manifest_value_relocate(const struct ccl_manifest_value *value, const uint64_t *origins, void *out)
{
    memcpy(out, value->bytes, value->n_bytes);
    for (size_t i = 0; i < value->n_pointers; i++) {
        const struct ccl_manifest_pointer *pointer = &value->pointers[i];
        uint64_t address = origins[pointer->buffer] + (uint64_t)pointer->offset_bytes;
        memcpy((uint8_t *)out + pointer->at_bytes, &address, sizeof address);
    }
}
