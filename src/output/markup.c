#include "output/markup.h"

#include <string.h>

#include "base/utf8.h"

const char *html_escaped(struct arena *arena, const char *text)
{
    const char *printable = utf8_printable(arena, text);
    char *escaped = NEW_ARRAY(arena, char, sizeof "&#39;" * strlen(printable) + 1);
    char *end = escaped;

    for (; *printable; printable++) {
        if (strchr("&<>\"'", *printable))
            end += snprintf(end, sizeof "&#39;", "&#%d;", *printable);
        else
            *end++ = *printable;
    }
    return escaped;
}

void html_element(FILE *out, const char *tag, const char *text)
{
    SCOPED_ARENA(scratch);

    fprintf(out, "<%s>%s</%.*s>\n", tag, html_escaped(&scratch, text), (int)strcspn(tag, " "), tag);
}
