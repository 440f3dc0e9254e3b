#include "slurm/job_array.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "analysis/summarize.h"
#include "analysis/summary.h"
#include "base/file.h"
#include "base/shell.h"
#include "run/process/signals.h"
#include "slurm/memory.h"
#include "study/reading.h"
#include "study/schedule.h"

/* The controller is shared by a whole site, so it is asked ever more rarely. */
#define SHORTEST_PAUSE (500 * MILLISECOND)
#define LONGEST_PAUSE (30 * SECOND)

struct share {
    uint32_t index;
    const char *journal;
    off_t seen; /* how much of it has been counted */
};

struct job_array {
    struct arena *arena;
    const struct design *design;
    struct slurm *slurm;
    const struct study_observer *observer;
    int signals;
    struct conclusion conclusion;
    struct share *shares; /* that lacked anything at the start */
    size_t count;
    uint64_t done, total; /* runs */
    struct map earlier;   /* the attempts from before the start */
    struct strings said;
};

PRINTF_LIKE(2, 3) static void say_once(struct job_array *c, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list args;

    va_start(args, format);
    const char *text = arena_vprintf(&scratch, format, args);
    va_end(args);
    if (!strings_have(c->said, text))
        c->observer->say(c->observer->context, text);
    strings_include(c->arena, &c->said, text);
}

static struct design share_of(const struct design *design, uint64_t index)
{
    struct design share = *design;

    share.options.shard.index = index;
    return share;
}

static uint64_t count_new_lines(struct share *share)
{
    SCOPED_FD fd = open(share->journal, O_RDONLY | O_CLOEXEC);
    char block[64 * 1024];
    uint64_t lines = 0;

    for (ssize_t got; (got = pread(fd, block, sizeof block, share->seen)) > 0; share->seen += got)
        for (ssize_t i = 0; i < got; i++)
            lines += block[i] == '\n';
    return lines;
}

static bool owes_profiles(const struct design *design, const struct results *results)
{
    for (size_t mix = 0; mix < design->mix_count; mix++)
        if (schedule_owes_profile(design, results, mix))
            return true;
    return false;
}

static bool take_stock(struct job_array *c, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct results results = results_new(&scratch);

    if (!folder_read(c->design->options.folder, &results, err))
        return false;

    const struct map done = schedule_done(&scratch, c->design, &results);
    for (size_t i = 0; i < results.runs.timed.count; i++)
        map_add(c->arena, &c->earlier, text_key(results.runs.timed.at[i]->attempt_id));
    for (uint32_t index = 1; index <= c->design->options.shard.count; index++) {
        const struct design design = share_of(c->design, index);
        const uint64_t runs = schedule_count(&design, &done);
        struct share share = {index, journal_path(c->arena, &design.options), 0};

        if (!runs && !owes_profiles(&design, &results))
            continue;
        count_new_lines(&share);
        APPEND(c->arena, c->shares, c->count, share);
        c->total += runs;
    }
    return true;
}

/* sbatch may have timed out after the controller took the job. */
static bool arrived_anyway(struct job_array *c, size_t jobs_before, bool *began, struct error *err)
{
    struct slurm_queue queue;

    if (!slurm_look(c->arena, c->slurm, &queue, &(struct error){0})) {
        *began = true;
        return FAIL_WITHIN(err, "the job may be in the queue or not. --resume finds out");
    }
    if (queue.jobs.count <= jobs_before)
        return FAIL_WITHIN(err,
                           "nothing was submitted. Check the options of --slurm, which follow "
                           "perfgroup's own --exclusive --nodes=1%s%s",
                           c->slurm->memory ? " " : "", c->slurm->memory ? c->slurm->memory : "");
    say_once(c, "warning: the job is in the queue, in spite of this: %s", err->message);
    return true;
}

static bool submit(struct job_array *c, bool *began, struct error *err)
{
    struct slurm_queue queue;
    struct number_list tasks = {0};

    if (!slurm_look(c->arena, c->slurm, &queue, err) || !take_stock(c, err))
        return false;
    *began = queue.jobs.count > 0;
    if (*began)
        say_once(c, "following job %s, which is still at work on this study with its own options",
                 strings_join(c->arena, queue.jobs, ", "));
    for (size_t i = 0; i < c->count; i++)
        if (!map_has(&queue.tasks, NUMBER_KEY(c->shares[i].index)))
            APPEND(c->arena, tasks.at, tasks.count, c->shares[i].index);
    if (!tasks.count || signals_ending_pending())
        return true;
    c->slurm->memory = slurm_memory_option(c->arena, c->slurm);
    if (slurm_submit(c->arena, c->slurm, tasks, err))
        say_once(c, "submitted job %s, for shard%s %s of %zu", c->slurm->job, plural(tasks.count),
                 ranges_format(c->arena, tasks), (size_t)c->design->options.shard.count);
    else if (!arrived_anyway(c, queue.jobs.count, began, err))
        return false;
    return *began = true;
}

