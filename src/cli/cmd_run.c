/* `perfgroup run`. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/net.h"
#include "cli/arguments.h"
#include "config/conflicts.h"
#include "output/destination.h"
#include "perf/catalog.h"
#include "plan/check.h"
#include "plan/cpus.h"
#include "plan/files.h"
#include "report/machine/events.h"
#include "report/run/live.h"
#include "run/dry_run.h"
#include "run/process/signals.h"
#include "study/folder.h"

static const struct syntax syntax = {
    {option_defs},
    COMMANDS_USAGE,
    "Run commands together, each pinned to its CPU, and report their counters.\v"
    "Durations are like 500ms, 1.5s or 2m; counts like 5e9 or 5G. The report goes to standard "
    "error, or to the file of --output in the format that its suffix suggests. SIGUSR1 writes a "
    "snapshot.\n"
    "\n"
    "Example:\n"
    "  perfgroup -c 0,1 -- xz -6 -c '<' corpus.txt -- sort big.txt\n"
    "\n"
    "Other subcommands, each with its own --help:\n"
    "  study    alone and together, in rounds: who slows whom, and how surely\n"
    "  why      what is slowing a process that already runs\n"
    "  report   stored results as a table, CSV, JSON or a page\n"
    "  compare  whether slowdowns have changed from one study to another\n"
    "  place    which workloads should share, by a matrix of pairs\n"
    "  profile  where the samples of a recorded run fell\n"
    "  top      show the hottest functions of workloads as they run\n"
    "  load     a co-runner of known cache, bandwidth or CPU pressure\n"
    "  list     events, and whether this user can count them\n"
    "  check    what this machine can measure, and what will add noise",
    .takes_commands = true,
    .formats = RUN_FORMATS,
    .scope = SCOPE_RUN,
};

static bool is_all_classic(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        const struct events events =
            plan->workloads[i].events.count ? plan->workloads[i].events : plan->counting.events;

        for (size_t e = 0; e < events.count; e++)
            if (!events.at[e].classic)
                return false;
    }
    return plan->count > 0;
}

static bool has_metrics(const struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->workloads[i].metrics.count)
            return true;
    return false;
}

static bool settle_report(struct arena *arena, struct request *request, struct error *err)
{
    struct plan *plan = &request->plan;
    const struct option_use *beyond = conflicts_with_classic(request->uses);

    plan->outputs.stdout_taken = request->output && destination_is_stdout(request->output);
    if (request->output && !plan->outputs.stdout_taken && !same(request->output, "/dev/stderr"))
        plan->outputs.report = request->output;
    if (request->format == FORMAT_DEFAULT)
        request->format = format_of_path(plan->outputs.report, RUN_FORMATS);
    if (request->format == FORMAT_DEFAULT) {
        destination_check_suffix(plan->outputs.report, NULL);
        request->format =
            is_all_classic(plan) && !beyond && !has_metrics(plan) ? FORMAT_CLASSIC : FORMAT_TABLE;
    }

    if (!(FORMAT_BIT(request->format) & RUN_FORMATS))
        return FAIL(
            err, STATUS_USAGE,
            "that format is for a study. For a run, csv has a row for each workload and event");
    if (request->format != FORMAT_CLASSIC)
        return true;
    if (has_metrics(plan))
        return FAIL(err, STATUS_USAGE,
                    "--format classic cannot carry metrics. Choose another format");
    plan->counting.scale &= option_find(request->uses, "scale") != NULL;
    return !beyond ||
           FAIL(err, STATUS_USAGE, "--format classic cannot carry %s. Choose another format",
                option_use_name(arena, beyond));
}

static bool settle_recording(struct request *request, struct error *err)
{
    struct plan *plan = &request->plan;
    const char *destination = plan->sampling.destination;

    if (!destination)
        return (!plan->sampling.events.count && plan->sampling.call_graph == CALLS_NONE) ||
               FAIL(err, STATUS_USAGE,
                    "--%s means nothing without --record. Add that, or leave it out",
                    plan->sampling.events.count ? "sample" : "call-graph");
    if (destination_is_stdout(destination) && isatty(STDOUT_FILENO))
        return FAIL(
            err, STATUS_USAGE,
            "--record - would write samples to the terminal. Pipe them to 'perfgroup profile -'");
    if (!destination_is_stdout(destination) && !after_prefix(destination, "tcp:"))
        plan->outputs.recording = destination;
    plan->outputs.stdout_taken |= destination_is_stdout(destination);
    return request_check_sampling(request, err);
}

static bool open_recording(const struct plan *plan, int *fd, struct recorder **recorder,
                           struct error *err)
{
    const char *destination = plan->sampling.destination;

    if (!destination)
        return true;
    if (after_prefix(destination, "tcp:"))
        *fd = net_connect(after_prefix(destination, "tcp:"), err);
    else if ((*fd = plan->outputs.recording ? open(destination, O_WRONLY | O_CLOEXEC | O_NOCTTY)
                                            : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) < 0)
        error_set(err, STATUS_FAILED, "cannot write '%s': %s. %s", destination, strerror(errno),
                  errno_remedy(errno, "Choose another path"));
    return *fd >= 0 && (*recorder = recorder_open(plan, *fd, !plan->outputs.recording, err));
}

/* Each of these costs time that a short run would notice, so only formats that show them pay. */
static struct setting gather_setting(const struct command *command, struct request *request)
{
    struct setting setting = {0};

