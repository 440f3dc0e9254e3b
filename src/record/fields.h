/* The fields of a JSON object, as checked values. */
#pragma once

#include <jansson.h>

#include "machine/host.h"
#include "plan/params.h"

/* The first field that is wrong is noted, and reading goes on with a harmless value. */
struct parser {
    struct arena *arena;
    const char *bad_key;
};

void field_reject(struct parser *p, const char *key);

/* NULL if it is missing, null, or of another type. JSON_REAL stands for any number. */
const json_t *field_optional(struct parser *p, const json_t *object, const char *key,
                             json_type type);

const char *field_text_or_null(struct parser *p, const json_t *object, const char *key);

const char *field_text(struct parser *p, const json_t *object, const char *key);

uint64_t field_bounded(struct parser *p, const json_t *value, const char *key, uint64_t most);

uint64_t field_number(struct parser *p, const json_t *object, const char *key);

uint64_t field_at_most(struct parser *p, const json_t *object, const char *key, uint64_t most);

/* Small enough that two may be added. */
int64_t field_known(struct parser *p, const json_t *object, const char *key);

int32_t field_small(struct parser *p, const json_t *object, const char *key);

double field_real(struct parser *p, const json_t *object, const char *key, double absent);

enum tristate field_tristate(const json_t *object, const char *key);

bool field_truth(const json_t *object, const char *key);

struct strings field_strings(struct parser *p, const json_t *object, const char *key);

/* Reads what emit_exact_strings wrote. */
struct strings field_exact_strings(struct parser *p, const json_t *object, const char *key);

struct cpuset field_cpus(struct parser *p, const json_t *object, const char *key);

struct params field_pairs(struct parser *p, const json_t *object, const char *key);

#define FOR_EACH_ITEM(item, p, object, key)                                                     \
    for (size_t item##_index = 0;                                                               \
         item##_index < json_array_size(field_optional(p, object, key, JSON_ARRAY));            \
         item##_index++)                                                                        \
        for (const json_t *(item) = json_array_get(json_object_get(object, key), item##_index); \
             item; (item) = NULL)

/* Sets `result` to the member of an enumeration that has this name. */
#define CHOOSE(result, p, object, key, name_of, first, last)                         \
    do {                                                                             \
        const char *word = field_text(p, object, key);                               \
        for ((result) = (first); (result) < (last) && !same(name_of(result), word);) \
            (result)++;                                                              \
        if (!same(name_of(result), word))                                            \
            field_reject(p, key);                                                    \
    } while (0)
