/* The table of a workload's keys, and their setters. */
#include <sys/param.h>

#include "base/file.h"
#include "base/quantity.h"
#include "config/keys.h"
#include "config/presets.h"
#include "perf/event_list.h"

#define SETTER(name) static bool name(const struct key_context *c)

/* For a key whose value is only stored. */
#define STORES(name, field, ...)          \
    SETTER(name)                          \
    {                                     \
        c->workload->field = __VA_ARGS__; \
        return true;                      \
    }

#define PATH (path_in_scratch(c->value) ? c->value : path_join(c->arena, c->folder, c->value))

STORES(set_name, name, c->value)
STORES(set_command, argv, c->values)
STORES(set_stdout, output, PATH)
STORES(set_stderr, errors, PATH)
STORES(set_cpus, cpu_list, c->value)
STORES(set_ready, ready, c->value)
STORES(set_ready_command, ready_command, c->value)
STORES(set_fresh, fresh, same(c->value, "true"))
STORES(set_progress, progress, c->value)
STORES(set_prepare, prepare, c->value)
STORES(set_verify, verify, c->value)
STORES(set_cleanup, cleanup, c->value)

/* A service is in the background anyway, and stays a service. */
static bool set_role(const struct key_context *c, enum role role)
{
    if (same(c->value, "true"))
        c->workload->role = MAX(c->workload->role, role);
    else if (c->workload->role == role)
        c->workload->role = ROLE_MEASURED;
    return true;
}

SETTER(set_background)
{
    return set_role(c, ROLE_BACKGROUND);
}

SETTER(set_service)
{
    return set_role(c, ROLE_SERVICE);
}

SETTER(set_target)
{
    struct target *target = &c->workload->target;

    if (target->key && !same(target->key, c->key))
        return FAIL(c->err, STATUS_USAGE, "'%s' and '%s' each say what to watch. Keep one",
                    target->key, c->key);
    /* What the earlier value has led to is void. */
    if (target->kind == TARGET_NAMED) {
        c->workload->argv = (struct strings){0};
        c->workload->cpus = (struct cpuset){0};
    }
    *target = (struct target){.key = c->key, .value = c->value};
    return true;
}

SETTER(set_copies)
{
    enum {
        MOST_COPIES = 1024
    };
    uint64_t copies;

    if (!parse_unsigned(c->value, 10, &copies) || !copies || copies > MOST_COPIES)
        return FAIL(c->err, STATUS_USAGE, "'copies' is '%s'. Give a number from 1 to %d", c->value,
                    MOST_COPIES);
    c->workload->copies = (uint32_t)copies;
    return true;
}

SETTER(set_shell)
{
    c->workload->argv = strings_split(c->arena, "/bin/sh -c", ' ');
    strings_add(c->arena, &c->workload->argv, c->value);
    return true;
}

SETTER(set_dir)
{
    c->workload->written.dir = c->value;
    c->workload->dir = PATH;
    return true;
}

SETTER(set_stdin)
{
    c->workload->written.input = c->value;
    c->workload->input = PATH;
    return true;
}

/* A later use of a variable takes the place of an earlier one. */
SETTER(set_env)
{
    struct strings env = {0};

    for (size_t i = 0; i < c->workload->env.count; i++) {
        const char *old = c->workload->env.at[i];
        size_t n = 0;

        while (n < c->values.count && strncmp(old, c->values.at[n], strcspn(old, "=") + 1) != 0)
            n++;
        if (n == c->values.count)
            strings_add(c->arena, &env, old);
    }
    for (size_t i = 0; i < c->values.count; i++) {
        if (!strchr(c->values.at[i], '=') || c->values.at[i][0] == '=')
            return FAIL(c->err, STATUS_USAGE,
                        "'env' takes { NAME = \"VALUE\"; } or [ \"NAME=VALUE\" ]");
        strings_add(c->arena, &env, c->values.at[i]);
    }
    c->workload->env = env;
    return true;
}

SETTER(set_inputs)
{
    for (size_t i = 0; i < c->values.count; i++) {
        const char *typed = c->values.at[i];

        APPEND(c->arena, c->workload->inputs, c->workload->input_count,
               {typed, path_join(c->arena, c->folder, typed)});
    }
    return true;
}

