/* Builds a line of JSON with jansson, from the values that perfgroup has. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/cpuset.h"
#include "base/text.h"

/* Ready for use when zeroed. Keys are ASCII, and NULL within an array. */
struct emitter {
    json_t *open[16]; /* the objects and arrays that have yet to end, outermost first */
    size_t depth;
    char *bytes; /* the line, once it has ended */
    size_t size;
};

void emit_free(struct emitter *json);

#define SCOPED_EMITTER(name) __attribute__((cleanup(emit_free))) struct emitter name = {0}

void emit_object(struct emitter *json, const char *key);

void emit_array(struct emitter *json, const char *key);
void emit_end(struct emitter *json);

/* Ends the outermost object, and its line. */
void emit_line_end(struct emitter *json);

void emit_null(struct emitter *json, const char *key);
void emit_bool(struct emitter *json, const char *key, bool value);
void emit_integer(struct emitter *json, const char *key, int64_t value);
void emit_unsigned(struct emitter *json, const char *key, uint64_t value);
void emit_hex(struct emitter *json, const char *key, uint64_t value);

/* Each of these is null where there is no value: not `present`, UNKNOWN, not finite, or NULL. */
void emit_unsigned_if(struct emitter *json, const char *key, bool present, uint64_t value);
void emit_known(struct emitter *json, const char *key, int64_t value);
void emit_real(struct emitter *json, const char *key, double value);

/* Any bytes: those that are not UTF-8 become U+FFFD. */
void emit_text(struct emitter *json, const char *key, const char *text);
void emit_strings(struct emitter *json, const char *key, struct strings list);
void emit_pairs(struct emitter *json, const char *key, struct strings names, struct strings values);

/* If any is not UTF-8, all go in a second time and without loss, in hexadecimal under KEY_hex. */
void emit_exact_strings(struct emitter *json, const char *key, struct strings list);

void emit_cpus(struct emitter *json, const char *key, struct cpuset cpus);