    if (format_shows_host(request->format) || request->plan.jobs.folder) {
        host_read(command->arena, &setting.host);
        if (!request->dry_run)
            catalog_probe_pmu(command->pmus, &setting.host);
    }
    if (format_shows_sharing(request->format))
        setting.shared = cpus_shared(command->arena, &request->plan);
    return setting;
}

static bool preview(const struct command *command, const struct request *request,
                    const struct setting *setting, struct error *err)
{
    struct printer printer = printer_new(command->arena, request->format, false);
    struct record record;
    SCOPED_BUFFER(buffer);

    if (!dry_run_record(command->arena, command->pmus, &request->plan, &record, err) ||
        !supervisor_probe_surroundings(command->caller, &request->plan, err))
        return false;
    printer_print(destination_page(&buffer, request->plan.outputs.report), &printer, &record,
                  setting);
    return destination_write_plan(&buffer, request->plan.outputs.report, err);
}

static struct conclusion repeat(const struct command *command, struct live *live)
{
    struct error err;
    struct supervisor *supervisor = supervisor_start(command->caller, command->pmus, &err);

    if (!supervisor)
        return conclusion_of(&err);

    const struct conclusion conclusion = supervisor_run(supervisor, live->plan, live_start(live));
    supervisor_end(supervisor);
    live_finish(live);
    return conclusion;
}

static struct conclusion perform(const struct command *command, const struct request *request,
                                 const struct setting *setting, struct batch *batch)
{
    const struct plan *plan = &request->plan;
    const bool apart =
        plan->outputs.report || (request->output && destination_is_stdout(request->output));
    SCOPED_FD recording = -1;
    struct console console;
    struct live live = {plan, setting, &console, .batch = batch,
                        .printer = printer_new(command->arena, request->format, plan->repeat > 1)};
    struct error err;

    console_open(&console);
    if (files_create(command->arena, plan, &err) &&
        open_recording(plan, &recording, &live.recorder, &err))
        live.output =
            apart ? output_open(plan->outputs.report, STDOUT_FILENO, &err) : console.output;

    struct conclusion conclusion = live.output ? repeat(command, &live) : conclusion_of(&err);
    if (batch && batch->error.status)
        conclusion_add(&conclusion, &batch->error);
    if (!recorder_close(live.recorder, &err))
        conclusion_add(&conclusion, &err);
    files_remove_unused();
    if (apart && !output_close(live.output, signals_ending_pending, &err))
        conclusion_add(&conclusion, &err);
    if (!console_close(&console, signals_ending_pending, &err) && !apart)
        conclusion_add(&conclusion, &err);
    if (!conclusion.signal)
        conclusion.signal = signals_take_ending();
    return conclusion;
}