/* Gives a signal that asks perfgroup to end, or 0. */
static int pause_for(struct job_array *c, int64_t ns)
{
    const struct timespec time = timespec_of(ns);
    struct signal_event event;

    /* The last helper's SIGCHLD is still pending, so one pass comes before the wait. */
    for (bool waited = false;; waited = true) {
        while (signals_next(c->signals, &event)) {
            if (signal_ends(event.number))
                return event.number;
            if (event.number == SIGUSR1)
                c->observer->asked(c->observer->context);
            if (event.number == SIGTSTP)
                signals_suspend(event);
        }
        if (waited)
            return 0;
        ppoll(&(struct pollfd){.fd = c->signals, .events = POLLIN}, 1, &time, NULL);
    }
}

static void follow(struct job_array *c)
{
    const int64_t start_ns = clock_now();

    for (int64_t pause_ns = 0; !(c->conclusion.signal = pause_for(c, pause_ns));) {
        SCOPED_ARENA(scratch);
        struct slurm_queue queue;
        struct error err;

        if (slurm_look(&scratch, c->slurm, &queue, &err) && !queue.jobs.count)
            return;
        if (!queue.jobs.count && !signals_ending_pending())
            say_once(c, "warning: Slurm does not answer, and is asked again: %s", err.message);
        if (queue.obstacle)
            say_once(c, "a task cannot start yet. Slurm's reason: %s", queue.obstacle);
        for (size_t i = 0; i < c->count; i++)
            c->done += count_new_lines(&c->shares[i]);
        c->observer->progress(c->observer->context, MIN(c->done, c->total), c->total);
        pause_ns = MIN(MAX((clock_now() - start_ns) / 20, SHORTEST_PAUSE), LONGEST_PAUSE);
    }
}

/* Waits for the tasks to end, so that the summary is final. Another SIGINT skips that. */
static bool cancel(struct job_array *c, struct error *err)
{
    struct slurm_queue queue;

    if (!slurm_look(c->arena, c->slurm, &queue, err) || !slurm_cancel(c->slurm, queue.jobs, err))
        return FAIL_WITHIN(err, "the tasks may still run. Try: scancel %s",
                           c->slurm->job ? c->slurm->job : "JOB");
    if (queue.jobs.count)
        say_once(c, "cancelled job %s", strings_join(c->arena, queue.jobs, ", "));
    while (queue.jobs.count && pause_for(c, SHORTEST_PAUSE) != SIGINT)
        slurm_look(c->arena, c->slurm, &queue, &(struct error){0});
    return true;
}

static void quote_log(struct job_array *c, uint32_t task)
{
    const char *log =
        c->slurm->job ? slurm_log(c->arena, c->design->options.folder, c->slurm->job, task) : NULL;
    const char *end = log ? file_tail(c->arena, log) : NULL;

    if (!end)
        return;
    say_once(c, "%s ends:", log);

    const struct strings lines = strings_split(c->arena, end, '\n');
    for (size_t i = 0; i < lines.count; i++)
        c->observer->say(c->observer->context, arena_printf(c->arena, "  | %s", lines.at[i]));
}

/* A share whose workloads failed has done its job, and the summary tells of that. */
static bool check_finished(struct job_array *c, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct results results = results_new(&scratch);
    struct number_list unfinished = {0};

    if (!folder_read(c->design->options.folder, &results, err))
        return false;

    const bool failures = summary_of(&scratch, &results).failure_count > 0;
    const struct map settled = failures ? schedule_tried(&scratch, c->design, &results, &c->earlier)
                                        : schedule_done(&scratch, c->design, &results);
    for (size_t i = 0; i < c->count; i++) {
        const struct design design = share_of(c->design, c->shares[i].index);

        if (schedule_count(&design, &settled) || (!failures && owes_profiles(&design, &results)))
            APPEND(&scratch, unfinished.at, unfinished.count, c->shares[i].index);
    }
    if (!unfinished.count)
        return true;
    quote_log(c, unfinished.at[0]);
    return FAIL(
        err, STATUS_FAILED,
        "shard%s %s ended unfinished; the tasks' logs say why. To go on: perfgroup study --resume "
        "--results %s",
        plural(unfinished.count), ranges_format(&scratch, unfinished),
        shell_quoted(&scratch, c->design->options.folder));
}

static bool see_through(struct job_array *c, bool *began, struct error *err)
{
    if (c->signals < 0)
        return FAIL(err, STATUS_FAILED, "cannot wait for signals: %s. Check ulimit -n",
                    strerror(errno));
    if (!submit(c, began, err))
        return false;
    follow(c);
    if (c->conclusion.signal != SIGHUP)
        return c->conclusion.signal ? cancel(c, err) : check_finished(c, err);
    say_once(c, "the tasks go on, and --resume follows them again");
    return true;
}

struct conclusion cluster_study(struct arena *arena, const struct design *design,
                                struct slurm *slurm, const struct study_observer *observer,
                                bool *began)
{
    SCOPED_FD signals = signals_take_over();
    struct job_array c = {arena, design, slurm, observer, .signals = signals};
    struct error err;

    if (see_through(&c, began, &err))
        return c.conclusion;
    return (struct conclusion){
        err.status, c.conclusion.signal ? c.conclusion.signal : signals_take_ending(), err};
}
