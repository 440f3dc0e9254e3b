/* `perfgroup load`. */
#include <argp.h>

#include "base/quantity.h"
#include "base/units.h"
#include "cli/commands.h"
#include "load/load.h"

enum {
    KEY_SIZE = 256,
    KEY_READ,
    KEY_WRITE,
    KEY_INTENSITY,
    KEY_WORK,
    KEY_DURATION
};

static const struct argp_option options[] = {
    {"size", KEY_SIZE, "SIZE", 0,
     "How much memory it goes through (default: 8M for cache, 256M for bandwidth)", 0},
    {"read", KEY_READ, NULL, 0, "Read it (the default for cache)", 0},
    {"write", KEY_WRITE, NULL, 0, "Write it (the default for bandwidth)", 0},
    {"intensity", KEY_INTENSITY, "PERCENT", 0, "Work for this share of every 10 ms (default: 100)",
     0},
    {"work", KEY_WORK, "N", 0, "End after N accesses, bytes or operations", 0},
    {"duration", KEY_DURATION, "T", 0, "End after this long", 0},
    {0},
};

static const struct kind {
    const char *name, *unit;
    uint64_t size_bytes;
    bool writes;
} kinds[] = {
    [LOAD_CACHE] = {"cache", "accesses", 8 << 20, false},
    [LOAD_BANDWIDTH] = {"bandwidth", "bytes", 256 << 20, true},
    [LOAD_CPU] = {"cpu", "operations", 0, false},
};

struct request {
    struct load_spec spec;
    bool has_kind, reads;
};

static bool set_kind(struct request *request, const char *name, struct error *err)
{
    for (enum load_kind kind = 0; kind < COUNT_OF(kinds) && !request->has_kind; kind++) {
        if (same(name, kinds[kind].name)) {
            request->spec.kind = kind;
            return request->has_kind = true;
        }
    }
    return FAIL(err, STATUS_USAGE, "'%s' cannot stand here. Give one kind: cache, bandwidth or cpu",
                name);
}

static bool complete(struct request *request, struct error *err)
{
    struct load_spec *spec = &request->spec;

    if (!request->has_kind)
        return FAIL(err, STATUS_USAGE, "the kind is missing. Give cache, bandwidth or cpu");
    if (request->reads && spec->writes)
        return FAIL(err, STATUS_USAGE, "--read contradicts --write. Leave one out");
    if (spec->kind == LOAD_CPU && (spec->size_bytes || request->reads || spec->writes))
        return FAIL(err, STATUS_USAGE,
                    "the cpu load uses no memory. Leave out --size, --read and --write");
    spec->writes |= kinds[spec->kind].writes && !request->reads;
    spec->size_bytes = spec->size_bytes ? spec->size_bytes : kinds[spec->kind].size_bytes;
    return true;
}

static bool set_value(struct load_spec *spec, int key, const char *value, struct error *err)
{
    if (key == KEY_SIZE)
        return parse_size(value, &spec->size_bytes, err) &&
               (spec->size_bytes >= 4096 ||
                FAIL(err, STATUS_USAGE, "'%s' is too small. The least is 4K", value));

    const bool ok = key == KEY_WORK       ? parse_count(value, &spec->work, err)
                    : key == KEY_DURATION ? parse_duration(value, &spec->duration_ns, err)
                                          : parse_percent(value, &spec->intensity, err);
    return ok && ((key == KEY_WORK       ? spec->work > 0
                   : key == KEY_DURATION ? spec->duration_ns > 0
                                         : spec->intensity >= 0.01) ||
                  FAIL(err, STATUS_USAGE, "'%s' is too little. Give more, or leave it out", value));
}

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct request *request = state->input;
    struct error err;

    if (key == KEY_READ || key == KEY_WRITE)
        *(key == KEY_READ ? &request->reads : &request->spec.writes) = true;
    else if (key != ARGP_KEY_ARG && key != ARGP_KEY_END && (key < KEY_SIZE || key > KEY_DURATION))
        return ARGP_ERR_UNKNOWN;
    else if (key == ARGP_KEY_ARG ? !set_kind(request, value, &err)
                                 : key == ARGP_KEY_END && !complete(request, &err))
        argp_failure(state, STATUS_USAGE, 0, "%s", err.message);
    else if (key >= KEY_SIZE && key <= KEY_DURATION && !set_value(&request->spec, key, value, &err))
        argp_failure(state, STATUS_USAGE, 0, "--%s: %s", options[key - KEY_SIZE].name, err.message);
    return 0;
}

static volatile sig_atomic_t stop;

static void on_signal(int number)
{
    stop = number;
}

struct conclusion command_load(const struct command *command)
{
    static const struct argp argp = {
        options, parse_option, "cache|bandwidth|cpu",
        .doc = "Be a co-runner of known pressure, or a victim with a fixed amount of work.\v"
               "cache chases pointers at random, bandwidth streams through memory, and cpu only "
               "computes. It prints 'ready' once its memory is touched, and its rate when it ends, "
               "at SIGTERM or SIGINT too."};
    struct request request = {.spec.intensity = 1};
    struct load_state load;
    struct error err;

    argp_parse(&argp, command->argc, command->argv, 0, NULL, &request);
    if (!load_prepare(&load, request.spec, &err))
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
