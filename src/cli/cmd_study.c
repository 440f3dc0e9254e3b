/* `perfgroup study`. */
#include <unistd.h>

#include "analysis/summarize.h"
#include "analysis/track.h"
#include "base/file.h"
#include "base/shell.h"
#include "cli/recall.h"
#include "cli/slurm_task.h"
#include "config/sweep.h"
#include "output/console.h"
#include "output/destination.h"
#include "output/print.h"
#include "perf/catalog.h"
#include "plan/files.h"
#include "profile/profile.h"
#include "report/study/deployment.h"
#include "report/study/dry_run.h"
#include "report/study/figures.h"
#include "report/study/report.h"
#include "run/process/signals.h"
#include "slurm/job_array.h"
#include "study/design_file.h"
#include "study/folder.h"
#include "study/joining.h"
#include "study/reading.h"
#include "study/schedule.h"

static const struct syntax syntax = {
    {option_defs},
    COMMANDS_USAGE "\n--results FOLDER --resume|--extend\n--like FOLDER",
    "Run workloads alone and together, in rounds, and say who slows whom, and how surely.\v"
    "A mix is a set of workloads that run together, and a round runs each mix once. Each run is "
    "stored as it ends, and 'perfgroup report' reads them again. The summary goes to standard "
    "output, in the format that the suffix of --output suggests. SIGUSR1 prints it so far.\n"
    "\n"
    "Example:\n"
    "  perfgroup study --mixes pairs -- xz -c '<' a.txt -- sort b.txt",
    .takes_commands = true,
    .formats = STUDY_FORMATS,
    .scope = SCOPE_STUDY,
};

struct study_command {
    const struct command *command;
    struct invocation typed;      /* on the command line */
    struct invocation invocation; /* with what the experiment file or the folder adds */
    struct request request;
    struct design design;
    struct results results;
    struct console console;

    /* The answer to SIGUSR1. To work it out takes time, so that is done between the runs. */
    struct buffer so_far;
    int64_t so_far_due_ns;
};

/* What was asked for now holds, even if no run is left to store it with. */
static bool apply_options(const struct design *design, struct results *results, struct error *err)
{
    const struct study_outline outline = design_outline(design);

    results->folder = design->options.folder;
    results->has_secrets = design->origin.has_secrets;
    results->requirements = design->options.requirements;
    return results_take_outline(results, &outline, err);
}

static bool read_all_shards(const struct design *design, struct results *results, struct error *err)
{
    return folder_read(design->options.folder, results, err) && apply_options(design, results, err);
}

/*
 * A study that ends with no whole round has shown nothing, unless it is a shard with no runs to do.
 */
static enum status status_of(const struct design *design, const struct summary *summary)
{
    if (summary->search)
        return search_status(summary->search);
    if (summary->failure_count)
        return STATUS_WORKLOAD_FAILED;
    if (!summary->count &&
        (design->options.slurm.wanted || schedule_count(design, &(struct map){0})))
        return STATUS_LIMIT_UNSETTLED;
    if (design->options.switchback_ns && summary->count && !summary->comparisons)
        return STATUS_LIMIT_UNSETTLED;
    return answer_status(summary->answer);
}

/* On a cluster, the runs are in the folder alone. */
static bool print_summary(const struct study_command *s, enum format format, struct excerpt excerpt,
                          const char *path, enum status *status, struct error *err)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(buffer);
    const bool elsewhere = s->design.options.slurm.wanted;
    struct results stored = results_new(&scratch);

    if (elsewhere && !read_all_shards(&s->design, &stored, err))
        return false;

    const struct summary summary = summary_of(&scratch, elsewhere ? &stored : &s->results);
    *status = status_of(&s->design, &summary);
    study_echo_troubles(&summary, format, excerpt, path);
    /* Without a whole round there is nothing to draw, and the failures say why. */
    if (!summary.count && summary.failure_count &&
        (excerpt.table || FORMAT_BIT(format) & PICTURE_FORMATS))
        return true;
    return study_print(destination_page(&buffer, path), &summary, format, excerpt, err) &&
           destination_write(&buffer, path, err);
}

