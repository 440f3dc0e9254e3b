#include "perf/lookup.h"

#include <fnmatch.h>
#include <linux/hw_breakpoint.h>

#include "base/quantity.h"
#include "base/text.h"
#include "perf/generic.h"
#include "perf/modifiers.h"
#include "perf/native.h"
#include "perf/pmu.h"
#include "perf/tracepoint.h"

struct lookup {
    struct arena *arena;
    struct pmus *pmus;
    const char *word;
    const char *modifiers; /* cut off the word, or NULL */
    struct events found;
    struct error *err;
};

static bool add(struct lookup *l, struct event event)
{
    APPEND(l->arena, l->found.at, l->found.count, event);
    return true;
}

static bool add_as_typed(struct lookup *l, struct event event)
{
    event.name = l->word;
    return add(l, event);
}

static bool parse_access(const char *letters, uint32_t *access)
{
    *access = 0;
    for (; *letters; letters++) {
        const uint32_t bit = *letters == 'r'   ? HW_BREAKPOINT_R
                             : *letters == 'w' ? HW_BREAKPOINT_W
                             : *letters == 'x' ? HW_BREAKPOINT_X
                                               : 0;
        if (!bit || *access & bit)
            return false;
        *access |= bit;
    }
    return *access;
}

/* mem:ADDRESS[/LENGTH][:ACCESS] */
static bool find_breakpoint(struct lookup *l, const char *base)
{
    const struct strings fields = strings_split(l->arena, base + strlen("mem:"), ':');
    const struct strings place = strings_split(l->arena, fields.at[0], '/');
    struct event event = event_make(l->word, PERF_TYPE_BREAKPOINT, 0);
    uint32_t access = HW_BREAKPOINT_RW;
    uint64_t address;
    uint64_t length = 0;

    if (fields.count > 2 || place.count > 2 || !parse_unsigned(place.at[0], 0, &address) ||
        (place.count == 2 && !parse_unsigned(place.at[1], 0, &length)) ||
        (fields.count == 2 && !parse_access(fields.at[1], &access)))
        return FAIL(l->err, STATUS_USAGE,
                    "'%s' is not a breakpoint. Write mem:ADDRESS[/LENGTH][:rwx], like "
                    "mem:0x601040/8:w",
                    l->word);
    event.attr.bp_type = access;
    event.attr.bp_addr = address;
    event.attr.bp_len = length ? length : access == HW_BREAKPOINT_X ? sizeof(long) : 4;
    return add(l, event);
}

static bool add_from_pmu(struct lookup *l, const struct pmu *pmu, const char *name,
                         const char *terms)
{
    struct event event = event_make(name, pmu->type, 0);

    event.pmu = pmu;
    if (!pmu_apply_terms(l->arena, pmu, terms, &event, l->err))
        return FAIL_WITHIN(l->err, "'%s'", l->word);
    if (event_is_clock(&event.attr))
        event.unit = "ns";
    return add(l, event);
}

/* Where one word stands for several PMUs, each event is named after its own. */
static void name_by_pmu(struct lookup *l, const char *terms)
{
    if (l->found.count > 1)
        for (size_t i = 0; i < l->found.count; i++)
            l->found.at[i].name = arena_printf(l->arena, "%s/%s/%s", l->found.at[i].pmu->name,
                                               terms, l->modifiers ? l->modifiers : "");
}

/* An alias without its PMU, like "tsc". `extra` is "" or ",TERMS". */
static bool find_alias(struct lookup *l, const char *alias, const char *extra)
{
    const char *terms = arena_printf(l->arena, "%s%s", alias, extra);

    pmus_load(l->pmus);
    /*
     * A core's event is meant, though Arm's DSU has some of the same names. If each kind of core
     * has it, the workload's CPU will decide.
     */
    for (size_t i = 0; i < l->pmus->count; i++) {
        const struct pmu *pmu = &l->pmus->at[i];

        if (pmu->core && pmu_has_alias(pmu, alias)) {
            const bool ok = add_from_pmu(l, pmu, l->word, terms);

            if (ok)
                l->found.at[0].core_terms = terms;
            return ok;
        }
    }
    for (size_t i = 0; i < l->pmus->count; i++)
        if (pmu_has_alias(&l->pmus->at[i], alias) &&
            !add_from_pmu(l, &l->pmus->at[i], l->word, terms))
            return false;
    name_by_pmu(l, terms);
    return true;
}

/* PMU/TERMS/MODIFIERS, where an event may stand in place of the PMU. */
static bool find_with_terms(struct lookup *l)
{
    const struct strings parts = strings_split(l->arena, l->word, '/');
    struct strings names = {0};
    struct event event;

    if (parts.count != 3)
        return FAIL(l->err, STATUS_USAGE,
                    "'%s' needs two slashes. Write PMU/TERMS/, like cpu/event=0xc0,umask=0/",
                    l->word);

    const char *head = parts.at[0];
    const char *terms = parts.at[1];
    if (*parts.at[2])
        l->modifiers = parts.at[2] + (*parts.at[2] == ':');
    if (generic_find(head, &event)) {
        event.name = l->word;
        return pmu_apply_terms(l->arena, NULL, terms, &event, l->err)
                   ? add(l, event)
                   : FAIL_WITHIN(l->err, "'%s'", l->word);
    }

    pmus_load(l->pmus);
    for (size_t i = 0; i < l->pmus->count; i++) {
        const struct pmu *pmu = &l->pmus->at[i];

        strings_add(l->arena, &names, pmu->name);
        if (pmu_matches(pmu, head) && !add_from_pmu(l, pmu, l->word, terms))
            return false;
    }
    name_by_pmu(l, terms);
    if (!l->found.count && !find_alias(l, head, *terms ? arena_printf(l->arena, ",%s", terms) : ""))
        return false;
    return l->found.count ||
           FAIL(l->err, STATUS_USAGE, "'%s': this machine has no PMU '%s'.%s It has %s", l->word,
                head, strings_suggest(l->arena, names, head),
                names.count ? strings_join(l->arena, names, ", ") : "none");
}