SETTER(set_events)
{
    c->workload->events = (struct events){0};
    for (size_t i = 0; i < c->values.count; i++)
        if (!events_parse(c->arena, c->pmus, c->values.at[i], &c->workload->events, c->err))
            return false;
    return true;
}

SETTER(set_control)
{
    return controls_set(&c->workload->controls, c->key, c->value, c->err);
}

SETTER(set_ready_port)
{
    uint64_t port;

    if (!parse_unsigned(c->value, 10, &port) || !port || port > UINT16_MAX)
        return FAIL(c->err, STATUS_USAGE, "'ready_port' is '%s'. Give a number from 1 to 65535",
                    c->value);
    c->workload->ready_port = (uint16_t)port;
    return true;
}

/* Fields add to the metrics that it has. A preset's name, or false, starts afresh. */
SETTER(set_metrics)
{
    struct metrics *metrics = &c->workload->metrics;
    bool truth = false;

    if (c->values.count == 1 && !strchr(c->value, '=')) {
        *metrics = (struct metrics){.chosen = true};
        return (parse_truth(c->value, &truth) && !truth) ||
               preset_load(c->arena, c->value, metrics, c->err) || FAIL_WITHIN(c->err, "metrics");
    }
    metrics->chosen = true;
    for (size_t i = 0; i < c->values.count; i++)
        if (!metrics_set(c->arena, metrics, c->values.at[i], c->err))
            return false;
    return true;
}

const struct key_def key_defs[] = {
    {"name", KEY_TEXT, set_name, .is_basic = true},
    {"command", KEY_WORDS, set_command, .is_basic = true},
    {"shell", KEY_TEXT, set_shell, .is_basic = true},
    {"dir", KEY_TEXT, set_dir, .is_basic = true},
    {"stdin", KEY_TEXT, set_stdin, .is_basic = true},
    {"stdout", KEY_TEXT, set_stdout, .is_basic = true},
    {"stderr", KEY_TEXT, set_stderr, .is_basic = true},
    {"env", KEY_PAIRS, set_env, .is_basic = true},
    {"cpus", KEY_JOINED, set_cpus, "cpus", .is_basic = true},
    {"events", KEY_LIST, set_events, "event", .is_basic = true},
    {"background", KEY_TRUTH, set_background, .is_basic = true},
    {"ready", KEY_TEXT, set_ready, .is_basic = true},
    {"ready_port", KEY_TEXT, .set = set_ready_port},
    {"ready_command", KEY_TEXT, .set = set_ready_command},
    {"service", KEY_TRUTH, .set = set_service},
    {"fresh", KEY_TRUTH, .set = set_fresh},
    {"pid", KEY_TEXT, .set = set_target, .is_target = true},
    {"match", KEY_TEXT, .set = set_target, .is_target = true},
    {"match_full", KEY_TEXT, .set = set_target, .is_target = true},
    {"cgroup", KEY_TEXT, .set = set_target, .is_target = true},
    {"unit", KEY_TEXT, .set = set_target, .is_target = true},
    {"container", KEY_TEXT, .set = set_target, .is_target = true},
    {"copies", KEY_TEXT, .set = set_copies},
    {"metrics", KEY_PAIRS, .set = set_metrics},
    {"progress", KEY_TEXT, .set = set_progress},
    {"inputs", KEY_LIST, .set = set_inputs},
    {"prepare", KEY_TEXT, .set = set_prepare},
    {"verify", KEY_TEXT, .set = set_verify},
    {"cleanup", KEY_TEXT, .set = set_cleanup},
    {"nice", KEY_TEXT, .set = set_control},
    {"sched", KEY_TEXT, .set = set_control},
    {"ionice", KEY_TEXT, .set = set_control},
    {"cpu_weight", KEY_TEXT, .set = set_control},
    {"cpu_max", KEY_TEXT, .set = set_control},
    {"memory_max", KEY_TEXT, .set = set_control},
    {"memory_high", KEY_TEXT, .set = set_control},
    {"io_max", KEY_TEXT, .set = set_control},
    {"cache_ways", KEY_JOINED, .set = set_control},
    {"memory_bandwidth", KEY_TEXT, .set = set_control},
    {0},
};