static enum format format_so_far(const struct study_command *s)
{
    return destination_is_stdout(s->request.output) &&
                   !(FORMAT_BIT(s->request.format) &
                     (FORMAT_BIT(FORMAT_HTML) | FORMAT_BIT(FORMAT_LATEX) | PICTURE_FORMATS |
                      DEPLOYMENT_FORMATS))
               ? s->request.format
               : FORMAT_TABLE;
}

/* In a large study it may lag a little, so as to take no more than a fiftieth of the time. */
static void prepare_answer(struct study_command *s)
{
    enum {
        ALWAYS_UP_TO = 32,
        SHARE = 50
    };
    SCOPED_ARENA(scratch);
    const int64_t start_ns = clock_now();

    if (s->results.runs.timed.count > ALWAYS_UP_TO && start_ns < s->so_far_due_ns)
        return;

    const struct summary summary = summary_of(&scratch, &s->results);
    buffer_clear(&s->so_far);
    study_print(destination_page(&s->so_far, NULL), &summary, format_so_far(s), (struct excerpt){0},
                &(struct error){0});
    s->so_far_due_ns = start_ns + SHARE * (clock_now() - start_ns);
}

static void on_progress(void *context, uint64_t done, uint64_t total)
{
    struct study_command *s = context;

    /* A wait in a cluster's queue says nothing about the time that is left. */
    if (!done)
        s->console.began_ns = clock_now();
    console_progress(&s->console, "runs", done, total);
    if (!s->design.options.slurm.wanted)
        prepare_answer(s);
}

static void on_message(void *context, const char *message)
{
    console_say(&((struct study_command *)context)->console, NULL, message);
}

static void on_asked(void *context)
{
    struct study_command *s = context;
    struct error err;
    enum status status;

    console_clear(&s->console);
    if (!(s->design.options.slurm.wanted
              ? print_summary(s, format_so_far(s), (struct excerpt){0}, NULL, &status, &err)
              : destination_write(&s->so_far, NULL, &err)))
        console_say(&s->console, "warning", err.message);
}

/* It lies where perfgroup was started, which may not be where the workloads run. */
static const char *new_folder_name(struct arena *arena, const char *started_in)
{
    const bool has_moved = !same_optional(started_in, path_resolved(arena, "."));
    const time_t now = time(NULL);
    char dated[sizeof "perfgroup-20260101-120000"] = "perfgroup";
    struct tm fields;

    if (localtime_r(&now, &fields))
        strftime(dated, sizeof dated, "perfgroup-%Y%m%d-%H%M%S", &fields);

    const char *first =
        has_moved ? path_join(arena, started_in, dated) : arena_strdup(arena, dated);
    const char *name = first;
    for (int copy = 2; access(name, F_OK) == 0; copy++)
        name = arena_printf(arena, "%s-%d", first, copy);
    return name;
}

static bool probe_events(const struct design *design, struct supervisor *supervisor,
                         struct error *err)
{
    SCOPED_ARENA(scratch);
    struct sampled_event *events;
    size_t count;

    for (size_t i = 0; i < design->mix_count; i++)
        if (!supervisor_probe(supervisor, &design->mixes[i].plan, err))
            return false;
    return !design->options.profile ||
           (profile_available(err) &&
            sampling_probe(&scratch, &design->points[0].pool->sampling, THREAD_TARGET(0), &events,
                           &count, &(struct warnings){0}, err));
}

static bool empty_logs(const struct design *design, struct error *err)
{
    for (size_t i = 0; i < design->point_count; i++) {
        struct plan logs = *design->points[i].pool;

        logs.outputs.report = NULL;
        if (!files_empty(&logs, err))
            return false;
    }
    return true;
}

static bool open_results(struct study_command *s, struct journal *journal, struct error *err)
{
    struct design *design = &s->design;
    const struct stored_reader reader =
        study_records_reader(&(struct study_reader){.results = &s->results});

    if (!folder_claim(s->command->arena, design, journal, err))
        return false;
    /* Growth moves the shards' shares, so any file may hold runs of this one. */
    if (design->history.revision)
        return read_all_shards(design, &s->results, err);
    s->results.own_shard = design->options.shard.index;
    if (!apply_options(design, &s->results, err) || !stored_read(journal->path, &reader, err) ||
        !apply_options(design, &s->results, err))
        return false;
    /* Logs go on where an earlier attempt, or another shard, has written. */
    return s->results.runs.timed.count || design->options.shard.count > 1 ||
           empty_logs(design, err);
}

