#include "base/utf8.h"

#include <stdio.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>

size_t utf8_decode(const char *text, uint32_t *code)
{
    const int length = u8_strmbtouc(code, (const uint8_t *)text);

    return length > 0 ? (size_t)length : 0;
}

bool utf8_valid(const char *text)
{
    return !u8_check((const uint8_t *)text, strlen(text));
}

enum purpose {
    FOR_DATA,
    FOR_FIELD,
    FOR_TERMINAL
};

static bool is_unfit(ucs4_t code, enum purpose purpose)
{
    if (purpose == FOR_DATA ||
        (purpose == FOR_FIELD && (code == '\t' || code == '\n' || code == '\r')))
        return false;
    return uc_is_cntrl(code) || uc_is_property_bidi_control(code);
}

static const char *rewrite(struct arena *arena, const char *text, enum purpose purpose)
{
    char *result = NEW_ARRAY(arena, char, 4 * strlen(text) + 1);
    char *end = result;

    while (*text) {
        ucs4_t code;
        const size_t length = utf8_decode(text, &code);
        const char *next = text + (length ? length : 1);

        if (length && !is_unfit(code, purpose))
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
    return rewrite(arena, text, FOR_DATA);
}

const char *utf8_for_field(struct arena *arena, const char *text)
{
    return rewrite(arena, text, FOR_FIELD);
}

const char *utf8_printable(struct arena *arena, const char *text)
{
    return rewrite(arena, text, FOR_TERMINAL);
}

size_t utf8_width(const char *text)
{
    return (size_t)u8_strwidth((const uint8_t *)text, "UTF-8");
}

size_t utf8_fit(const char *text, size_t columns)
{
    size_t bytes = 0;

    for (size_t length; (length = utf8_decode(text + bytes, &(uint32_t){0})); bytes += length) {
        const size_t width = (size_t)u8_width((const uint8_t *)text + bytes, length, "UTF-8");

        if (width > columns)
            break;
        columns -= width;
    }
    return bytes;
}

const char *utf8_shorten(struct arena *arena, const char *text, size_t columns)
{
    text = utf8_printable(arena, text);
    return utf8_width(text) <= columns
               ? text
               : arena_printf(arena, "%.*s...", (int)utf8_fit(text, columns - 3), text);
}

bool utf8_is_space(uint32_t code)
{
    return uc_is_property_white_space(code);
}

locale_t utf8_enter_locale(void)
{
    static locale_t utf8;

    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(utf8);
}

void utf8_leave_locale(const locale_t *outer)
{
    uselocale(*outer);
}
