#include "base/text_file.h"

#include "base/shell.h"

/* Its name for iconv, or NULL. Without a mark, a first character in ASCII gives it away. */
static const char *wide_encoding(const char *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if (size >= 4 &&
        (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 || memcmp(bytes, "\0\0\xfe\xff", 4) == 0))
        return "UTF-32";
    if (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)
        return "UTF-16";
    if (bytes[0] && !bytes[1])
        return "UTF-16LE";
    return !bytes[0] && bytes[1] ? "UTF-16BE" : NULL;
}

bool text_file_check_start(const char *path, const char *bytes, size_t size, struct error *err)
{
    SCOPED_ARENA(scratch);
    const char *encoding = wide_encoding(bytes, size);

    return !encoding ||
           FAIL(err, STATUS_USAGE, "%s: it is %.6s. Convert it with: iconv -f %s -t UTF-8 %s", path,
                encoding, encoding, shell_quoted(&scratch, path));
}

const char *text_file_contents(struct arena *arena, const char *path, const char *bytes,
                               size_t size, struct error *err)
{
    if (!text_file_check_start(path, bytes, size, err))
        return NULL;
    if (strlen(bytes) != size) {
        error_set(err, STATUS_USAGE, "%s: it is not a text file. Save it as UTF-8", path);
        return NULL;
    }
    while (after_prefix(bytes, BYTE_ORDER_MARK))
        bytes += strlen(BYTE_ORDER_MARK);

    /* A lone CR ends a line only in a file that has no other line ends. */
    const bool lines_end_in_cr = !strchr(bytes, '\n');
    char *text = NEW_ARRAY(arena, char, size + 1);
    for (char *end = text; *bytes; bytes++) {
        if (*bytes == '\r' && lines_end_in_cr)
            *end++ = '\n';
        else if (*bytes != '\r' || bytes[1] != '\n')
            *end++ = *bytes;
    }
    return text;
}
