#include "perf/event_list.h"

#include <ctype.h>

#include "base/text.h"
#include "perf/lookup.h"
#include "perf/modifiers.h"
#include "perf/sets.h"

enum {
    MOST_EVENTS = 2000
}; /* the kernel's limit on a group's read is 16 KiB */

struct parser {
    struct arena *arena;
    struct pmus *pmus;
    const char *list, *next;
    struct events *events;
    struct error *err;
};

static char peek(struct parser *p)
{
    while (isspace((unsigned char)*p->next))
        p->next++;
    return *p->next;
}

static bool take(struct parser *p, char c)
{
    if (peek(p) != c)
        return false;
    p->next++;
    return true;
}

/* Up to the next comma or brace. Commas between a PMU's slashes belong to the word. */
static const char *take_word(struct parser *p)
{
    peek(p);

    const char *start = p->next;
    const bool has_terms = !after_prefix(start, "mem:");
    bool in_terms = false;

    for (; *p->next && (in_terms || !strchr(",{}", *p->next)); p->next++)
        in_terms ^= has_terms && *p->next == '/';

    const char *end = p->next;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return arena_strndup(p->arena, start, (size_t)(end - start));
}

static bool malformed(struct parser *p, const char *fault)
{
    return FAIL(p->err, STATUS_USAGE,
                "the event list '%s' %s. Write one like cycles:u,{instructions,branches}", p->list,
                fault);
}

static bool add_set(struct parser *p, const char *word)
{
    const char *modifiers = strchrnul(word, ':');
    const struct event_set *set =
        event_set_find(arena_strndup(p->arena, word, (size_t)(modifiers - word)), p->err);

    if (!set)
        return false;

    const struct strings members = strings_split(p->arena, set->events, ',');
    for (size_t i = 0; i < members.count; i++) {
        const char *name = arena_printf(p->arena, "%s%s", members.at[i], modifiers);

        if (events_find(*p->events, name) < p->events->count)
            continue;
        if (!event_lookup(p->arena, p->pmus, name, p->events, p->err))
            return false;
        p->events->at[p->events->count - 1].need = NEED_IN_SET;
        p->events->at[p->events->count - 1].set = set->name;
    }
    return true;
}

static bool parse_single(struct parser *p)
{
    const char *word = take_word(p);

    if (!*word)
        return malformed(p, peek(p) == '{' ? "has braces within braces" : "has an empty entry");
    if (!(*word == '@' ? add_set(p, word)
                       : event_lookup(p->arena, p->pmus, word, p->events, p->err)))
        return false;
    return p->events->count <= MOST_EVENTS ||
           FAIL(p->err, STATUS_USAGE, "more than %d events. Count them in several runs",
                MOST_EVENTS);
}

static bool parse_braces(struct parser *p)
{
    const size_t first = p->events->count;

    do {
        if (!parse_single(p))
            return false;
    } while (take(p, ','));
    if (!take(p, '}'))
        return malformed(p, "lacks a '}'");

    const char *modifiers = take(p, ':') ? take_word(p) : NULL;
    for (size_t i = first; i < p->events->count; i++) {
        p->events->at[i].braces = (uint32_t)first + 1;
        if (modifiers && !modifiers_apply(&p->events->at[i], modifiers, p->err))
            return FAIL_WITHIN(p->err, "'%s'", p->list);
    }
    return true;
}

bool events_parse(struct arena *arena, struct pmus *pmus, const char *list, struct events *events,
                  struct error *err)
{
    struct parser p = {arena, pmus, list, list, events, err};

    do {
        /* perf lets a group have a name, "name{a,b}", and does nothing with it. */
        const char *start = p.next;
        take_word(&p);
        if (peek(&p) != '{')
            p.next = start;
        if (!(take(&p, '{') ? parse_braces(&p) : parse_single(&p)))
            return false;
    } while (take(&p, ','));
    return !peek(&p) || malformed(&p, arena_printf(arena, "has a stray '%c'", *p.next));
}

struct events events_default(struct arena *arena)
{
    struct events events = {0};
    struct error unused;

    events_parse(arena, NULL,
                 "task-clock,context-switches,page-faults,cycles,instructions,branch-misses,"
                 "cache-misses",
                 &events, &unused);
    for (size_t i = 0; i < events.count; i++)
        events.at[i].need = NEED_DEFAULT;
    return events;
}
