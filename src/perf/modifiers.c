#include "perf/modifiers.h"

#include <string.h>

static bool only(const char *letters, const char *allowed)
{
    return *letters && !letters[strspn(letters, allowed)];
}

const char *modifiers_cut(char *text, const char *allowed)
{
    char *colon = strrchr(text, ':');

    if (!colon || !only(colon + 1, allowed))
        return NULL;
    *colon = '\0';
    return colon + 1;
}

static void apply_modes(struct event *event, const char *letters)
{
    struct perf_event_attr *attr = &event->attr;

    if (!strpbrk(letters, "ukh"))
        return;
    if (!event->modes_given)
        attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
    event->modes_given = true;
    attr->exclude_user &= !strchr(letters, 'u');
    attr->exclude_kernel &= !strchr(letters, 'k');
    attr->exclude_hv &= !strchr(letters, 'h');
}

static void apply_guest(struct event *event, const char *letters)
{
    struct perf_event_attr *attr = &event->attr;

    if (!strpbrk(letters, "GH")) {
        /* As in perf, any other modifier brings guests back in, except u and p. */
        if (!event->guest_given)
            attr->exclude_guest = (event->modes_given && !attr->exclude_user) || attr->precise_ip;
        return;
    }
    if (!event->guest_given)
        attr->exclude_guest = attr->exclude_host = 1;
    event->guest_given = true;
    attr->exclude_guest &= !strchr(letters, 'G');
    attr->exclude_host &= !strchr(letters, 'H');
}

bool modifiers_apply(struct event *event, const char *letters, struct error *err)
{
    struct perf_event_attr *attr = &event->attr;
    uint32_t precise = attr->precise_ip;

    for (const char *letter = letters; *letter; letter++)
        precise += *letter == 'p';
    if (!only(letters, MODIFIER_LETTERS) || precise > 3)
        return FAIL(err, STATUS_USAGE,
                    "':%s' is not a modifier. Use u (user), k (kernel), h (hypervisor), H (host), "
                    "G (guest), I (not idle), D (pinned), e (exclusive), W (weak group), or p up "
                    "to three times",
                    letters);

    attr->precise_ip = precise & 3;
    apply_modes(event, letters);
    apply_guest(event, letters);
    attr->exclude_idle |= strchr(letters, 'I') != NULL;
    attr->pinned |= strchr(letters, 'D') != NULL;
    attr->exclusive |= strchr(letters, 'e') != NULL;
    event->weak |= strchr(letters, 'W') != NULL;
    return true;
}
