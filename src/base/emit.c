#include "base/emit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/utf8.h"

void emit_free(struct emitter *json)
{
    if (json->depth)
        json_decref(json->open[0]);
    free(json->bytes);
    *json = (struct emitter){0};
}

static void put(struct emitter *json, const char *key, json_t *value)
{
    json_t *parent = json->open[json->depth - 1];

    if ((key ? json_object_set_new_nocheck(parent, key, value)
             : json_array_append_new(parent, value)) != 0)
        memory_checked(NULL);
}

static void begin(struct emitter *json, const char *key, json_t *container)
{
    if (json->depth)
        put(json, key, container);
    json->open[json->depth++] = memory_checked(container);
}

void emit_object(struct emitter *json, const char *key)
{
    begin(json, key, json_object());
}

void emit_array(struct emitter *json, const char *key)
{
    begin(json, key, json_array());
}

void emit_end(struct emitter *json)
{
    json->depth--;
}

void emit_line_end(struct emitter *json)
{
    char *text = memory_checked(json_dumps(json->open[0], JSON_COMPACT | JSON_REAL_PRECISION(12)));

    json_decref(json->open[--json->depth]);
    json->size = strlen(text) + 1;
    json->bytes = memory_checked(realloc(text, json->size + 1));
    memcpy(json->bytes + json->size - 1, "\n", sizeof "\n");
}

void emit_null(struct emitter *json, const char *key)
{
    put(json, key, json_null());
}

void emit_bool(struct emitter *json, const char *key, bool value)
{
    put(json, key, json_boolean(value));
}

void emit_integer(struct emitter *json, const char *key, int64_t value)
{
    put(json, key, json_integer(value));
}

void emit_unsigned(struct emitter *json, const char *key, uint64_t value)
{
    put(json, key, value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value));
}

void emit_hex(struct emitter *json, const char *key, uint64_t value)
{
    put(json, key, json_sprintf("0x%" PRIx64, value));
}

void emit_unsigned_if(struct emitter *json, const char *key, bool present, uint64_t value)
{
    if (present)
        emit_unsigned(json, key, value);
    else
        emit_null(json, key);
}

void emit_known(struct emitter *json, const char *key, int64_t value)
{
    put(json, key, value == UNKNOWN ? json_null() : json_integer(value));
}

/* A whole number has no ".0", which a shell's arithmetic would refuse. */
void emit_real(struct emitter *json, const char *key, double value)
{
    if (!isfinite(value))
        emit_null(json, key);
    else
        put(json, key,
            fabs(value) < 1e15 && value == trunc(value) ? json_integer((json_int_t)value)
                                                        : json_real(value));
}

void emit_text(struct emitter *json, const char *key, const char *text)
{
    SCOPED_ARENA(scratch);

    put(json, key,
        text ? json_string_nocheck(utf8_valid(text) ? text : utf8_repair(&scratch, text))
             : json_null());
}

void emit_strings(struct emitter *json, const char *key, struct strings list)
{
    emit_array(json, key);
    for (size_t i = 0; i < list.count; i++)
        emit_text(json, NULL, list.at[i]);
    emit_end(json);
}

void emit_pairs(struct emitter *json, const char *key, struct strings names, struct strings values)
{
    emit_object(json, key);
    for (size_t i = 0; i < names.count; i++)
        emit_text(json, names.at[i], values.at[i]);
    emit_end(json);
}

void emit_exact_strings(struct emitter *json, const char *key, struct strings list)
{
    SCOPED_ARENA(scratch);
    struct strings hex = {0};
    bool valid = true;

    emit_strings(json, key, list);
    for (size_t i = 0; i < list.count; i++)
        valid &= utf8_valid(list.at[i]);
    if (valid)
        return;
    for (size_t i = 0; i < list.count; i++) {
        char *digits = NEW_ARRAY(&scratch, char, 2 * strlen(list.at[i]) + 1);

        for (size_t j = 0; list.at[i][j]; j++)
            snprintf(digits + 2 * j, 3, "%02x", (unsigned char)list.at[i][j]);
        strings_add(&scratch, &hex, digits);
    }
    emit_strings(json, arena_concat(&scratch, key, "_hex"), hex);
}

void emit_cpus(struct emitter *json, const char *key, struct cpuset cpus)
{
    emit_array(json, key);
    for (size_t i = 0; i < cpus.count; i++)
        emit_unsigned(json, NULL, cpus.at[i]);
    emit_end(json);
}
