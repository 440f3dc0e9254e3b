#include "cli/inquiry.h"

#include <poll.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/units.h"
#include "machine/affinity.h"
#include "run/process/signals.h"
#include "why/proof.h"
#include "why/verdict.h"
#include "why/watch.h"

/* With --pause, it watches for one of so many parts of the time, and pauses in the others. */
enum {
    DURATION_OVER_WATCH = 5
};

int64_t inquiry_watch_ns(const struct inquiry *q)
{
    return q->pauses.pids.count ? q->duration_ns / DURATION_OVER_WATCH : q->duration_ns;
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
    bool goes_on = watch_until(q, watch, clock_now() + inquiry_watch_ns(q));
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

bool inquiry_conduct(struct inquiry *q, const struct caller *caller, struct error *err)
{
    q->signals = signals_take_over();
    if (!why_printer_open(&q->printer, err)) {
        fd_close(&q->signals);
        return false;
    }
    leave_victims_cpus(q->victims);
    if (q->pauses.pids.count)
        report_pauses(q, caller);
    else
        report_spans(q);
    fd_close(&q->signals);
    return why_printer_close(&q->printer, signals_ending_pending, err);
}
