/* `perfgroup top`. A group is run by a second perfgroup, whose recording comes through a pipe. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "cli/profile_options.h"
#include "output/destination.h"
#include "output/screen.h"
#include "run/process/signals.h"

enum {
    PLAIN_LINES = 24
};

struct top {
    struct viewing viewing;
    const char *source;
    struct strings for_run;
    bool accumulates, callers;
    int64_t refresh_ns;

    struct profile *profile;
    struct screen *screen; /* NULL for plain frames */
    pid_t runner;
    int report; /* that the runner writes */
    int signal;
    bool quitting;
};

#define AT(field) offsetof(struct top, field)

static const struct option_def own_options[] = {
    {"accumulate", 0, NULL, OPTION_FLAG, AT(accumulates),
     .doc = "Show all samples so far, and not just the recent ones (key: a)"},
    {"callers", 0, NULL, OPTION_FLAG, AT(callers), .doc = "Show each function's callers (key: c)"},
    {"refresh", 0, "T", OPTION_DURATION, AT(refresh_ns),
     .doc = "Draw a frame every T (default: 1s)"},
    {0},
};

/* These are passed on to the second perfgroup. */
static const char *const run_option_names[] = {
    "cpu-list", "file",      "pid",         "match",         "cgroup",
    "unit",     "container", "system",      "names",         "until",
    "duration", "sample",    "sample-freq", "sample-period", "call-graph"};

static const struct option_def *run_options(struct arena *arena)
{
    const struct strings names = {(const char **)run_option_names, COUNT_OF(run_option_names)};
    struct option_def *table = NULL;
    size_t count = 0;

    APPEND(arena, table, count, OPTIONS_HEADING("What is run or watched:"));
    for (const struct option_def *o = option_defs; o->doc; o++)
        if (o->name && strings_have(names, o->name))
            APPEND(arena, table, count,
                   {o->name, o->letter, o->argument, OPTION_OTHER, .doc = o->doc});
    APPEND(arena, table, count, {0});
    return table;
}

static bool read_request(const struct command *command, struct top *top, struct error *err)
{
    struct arena *arena = command->arena;
    const struct strings passed = {(const char **)run_option_names, COUNT_OF(run_option_names)};
    const struct syntax syntax = {
        {own_options, run_options(arena), viewing_options},
        "-- COMMAND [ARG...] [-- ...]\n-p PIDS\nSOURCE",
        "Show the hottest functions of each workload, live.\vIt prints the totals when it ends.",
        .takes_commands = true};
    struct arguments arguments;

    if (!arguments_read(command, &syntax, top, &arguments, err))
        return false;
    if (top->refresh_ns < 10 * MILLISECOND)
        return FAIL(err, STATUS_USAGE, "--refresh: give a duration of at least 10ms, like 500ms");
    FOR_EACH_USE (use, arguments.uses)
        if (strings_have(passed, use->option->name))
            strings_add(arena, &top->for_run, option_use_word(arena, use));
    if (arguments.commands.count)
        strings_add(arena, &top->for_run, "--");
    for (size_t i = 0; i < arguments.commands.count; i++)
        strings_add(arena, &top->for_run, arguments.commands.at[i]);
    if (arguments.operands.count != (top->for_run.count ? 0 : 1))
        return FAIL(
            err, STATUS_USAGE,
            "top takes either commands after '--' or processes to watch, or a recording. Give one");
    top->source = arguments.operands.count ? arguments.operands.at[0] : NULL;
    return true;
}

static int start_runner(const struct command *command, struct top *top, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings words =
        strings_split(&scratch, "perfgroup --quiet --record - --call-graph", ' ');
    int ends[2];

    for (size_t i = 0; i < top->for_run.count; i++)
        strings_add(&scratch, &words, arena_strdup(&scratch, top->for_run.at[i]));
    strings_add(&scratch, &words, NULL);
    top->report = memfd_create("report", MFD_CLOEXEC);
    if (top->report < 0 || pipe2(ends, O_CLOEXEC) != 0 || (top->runner = fork()) < 0) {
        error_set(err, STATUS_FAILED, "cannot start the run: %s. Check ulimit -n and -u",
                  strerror(errno));
        return -1;
    }
    if (top->runner == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        caller_restore_signals(command->caller);
        fcntl(top->report, F_SETFL, O_APPEND);
        dup2(ends[1], STDOUT_FILENO);
        dup2(top->report, STDERR_FILENO);
        execve("/proc/self/exe", (char *const *)words.at, command->environment);
        _exit(STATUS_FAILED);
    }
    close(ends[1]);
    return ends[0];
}