/* A dry run shows the first jobs. */
static struct conclusion perform_list(const struct command *command, struct request *request,
                                      const struct setting *setting)
{
    struct plan *plan = &request->plan;
    struct batch batch;
    struct conclusion conclusion = {0};
    struct error err;
    bool ok = batch_open(command->arena, plan, request->dry_run, &batch, &err);

    if (ok && request->dry_run) {
        for (plan->count = 0;
             plan->count < plan->cpus.lane_count && batch_next(&batch, plan->count);)
            plan->count++;
        warnings_add(command->arena, &plan->notes, WARN_IDLE_OPTION,
                     "%ju of the list's %ju jobs would run. A dry run shows the first for each CPU",
                     (uintmax_t)(batch.totals.all - batch.totals.earlier),
                     (uintmax_t)batch.totals.all);
        ok = job_list_check(&batch.list, &err) && preview(command, request, setting, &err);
    } else if (ok) {
        conclusion = perform(command, request, setting, &batch);
    }
    batch_close(&batch);
    return ok ? conclusion : conclusion_of(&err);
}

static bool check_results(const struct request *request, struct error *err)
{
    const struct job_list_rules jobs = request->plan.jobs;

    if (jobs.folder && !jobs.path)
        return FAIL(
            err, STATUS_USAGE,
            "--results is for 'perfgroup study', or for --jobs. A plain run's report goes to -o");
    return !jobs.folder || !request->output || !folder_owns(jobs.folder, request->output) ||
           FAIL(err, STATUS_USAGE, "'%s' would be among the stored results. Choose another path",
                request->output);
}

static bool asks_for_event_help(const struct invocation *invocation)
{
    for (const struct option_use *use = invocation->uses.at;
         use < invocation->uses.at + invocation->uses.count; use++)
        if (use->option->letter == 'e' && same(use->value, "help"))
            return true;
    return false;
}

static bool print_event_help(struct error *err)
{
    SCOPED_BUFFER(buffer);

    events_print_classic(destination_page(&buffer, NULL));
    return destination_write(&buffer, NULL, err);
}

static bool refuse_sweeps(const struct experiment *experiment, struct error *err)
{
    return !experiment->sweep_count ||
           FAIL(err, STATUS_USAGE,
                "%s: 'sweep' needs a series of runs. Use 'perfgroup study', or leave it out",
                experiment->sweeps[0].origin);
}

struct conclusion command_run(const struct command *command)
{
    struct invocation invocation;
    struct request request;
    struct error err;

    if (!invocation_parse(command, &syntax, &invocation, &err) ||
        !invocation_read_file(command->arena, &invocation, NULL, &err))
        return conclusion_of(&err);
    if (asks_for_event_help(&invocation))
        return print_event_help(&err) ? (struct conclusion){0} : conclusion_of(&err);
    if (!refuse_sweeps(&invocation.experiment, &err) ||
        !request_build(command->arena, command->pmus, &invocation, (struct params){0}, &request,
                       &err) ||
        !check_results(&request, &err) || !settle_report(command->arena, &request, &err) ||
        !settle_recording(&request, &err) || !plan_check(command->arena, &request.plan, &err))
        return conclusion_of(&err);

    const struct setting setting = gather_setting(command, &request);
    if (request.plan.jobs.path)
        return perform_list(command, &request, &setting);
    if (request.dry_run)
        return preview(command, &request, &setting, &err) ? (struct conclusion){0}
                                                          : conclusion_of(&err);
    return perform(command, &request, &setting, NULL);
}