static struct study_observer begin(struct study_command *s)
{
    console_open(&s->console);
    console_warn(&s->console, s->design.notes);
    console_say(&s->console, NULL,
                arena_printf(s->command->arena, "results go to %s", s->design.options.folder));
    return (struct study_observer){s, on_progress, on_message, on_asked};
}

static const char *resume_extras(const struct study_command *s)
{
    const struct option_use *shard = option_find(s->request.uses, "shard");

    return arena_printf(s->command->arena, "%s%s%s", shard ? " --shard " : "",
                        shard ? shard->value : "",
                        s->design.origin.has_secrets ? ", with its secrets given again" : "");
}

static struct conclusion conclude(struct study_command *s, struct conclusion conclusion)
{
    struct arena *arena = s->command->arena;
    struct error err;
    enum status status = STATUS_OK;

    if (conclusion.signal)
        console_say(&s->console, NULL,
                    arena_printf(arena,
                                 "interrupted. To go on: perfgroup study --resume --results %s%s",
                                 shell_quoted(arena, s->design.options.folder), resume_extras(s)));
    console_close(&s->console, signals_ending_pending, &err);
    if (!print_summary(s, s->request.format, s->request.excerpt, s->request.output, &status,
                       &err) &&
        conclusion.status == STATUS_OK)
        return (struct conclusion){err.status, conclusion.signal, err};
    conclusion.status = status_worse(conclusion.status, status);
    return conclusion;
}

static struct conclusion conduct(struct study_command *s, struct supervisor *supervisor,
                                 const struct journal *journal)
{
    const struct study_observer observer = begin(s);
    struct host host;

    host_read(s->command->arena, &host);
    catalog_probe_pmu(s->command->pmus, &host);
    buffer_begin(&s->so_far);

    const struct conclusion conclusion = study_run(s->command->arena, supervisor, &s->design, &host,
                                                   journal, &s->results, &observer);
    buffer_free(&s->so_far);
    return conclude(s, conclusion);
}

static struct conclusion perform_here(struct study_command *s)
{
    struct journal journal = {.fd = -1};
    struct error err;
    struct supervisor *supervisor = supervisor_start(s->command->caller, s->command->pmus, &err);
    const bool ready =
        supervisor && probe_events(&s->design, supervisor, &err) && open_results(s, &journal, &err);
    const struct conclusion conclusion =
        ready ? conduct(s, supervisor, &journal) : conclusion_of(&err);

    fd_close(&journal.fd);
    supervisor_end(supervisor);
    return conclusion;
}

static struct conclusion perform_on_cluster(struct study_command *s)
{
    struct arena *arena = s->command->arena;
    const char *folder = s->design.options.folder;
    const bool had_folder = access(folder, F_OK) == 0;
    const bool had_plan = stored_design_exists(folder);
    struct slurm slurm;
    struct error err;
    bool began = false;

    if (!folder_claim(arena, &s->design, NULL, &err) ||
        (!had_plan && !empty_logs(&s->design, &err)))
        return conclusion_of(&err);

    const struct study_observer observer = begin(s);
    const struct conclusion conclusion =
        task_write(arena, &s->typed, &s->design, &slurm, &err)
            ? cluster_study(arena, &s->design, &slurm, &observer, &began)
            : conclusion_of(&err);
    if (began || (had_plan && conclusion.status == STATUS_OK))
        return conclude(s, conclusion);
    console_close(&s->console, signals_ending_pending, &err);
    if (!had_plan)
        folder_release(&s->design, had_folder);
    return conclusion;
}

/* The checks of a real run. A cluster's nodes make their own. */
static bool check_possible(struct study_command *s, struct error *err)
{
    struct design *design = &s->design;
    const struct study_options *options = &design->options;

    if (options->folder && !folder_check(s->command->arena, design, &s->results, err))
        return false;
    if (options->slurm.wanted)
        return true;
    if (options->folder &&
        !journal_check(journal_path(s->command->arena, options), options->resume, err))
        return false;

    struct supervisor *supervisor = supervisor_start(s->command->caller, s->command->pmus, err);
    const bool ok = supervisor && probe_events(design, supervisor, err);
    supervisor_end(supervisor);
    return ok;
}

