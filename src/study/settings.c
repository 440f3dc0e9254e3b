#include "study/settings.h"

#include <inttypes.h>

#include "base/secrets.h"
#include "base/shell.h"
#include "base/utf8.h"
#include "plan/place.h"

struct list {
    struct arena *arena;
    struct params settings;
    bool shows_secrets;
};

static void add(struct list *list, const char *name, const char *value)
{
    if (value && *value)
        params_add(list->arena, &list->settings, name, utf8_printable(list->arena, value));
}

static void add_flag(struct list *list, const char *name, bool is_set)
{
    add(list, name, is_set ? "true" : NULL);
}

static void add_line(struct list *list, const char *name, const char *line)
{
    add(list, name, list->shows_secrets ? line : secrets_mask_line(list->arena, line, NULL));
}

static void add_words(struct list *list, const char *name, struct strings words)
{
    add(list, name,
        shell_command(list->arena,
                      list->shows_secrets ? words : secrets_mask_words(list->arena, words, NULL)));
}

static void add_span(struct list *list, const char *name, int64_t ns)
{
    add(list, name, ns ? arena_printf(list->arena, "%" PRId64 "ns", ns) : NULL);
}

static void add_keys(struct list *list, const struct workload *workload)
{
    const struct params keys = workload->keys;
    /* perfgroup has put PWD at the end, and that differs from place to place. */
    struct strings env = {workload->env.at, workload->env.count - (workload->pwd != NULL)};
    struct strings events = {0};

    env.at = arena_copy(list->arena, env.at, env.count, sizeof *env.at);
    strings_sort(env);
    for (size_t i = 0; i < workload->events.count; i++)
        strings_add(list->arena, &events, workload->events.at[i].name);
    add_words(list, "command", workload->argv);
    add(list, "dir", workload->written.dir);
    add(list, "stdin", workload->written.input);
    add_words(list, "env", env);
    add(list, "cpus", workload->cpu_list);
    add(list, "events", strings_join(list->arena, events, ","));
    add_flag(list, "background", !workload_is_measured(workload));
    add(list, "ready", workload->ready);
    for (size_t i = 0; i < keys.names.count; i++) {
        /* The name and the expression of a metric are no secret, whatever they look like. */
        if (same(keys.names.at[i], "metrics"))
            add(list, keys.names.at[i], keys.values.at[i]);
        else
            add_line(list, keys.names.at[i], keys.values.at[i]);
    }
}

static void add_options(struct list *list, const struct plan *pool)
{
    const struct stop_rules *stop = &pool->stop;

    add(list, SETTING_CPU_LIST, strings_join(list->arena, pool->cpus.maps, " "));
    add(list, "--place", pool->cpus.placement ? placement_name(pool->cpus.placement) : NULL);
    add_flag(list, "--no-pin", pool->cpus.no_pin);
    add_flag(list, "--membind", pool->cpus.membind);
    add_flag(list, "--no-scale", !pool->counting.scale);
    add_flag(list, "--no-descendants", pool->counting.no_descendants);
    add_flag(list, "--pinned", pool->counting.pinned);
    add_flag(list, "--exclusive", pool->counting.exclusive);
    add(list, "--restart", stop->restart ? NULL : "false");
    if (stop->completions != (stop->restart && stop->duration_ns ? ENDLESS : 1))
        add(list, "--completions", arena_printf(list->arena, "%" PRIu64, stop->completions));
    if (stop->budget)
        add(list, "--budget",
            arena_printf(list->arena, "%s=%" PRIu64, stop->budget_event, stop->budget));
    add_span(list, "--switchback", pool->switchback.period_ns);
    add_span(list, "--duration", stop->duration_ns);
    add_span(list, "--delay", stop->delay_ns);
    add_line(list, "--setup", pool->setup);
    add_line(list, "--teardown", pool->teardown);
}

struct params workload_settings(struct arena *arena, const struct plan *pool,
                                const struct workload *workload)
{
    struct list list = {.arena = arena};

    add_keys(&list, workload);
    add_options(&list, pool);
    return list.settings;
}

const char *workload_makeup(struct arena *arena, const struct plan *pool,
                            const struct workload *workload)
{
    SCOPED_ARENA(scratch);
    struct list list = {&scratch, .shows_secrets = true};
    struct workload one = *workload;

    /* Alone, there is one of it however many copies its mixes have. */
    one.keys = params_with(&scratch, one.keys, "copies", "1");
    add(&list, "name", workload->name);
    add_keys(&list, &one);
    add_options(&list, pool);
    add_span(&list, "--timeout", pool->stop.timeout_ns);
    add_span(&list, "--ready-timeout", pool->stop.ready_timeout_ns);
    add_span(&list, "--grace", pool->stop.grace_ns);
    add(&list, "--log-base", pool->outputs.log_base);
    return params_format(arena, list.settings);
}

static const char *first_unmatched(struct params these, struct params others, const char *ignored)
{
    for (size_t i = 0; i < these.names.count; i++) {
        const char *name = these.names.at[i];

        if (!same_optional(name, ignored) &&
            !same_optional(these.values.at[i], params_find(others, name)))
            return name;
    }
    return NULL;
}

const char *settings_difference(struct params a, struct params b, const char *ignored)
{
    const char *name = first_unmatched(a, b, ignored);

    return name ? name : first_unmatched(b, a, ignored);
}
