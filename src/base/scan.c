#include "base/scan.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

struct scanner {
    struct arena *arena;
    char *next;
    struct value *spare; /* allocated ahead, many at a time */
    size_t spare_count, total;
};

static bool take(struct scanner *s, char c)
{
    while (*s->next == ' ' || *s->next == '\n' || *s->next == '\r' || *s->next == '\t')
        s->next++;
    if (*s->next != c)
        return false;
    s->next++;
    return true;
}

static bool take_hex(struct scanner *s, uint32_t *code)
{
    char digits[5] = {0};

    for (size_t i = 0; i < 4; i++)
        if (!isxdigit((unsigned char)(digits[i] = *s->next++)))
            return false;
    *code = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

/* After "\u". A NUL is refused, since it would cut the string short. */
static bool take_code(struct scanner *s, uint32_t *code)
{
    uint32_t low;

    if (!take_hex(s, code) || !*code || (*code >= 0xdc00 && *code <= 0xdfff))
        return false;
    if (*code < 0xd800 || *code > 0xdbff)
        return true;
    if (*s->next++ != '\\' || *s->next++ != 'u' || !take_hex(s, &low) || low < 0xdc00 ||
        low > 0xdfff)
        return false;
    *code = 0x10000 + ((*code - 0xd800) << 10) + (low - 0xdc00);
    return true;
}

static char *put_utf8(char *out, uint32_t code)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    *out++ = (char)(leads[rest] | code >> 6 * rest);
    while (rest--)
        *out++ = (char)(0x80 | (code >> 6 * rest & 0x3f));
    return out;
}

/* After the opening quote. */
static const char *take_string(struct scanner *s)
{
    static const char escapes[] = "\"\\/bfnrt";
    char *start = s->next;
    char *out = start;

    for (char c; (c = *s->next++) != '"';) {
        uint32_t code;

        if ((unsigned char)c < ' ')
            return NULL;
        if (c != '\\')
            *out++ = c;
        else if ((c = *s->next++) && strchr(escapes, c))
            *out++ = "\"\\/\b\f\n\r\t"[strchr(escapes, c) - escapes];
        else if (c == 'u' && take_code(s, &code))
            out = put_utf8(out, code);
        else
            return NULL;
    }
    *out = '\0';
    return start;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take_digits(struct scanner *s)
{
    const char *start = s->next;

    while (is_digit(*s->next))
        s->next++;
    return s->next != start;
}

static bool take_number(struct scanner *s)
{
    s->next += *s->next == '-';
    if ((s->next[0] == '0' && is_digit(s->next[1])) || !take_digits(s))
        return false;
    if (*s->next == '.') {
        s->next++;
        if (!take_digits(s))
            return false;
    }
    if (*s->next != 'e' && *s->next != 'E')
        return true;
    s->next += s->next[1] == '+' || s->next[1] == '-' ? 2 : 1;
    return take_digits(s);
}

static bool take_word(struct scanner *s, struct value *value)
{
    static const char *const words[] = {"null", "false", "true"};

    value->type = *s->next == 'n' ? VALUE_NULL : *s->next == 'f' ? VALUE_FALSE : VALUE_TRUE;
    if (!after_prefix(s->next, words[value->type]))
        return false;
    s->next += strlen(words[value->type]);
    return true;
}

static struct value *take_value(struct scanner *s, unsigned depth);

static bool take_members(struct scanner *s, struct value *parent, unsigned depth)
{
    const char closer = parent->type == VALUE_OBJECT ? '}' : ']';
    const struct value **link = &parent->first;

    if (take(s, closer))
        return true;
    do {
        const char *key = closer == '}' && take(s, '"') ? take_string(s) : NULL;
        struct value *member =
            closer == ']' || (key && take(s, ':')) ? take_value(s, depth + 1) : NULL;

        if (!member)
            return false;
        member->key = key;
        *link = member;
        link = &member->next;
        parent->count++;
    } while (take(s, ','));
    return take(s, closer);
}

static struct value *take_value(struct scanner *s, unsigned depth)
{
    if (++s->total > SCAN_MOST_VALUES)
        return NULL;
    if (!s->spare_count) {
        s->spare_count = 64;
        s->spare = NEW_ARRAY(s->arena, struct value, s->spare_count);
    }

    struct value *value = &s->spare[--s->spare_count];
    if (take(s, '"')) {
        *value = (struct value){.type = VALUE_STRING, .text = take_string(s)};
        return value->text ? value : NULL;
    }
    if (*s->next == '{' || *s->next == '[') {
        value->type = *s->next++ == '{' ? VALUE_OBJECT : VALUE_ARRAY;
        return depth < SCAN_DEEPEST && take_members(s, value, depth) ? value : NULL;
    }
    *value = (struct value){.type = VALUE_NUMBER, .text = s->next};
    return (*s->next == '-' || is_digit(*s->next) ? take_number(s) : take_word(s, value)) ? value
                                                                                          : NULL;
}

const struct value *scan_json(struct arena *arena, char *text)
{
    struct scanner s = {.arena = arena, .next = text};
    const struct value *value = take_value(&s, 0);

    return value && take(&s, '\0') ? value : NULL;
}

const struct value *value_member(const struct value *object, const char *key)
{
    const struct value *member = object && object->type == VALUE_OBJECT ? object->first : NULL;

    while (member && (member->key[0] != key[0] || !same(member->key, key)))
        member = member->next;
    return member;
}

bool value_unsigned(const struct value *value, uint64_t *number)
{
    const char *digit = value && value->type == VALUE_NUMBER ? value->text : "";

    if (!is_digit(*digit))
        return false;
    for (*number = 0; is_digit(*digit); digit++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *digit - '0', number))
            return false;
    if (*digit != '.' && *digit != 'e' && *digit != 'E')
        return true;

    /* Tools that pass numbers through a double write large ones so. */
    const double real = strtod(value->text, NULL);
    *number = real < 0x1p64 ? (uint64_t)real : 0;
    return (double)*number == real;
}
