#include "metrics/outline.h"

/* Blanks, and how often they may come. */
#define SPACING " \t*+?"

/* The end of the list that begins at `bracket`. */
static const char *skip_list(const char *bracket)
{
    const char *at = bracket + 1 + (bracket[1] == '^');

    for (at += *at == ']'; *at != ']'; at++)
        if (*at == '[' && strchr(":.=", at[1]))
            at = strstr(at + 2, (const char[]){at[1], ']', '\0'}) + 1;
    return at + 1;
}

/* What stands for the list, escape or plain byte at `item`. */
static char outline_of_item(const char *item)
{
    static const char *const blanks[] = {"\\s",    "[ ]",         "[ \t]",
                                         "[ \\t]", "[[:space:]]", "[[:blank:]]"};

    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (after_prefix(item, blanks[i]))
            return '\t';
    if (after_prefix(item, "[^") || after_prefix(item, "\\S"))
        return '.';
    if (*item == '\\')
        return (char)(strchr("/-,:% ", item[1]) ? item[1] : '[');
    return *item;
}

const char *outline_of(struct arena *arena, const char *pattern)
{
    char *outline = NEW_ARRAY(arena, char, strlen(pattern) + 1);

    for (char *end = outline; *pattern; end++) {
        *end = outline_of_item(pattern);
        pattern = *pattern == '[' ? skip_list(pattern) : pattern + 1 + (*pattern == '\\');
    }
    return outline;
}

/* Between whole expressions, and not within a group. */
static bool has_choice(const char *outline)
{
    int depth = 0;

    for (const char *c = outline; *c; c++) {
        depth += (*c == '(') - (*c == ')');
        if (*c == '|' && depth <= 0)
            return true;
    }
    return false;
}

const char *outline_required_text(struct arena *arena, const char *outline)
{
    const char *best = "";
    int depth = 0;

    if (has_choice(outline))
        return best;
    for (const char *c = outline; *c;) {
        const size_t plain = strcspn(c, "[(){}.*+?^$\t");
        size_t sure = plain;

        /* The last character may be left out. */
        if (c[plain] && strchr("*?{", c[plain]))
            while (sure && (c[--sure] & 0xc0) == 0x80)
                continue;
        if (!depth && sure > strlen(best))
            best = arena_strndup(arena, c, sure);
        c += plain;
        depth += (*c == '(' || *c == '{') - (*c == ')' || *c == '}');
        c += *c != '\0';
    }
    return best;
}

bool outline_has_wildcard(const char *outline)
{
    return strstr(outline, ".*") || strstr(outline, ".+");
}

bool outline_names_unit(const char *outline, const char *unit)
{
    /* "seconds?" is one unit, and "ms?" is two. */
    const bool is_plural = strlen(unit) > 3 && has_suffix(unit, "s");

    if (has_choice(outline))
        return false;
    for (const char *at = strchr(outline, ')'); at; at = strchr(at + 1, ')')) {
        const char *rest = after_prefix(at + 1 + strspn(at + 1, SPACING), unit);

        if (rest && (is_plural || !*rest || !strchr("?*{", *rest)))
            return true;
    }
    return false;
}

bool outline_has_before_group(const char *outline, char mark)
{
    for (const char *at = outline; *at; at++)
        if ((*at == mark || *at == '[') && at[1 + strspn(at + 1, SPACING)] == '(')
            return true;
    return false;
}

bool outline_has_after_group(const char *outline, char mark)
{
    for (const char *at = strchr(outline, ')'); at; at = strchr(at + 1, ')')) {
        const char next = at[1 + strspn(at + 1, SPACING)];

        if (next == mark || next == '[' || next == '(')
            return true;
    }
    return false;
}
