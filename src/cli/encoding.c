#include "cli/encoding.h"

#include <iconv.h>

#include "base/utf8.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* NULL if the bytes are not in that encoding, or stand for a NUL. */
static const char *convert(struct arena *arena, const char *encoding, const char *bytes,
                           size_t size)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    size_t room = 3 * size;
    char *text = NEW_ARRAY(arena, char, room + 1);
    char *in = (char *)bytes;
    char *out = text;

    if ((intptr_t)converter == -1)
        return NULL;

    const bool converted = iconv(converter, &in, &size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    return converted && text + strlen(text) == out ? text : NULL;
}

/* With no mark, an ASCII first character gives it away. */
static const char *wide_encoding(const char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

static const char *with_unix_lines(struct arena *arena, const char *text)
{
    char *result = NEW_ARRAY(arena, char, strlen(text) + 1);
    char *end = result;

    for (; *text; text++)
        if (*text != '\r' || text[1] != '\n')
            *end++ = (char)(*text == '\r' ? '\n' : *text);
    return result;
}

const char *encoding_decode(struct arena *arena, const char *path, const char *bytes, size_t size,
                            struct strings *notes, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *wide = wide_encoding(bytes, size);
    const char *text = wide                    ? convert(&scratch, wide, bytes, size)
                       : strlen(bytes) == size ? bytes
                                               : NULL;

    if (text && !utf8_valid(text)) {
        text = convert(&scratch, "WINDOWS-1252", bytes, size);
        strings_add_once(arena, notes, "%s is not UTF-8, and was read as Windows-1252", path);
    }
    if (!text) {
        error_set(err, STATUS_USAGE, "%s: it is not a text file. Save it as UTF-8", path);
        return NULL;
    }
    while (after_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    return with_unix_lines(arena, text);
}