static void draw(const struct top *top)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(frame);
    const struct profile *profile =
        top->accumulates ? top->profile : profile_since_mark(&scratch, top->profile);
    struct view_limits limits = top->viewing.limits;
    size_t channels = 0;

    for (size_t c = 0; c < profile->count; c++)
        channels += profile->channels[c] != NULL;

    const size_t room =
        (top->screen ? screen_lines(top->screen) : PLAIN_LINES) / (channels ? channels : 1);
    limits.lines = room > 4 ? room - 3 : 1;
    limits.threshold = top->viewing.threshold_given ? limits.threshold : 0;
    fprintf(frame.stream, "perfgroup top: %s samples, %ju lost%s\n",
            top->accumulates ? "all" : "recent", (uintmax_t)top->profile->lost,
            top->screen ? "    a: all or recent, c: callers, q: quit" : "");
    (top->callers ? view_callers : view_flat)(frame.stream, profile, limits);
    buffer_end(&frame);
    if (top->screen) {
        screen_show(top->screen, frame.bytes);
    } else {
        puts(frame.bytes);
        fflush(stdout);
    }
}

static void take_requests(struct top *top, int signals)
{
    struct signal_event event;
    bool quits = false;

    if (top->screen) {
        for (int key; (key = screen_key(top->screen));) {
            quits |= key == 'q';
            top->accumulates ^= key == 'a';
            top->callers ^= key == 'c';
            draw(top);
        }
    }
    while (signals_next(signals, &event))
        if (signal_ends(event.number) || event.number == SIGPIPE)
            top->signal = event.number;
    if ((quits || top->signal) && !top->quitting && top->runner)
        kill(top->runner, SIGTERM);
    top->quitting |= quits || top->signal;
}

static struct screen *open_screen(void)
{
    struct error err;

    if (!screen_is_possible())
        return NULL;

    struct screen *screen = screen_open(&err);
    if (!screen)
        fprintf(stderr, "perfgroup: warning: the frames are plain: %s\n", err.message);
    return screen;
}

static bool watch(struct top *top, int fd, int signals, struct error *err)
{
    enum perfdata_progress progress = PERFDATA_MORE;
    int64_t due_ns = clock_now() + top->refresh_ns;

    top->screen = open_screen();
    if (top->screen)
        draw(top);
    /* A runner is read to its end, so that the totals are whole. */
    while (progress == PERFDATA_MORE && (!top->quitting || top->runner)) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 20) > 0)
            progress = perfdata_read(&top->profile->reader, fd, err);
        take_requests(top, signals);
        if (clock_now() >= due_ns) {
            draw(top);
            profile_mark(top->profile);
            due_ns = clock_now() + top->refresh_ns;
        }
    }
    if (top->screen)
        screen_close(top->screen);
    return progress != PERFDATA_FAILED;
}

/* Passes on its report, and the workloads' standard error. */
static enum status end_runner(struct top *top)
{
    char bytes[4096];
    int status = 0;

    waitpid(top->runner, &status, 0);
    for (off_t at = 0, got; (got = pread(top->report, bytes, sizeof bytes, at)) > 0; at += got)
        fd_write_all(STDERR_FILENO, bytes, (size_t)got);
    fd_close(&top->report);
    return WIFEXITED(status) ? (enum status)WEXITSTATUS(status)
           : top->quitting   ? STATUS_OK
                             : STATUS_FAILED;
}

static struct conclusion perform(const struct command *command, struct top *top)
{
    SCOPED_BUFFER(totals);
    struct error err;
    int fd = top->source ? source_open(top->source, &err) : start_runner(command, top, &err);

    if (fd < 0)
        return conclusion_of(&err);

    SCOPED_FD signals = signals_take_over();
    bool ok = watch(top, fd, signals, &err);
    fd_close(&fd);

    const enum status status = top->runner ? end_runner(top) : STATUS_OK;
    if (!ok && status != STATUS_OK)
        return (struct conclusion){.status = status, .signal = top->signal};
    view_flat(totals.stream, top->profile, top->viewing.limits);
    page_warnings((struct page){totals.stream, false},
                  profile_warnings(command->arena, top->profile));
    ok = destination_write(&totals, NULL, &err) && ok;
    return (struct conclusion){ok ? status : err.status, top->signal, ok ? (struct error){0} : err};
}

struct conclusion command_top(const struct command *command)
{
    struct top top = {.viewing = viewing_defaults(command->arena), .refresh_ns = SECOND};
    struct error err;

    top.viewing.options.stacks = true;
    if (!read_request(command, &top, &err))
        return conclusion_of(&err);
    top.profile =
        profile_new(top.source ? top.source : "the run's recording", top.viewing.options, &err);

    const struct conclusion conclusion = top.profile ? perform(command, &top) : conclusion_of(&err);
    profile_free(top.profile);
    return conclusion;
}
