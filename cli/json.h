/* Small helpers over Jansson. */
#ifndef CCL_CLI_JSON_H
#define CCL_CLI_JSON_H
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* A string, with bytes that are not UTF-8 replaced; null for NULL. */
static inline json_t *ccl_json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

    return valid ? json_string(valid) : json_null();
}

static inline json_t *ccl_json_take_text(char *text)
{
    g_autofree char *owned = text;

    return ccl_json_text(owned);
}

/* NULL, or 0, if the member is absent or null. */
static inline const char *ccl_json_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline double ccl_json_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline int ccl_json_int(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

/* "FILE:LINE:COLUMN"; the caller frees it. */
static inline char *ccl_json_place(const json_t *record)
{
    return g_strdup_printf("%s:%d:%d", ccl_json_string(record, "file"), ccl_json_int(record, "line"),
                           ccl_json_int(record, "column"));
}
#endif
