#include "record/fields.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/clock.h"

void field_reject(struct parser *p, const char *key)
{
    p->bad_key = p->bad_key ? p->bad_key : key;
}

const json_t *field_optional(struct parser *p, const json_t *object, const char *key,
                             json_type type)
{
    const json_t *value = json_object_get(object, key);

    const bool fits =
        value && (json_typeof(value) == type || (type == JSON_REAL && json_is_number(value)));

    if (value && !fits && !json_is_null(value))
        field_reject(p, key);
    return fits ? value : NULL;
}

const char *field_text_or_null(struct parser *p, const json_t *object, const char *key)
{
    const json_t *value = field_optional(p, object, key, JSON_STRING);

    return value ? arena_strdup(p->arena, json_string_value(value)) : NULL;
}

const char *field_text(struct parser *p, const json_t *object, const char *key)
{
    const char *found = field_text_or_null(p, object, key);

    if (!found)
        field_reject(p, key);
    return found ? found : "";
}

uint64_t field_bounded(struct parser *p, const json_t *value, const char *key, uint64_t most)
{
    const double real = json_real_value(value); /* jansson's integers end at 2^63 */

    if (json_is_integer(value) && json_integer_value(value) >= 0 &&
        (uint64_t)json_integer_value(value) <= most)
        return (uint64_t)json_integer_value(value);
    if (json_is_real(value) && real >= 0 && real <= (double)most && real == trunc(real))
        return real < 0x1p64 ? MIN((uint64_t)real, most) : most;
    field_reject(p, key);
    return 0;
}

uint64_t field_number(struct parser *p, const json_t *object, const char *key)
{
    return field_bounded(p, json_object_get(object, key), key, UINT64_MAX);
}

static int64_t known_up_to(struct parser *p, const json_t *object, const char *key, int64_t most)
{
    const json_t *value = field_optional(p, object, key, JSON_REAL);

    return value ? (int64_t)field_bounded(p, value, key, (uint64_t)most) : UNKNOWN;
}

uint64_t field_at_most(struct parser *p, const json_t *object, const char *key, uint64_t most)
{
    return field_bounded(p, json_object_get(object, key), key, most);
}

int64_t field_known(struct parser *p, const json_t *object, const char *key)
{
    return known_up_to(p, object, key, INT64_MAX / 2);
}

int32_t field_small(struct parser *p, const json_t *object, const char *key)
{
    return (int32_t)known_up_to(p, object, key, INT32_MAX);
}

double field_real(struct parser *p, const json_t *object, const char *key, double absent)
{
    const json_t *value = field_optional(p, object, key, JSON_REAL);

    return value ? json_number_value(value) : absent;
}

enum tristate field_tristate(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return !value || json_typeof(value) == JSON_NULL ? STATE_UNKNOWN
           : json_typeof(value) == JSON_TRUE         ? STATE_ON
                                                     : STATE_OFF;
}

bool field_truth(const json_t *object, const char *key)
{
    return field_tristate(object, key) == STATE_ON;
}

struct strings field_strings(struct parser *p, const json_t *object, const char *key)
{
    struct strings list = {0};

    FOR_EACH_ITEM (item, p, object, key) {
        if (json_typeof(item) == JSON_STRING)
            strings_add(p->arena, &list, arena_strdup(p->arena, json_string_value(item)));
        else
            field_reject(p, key);
    }
    return list;
}

struct strings field_exact_strings(struct parser *p, const json_t *object, const char *key)
{
    const struct strings exact = field_strings(p, object, arena_concat(p->arena, key, "_hex"));

    for (size_t i = 0; i < exact.count; i++) {
        const char *digits = exact.at[i];
        char *bytes = NEW_ARRAY(p->arena, char, strlen(digits) / 2 + 1);

        for (size_t j = 0; digits[2 * j] && digits[2 * j + 1]; j++)
            bytes[j] = (char)strtoul((char[]){digits[2 * j], digits[2 * j + 1], '\0'}, NULL, 16);
        exact.at[i] = bytes;
    }
    return exact.count ? exact : field_strings(p, object, key);
}

struct cpuset field_cpus(struct parser *p, const json_t *object, const char *key)
{
    struct cpuset set = {0};

    FOR_EACH_ITEM (item, p, object, key) {
        const uint32_t cpu = (uint32_t)field_bounded(p, item, key, INT32_MAX);

        if (set.count && cpu <= set.at[set.count - 1])
            field_reject(p, key);
        else
            APPEND(p->arena, set.at, set.count, cpu);
    }
    return set;
}

struct params field_pairs(struct parser *p, const json_t *object, const char *key)
{
    const json_t *group = field_optional(p, object, key, JSON_OBJECT);
    struct params found = {0};
    const char *name;
    const json_t *value;

    json_object_foreach ((json_t *)group, name, value) {
        if (json_typeof(value) != JSON_STRING || name[strspn(name, PARAMETER_LETTERS)])
            field_reject(p, key);
        else
            params_add(p->arena, &found, arena_strdup(p->arena, name),
                       arena_strdup(p->arena, json_string_value(value)));
    }
    return found;
}
