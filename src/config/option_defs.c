/* The options of `run` and `study`, and the setters of those that need their own. */

#include <stddef.h>

#include "base/quantity.h"
#include "config/request.h"
#include "plan/place.h"
#include "slurm/commands.h"

#define SETTER(name) \
    static bool name(IGNORED struct arena *arena, void *field, const char *value, struct error *err)

SETTER(set_place)
{
    return placement_parse(value, field, err);
}

SETTER(set_until)
{
    struct stop_rules *stop = field;

    stop->until = same(value, "first") ? UNTIL_FIRST : same(value, "all") ? UNTIL_ALL : UNTIL_NAMED;
    stop->until_name = value;
    return *value || FAIL(err, STATUS_USAGE, "it is empty. Give first, all, or a workload's name");
}

SETTER(set_budget)
{
    struct stop_rules *stop = field;
    const char *equals = strrchr(value, '=');

    if (!equals || equals == value)
        return FAIL(err, STATUS_USAGE, "'%s' is not EVENT=N. Write one like instructions=5G",
                    value);
    stop->budget_event = arena_strndup(arena, value, (size_t)(equals - value));
    if (!parse_count(equals + 1, &stop->budget, err)) {
        int64_t ns;

        /* A clock's budget reads better as a time. */
        if (!strstr(stop->budget_event, "clock") || !parse_duration(equals + 1, &ns, err))
            return false;
        stop->budget = (uint64_t)ns;
    }
    return stop->budget || FAIL(err, STATUS_USAGE, "a budget of 0 measures nothing. Raise it");
}

SETTER(set_interval)
{
    int64_t *ns = field;

    return parse_duration(value, ns, err) &&
           (*ns >= 100 * MICROSECOND ||
            FAIL(err, STATUS_USAGE, "'%s' is too short. The least is 100us", value));
}

SETTER(set_switchback)
{
    int64_t *ns = field;

    *ns = same(value, "true") ? SECOND : 0;
    if (same(value, "true") || same(value, "false"))
        return true;
    return parse_duration(value, ns, err) &&
           ((*ns >= 10 * MILLISECOND && *ns <= 3600 * SECOND) ||
            FAIL(err, STATUS_USAGE, "'%s' is no length for a period. Give from 10ms to 1h", value));
}

SETTER(set_call_graph)
{
    struct sampling *sampling = field;

    if (same(value, "dwarf"))
        sampling->call_graph = CALLS_DWARF;
    else if (same(value, "fp") || same(value, "true"))
        sampling->call_graph = CALLS_FRAME_POINTERS;
    else if (same(value, "false"))
        sampling->call_graph = CALLS_NONE;
    else
        return FAIL(err, STATUS_USAGE, "'%s' is no way to get stacks. Give fp or dwarf", value);
    return true;
}

SETTER(set_mixes)
{
    struct choice_rules *rules = field;
    uint64_t size = 0;
    const bool is_number = parse_unsigned(value, 10, &size);

    if (is_number && (!size || size > INT32_MAX))
        return FAIL(
            err, STATUS_USAGE,
            "'%s' is no kind of mix. Give all, pairs, a number of workloads, or mixes like a+b,a+c",
            value);
    rules->mixes = is_number              ? (int64_t)size
                   : same(value, "all")   ? MIXES_ALL
                   : same(value, "pairs") ? MIXES_PAIRS
                                          : MIXES_LISTED;
    rules->list = rules->mixes == MIXES_LISTED ? value : NULL;
    return true;
}

SETTER(set_precision)
{
    double *precision = field;

    return parse_percent(value, precision, err) &&
           (*precision > 0 ||
            FAIL(err, STATUS_USAGE, "no interval is that narrow. Give more than 0"));
}

