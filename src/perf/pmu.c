#include "perf/pmu.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/quantity.h"

void pmus_load(struct pmus *pmus)
{
    if (pmus->loaded)
        return;
    pmus->loaded = true;

    struct arena *arena = pmus->arena;
    const struct strings names = file_list(arena, "%s", pmus->root);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, pmus->root, names.at[i]);
        const int64_t type = file_number(path_join(arena, path, "type"), -1);
        const char *cpus = file_text(arena, "%s/cpus", path);
        const char *cpumask = cpus ? NULL : file_text(arena, "%s/cpumask", path);

        if (type >= 0)
            APPEND(arena, pmus->at, pmus->count,
                   {.name = names.at[i],
                    .path = path,
                    .type = (uint32_t)type,
                    .core = cpus || same(names.at[i], "cpu"),
                    .socket_wide = cpumask != NULL,
                    .cpus = cpuset_parse(arena, cpus ? cpus : cpumask)});
    }
}

const struct pmu *pmus_by_type(struct pmus *pmus, uint32_t type)
{
    pmus_load(pmus);
    for (size_t i = 0; i < pmus->count; i++)
        if (pmus->at[i].type == type)
            return &pmus->at[i];
    return NULL;
}

static size_t kinds_of_core(struct pmus *pmus)
{
    size_t kinds = 0;

    pmus_load(pmus);
    for (size_t i = 0; i < pmus->count; i++)
        kinds += pmus->at[i].core;
    return kinds;
}

bool pmus_have_core(struct pmus *pmus)
{
    return kinds_of_core(pmus) > 0;
}

bool pmus_hybrid(struct pmus *pmus)
{
    return kinds_of_core(pmus) > 1;
}

const struct pmu *pmus_core_of(struct pmus *pmus, struct cpuset cpus)
{
    const bool hybrid = pmus_hybrid(pmus);

    for (size_t i = 0; i < pmus->count; i++)
        if (pmus->at[i].core && (!hybrid || cpuset_within(cpus, pmus->at[i].cpus)))
            return &pmus->at[i];
    return NULL;
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
    SCOPED_ARENA(scratch);
    const char *numbered = arena_printf(&scratch, "%s_[0-9]*", pattern);
    const char *names[] = {pmu->name, after_prefix(pmu->name, "uncore_")};

    for (size_t i = 0; i < COUNT_OF(names) && names[i]; i++)
        if (fnmatch(pattern, names[i], 0) == 0 || fnmatch(numbered, names[i], 0) == 0)
            return true;
    return false;
}

static struct strings aliases(struct arena *arena, const struct pmu *pmu)
{
    const struct strings files = file_list(arena, "%s/events", pmu->path);
    struct strings names = {0};

    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.at[i];

        if (!has_suffix(name, ".scale") && !has_suffix(name, ".unit") &&
            !has_suffix(name, ".per-pkg") && !has_suffix(name, ".snapshot"))
            strings_add(arena, &names, name);
    }
    return names;
}

/* The alias as sysfs spells it, or NULL. perf ignores case here. */
static const char *find_alias(struct arena *arena, const struct pmu *pmu, const char *alias)
{
    const struct strings names = aliases(arena, pmu);

    for (size_t i = 0; i < names.count; i++)
        if (strcasecmp(names.at[i], alias) == 0)
            return names.at[i];
    return NULL;
}

bool pmu_has_alias(const struct pmu *pmu, const char *alias)
{
    SCOPED_ARENA(scratch);

    return find_alias(&scratch, pmu, alias) != NULL;
}

static __u64 *config_word(struct perf_event_attr *attr, const char *name)
{
    if (same(name, "config"))
        return &attr->config;
    if (same(name, "config1"))
        return &attr->config1;
    return same(name, "config2") ? &attr->config2 : NULL;
}

/* A format such as "config:0-7,32-35" says which bits take the value, lowest first. */
static bool deposit(struct perf_event_attr *attr, const char *term, const char *format,
                    uint64_t value, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings halves = strings_split(&scratch, format, ':');
    __u64 *word = config_word(attr, halves.at[0]);
    const struct cpuset bits = cpuset_parse(&scratch, halves.at[halves.count - 1]);

    if (!word || !bits.count || bits.at[bits.count - 1] >= 64)
        return FAIL(err, STATUS_USAGE, "the term '%s' goes in %s, which perfgroup cannot set", term,
                    format);
    if (bits.count < 64 && value >> bits.count)
        return FAIL(err, STATUS_USAGE, "the term '%s' is at most %#llx", term,
                    (1ULL << bits.count) - 1);
    for (size_t i = 0; i < bits.count; i++)
        *word = (*word & ~(1ULL << bits.at[i])) | (value >> i & 1) << bits.at[i];
    return true;
}

