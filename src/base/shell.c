#include "base/shell.h"

#define BLANKS " \t\n"

const char *shell_quoted(struct arena *arena, const char *text)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=%@:,./";

    if (*text && !text[strspn(text, plain)])
        return text;
    return arena_printf(arena, "'%s'",
                        strings_join(arena, strings_split(arena, text, '\''), "'\\''"));
}

const char *shell_command(struct arena *arena, struct strings words)
{
    SCOPED_ARENA(scratch);
    struct strings quoted = {0};

    for (size_t i = 0; i < words.count; i++)
        strings_add(&scratch, &quoted, shell_quoted(&scratch, words.at[i]));
    return strings_join(arena, quoted, " ");
}

static bool escapes(const char *text, char quote)
{
    return text[0] == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])));
}

bool shell_split(struct arena *arena, const char *text, struct strings *words)
{
    char *end = NEW_ARRAY(arena, char, strlen(text) + 1);
    char quote = '\0';

    while (*(text += strspn(text, BLANKS))) {
        strings_add(arena, words, end);
        for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
            if (*text == quote)
                quote = '\0';
            else if (!quote && (*text == '\'' || *text == '"'))
                quote = *text;
            else
                *end++ = *(text += escapes(text, quote));
        }
        end++;
    }
    return !quote;
}
