/* `perfgroup load`. */
#include <errno.h>
#include <stddef.h>

#include "base/quantity.h"
#include "base/units.h"
#include "cli/arguments.h"
#include "load/load.h"

static const struct kind {
    const char *name, *unit;
    uint64_t size_bytes;
    bool writes;
} kinds[] = {
    [LOAD_CACHE] = {"cache", "accesses", 8 << 20, false},
    [LOAD_BANDWIDTH] = {"bandwidth", "bytes", 256 << 20, true},
    [LOAD_CPU] = {"cpu", "operations", 0, false},
};

struct load_request {
    struct load_spec spec;
    bool reads;
};

static bool set_size(IGNORED struct arena *arena, void *field, const char *value, struct error *err)
{
    uint64_t *bytes = field;

    return parse_size(value, bytes, err) &&
           (*bytes >= 4096 || FAIL(err, STATUS_USAGE, "'%s' is too small. The least is 4K", value));
}

#define AT(field) offsetof(struct load_request, field)

static const struct option_def options[] = {
    {"size", 0, "SIZE", OPTION_OTHER, AT(spec.size_bytes),
     "Go through this much memory (default: 8M for cache, 256M for bandwidth)", .set = set_size},
    {"read", 0, NULL, OPTION_FLAG, AT(reads), .doc = "Read the memory (the default for cache)"},
    {"write", 0, NULL, OPTION_FLAG, AT(spec.writes),
     .doc = "Write the memory (the default for bandwidth)"},
    {"intensity", 0, "PERCENT", OPTION_PERCENT, AT(spec.intensity),
     .doc = "Work for this share of every 10 ms (default: 100)"},
    {"work", 0, "N", OPTION_COUNT, AT(spec.work),
     .doc = "End after N accesses, bytes or operations"},
    {"duration", 0, "T", OPTION_DURATION, AT(spec.duration_ns), .doc = "End after the time T"},
    {0},
};

static const struct syntax syntax = {
    {options},
    "cache|bandwidth|cpu",
    .doc = "Be a co-runner of known pressure, or a victim with a fixed amount of work.\v"
           "cache chases pointers at random, bandwidth streams through memory, and cpu only "
           "computes. It prints 'ready' once its memory is touched, and its rate when it ends, at "
           "SIGTERM or SIGINT too.",
};

static bool find_kind(struct strings operands, enum load_kind *kind, struct error *err)
{
    if (!operands.count)
        return FAIL(err, STATUS_USAGE, "the kind is missing. Give cache, bandwidth or cpu");
    for (*kind = 0; *kind < COUNT_OF(kinds); ++*kind)
        if (operands.count == 1 && same(operands.at[0], kinds[*kind].name))
            return true;
    return FAIL(err, STATUS_USAGE, "'%s' cannot stand here. Give one kind: cache, bandwidth or cpu",
                operands.at[operands.count - 1]);
}

static bool read_request(const struct command *command, struct load_request *request,
                         struct error *err)
{
    struct load_spec *spec = &request->spec;
    struct arguments arguments;

    if (!arguments_read(command, &syntax, request, &arguments, err) ||
        !find_kind(arguments.operands, &spec->kind, err))
        return false;
    if (spec->intensity < 0.01)
        return FAIL(err, STATUS_USAGE, "--intensity: that is too little. Give 1%% or more");
    if (request->reads && spec->writes)
        return FAIL(err, STATUS_USAGE, "--read contradicts --write. Leave one out");
    if (spec->kind == LOAD_CPU && (spec->size_bytes || request->reads || spec->writes))
        return FAIL(err, STATUS_USAGE,
                    "the cpu load uses no memory. Leave out --size, --read and --write");
    spec->writes |= kinds[spec->kind].writes && !request->reads;
    spec->size_bytes = spec->size_bytes ? spec->size_bytes : kinds[spec->kind].size_bytes;
    return true;
}

static volatile sig_atomic_t stop;

static void on_signal(int number)
{
    stop = number;
}

struct conclusion command_load(const struct command *command)
{
    struct load_request request = {.spec.intensity = 1};
    struct load_state load;
    struct error err;

    if (!read_request(command, &request, &err) || !load_prepare(&load, request.spec, &err))
        return conclusion_of(&err);
    signal(SIGTERM, on_signal);
    signal(SIGINT, on_signal);
    puts("ready");
    fflush(stdout);

    const struct load_result result = load_run(&load, &stop);
    const struct kind *kind = &kinds[request.spec.kind];
    load_release(&load);
    printf("%s: %.0f %s/s (%s in %s)\n", kind->name,
           result.elapsed_ns ? (double)result.work * 1e9 / (double)result.elapsed_ns : 0,
           kind->unit, format_grouped(command->arena, result.work),
           format_duration(command->arena, (double)result.elapsed_ns));
    if (fflush(stdout) == 0)
        return (struct conclusion){0};
    error_set(&err, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    return conclusion_of(&err);
}