SETTER(set_shard)
{
    const struct strings parts = strings_split(arena, value, '/');
    struct shard *shard = field;

    return (parts.count == 2 && parse_unsigned(parts.at[0], 10, &shard->index) &&
            parse_unsigned(parts.at[1], 10, &shard->count) && shard->index &&
            shard->index <= shard->count && shard->count <= STUDY_MOST_SHARDS) ||
           FAIL(err, STATUS_USAGE, "'%s' is not I/N with I from 1 to N. Write one like 2/8", value);
}

SETTER(set_slurm)
{
    struct slurm_options *slurm = field;

    slurm->wanted = false;
    return same(value, "false") ||
           slurm_parse_options(arena, same(value, "true") ? "" : value, slurm, err);
}

#define AT(field) offsetof(struct request, field)

/* clang-format off */
const struct option_def option_defs[] = {
    OPTIONS_HEADING("Which mixes a study runs:"),
    {"mixes", 0, "WHICH", OPTION_OTHER, AT(study.choice),
     "Choose what runs together: all (the default), pairs, a size like 3, or a list like a+b,a+c",
     set_mixes, .once = "List all mixes in one, like a+b,a+c", .only = SCOPE_STUDY, .common = SCOPE_STUDY},
    {"victim", 0, "NAME", OPTION_TEXT, AT(study.choice.victim),
     "Run this workload beside each of the others, and judge only its slowdowns",
     .once = "For several victims, use --mixes", .only = SCOPE_STUDY},
    {"copies", 0, "N,N", OPTION_WORDS, AT(study.choice.copies),
     "Run each workload as N copies of itself, for each N", .only = SCOPE_STUDY},
    {"random", 0, "N", OPTION_COUNT, AT(study.choice.random),
     "Draw N of the mixes, with each workload about equally often", .only = SCOPE_STUDY},
    {"predict", 0, NULL, OPTION_FLAG, AT(study.choice.predict),
     "With --mixes pairs, measure a few pairs for each workload, and predict the rest",
     .only = SCOPE_STUDY},
    {"sweep", 0, "NAME=A,B", OPTION_LIST, AT(sweeps),
     "Make the study for each of these values, which take the place of {NAME}",
     .only = SCOPE_STUDY, .command_line_only = true, .adds = true},
    {"variant", 0, "VARIANT", OPTION_LIST, AT(variants),
     "Run each mix with another key too, given as LABEL:WORKLOAD.KEY=VALUE",
     .only = SCOPE_STUDY, .command_line_only = true, .adds = true},

    OPTIONS_HEADING("How long a study runs:"),
    {"switchback", 0, "[PERIOD]", OPTION_OTHER, AT(study.switchback_ns),
     "For long programs: run each mix once, and pause its workloads in periods of at least PERIOD (default: 1s)",
     set_switchback, .only = SCOPE_STUDY, .common = SCOPE_STUDY},
    {"rounds", 0, "N", OPTION_COUNT, AT(study.rounds),
     "Run N rounds (default: 10; 1 in a switchback). --decide and --precision begin with N (default: 3 and 5)",
     .only = SCOPE_STUDY, .common = SCOPE_STUDY},
    {"decide", 0, NULL, OPTION_FLAG, AT(study.decide),
     "Add rounds for the mixes that are undecided", .only = SCOPE_STUDY, .common = SCOPE_STUDY},
    {"precision", 0, "PERCENT", OPTION_OTHER, AT(study.precision),
     "Add rounds until each slowdown is known to within PERCENT", set_precision, .only = SCOPE_STUDY},
    {"max-rounds", 0, "N", OPTION_COUNT, AT(study.most_rounds),
     "Let --decide, --precision or a search go up to N rounds (default: 100)", .only = SCOPE_STUDY},
    {"time-limit", 0, "T", OPTION_DURATION, AT(study.time_limit_ns),
     "Start no run after the time T, and report what there is", .only = SCOPE_STUDY, .of_attempt = true},
    {"warmup", 0, "N", OPTION_NUMBER, AT(study.warmup),
     "Run each workload N times before the rounds, unrecorded (default: 1)", .only = SCOPE_STUDY},
    {"seed", 0, "N", OPTION_NUMBER, AT(study.seed),
     "Shuffle the runs, and draw mixes, from this seed", .only = SCOPE_STUDY},

    OPTIONS_HEADING("What a study judges:"),
    {"margin", 0, "PERCENT", OPTION_OTHER, AT(study.margin),
     "Call a slowdown below PERCENT negligible (default: 5%)", option_set_margin, .only = SCOPE_STUDY},
    {"require", 0, "LIMIT", OPTION_LIST, AT(study.requirements),
     "Check a limit like 'xz<1.1', 'wrk.p99<2ms', or for a variant 'new:xz<1.03'. Exit 3 if it is broken, and 4 if the data cannot tell",
     option_add_requirement, .only = SCOPE_STUDY, .common = SCOPE_STUDY},
    {"largest", 0, "NAME", OPTION_TEXT, AT(study.largest),
     "Search the sweep's parameter NAME for its last value that keeps the limits of --require",
     .once = "Search one; each value of another parameter gets a search of its own", .topic = "search",
     .only = SCOPE_STUDY, .common = SCOPE_STUDY},
    {"smallest", 0, "NAME", OPTION_TEXT, AT(study.smallest),
     "Search the sweep's parameter NAME for its first value that keeps the limits of --require",
     .once = "Search one; each value of another parameter gets a search of its own", .topic = "search",
     .only = SCOPE_STUDY},
    {"protect", 0, "NAME", OPTION_TEXT, AT(study.protect),
     "Rank the variants by the slowdown of a workload or of NAME.MEASURE, and draw that one",
     .once = "Give one; report --protect ranks by another", .only = SCOPE_STUDY},
    {"profile", 0, NULL, OPTION_FLAG, AT(study.profile),
     "After the rounds, sample each mix, and rank functions by the time that they gain",
     .only = SCOPE_STUDY},

    OPTIONS_HEADING("A study's folder:"),
    {"results", 0, "FOLDER", OPTION_PATH, AT(study.folder),
     "Store the study in FOLDER (default: a new dated one here)",
     .only = SCOPE_STUDY, .common = SCOPE_STUDY, .of_attempt = true},
    {"resume", 0, NULL, OPTION_FLAG, AT(study.resume),
     "Run what the study in --results still lacks. It needs no workloads",
     .only = SCOPE_STUDY, .common = SCOPE_STUDY, .of_attempt = true},
    {"extend", 0, NULL, OPTION_FLAG, AT(study.extend),
     "Add rounds, mixes or workloads to the study in --results",
     .only = SCOPE_STUDY, .common = SCOPE_STUDY, .of_attempt = true},
    {"redo", 0, "NAME", OPTION_LIST, AT(study.redo),
     "Set aside the stored runs that a workload took part in, and do them again",
     .only = SCOPE_STUDY, .command_line_only = true, .of_attempt = true},
    {"like", 0, "FOLDER", OPTION_PATH, AT(study.like),
     "Run the study in FOLDER afresh, into another folder", .once = "Repeat one study at a time",
     .only = SCOPE_STUDY, .common = SCOPE_STUDY, .command_line_only = true, .of_attempt = true},
    {"shard", 0, "I/N", OPTION_OTHER, AT(study.shard),
     "Run part I of N of the study, into the --results folder that all parts share", set_shard,
     .only = SCOPE_STUDY, .of_attempt = true},
    {"slurm", 0, "[SBATCH_OPTIONS]", OPTION_OTHER, AT(study.slurm),
     "Run the study as a Slurm job array, with a task for each round or as --array=1-N says", set_slurm,
     .once = "Put all of sbatch's options into one", .topic = "shard", .only = SCOPE_STUDY, .not_repeated = true},

    OPTIONS_HEADING("Workloads:"),
    {"file", 'f', "FILE", OPTION_TEXT, AT(file), "Read the workloads and options from an experiment file",
     .once = "Put all into one file", .common = SCOPE_BOTH, .command_line_only = true},
    {"names", 0, "A,B", OPTION_WORDS, AT(plan.names), "Name the workloads, in order", .common = SCOPE_BOTH},
    {"set", 0, "NAME.KEY=VALUE", OPTION_LIST, AT(sets),
     "Give a workload one of the keys of experiment files", .command_line_only = true, .adds = true},
    {"metric", 0, "NAME.METRIC=REGEX", OPTION_LIST, AT(sets),
     "Read a number from a workload's output, where lower is better",
     .topic = "set", .command_line_only = true, .adds = true},
    {"throughput", 0, "NAME.METRIC=REGEX", OPTION_LIST, AT(sets),
     "Read a number from a workload's output, where higher is better",
     .topic = "set", .command_line_only = true, .adds = true},
    {"setup", 0, "COMMAND", OPTION_TEXT, AT(plan.setup), "Run a shell command before the first run",
     .once = "Join the commands with &&"},
    {"teardown", 0, "COMMAND", OPTION_TEXT, AT(plan.teardown),
     "Run a shell command after the last run, whatever has happened", .once = "Join the commands with ;"},
    {"separator", 0, "WORD", OPTION_TEXT, AT(separator),
     .doc = "After the first --, let only WORD separate commands"},
    {"pid", 'p', "PIDS", OPTION_WORDS, AT(plan.attach_pids), "Watch processes that already run",
     .only = SCOPE_RUN, .common = SCOPE_RUN, .is_service_key = true},
    {"match", 0, "REGEX", OPTION_LIST, AT(plan.attach_patterns),
     "Watch the running processes whose name matches", .only = SCOPE_RUN, .is_service_key = true},
    {"match-full", 0, "REGEX", OPTION_LIST, AT(plan.attach_lines),
     "Watch the running processes whose whole command line matches", .only = SCOPE_RUN,
     .is_service_key = true},
    {"tree", 0, NULL, OPTION_FLAG, AT(plan.attach_trees),
     "Count each watched process with all its descendants, as one workload", .only = SCOPE_RUN},
    {"cgroup", 0, "PATH", OPTION_LIST, AT(watched),
     .doc = "Watch all that runs in a cgroup, as one workload; in a study, as a service"},
    {"unit", 0, "NAME", OPTION_LIST, AT(watched), .doc = "The same for a systemd unit"},
    {"container", 0, "NAME", OPTION_LIST, AT(watched),
     .doc = "The same for a container of docker, podman or nerdctl"},

    OPTIONS_HEADING("CPUs:"),
    {"cpu-list", 'c', "MAP", OPTION_LIST, AT(plan.cpus.maps),
     "Pin each workload to its entry: 0,2 or 4-7. 0,0 shares a CPU, and 0-3:4-7 gives each a set",
     .topic = "cpus", .common = SCOPE_BOTH},
    {"place", 0, "HOW", OPTION_OTHER, AT(plan.cpus.placement),
     "Choose CPUs by topology: spread, smt, cache, numa or same", set_place, .topic = "cpus"},
    {"no-pin", 0, NULL, OPTION_FLAG, AT(plan.cpus.no_pin), "Let the workloads run on any CPU",
     .topic = "cpus"},
    {"membind", 0, NULL, OPTION_FLAG, AT(plan.cpus.membind),
     .doc = "Keep each workload's memory on the NUMA node of its CPUs"},

    OPTIONS_HEADING("Counters:"),
    {"event", 'e', "LIST", OPTION_LIST, AT(event_lists),
     "Count these events, named as for perf stat, or a set like @ipc. See 'perfgroup list'",
     .key = "events", .common = SCOPE_BOTH},
    {"scale", 's', NULL, OPTION_FLAG, AT(plan.counting.scale),
     "Scale up multiplexed counts (the default, except in the classic format)", .unlisted = SCOPE_STUDY},
    {"no-scale", 0, NULL, OPTION_NEGATED_FLAG, AT(plan.counting.scale),
     "Do not scale up counts that were taken for only part of the time", .topic = "scale"},
    {"no-descendants", 0, NULL, OPTION_FLAG, AT(plan.counting.no_descendants),
     .doc = "Count only the first thread of each workload"},
    {"pinned", 0, NULL, OPTION_FLAG, AT(plan.counting.pinned),
     .doc = "Keep the counters on the PMU at all times"},
    {"exclusive", 0, NULL, OPTION_FLAG, AT(plan.counting.exclusive),
     .doc = "Let no other counters share the PMU"},
    {"skip-unavailable", 0, NULL, OPTION_FLAG, AT(plan.counting.skip_unavailable),
     .doc = "Run even if a named event cannot be opened"},
    {"system", 0, "LIST", OPTION_LIST, AT(system_lists), "Count these events machine-wide, on each CPU",
     .only = SCOPE_RUN},
    {"system-cpus", 0, "CPUS", OPTION_TEXT, AT(plan.system.cpu_list),
     "Limit --system to these CPUs (default: all that are online)", .once = "List all CPUs in one",
     .only = SCOPE_RUN},
    {"per-process", 0, NULL, OPTION_FLAG, AT(plan.counting.per_process),
     "Report each process's counts as it exits", .only = SCOPE_RUN},
    {"per-switch", 0, NULL, OPTION_FLAG, AT(plan.counting.per_switch),
     "Report the counts gained each time that a thread leaves a CPU", .only = SCOPE_RUN},

    OPTIONS_HEADING("When a run ends, and what is measured:"),
    {"until", 0, "WHICH", OPTION_OTHER, AT(plan.stop),
     "End at the exit of the first workload (the default), of all, or of the one so named",
     set_until, .common = SCOPE_RUN, .unlisted = SCOPE_STUDY},
    {"restart", 0, NULL, OPTION_FLAG, AT(plan.stop.restart),
     "Start workloads again until all have finished, and report means", .unlisted = SCOPE_STUDY},
    {"completions", 0, "N", OPTION_COUNT, AT(plan.stop.completions),
     .doc = "Start workloads again until each has finished N times"},
    {"delay", 0, "T", OPTION_ALLOWANCE, AT(plan.stop.delay_ns),
     .doc = "Leave the first T of each run unmeasured"},
    {"duration", 0, "T", OPTION_DURATION, AT(plan.stop.duration_ns),
     "Measure each run for at most T. In a study, each workload must finish within it; a switchback runs for T", .common = SCOPE_RUN},
    {"budget", 0, "EVENT=N", OPTION_OTHER, AT(plan.stop),
     "Measure each workload over its first N events, like instructions=5G", set_budget,
     .once = "Give one event"},
    {"timeout", 0, "T", OPTION_DURATION, AT(plan.stop.timeout_ns),
     .doc = "Give up on a run that takes longer than T"},
    {"grace", 0, "T", OPTION_ALLOWANCE, AT(plan.stop.grace_ns),
     .doc = "Give a workload T from SIGTERM to SIGKILL (default: 1s)"},
    {"ready-timeout", 0, "T", OPTION_DURATION, AT(plan.stop.ready_timeout_ns),
     .doc = "Give a service or background workload T to be ready (default: 30s)"},

    OPTIONS_HEADING("Batches and time series:"),
    {"queue", 0, NULL, OPTION_FLAG, AT(plan.queue), "Run the workloads in turn, each on the next free CPU",
     .only = SCOPE_RUN},
    {"jobs", 0, "FILE", OPTION_PATH, AT(plan.jobs.path),
     "With --queue, run each line of FILE as a shell command. - is standard input",
     .once = "Join the lists", .only = SCOPE_RUN},
    {"job-timeout", 0, "T", OPTION_DURATION, AT(plan.stop.job_timeout_ns),
     "Stop a job of a queue after T, and go on with the others", .only = SCOPE_RUN},
    {"results", 0, "FOLDER", OPTION_PATH, AT(plan.jobs.folder),
     "Store each job of --jobs in FOLDER as it ends", .only = SCOPE_RUN, .command_line_only = true},
    {"resume", 0, NULL, OPTION_FLAG, AT(plan.jobs.resume),
     "With --jobs and --results, run only the jobs that failed or have not run",
     .only = SCOPE_RUN, .command_line_only = true},
    {"repeat", 'r', "N", OPTION_COUNT, AT(plan.repeat), "Do the whole run N times",
     .only = SCOPE_RUN, .common = SCOPE_RUN},
    {"interval", 'I', "T", OPTION_OTHER, AT(plan.interval_ns), "Report the counts of every interval T",
     set_interval, .only = SCOPE_RUN, .common = SCOPE_RUN},
    {"cumulative", 0, NULL, OPTION_FLAG, AT(plan.cumulative),
     "With --interval, report the totals so far", .only = SCOPE_RUN},

    OPTIONS_HEADING("Sampling:"),
    {"record", 0, "DEST", OPTION_PATH, AT(plan.sampling.destination),
     "Take samples too, and write perf.data to a file, to - or to tcp:HOST:PORT", .only = SCOPE_RUN},
    {"sample", 0, "LIST", OPTION_LIST, AT(sample_lists),
     .doc = "Where samples are taken, sample these events (default: cycles, or else cpu-clock)"},
    {"call-graph", 0, "[HOW]", OPTION_OTHER, AT(plan.sampling),
     "Sample stacks, by fp (the default) or dwarf", set_call_graph, .only = SCOPE_RUN},
    {"sample-freq", 0, "N", OPTION_NUMBER, AT(plan.sampling.frequency),
     "Where samples are taken, take N a second (default: 4000)", .topic = "rate"},
    {"sample-period", 0, "N", OPTION_NUMBER, AT(plan.sampling.period), 
     "Where samples are taken, take one every N events", .topic = "rate"},
    {"precise-ip", 0, "N", OPTION_NUMBER, AT(plan.sampling.precision),
     .doc = "Ask for exact addresses in samples, at a level from 0 to 3"},

    OPTIONS_HEADING("Output:"),
    {"output", 'o', "FILE", OPTION_PATH, AT(output), "Write the report to FILE. - is standard output",
     .common = SCOPE_BOTH, .of_attempt = true},
    {"format", 0, "FORMAT", OPTION_FORMAT, AT(format), "Write the report as", .formats = ~0U,
     .common = SCOPE_BOTH, .of_attempt = true},
    {"figure", 0, "NAME", OPTION_TEXT, AT(excerpt.figure), FIGURE_HELP,
     .once = "Give one; report --figure draws another", .only = SCOPE_STUDY, .of_attempt = true},
    {"table", 0, "NAME", OPTION_TEXT, AT(excerpt.table), TABLE_HELP,
     .once = "Give one; report --table prints another", .only = SCOPE_STUDY, .of_attempt = true},
    {"label", 0, "LABEL", OPTION_TEXT, AT(excerpt.label), LABEL_HELP, .only = SCOPE_STUDY, .of_attempt = true},
    {"log-base", 'l', "PATH", OPTION_PATH, AT(plan.outputs.log_base),
     .doc = "Send the output of workload i to PATH.i.stdout and PATH.i.stderr", .not_repeated = true},
    {"no-split-logs", 0, NULL, OPTION_FLAG, AT(plan.outputs.merge_logs),
     .doc = "Send the workloads' standard error where their standard output goes"},
    {"quiet", 'q', NULL, OPTION_FLAG, AT(plan.outputs.quiet), "Discard the workloads' standard output",
     .unlisted = SCOPE_STUDY},
    {"dry-run", 0, NULL, OPTION_FLAG, AT(dry_run), "Check and print the plan, and start nothing",
     .common = SCOPE_BOTH, .of_attempt = true},
    {0},
};
/* clang-format on */