static bool find_tracepoints(struct lookup *l, const char *base)
{
    tracepoints_find(l->arena, base, &l->found);
    if (l->modifiers)
        for (size_t i = 0; i < l->found.count; i++)
            l->found.at[i].name =
                arena_printf(l->arena, "%s:%s", l->found.at[i].name, l->modifiers);
    return l->found.count;
}

static bool unknown(struct lookup *l, const char *base)
{
    SCOPED_ARENA(scratch);
    struct listing listing = {0};
    struct strings names = {0};

    native_list(&scratch, &listing);

    const bool cpu_known = listing.count;
    generic_list(&scratch, &listing);
    pmus_list(&scratch, l->pmus, &listing);
    if (strchr(base, ':'))
        tracepoints_list(&scratch, &listing);
    for (size_t i = 0; i < listing.count; i++) {
        strings_add(&scratch, &names, listing.at[i].name);
        if (listing.at[i].alias)
            strings_add(&scratch, &names, listing.at[i].alias);
    }

    const char *hint = strings_suggest(&scratch, names, base);
    if (!*hint && !cpu_known)
        hint = arena_printf(
            &scratch,
            " libpfm4 knows no model-specific events for this CPU: give the numbers from its "
            "maker's manual, like %s/event=0xc0,umask=0/.",
            pmus_have_core(l->pmus) ? pmus_core_of(l->pmus, (struct cpuset){0})->name : "cpu");
    return FAIL(l->err, STATUS_USAGE, "unknown event '%s'.%s 'perfgroup list' shows what there is",
                l->word, hint);
}

static bool find_native(struct lookup *l, const char *base)
{
    char *name = arena_strdup(l->arena, l->word);
    const char *letters = "";
    struct event event;

    /* Fewer letters than perf has, since I, S, e and others are masks and flags to libpfm4. */
    for (const char *cut; (cut = modifiers_cut(name, "ukhpDGH"));)
        letters = arena_printf(l->arena, "%s%s", cut, letters);

    const enum native_result result = native_find(name, &event, l->err);
    if (result == NATIVE_FOUND) {
        l->modifiers = *letters ? letters : NULL;
        /* On Intel's hybrid CPUs, the raw type is that of the P-cores' PMU. */
        event.pmu = event.attr.type > PERF_TYPE_RAW ||
                            (event.attr.type == PERF_TYPE_RAW && pmus_hybrid(l->pmus))
                        ? pmus_by_type(l->pmus, event.attr.type)
                        : NULL;
        return add_as_typed(l, event);
    }
    if (result == NATIVE_FAILED)
        return false;
    if (fnmatch("[a-z*]*[!:]:[!:]*", base, 0) != 0 || tracepoints_visible())
        return unknown(l, base);

    event = event_make(l->word, PERF_TYPE_TRACEPOINT, 0);
    event.obstacle = "if it is a tracepoint, this user cannot read /sys/kernel/tracing to look it "
                     "up. Run as root";
    return add(l, event);
}

static bool find(struct lookup *l)
{
    char *base = arena_strdup(l->arena, l->word);
    const char *colon = strchrnul(l->word, ':');
    struct event event;

    if (classic_spelling(l->word))
        return classic_find(l->word, &event, l->err) && add(l, event);
    if (strchr(base, '/') && !after_prefix(base, "mem:"))
        return find_with_terms(l);
    if (generic_find(arena_strndup(l->arena, base, (size_t)(colon - l->word)), &event) &&
        !after_prefix(colon, "::")) {
        l->modifiers = *colon ? colon + 1 : NULL;
        return add_as_typed(l, event);
    }

    l->modifiers = modifiers_cut(base, MODIFIER_LETTERS);
    if (after_prefix(base, "mem:"))
        return find_breakpoint(l, base);
    if (!find_alias(l, base, ""))
        return false;
    return l->found.count || find_tracepoints(l, base) || find_native(l, base);
}

bool event_lookup(struct arena *arena, struct pmus *pmus, const char *word, struct events *events,
                  struct error *err)
{
    struct lookup l = {.arena = arena, .pmus = pmus, .word = word, .err = err};

    if (!find(&l))
        return false;
    for (size_t i = 0; i < l.found.count; i++) {
        if (l.modifiers && !modifiers_apply(&l.found.at[i], l.modifiers, err))
            return FAIL_WITHIN(err, "'%s'", word);
        APPEND(arena, events->at, events->count, l.found.at[i]);
    }
    return true;
}
