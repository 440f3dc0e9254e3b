#include "base/emit.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/digits.h"
#include "base/utf8.h"

enum {
    FIRST_ROOM = 4096,
    SLACK = 32, /* holds any number, with the punctuation around it and its key */
};

void emit_clear(struct emitter *json)
{
    *json = (struct emitter){.bytes = json->bytes, .room = json->room};
}

void emit_free(struct emitter *json)
{
    free(json->bytes);
}

/* Returns the end of the text, with room there for `size` bytes and the slack. */
static char *reserve(struct emitter *json, size_t size)
{
    const size_t needed = json->size + size + SLACK;

    if (needed > json->room) {
        json->room = MAX(2 * needed, FIRST_ROOM);
        json->bytes = memory_checked(realloc(json->bytes, json->room));
    }
    return json->bytes + json->size;
}

/* Returns where the value goes, with room for `size` bytes and the slack. */
static char *start(struct emitter *json, const char *key, size_t size)
{
    const size_t length = key ? strlen(key) : 0;
    char *at = reserve(json, length + size);

    if (json->after_value)
        *at++ = ',';
    if (key) {
        *at++ = '"';
        at = mempcpy(at, key, length);
        *at++ = '"';
        *at++ = ':';
    }
    return at;
}

static void finish(struct emitter *json, const char *end)
{
    json->size = (size_t)(end - json->bytes);
    json->after_value = true;
}

static void emit_word(struct emitter *json, const char *key, const char *word)
{
    finish(json, stpcpy(start(json, key, 0), word));
}

void emit_object(struct emitter *json, const char *key)
{
    emit_word(json, key, "{");
    json->after_value = false;
}

void emit_object_end(struct emitter *json)
{
    finish(json, stpcpy(reserve(json, 0), "}"));
}

void emit_array(struct emitter *json, const char *key)
{
    emit_word(json, key, "[");
    json->after_value = false;
}

void emit_array_end(struct emitter *json)
{
    finish(json, stpcpy(reserve(json, 0), "]"));
}

void emit_line_end(struct emitter *json)
{
    finish(json, stpcpy(reserve(json, 0), "}\n"));
}

void emit_null(struct emitter *json, const char *key)
{
    emit_word(json, key, "null");
}

void emit_bool(struct emitter *json, const char *key, bool value)
{
    emit_word(json, key, value ? "true" : "false");
}

void emit_integer(struct emitter *json, const char *key, int64_t value)
{
    emit_word(json, key, SIGNED_DIGITS(value));
}

void emit_unsigned(struct emitter *json, const char *key, uint64_t value)
{
    emit_word(json, key, DIGITS(value));
}

void emit_hex(struct emitter *json, const char *key, uint64_t value)
{
    char word[sizeof "'0xffffffffffffffff'"];

    snprintf(word, sizeof word, "\"0x%" PRIx64 "\"", value);
    emit_word(json, key, word);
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
    char word[sizeof "-1.23456789012e-308"] = "null";

    if (isfinite(value))
        snprintf(word, sizeof word, "%.12g", value);
    emit_word(json, key, word);
}

static bool is_plain(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Writes the character at `text`, whatever it is, and gives its length in `*length`. */
static char *put_character(char *at, const char *text, size_t *length)
{
    uint32_t code;

    *length = utf8_decode(text, &code);
    if (!*length) {
        *length = 1;
        return stpcpy(at, "\\ufffd");
    }
    if (utf8_is_control(code))
        return at + snprintf(at, sizeof "\\u0000", "\\u%04" PRIx32, code);
    if (code == '"' || code == '\\')
        *at++ = '\\';
    return mempcpy(at, text, *length);
}

void emit_text(struct emitter *json, const char *key, const char *text)
{
    if (!text) {
        emit_null(json, key);
        return;
    }

    char *at = start(json, key, strlen(text) * (sizeof "\\ufffd" - 1));
    *at++ = '"';
    for (size_t length; *text;) {
        if (is_plain(*text)) {
            *at++ = *text++;
        } else {
            at = put_character(at, text, &length);
            text += length;
        }
    }
    *at++ = '"';
    finish(json, at);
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
