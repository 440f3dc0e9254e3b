#include "metrics/expression.h"

#include "base/utf8.h"
#include "metrics/outline.h"

enum {
    MOST_GROUPS = 32
};

void expression_compile(struct arena *arena, const char *pattern, struct expression *expression)
{
    SCOPED_UTF8_LOCALE;

    expression->outline = outline_of(arena, pattern);
    expression->required = outline_required_text(arena, expression->outline);
    if (regcomp(&expression->regex, pattern, REG_EXTENDED) != 0 ||
        regcomp(&expression->anywhere, arena_printf(arena, "^.*(%s)", pattern),
                REG_EXTENDED | REG_NOSUB) != 0)
        memory_checked(NULL);
}

void expression_free(struct expression *expression)
{
    regfree(&expression->regex);
    regfree(&expression->anywhere);
}

bool expression_matches(const struct expression *expression, const char *line)
{
    SCOPED_UTF8_LOCALE;

    return strstr(line, expression->required) &&
           regexec(&expression->anywhere, line, 0, NULL, 0) == 0;
}

struct hit expression_locate(const struct expression *expression, const char *line)
{
    SCOPED_UTF8_LOCALE;
    regmatch_t found[MOST_GROUPS] = {0};
    size_t g = 1;

    if (regexec(&expression->regex, line, MOST_GROUPS, found, 0) != 0)
        memory_checked(NULL);
    while (g < MOST_GROUPS && found[g].rm_so < 0)
        g++;
    g %= MOST_GROUPS;
    return (struct hit){line,
                        {line + found[0].rm_so, line + found[0].rm_eo},
                        {line + found[g].rm_so, line + found[g].rm_eo}};
}
