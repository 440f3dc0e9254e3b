#include "cli/profile_options.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/net.h"
#include "base/quantity.h"

enum {
    KEY_WORKLOAD = 512,
    KEY_EVENT,
    KEY_CPU,
    KEY_DEPTH,
    KEY_THRESHOLD,
    KEY_SYSROOT,
    KEY_KALLSYMS,
    KEY_DEBUGINFOD
};

static const struct argp_option options[] = {
    {"workload", KEY_WORKLOAD, "NAME", 0, "Only this workload's samples", 0},
    {"event", KEY_EVENT, "NAME", 0, "Only this event's", 0},
    {"cpu", KEY_CPU, "CPUS", 0, "Only those on these CPUs, like 0-3,8", 0},
    {"depth", KEY_DEPTH, "N", 0, "How many levels of callers (default: 4)", 0},
    {"threshold", KEY_THRESHOLD, "PERCENT", 0,
     "Leave out smaller shares (default: 0.5; flat shows all)", 0},
    {"sysroot", KEY_SYSROOT, "DIR", 0, "Where the recorded machine's files are", 0},
    {"kallsyms", KEY_KALLSYMS, "FILE", 0, "A copy of its /proc/kallsyms", 0},
    {"debuginfod", KEY_DEBUGINFOD, NULL, 0, "Fetch symbols from the servers in DEBUGINFOD_URLS", 0},
    {0},
};

static bool set(struct viewing *v, int key, const char *value, struct error *err)
{
    uint64_t depth = 0;

    switch (key) {
    case KEY_WORKLOAD:
    case KEY_EVENT:
        *(key == KEY_EVENT ? &v->options.event : &v->options.workload) = value;
        return true;
    case KEY_CPU:
        v->options.cpus = cpuset_parse(v->arena, value);
        return v->options.cpus.count ||
               FAIL(err, STATUS_USAGE, "'%s' is no list of CPUs. Write one like 0-3,8", value);
    case KEY_DEPTH:
        v->limits.depth = parse_count(value, &depth, err) ? (size_t)depth : SIZE_MAX;
        return v->limits.depth != SIZE_MAX;
    case KEY_DEBUGINFOD:
        return v->options.debuginfod = true;
    case KEY_THRESHOLD:
        v->threshold_given = true;
        return parse_percent(value, &v->limits.threshold, err);
    default:
        *(key == KEY_SYSROOT ? &v->options.sysroot : &v->options.kallsyms) = value;
        return access(value, R_OK) == 0 ||
               FAIL(err, STATUS_FAILED, "cannot read '%s': %s. %s", value, strerror(errno),
                    errno_remedy(errno, "Check the path"));
    }
}

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct viewing *viewing = state->input;
    struct error err;

    if (key == ARGP_KEY_INIT)
        viewing->limits = (struct view_limits){.depth = 4, .threshold = 0.005};
    if (key < KEY_WORKLOAD || key > KEY_DEBUGINFOD)
        return ARGP_ERR_UNKNOWN;
    if (!set(viewing, key, value, &err))
        argp_failure(state, (int)err.status, 0, "--%s: %s", options[key - KEY_WORKLOAD].name,
                     err.message);
    return 0;
}

const struct argp viewing_argp = {options, .parser = parse_option};

int source_open(const char *source, struct error *err)
{
    if (after_prefix(source, "listen:"))
        return net_accept(after_prefix(source, "listen:"), err);

    const int fd = same(source, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(source, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        error_set(err, STATUS_FAILED, "cannot read '%s': %s. %s", source, strerror(errno),
                  errno_remedy(errno, "Check the path"));
    return fd;
}
