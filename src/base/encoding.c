#include "base/encoding.h"

#include <iconv.h>
#include <limits.h>

#include "base/utf8.h"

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

bool encoding_is_wide(const char *bytes, size_t size)
{
    return wide_encoding(bytes, size) != NULL;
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

/* One editor may have added a comment to what another wrote, so what is UTF-8 stays as it is. */
static const char *with_strays_converted(struct arena *arena, const char *text, size_t *first_line)
{
    const char *meanings[UCHAR_MAX + 1] = {0};
    char *result = NEW_ARRAY(arena, char, 3 * strlen(text) + 1);
    char *end = result;

    for (size_t line = 1; *text; line += text[-1] == '\n') {
        const char **meaning = &meanings[(unsigned char)*text];
        const size_t length = utf8_decode(text, &(uint32_t){0});

        if (!length && !*meaning && !(*meaning = convert(arena, "WINDOWS-1252", text, 1)))
            return NULL;
        if (!length && !*first_line)
            *first_line = line;
        end = length ? mempcpy(end, text, length) : stpcpy(end, *meaning);
        text += length ? length : 1;
    }
    return result;
}

const char *encoding_decode(struct arena *arena, const char *path, const char *bytes, size_t size,
                            struct warnings *notes, struct error *err)
{
    SCOPED_ARENA(scratch);
    size_t line = 0;
    const char *wide = wide_encoding(bytes, size);
    const char *text = wide                    ? convert(&scratch, wide, bytes, size)
                       : strlen(bytes) == size ? bytes
                                               : NULL;

    if (text)
        text = with_unix_lines(&scratch, text);
    if (text && !utf8_valid(text))
        text = with_strays_converted(&scratch, text, &line);
    if (text && line)
        warnings_add(arena, notes, WARN_ENCODING,
                     "%s:%zu: it is not UTF-8 here, and such bytes were read as Windows-1252", path,
                     line);
    if (!text) {
        error_set(err, STATUS_USAGE, "%s: it is not a text file. Save it as UTF-8", path);
        return NULL;
    }
    while (after_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    return arena_strdup(arena, text);
}