static bool preview(struct study_command *s, struct error *err)
{
    SCOPED_BUFFER(buffer);
    struct design *design = &s->design;
    const bool has_study = stored_design_exists(design->options.folder);
    const struct option_use *folder = option_find(s->request.uses, "results");
    const bool shows_file = has_study && !design->options.resume && folder->origin;
    const bool goes_on = has_study && !shows_file;

    /* An experiment file that names its folder can still be looked at once it has run. */
    if (shows_file) {
        warnings_add(
            s->command->arena, &design->notes, WARN_IDLE_OPTION,
            "'%s' already holds results, so a real run needs --resume, --extend or another "
            "folder",
            design->options.folder);
        folder_read(design->options.folder, &s->results, err);
        design->options.folder = NULL;
    }
    if (!check_possible(s, err))
        return false;
    study_print_design(destination_page(&buffer, s->request.output), design, &s->results, goes_on,
                       s->request.format);
    destination_warn(s->design.notes);
    if (s->request.format > FORMAT_JSON)
        destination_check_suffix(s->request.output, NULL);
    return destination_write_plan(&buffer, s->request.output, err);
}

/* With --like, the mixes are those that the study came to have, unless others are asked for. */
static bool repeat_stored(struct study_command *s, struct error *err)
{
    static const char *const choosers[] = {"mixes",  "victim",  "copies",
                                           "random", "predict", "sweep"};
    struct arena *arena = s->command->arena;
    const char *folder = s->design.options.like;
    struct results runs = results_new(arena);
    struct stored_design stored;
    bool keeps_mixes = true;

    for (size_t i = 0; i < COUNT_OF(choosers); i++)
        keeps_mixes &= !option_find(s->typed.uses, choosers[i]);
    /* Another seed draws other mixes. */
    keeps_mixes &= !(s->design.options.choice.random && option_find(s->typed.uses, "seed"));
    return stored_design_read(arena, folder, &stored, err) &&
           folder_read_runs(folder, &stored, &runs, err) &&
           design_repeat(arena, &s->design, &stored, &runs, keeps_mixes, err);
}

static bool make_design(struct study_command *s, struct error *err)
{
    const struct command *command = s->command;

    return invocation_parse(command, &syntax, &s->typed, err) &&
           recall_study(command, &syntax, &s->typed, &s->invocation, err) &&
           sweep_design(command->arena, command->pmus, &s->invocation, &s->design, &s->request,
                        err) &&
           (!s->design.options.like || repeat_stored(s, err));
}

struct conclusion command_study(const struct command *command)
{
    struct study_command s = {.command = command, .results = results_new(command->arena)};
    const char *started_in = path_resolved(command->arena, ".");
    struct error err;

    if (!make_design(&s, &err))
        return conclusion_of(&err);
    if (!print_settle_format(&s.request.format, STUDY_FORMATS, s.request.output,
                             s.request.excerpt.figure, &err) ||
        !study_check_table(s.request.format, s.request.excerpt, &err) ||
        !deployment_check(s.request.format,
                          s.design.search.parameter || s.design.options.protect ||
                              s.design.options.resume,
                          &err) ||
        (!options_grow(&s.design.options) &&
         !figure_check(&s.design, s.request.excerpt.figure, &err)))
        return conclusion_of(&err);
    if (s.request.format == FORMAT_CLASSIC) {
        error_set(&err, STATUS_USAGE,
                  "--format classic cannot carry a study. Give table, json, csv or html");
        return conclusion_of(&err);
    }
    if (s.design.options.slurm.wanted && !task_settle(&s.typed, &s.design, &err))
        return conclusion_of(&err);
    if (s.request.dry_run)
        return preview(&s, &err) ? (struct conclusion){0} : conclusion_of(&err);
    if (!s.design.options.folder)
        s.design.options.folder = new_folder_name(command->arena, started_in);
    return s.design.options.slurm.wanted ? perform_on_cluster(&s) : perform_here(&s);
}