static bool unknown_term(const struct pmu *pmu, const char *term, struct error *err)
{
    SCOPED_ARENA(scratch);

    if (!pmu)
        return FAIL(err, STATUS_USAGE, "unknown term '%s'. A generic event takes name=", term);

    struct strings known = aliases(&scratch, pmu);
    struct strings terms = file_list(&scratch, "%s/format", pmu->path);
    strings_add(&scratch, &terms, "config");
    strings_add(&scratch, &terms, "name");
    for (size_t i = 0; i < terms.count; i++)
        strings_add(&scratch, &known, terms.at[i]);
    return FAIL(err, STATUS_USAGE, "the PMU %s has no term or event '%s'.%s Its terms are %s",
                pmu->name, term, strings_suggest(&scratch, known, term),
                strings_join(&scratch, terms, ", "));
}

/* These mean something only when sampling, and perf stat accepts them. */
static bool is_sampling_term(const char *key)
{
    return same(key, "period") || same(key, "freq") || same(key, "time") ||
           same(key, "call-graph") || same(key, "stack-size") || same(key, "max-stack");
}

struct term {
    const char *key;
    const char *value; /* NULL if there is no '=' */
};

static struct term split_term(struct arena *arena, const char *text)
{
    text += strspn(text, " ");

    const char *equals = strchrnul(text, '=');
    return (struct term){arena_strndup(arena, text, (size_t)(equals - text)),
                         *equals ? equals + 1 : NULL};
}

static bool apply_term(struct arena *arena, const struct pmu *pmu, struct term term,
                       struct event *event, struct error *err)
{
    const char *format = pmu ? file_text(arena, "%s/format/%s", pmu->path, term.key) : NULL;
    __u64 *word = config_word(&event->attr, term.key);
    uint64_t value = 1;

    if (term.value && same(term.key, "name")) {
        const size_t length = strlen(term.value);
        const bool quoted = length > 1 && term.value[0] == '\'';

        event->name = quoted ? arena_strndup(arena, term.value + 1, length - 2) : term.value;
        return true;
    }
    if (!format && is_sampling_term(term.key))
        return true;
    if (!term.value && !format && term.key[0] == 'r' && parse_unsigned(term.key + 1, 16, &value))
        word = &event->attr.config;
    if (!word && !format)
        return unknown_term(pmu, term.key, err);
    if (term.value && !parse_unsigned(term.value, after_prefix(term.value, "0x") ? 16 : 10, &value))
        return FAIL(err, STATUS_USAGE, "'%s' is not a number. Write %s=12 or %s=0xc", term.value,
                    term.key, term.key);
    if (!word)
        return deposit(&event->attr, term.key, format, value, err);
    *word = value;
    return true;
}

static bool gives(struct arena *arena, struct strings terms, const char *key)
{
    for (size_t i = 0; i < terms.count; i++)
        if (same(split_term(arena, terms.at[i]).key, key))
            return true;
    return false;
}

static bool apply_alias(struct arena *arena, const struct pmu *pmu, const char *alias,
                        struct strings given, struct event *event, struct error *err)
{
    const char *text = file_text(arena, "%s/events/%s", pmu->path, alias);
    const char *factor = file_text(arena, "%s/events/%s.scale", pmu->path, alias);
    const char *unit = file_text(arena, "%s/events/%s.unit", pmu->path, alias);
    const struct strings terms = strings_split(arena, text ? text : "", ',');

    for (size_t i = 0; i < terms.count; i++) {
        const struct term term = split_term(arena, terms.at[i]);

        if (gives(arena, given, term.key))
            continue;
        if (term.value && same(term.value, "?"))
            return FAIL(err, STATUS_USAGE, "this event needs a value: add %s=NUMBER", term.key);
        if (!apply_term(arena, pmu, term, event, err))
            return false;
    }
    if (factor || unit) {
        event->factor = factor ? strtod(factor, NULL) : 1;
        event->factor_unit = unit ? unit : "";
    }
    return true;
}

bool pmu_apply_terms(struct arena *arena, const struct pmu *pmu, const char *terms,
                     struct event *event, struct error *err)
{
    const struct strings given = strings_split(arena, terms, ',');

    if (!*terms)
        return true;
    for (size_t i = 0; i < given.count; i++) {
        const struct term term = split_term(arena, given.at[i]);
        const char *alias = pmu && !term.value ? find_alias(arena, pmu, term.key) : NULL;

        if (!(alias ? apply_alias(arena, pmu, alias, given, event, err)
                    : apply_term(arena, pmu, term, event, err)))
            return false;
    }
    return true;
}

void pmus_list(struct arena *arena, struct pmus *pmus, struct listing *listing)
{
    pmus_load(pmus);
    for (size_t p = 0; p < pmus->count; p++) {
        const struct pmu *pmu = &pmus->at[p];
        const struct strings names = aliases(arena, pmu);

        for (size_t i = 0; i < names.count; i++) {
            const char *terms = file_text(arena, "%s/events/%s", pmu->path, names.at[i]);

            APPEND(arena, listing->at, listing->count,
                   {arena_printf(arena, "%s/%s/", pmu->name, names.at[i]), names.at[i],
                    pmu->socket_wide ? "socket-wide" : "pmu", terms ? terms : ""});
        }
    }
}
