#include "base/emit.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/utf8.h"

static void put(struct emitter *json, const char *text)
{
    while (*text)
        putc_unlocked(*text++, json->out);
}

static void start(struct emitter *json, const char *key)
{
    put(json, json->after_value ? "," : "");
    json->after_value = true;
    if (key) {
        put(json, "\"");
        put(json, key);
        put(json, "\":");
    }
}

static void bracket(struct emitter *json, const char *text, bool closes)
{
    put(json, text);
    json->after_value = closes;
}

void emit_object(struct emitter *json, const char *key)
{
    start(json, key);
    bracket(json, "{", false);
}

void emit_object_end(struct emitter *json)
{
    bracket(json, "}", true);
}

void emit_array(struct emitter *json, const char *key)
{
    start(json, key);
    bracket(json, "[", false);
}

void emit_array_end(struct emitter *json)
{
    bracket(json, "]", true);
}

void emit_line_end(struct emitter *json)
{
    bracket(json, "}\n", false);
}

void emit_null(struct emitter *json, const char *key)
{
    start(json, key);
    put(json, "null");
}

void emit_bool(struct emitter *json, const char *key, bool value)
{
    start(json, key);
    put(json, value ? "true" : "false");
}

static void put_digits(struct emitter *json, uint64_t value)
{
    char digits[sizeof "18446744073709551615"] = {0};
    char *first = digits + sizeof digits - 1;

    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    put(json, first);
}

void emit_integer(struct emitter *json, const char *key, int64_t value)
{
    start(json, key);
    put(json, value < 0 ? "-" : "");
    put_digits(json, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void emit_unsigned(struct emitter *json, const char *key, uint64_t value)
{
    start(json, key);
    put_digits(json, value);
}

void emit_hex(struct emitter *json, const char *key, uint64_t value)
{
    start(json, key);
    fprintf(json->out, "\"0x%" PRIx64 "\"", value);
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
    if (value == UNKNOWN)
        emit_null(json, key);
    else
        emit_integer(json, key, value);
}

void emit_real(struct emitter *json, const char *key, double value)
{
    start(json, key);
    if (isfinite(value))
        fprintf(json->out, "%.12g", value);
    else
        put(json, "null");
}

/* Returns how many bytes it took. */
static size_t put_character(struct emitter *json, const char *text)
{
    const unsigned char first = (unsigned char)*text;
    uint32_t code;

    if (first < ' ') {
        fprintf(json->out, "\\u%04x", first);
        return 1;
    }
    if (first < 0x80) {
        put(json, first == '"' || first == '\\' ? "\\" : "");
        putc_unlocked(first, json->out);
        return 1;
    }

    const size_t length = utf8_decode(text, &code);
    fwrite(text, 1, length, json->out);
    put(json, length ? "" : "\\ufffd");
    return length ? length : 1;
}

void emit_text(struct emitter *json, const char *key, const char *text)
{
    start(json, key);
    put(json, text ? "\"" : "null");
    while (text && *text)
        text += put_character(json, text);
    put(json, text ? "\"" : "");
}

void emit_strings(struct emitter *json, const char *key, struct strings list)
{
    emit_array(json, key);
    for (size_t i = 0; i < list.count; i++)
        emit_text(json, NULL, list.at[i]);
    emit_array_end(json);
}

void emit_cpus(struct emitter *json, const char *key, struct cpuset cpus)
{
    emit_array(json, key);
    for (size_t i = 0; i < cpus.count; i++)
        emit_unsigned(json, NULL, cpus.at[i]);
    emit_array_end(json);
}
