#include "base/utf8.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

size_t utf8_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }

    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* How many bytes of printable ASCII it starts with. Most text is nothing else. */
static size_t plain_length(const char *text)
{
    size_t length = 0;

    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return length;
}

bool utf8_valid(const char *text)
{
    text += plain_length(text);
    for (uint32_t code; *text;) {
        const size_t length = utf8_decode(text, &code);

        if (!length)
            return false;
        text += length;
    }
    return true;
}

bool utf8_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

enum purpose {
    FOR_DATA,
    FOR_FIELD,
    FOR_TERMINAL
};

static const char *rewrite(struct arena *arena, const char *text, enum purpose purpose)
{
    char *result = NEW_ARRAY(arena, char, 4 * strlen(text) + 1);
    char *end = result;

    while (*text) {
        uint32_t code;
        const size_t length = utf8_decode(text, &code);
        const bool kept = length && (purpose == FOR_DATA || !utf8_is_control(code) ||
                                     (purpose == FOR_FIELD && strchr("\t\n\r", *text)));
        const char *next = text + (length ? length : 1);

        if (kept)
            end = mempcpy(end, text, length);
        else if (!length && purpose != FOR_TERMINAL)
            end = stpcpy(end, "\xef\xbf\xbd");
        else
            for (; text < next; text++)
                end += snprintf(end, sizeof "\\xff", "\\x%02x", (unsigned char)*text);
        text = next;
    }
    return result;
}

const char *utf8_repair(struct arena *arena, const char *text)
{
    return utf8_valid(text) ? text : rewrite(arena, text, FOR_DATA);
}

const char *utf8_printable(struct arena *arena, const char *text)
{
    return text[plain_length(text)] ? rewrite(arena, text, FOR_TERMINAL) : text;
}

const char *utf8_for_field(struct arena *arena, const char *text)
{
    return text[plain_length(text)] ? rewrite(arena, text, FOR_FIELD) : text;
}

/* The program stays in the C locale, for its numbers; widths come from a locale of their own. */
static size_t character_width(uint32_t code)
{
    static locale_t unicode;

    if (code < 0x300)
        return 1;
    if (!unicode && !(unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        return 1;

    locale_t before = uselocale(unicode);
    const int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* Advances *text over at most `columns`, and returns how many those were. */
static size_t advance(const char **text, size_t columns)
{
    size_t used = 0;

    while (**text) {
        uint32_t code;
        const size_t length = utf8_decode(*text, &code);
        const size_t width = length ? character_width(code) : 1;

        if (width > columns - used)
            break;
        used += width;
        *text += length ? length : 1;
    }
    return used;
}

size_t utf8_width(const char *text)
{
    const size_t plain = plain_length(text);

    text += plain;
    return plain + advance(&text, SIZE_MAX);
}

size_t utf8_fit(const char *text, size_t columns)
{
    const char *end = text;

    advance(&end, columns);
    return (size_t)(end - text);
}

const char *utf8_shorten(struct arena *arena, const char *text, size_t columns)
{
    const size_t plain = plain_length(text);

    if (!text[plain] && plain <= columns)
        return text;
    text = utf8_printable(arena, text);
    if (utf8_width(text) <= columns)
        return text;
    return arena_printf(arena, "%.*s...", (int)utf8_fit(text, columns - 3), text);
}
