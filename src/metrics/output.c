#include "metrics/output.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "base/utf8.h"

#define ESCAPE '\x1b'
#define BYTE_ORDER_MARK 0xfeff
#define MOST_QUOTED 100

static const char *skip_range(const char *at, char least, char most)
{
    while (*at >= least && *at <= most)
        at++;
    return at;
}

/* The forms of ECMA-48: a control sequence, a command string, or any other escape. */
static const char *skip_escape(const char *at)
{
    if (at[1] == ']') {
        at += 2 + strcspn(at + 2, "\a\x1b\n");
        return *at == '\a' ? at + 1 : at;
    }
    at = skip_range(at[1] == '[' ? skip_range(at + 2, '0', '?') : at + 1, ' ', '/');
    return *at >= '0' && *at <= '~' ? at + 1 : at;
}

/* By some columns, or to one that is not the first. */
static bool moves_right(const char *argument, char command)
{
    return command == 'C' || (command == 'G' && strtol(argument, NULL, 10) > 1);
}

static void make_plain(char *text)
{
    char *end = text;

    for (const char *at = text; *at;) {
        uint32_t code = (unsigned char)*at;
        const size_t length = code < 0x80 ? 1 : utf8_decode(at, &code);

        if (*at == ESCAPE) {
            const char *next = skip_escape(at);

            /* A move of the cursor parts what stands before it from what follows. */
            if (at[1] == '[' && strchr("ABCDEFGHf", next[-1]) && end > text && end[-1] != '\n')
                *end++ = moves_right(at + 2, next[-1]) ? '\t' : '\n';
            at = next;
        } else if (!length) {
            /* A micro sign of Latin-1 must not pass for the end of a number. */
            *end++ = SUBSTITUTE;
            at++;
        } else if (code == BYTE_ORDER_MARK) {
            at += length;
        } else {
            for (const char *next = at + length; at < next;)
                *end++ = *at++;
        }
    }
    *end = '\0';
}

struct passage output_take_end(struct arena *arena, struct extent *extent, size_t most)
{
    const size_t size = MIN((size_t)(extent->end - extent->start), most);
    char *text = NEW_ARRAY(arena, char, size + 1);

    extent->end -= (int64_t)size;
    if (size && pread(extent->fd, text, size, extent->end) != (ssize_t)size)
        return (struct passage){0};
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(strchr("\r\b", text[i]) ? '\n' : text[i]);

    const bool is_cut = extent->end > extent->start;
    char *first_end = is_cut ? memchr(text, '\n', size - 1) : NULL;
    if (first_end) {
        extent->end += first_end + 1 - text;
        text = first_end + 1;
    }
    make_plain(text);
    return (struct passage){text, is_cut && !first_end};
}

const char *output_quote(struct arena *arena, const char *text)
{
    SCOPED_ARENA(scratch);
    const char *start = text + strspn(text, " \t");
    char *line = arena_strndup(&scratch, start, strnlen(start, (size_t)4 * MOST_QUOTED));

    *strchrnul(line, '\n') = '\0';
    for (char *c = line; *c; c++)
        *c = (char)(*c == '\t' ? ' ' : *c == SUBSTITUTE ? '?' : *c);
    return arena_printf(arena, "'%s'", utf8_shorten(&scratch, line, MOST_QUOTED));
}
