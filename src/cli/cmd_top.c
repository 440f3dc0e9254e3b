/* `perfgroup top`. A group is run by a second perfgroup, whose recording comes through a pipe. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/quantity.h"
#include "cli/commands.h"
#include "cli/profile_options.h"
#include "output/destination.h"
#include "output/screen.h"
#include "run/process/signals.h"

enum {
    PLAIN_LINES = 24
};

enum {
    KEY_ACCUMULATE = 256,
    KEY_CALLERS,
    KEY_REFRESH,
    KEY_FOR_RUN = 300
};

static const struct argp_option options[] = {
    {"accumulate", KEY_ACCUMULATE, NULL, 0,
     "Show all samples so far, and not just the recent ones (key: a)", 0},
    {"callers", KEY_CALLERS, NULL, 0, "Show each function's callers (key: c)", 0},
    {"refresh", KEY_REFRESH, "T", 0, "The time between frames (default: 1s)", 0},
    {.doc = "As for perfgroup run:"},
    {"cpu-list", 'c', "MAP", 0, "The workloads' CPUs", 0},
    {"file", 'f', "FILE", 0, "An experiment file", 0},
    {"pid", 'p', "PIDS", 0, "Watch processes that already run", 0},
    {"match", KEY_FOR_RUN, "REGEX", 0, "Watch those whose name matches", 0},
    {"system", KEY_FOR_RUN + 1, "LIST", 0, "Watch the whole machine, counting these events", 0},
    {"names", KEY_FOR_RUN + 2, "A,B", 0, "Name the workloads", 0},
    {"until", KEY_FOR_RUN + 3, "WHICH", 0, "Whose exit ends the run", 0},
    {"duration", KEY_FOR_RUN + 4, "T", 0, "End after this long", 0},
    {"sample", KEY_FOR_RUN + 5, "LIST", 0, "The events to sample", 0},
    {"sample-freq", KEY_FOR_RUN + 6, "N", 0, "Samples a second", 0},
    {"sample-period", KEY_FOR_RUN + 7, "N", 0, "Events between samples", 0},
    {"call-graph", KEY_FOR_RUN + 8, "HOW", OPTION_ARG_OPTIONAL,
     "Stacks by fp (the default) or dwarf", 0},
    {0},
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

static error_t parse_option(int key, char *value,
                            struct argp_state *state) /* NOLINT: argp's type */
{
    struct top *top = state->input;
    struct error err;

    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &top->viewing;
    top->accumulates |= key == KEY_ACCUMULATE;
    top->callers |= key == KEY_CALLERS;
    if (key == KEY_REFRESH &&
        (!parse_duration(value, &top->refresh_ns, &err) || top->refresh_ns < 10 * MILLISECOND))
        argp_failure(state, STATUS_USAGE, 0,
                     "--refresh: give a duration of at least 10ms, like 500ms");
    if (key == ARGP_KEY_ARG && !top->source) {
        top->source = value;
        return 0;
    }
    for (const struct argp_option *option = options; option->doc; option++) {
        if (option->name && option->key == key && (key < KEY_ACCUMULATE || key >= KEY_FOR_RUN))
            strings_add(
                top->viewing.arena, &top->for_run,
                arena_printf(top->viewing.arena, "--%s=%s", option->name, value ? value : "fp"));
        if (option->name && option->key == key)
            return 0;
    }
    return ARGP_ERR_UNKNOWN;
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

    for (int key; top->screen && (key = screen_key(top->screen));) {
        quits |= key == 'q';
        top->accumulates ^= key == 'a';
        top->callers ^= key == 'c';
        draw(top);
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
    const char *terminal = getenv("TERM");
    struct error err;

    if (!isatty(STDOUT_FILENO) || !terminal || same(terminal, "dumb"))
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
    static const struct argp_child children[] = {
        {.argp = &viewing_argp, .header = "As for perfgroup profile:", .group = 2}, {0}};
    static const struct argp argp = {
        options, parse_option, "-- COMMAND [ARG...] [-- ...]\n-p PIDS\nSOURCE",
        "Show the hottest functions of each workload, live.\vIt prints the totals when it ends.",
        .children = children};
    struct top top = {.viewing = {command->arena, .options.stacks = true}, .refresh_ns = SECOND};
    struct error err;
    int end = options_end(command);

    argp_parse(&argp, end, command->argv, 0, NULL, &top);
    for (; end < command->argc; end++)
        strings_add(command->arena, &top.for_run, command->argv[end]);
    if (!top.source == !top.for_run.count) {
        error_set(
            &err, STATUS_USAGE,
            "top takes either commands after '--' or processes to watch, or a recording. Give one");
        return conclusion_of(&err);
    }
    top.profile =
        profile_new(top.source ? top.source : "the run's recording", top.viewing.options, &err);

    const struct conclusion conclusion = top.profile ? perform(command, &top) : conclusion_of(&err);
    profile_free(top.profile);
    return conclusion;
}
