#include "cli/profile_options.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/net.h"
#include "base/quantity.h"

static bool set_cpus(struct arena *arena, void *field, const char *value, struct error *err)
{
    struct cpuset *cpus = field;

    *cpus = cpuset_parse(arena, value);
    return cpus->count ||
           FAIL(err, STATUS_USAGE, "'%s' is no list of CPUs. Write one like 0-3,8", value);
}

static bool set_depth(IGNORED struct arena *arena, void *field, const char *value,
                      struct error *err)
{
    uint64_t depth;

    if (!parse_count(value, &depth, err))
        return false;
    *(size_t *)field = (size_t)depth;
    return true;
}

static bool set_threshold(IGNORED struct arena *arena, void *field, const char *value,
                          struct error *err)
{
    struct viewing *viewing = field;

    viewing->threshold_given = true;
    return parse_percent(value, &viewing->limits.threshold, err);
}

static bool set_readable(IGNORED struct arena *arena, void *field, const char *value,
                         struct error *err)
{
    *(const char **)field = value;
    return access(value, R_OK) == 0 || FAIL(err, STATUS_FAILED, "cannot read '%s': %s. %s", value,
                                            strerror(errno), errno_remedy(errno, "Check the path"));
}

#define AT(field) offsetof(struct viewing, field)

const struct option_def viewing_options[] = {
    OPTIONS_HEADING("Which samples are shown:"),
    {"workload", 0, "NAME", OPTION_TEXT, AT(options.workload),
     .doc = "Show only the samples of this workload"},
    {"event", 0, "NAME", OPTION_TEXT, AT(options.event),
     .doc = "Show only the samples of this event"},
    {"cpu", 0, "CPUS", OPTION_OTHER, AT(options.cpus),
     "Show only the samples on these CPUs, like 0-3,8", .set = set_cpus},
    {"depth", 0, "N", OPTION_OTHER, AT(limits.depth), "Show N levels of callers (default: 4)",
     .set = set_depth},
    {"threshold", 0, "PERCENT", OPTION_OTHER, 0,
     "Leave out shares below PERCENT (default: 0.5, or none in the flat view)",
     .set = set_threshold},
    OPTIONS_HEADING("Where symbols come from:"),
    {"sysroot", 0, "DIR", OPTION_OTHER, AT(options.sysroot),
     "Look for the recorded machine's files in DIR", .set = set_readable},
    {"kallsyms", 0, "FILE", OPTION_OTHER, AT(options.kallsyms),
     "Take FILE for the recorded machine's /proc/kallsyms", .set = set_readable},
    {"debuginfod", 0, NULL, OPTION_FLAG, AT(options.debuginfod),
     .doc = "Fetch symbols from the servers in DEBUGINFOD_URLS"},
    {0},
};

struct viewing viewing_defaults(struct arena *arena)
{
    return (struct viewing){arena, .limits = {.depth = 4, .threshold = 0.005}};
}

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
