/* The command line of `perfgroup why`. */
#include <sys/param.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/arguments.h"
#include "cli/inquiry.h"
#include "output/print.h"
#include "switchback/pace.h"

#define DEFAULT_DURATION (10 * SECOND)
#define DEFAULT_DURATION_WITH_PAUSES (30 * SECOND)
#define DEFAULT_PERIOD SECOND
#define SHORTEST_PERIOD (40 * MILLISECOND)

#define AT(field) offsetof(struct inquiry, field)

static const struct option_def options[] = {
    OPTIONS_HEADING("What is slow:"),
    {"pid", 'p', "PIDS", OPTION_LIST, AT(named),
     .doc = "These processes, each with its descendants"},
    {"match", 0, "REGEX", OPTION_LIST, AT(named), .doc = "The processes whose name matches"},
    {"match-full", 0, "REGEX", OPTION_LIST, AT(named),
     .doc = "The processes whose whole command line matches"},
    {"cgroup", 0, "PATH", OPTION_LIST, AT(named), .doc = "All that runs in a cgroup"},
    {"unit", 0, "NAME", OPTION_LIST, AT(named), .doc = "All that runs in a systemd unit"},
    {"container", 0, "NAME", OPTION_LIST, AT(named),
     .doc = "All that runs in a container of docker, podman or nerdctl"},

    OPTIONS_HEADING("Watching:"),
    {"duration", 0, "T", OPTION_DURATION, AT(duration_ns),
     .doc = "End after T (default: 10s; 30s with --pause; never with --interval)"},
    {"interval", 'I', "T", OPTION_DURATION, AT(interval_ns),
     .doc = "Report on every interval T; live, on a terminal"},
    {"output", 'o', "FILE", OPTION_PATH, AT(printer.path),
     .doc = "Write to FILE, in the format that its suffix suggests"},
    {"format", 0, "FORMAT", OPTION_FORMAT, AT(printer.format), "Write", .formats = WHY_FORMATS},

    OPTIONS_HEADING("Proving it:"),
    {"pause", 0, "PIDS", OPTION_WORDS, AT(pauses.pids),
     .doc = "Stop and continue just these processes in turns, and measure their slowdown"},
    {"period", 0, "T", OPTION_DURATION, AT(pauses.period_ns),
     .doc = "Make each turn last T (default: 1s, or less to fit the duration)"},
    {"progress", 0, "EVENT", OPTION_TEXT, AT(pauses.progress),
     .doc = "Count work by an event, or by io (default: instructions, io or CPU time)"},
    {0},
};

static const struct syntax syntax = {
    {options},
    .doc = "Name what is slowing a process that already runs: a neighbour, its own threads, its "
           "quota or the hypervisor.\vRoot gets exact causes, and other users an estimate. Nothing "
           "is changed without --pause, and the commands that it suggests are only printed.\n"
           "\n"
           "Example:\n"
           "  perfgroup why --unit nginx --duration 10s",
    .formats = WHY_FORMATS,
};

static bool settle_pauses(struct arena *arena, struct inquiry *q, struct error *err)
{
    const int64_t room_ns = q->duration_ns - inquiry_watch_ns(q);
    const int64_t fitting_ns = pause_trial_period_for(room_ns, ENOUGH_BLOCKS + 1);
    int64_t *period_ns = &q->pauses.period_ns;

    if (q->interval_ns)
        return FAIL(err, STATUS_USAGE, "--pause gives one result. Leave out --interval");
    if (!*period_ns)
        *period_ns = MAX(MIN(fitting_ns, DEFAULT_PERIOD), SHORTEST_PERIOD);
    if (*period_ns < SHORTEST_PERIOD)
        return FAIL(err, STATUS_USAGE, "--period: that is too short to measure. The least is 40ms");
    if (*period_ns > pause_trial_period_for(room_ns, 3))
        return FAIL(
            err, STATUS_USAGE,
            "--duration: that has no room for three blocks with periods of %s. Give at least %s",
            format_duration(arena, (double)*period_ns),
            format_time_span(arena, 9 * (double)*period_ns / SECOND));
    return true;
}

static bool settle_times(struct arena *arena, struct inquiry *q, struct error *err)
{
    if (!q->duration_ns)
        q->duration_ns = q->pauses.pids.count ? DEFAULT_DURATION_WITH_PAUSES
                         : q->interval_ns     ? NEVER
                                              : DEFAULT_DURATION;
    if (q->duration_ns < SHORTEST_SPAN || (q->interval_ns && q->interval_ns < SHORTEST_SPAN))
        return FAIL(err, STATUS_USAGE, "--%s: that is too short to measure. The least is 100ms",
                    q->duration_ns < SHORTEST_SPAN ? "duration" : "interval");
    if (q->pauses.pids.count)
        return settle_pauses(arena, q, err);
    return !(q->pauses.period_ns || q->pauses.progress) ||
           FAIL(err, STATUS_USAGE, "--%s is for --pause. Add that, or leave it out",
                q->pauses.progress ? "progress" : "period");
}

static bool find_victims(const struct command *command, struct option_uses uses,
                         struct victims *victims, struct error *err)
{
    struct arena *arena = command->arena;

    FOR_EACH_USE (use, uses) {
        if (use->option->offset != AT(named))
            continue;

        const struct target target = {.key = option_key(arena, use->option), .value = use->value};
        if (!victims_add(arena, victims, command->environment, target, err))
            return FAIL_WITHIN(err, "--%s", use->option->name);
    }
    return victims->count ||
           FAIL(err, STATUS_USAGE,
                "nothing is named. Say what is slow with --pid, --match, --unit or their like");
}

static bool prepare(const struct command *command, struct inquiry *q, struct error *err)
{
    struct arguments arguments;

    if (!arguments_read(command, &syntax, q, &arguments, err) ||
        !settle_times(command->arena, q, err) ||
        !print_settle_format(&q->printer.format, WHY_FORMATS, q->printer.path, NULL, err))
        return false;
    q->printer.repeats = q->interval_ns > 0;
    if (q->printer.repeats && q->printer.format == FORMAT_HTML)
        return FAIL(err, STATUS_USAGE,
                    "a page holds one report. Leave out --interval, or write JSON");
    if (access("/proc/self/schedstat", R_OK) != 0)
        return FAIL(err, STATUS_FAILED,
                    "this kernel does not count waits for a CPU. Use one with CONFIG_SCHED_INFO, "
                    "and mount /proc");
    caller_raise_limits(command->caller);
    return find_victims(command, arguments.uses, &q->victims, err) &&
           (!q->pauses.pids.count ||
            pause_trial_open(command->arena, &q->trial, q->pauses, q->victims, command->pmus, err));
}

struct conclusion command_why(const struct command *command)
{
    struct inquiry inquiry = {0};
    struct error err;
    const bool ok =
        prepare(command, &inquiry, &err) && inquiry_conduct(&inquiry, command->caller, &err);

    pause_trial_close(&inquiry.trial);
    victims_free(inquiry.victims);
    return ok ? (struct conclusion){.signal = inquiry.signal} : conclusion_of(&err);
}
