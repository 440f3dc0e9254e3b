/* `perfgroup why`. */
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "cli/arguments.h"
#include "machine/affinity.h"
#include "output/print.h"
#include "report/why/printer.h"
#include "run/process/signals.h"
#include "switchback/pace.h"
#include "why/proof.h"
#include "why/verdict.h"
#include "why/watch.h"

#define DEFAULT_DURATION (10 * SECOND)
#define DEFAULT_DURATION_WITH_PAUSES (30 * SECOND)
#define DEFAULT_PERIOD SECOND

/* The kernel counts a thread's CPU time at its ticks, which shorter spans would show. */
#define SHORTEST_SPAN (100 * MILLISECOND)
#define SHORTEST_PERIOD (40 * MILLISECOND)

/* With --pause, it watches for one of so many parts of the time, and pauses in the others. */
enum {
    DURATION_OVER_WATCH = 5
};

struct inquiry {
    struct strings named; /* by the options of targets, which are read from their uses */
    int64_t duration_ns, interval_ns;
    struct trial_request pauses;
    struct why_printer printer;

    struct victims victims;
    struct pause_trial trial;
    int signals;
    int signal; /* that has asked it to end, or 0 */
};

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

static int64_t watch_time_ns(const struct inquiry *q)
{
    return q->pauses.pids.count ? q->duration_ns / DURATION_OVER_WATCH : q->duration_ns;
}

static bool settle_pauses(struct arena *arena, struct inquiry *q, struct error *err)
{
    const int64_t room_ns = q->duration_ns - watch_time_ns(q);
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

        const char *key = option_key(arena, use->option);
        const struct strings values =
            strings_split(arena, use->value, same(key, "pid") ? ',' : '\0');
        for (size_t i = 0; i < values.count; i++)
            if (!victims_add(arena, victims, command->environment,
                             (struct target){.key = key, .value = values.at[i]}, err))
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

/* So that it is no neighbour itself, where it has the choice. */
static void leave_victims_cpus(struct victims victims)
{
    SCOPED_ARENA(scratch);
    struct cpuset cpus = affinity_get(&scratch, 0);

    for (size_t i = 0; i < victims.count; i++)
        cpus = cpuset_without(&scratch, cpus, victim_allowed_cpus(&scratch, &victims.at[i]));
    if (cpus.count)
        affinity_set(cpus);
}

static bool all_have_ended(struct victims victims)
{
    for (size_t i = 0; i < victims.count; i++)
        if (!victim_has_ended(&victims.at[i]))
            return false;
    return true;
}

/* Sleeps until that time, or less. False if it is not to go on. */
static bool await(struct inquiry *q, int64_t until_ns)
{
    const struct timespec timeout = timespec_of(MIN(MAX(until_ns - clock_now(), 0), SHORTEST_SPAN));
    struct signal_event event;

    ppoll(&(struct pollfd){.fd = q->signals, .events = POLLIN}, 1, &timeout, NULL);
    while (signals_next(q->signals, &event)) {
        if (signal_ends(event.number))
            q->signal = event.number;
        if (event.number == SIGTSTP && !q->printer.screen) {
            pause_trial_break_off(&q->trial);
            signals_suspend(event);
        }
    }
    return !q->signal && !why_printer_is_done(&q->printer) && !all_have_ended(q->victims);
}

static bool watch_until(struct inquiry *q, struct watch *watch, int64_t end_ns)
{
    while (clock_now() < end_ns) {
        const int64_t due_ns = watch_step(watch);

        if (!await(q, MIN(due_ns, end_ns)))
            return false;
    }
    return true;
}

static void report(struct arena *arena, struct inquiry *q, struct why *why)
{
    verdicts_add(arena, q->victims, why);
    why_printer_put(&q->printer, why);
}

/* A last interval that is too short to say anything does not take the place of a whole one. */
static void report_spans(struct inquiry *q)
{
    struct watch *watch = watch_open(q->victims);
    const int64_t began_ns = clock_now();
    const int64_t interval_ns = q->interval_ns ? q->interval_ns : q->duration_ns;

    for (bool goes_on = true; goes_on;) {
        SCOPED_ARENA(scratch);
        const int64_t next_ns = ((clock_now() - began_ns) / interval_ns + 1) * interval_ns;

        goes_on = watch_until(q, watch, began_ns + MIN(next_ns, q->duration_ns)) &&
                  next_ns < q->duration_ns;

        struct why why = watch_explain(&scratch, watch);
        if (!q->printer.count || 2 * why.wall_ns >= SHORTEST_SPAN)
            report(&scratch, q, &why);
    }
    watch_close(watch);
}

static void report_pauses(struct inquiry *q, const struct caller *caller)
{
    SCOPED_ARENA(scratch);
    struct watch *watch = watch_open(q->victims);
    const int64_t end_ns = clock_now() + q->duration_ns;
    bool goes_on = watch_until(q, watch, clock_now() + watch_time_ns(q));
    struct why why = watch_explain(&scratch, watch);

    /* The trace would slow the two kinds of period unequally. */
    watch_stop(watch);
    if (goes_on)
        fprintf(stderr,
                "perfgroup: pausing for %s at a time, or twice that, for the next %s at most\n",
                format_duration(&scratch, (double)q->pauses.period_ns),
                format_time_span(&scratch, (double)(end_ns - clock_now()) / SECOND));

    /* However busy the machine is, a pause must end on time. */
    caller_outrank(caller, 0);
    while (goes_on) {
        const int64_t due_ns = pause_trial_step(&q->trial, end_ns);

        goes_on = due_ns != NEVER && await(q, due_ns);
    }
    pause_trial_break_off(&q->trial);
    caller_restore_priority(caller);
    proof_add(&scratch, &q->trial, &why);
    report(&scratch, q, &why);
    watch_close(watch);
}

static bool inquire(const struct command *command, struct inquiry *q, struct error *err)
{
    if (!prepare(command, q, err))
        return false;

    q->signals = signals_take_over();
    if (!why_printer_open(&q->printer, err))
        return false;
    leave_victims_cpus(q->victims);
    if (q->pauses.pids.count)
        report_pauses(q, command->caller);
    else
        report_spans(q);
    return why_printer_close(&q->printer, signals_ending_pending, err);
}

struct conclusion command_why(const struct command *command)
{
    struct inquiry inquiry = {.signals = -1};
    struct error err;
    const bool ok = inquire(command, &inquiry, &err);

    pause_trial_close(&inquiry.trial);
    victims_free(inquiry.victims);
    fd_close(&inquiry.signals);
    return ok ? (struct conclusion){.signal = inquiry.signal} : conclusion_of(&err);
}
