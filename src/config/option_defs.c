/* The table of options, and the setters of those that need their own. */
#include <stddef.h>

#include "analysis/finding.h"
#include "base/quantity.h"
#include "config/request.h"
#include "plan/place.h"
#include "slurm/commands.h"

#define SETTER(name)                                                                          \
    static bool name(IGNORED struct arena *arena, struct request *request, const char *value, \
                     struct error *err)

SETTER(set_format)
{
    return format_parse(value, ~0U, &request->format, err);
}

SETTER(set_place)
{
    return placement_parse(value, &request->plan.cpus.placement, err);
}

SETTER(set_until)
{
    request->plan.stop.until = same(value, "first") ? UNTIL_FIRST
                               : same(value, "all") ? UNTIL_ALL
                                                    : UNTIL_NAMED;
    request->plan.stop.until_name = value;
    return *value || FAIL(err, STATUS_USAGE, "it is empty. Give first, all, or a workload's name");
}

SETTER(set_budget)
{
    const char *equals = strrchr(value, '=');

    if (!equals || equals == value)
        return FAIL(err, STATUS_USAGE, "'%s' is not EVENT=N. Write one like instructions=5G",
                    value);
    request->plan.stop.budget_event = arena_strndup(arena, value, (size_t)(equals - value));
    if (!parse_count(equals + 1, &request->plan.stop.budget, err)) {
        int64_t ns;

        /* A clock's budget reads better as a time. */
        if (!strstr(request->plan.stop.budget_event, "clock") ||
            !parse_duration(equals + 1, &ns, err))
            return false;
        request->plan.stop.budget = (uint64_t)ns;
    }
    return request->plan.stop.budget ||
           FAIL(err, STATUS_USAGE, "a budget of 0 measures nothing. Raise it");
}

SETTER(set_interval)
{
    return parse_duration(value, &request->plan.interval_ns, err) &&
           (request->plan.interval_ns >= 100 * MICROSECOND ||
            FAIL(err, STATUS_USAGE, "'%s' is too short. The least is 100us", value));
}

SETTER(set_call_graph)
{
    request->plan.sampling.call_graph = same(value, "dwarf")   ? CALLS_DWARF
                                        : same(value, "false") ? CALLS_NONE
                                                               : CALLS_FRAME_POINTERS;
    return request->plan.sampling.call_graph != CALLS_FRAME_POINTERS || same(value, "fp") ||
           same(value, "true") ||
           FAIL(err, STATUS_USAGE, "'%s' is no way to get stacks. Give fp or dwarf", value);
}

SETTER(set_mixes)
{
    struct choice_rules *rules = &request->study.choice;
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
    return parse_percent(value, &request->study.precision, err) &&
           (request->study.precision > 0 ||
            FAIL(err, STATUS_USAGE, "no interval is that narrow. Give more than 0"));
}

SETTER(set_margin)
{
    return margin_parse(value, &request->study.margin, err);
}

SETTER(set_require)
{
    return requirements_add(arena, &request->study.requirements, value, err);
}

SETTER(set_shard)
{
    const struct strings parts = strings_split(arena, value, '/');
    struct shard *shard = &request->study.shard;

    return (parts.count == 2 && parse_unsigned(parts.at[0], 10, &shard->index) &&
            parse_unsigned(parts.at[1], 10, &shard->count) && shard->index &&
            shard->index <= shard->count && shard->count <= STUDY_MOST_SHARDS) ||
           FAIL(err, STATUS_USAGE, "'%s' is not I/N with I from 1 to N. Write one like 2/8", value);
}

SETTER(set_slurm)
{
    request->study.slurm.wanted = false;
    return same(value, "false") ||
           slurm_parse_options(arena, same(value, "true") ? "" : value, &request->study.slurm, err);
}

#define AT(field) offsetof(struct request, field)
#define HEADING(text)                         \
    {                                         \
        .kind = OPTION_HEADING, .doc = (text) \
    }

/* clang-format off */
const struct option_def option_defs[] = {
    HEADING("The study:"),
    {"mixes", 0, "WHICH", OPTION_SPECIAL, 0,
          "all together (the default), pairs (each with itself too), every K of them, or a list like a+b,a+c",
     set_mixes, .only = SCOPE_STUDY},
    {"victim", 0, "NAME", OPTION_TEXT, AT(study.choice.victim),
     "Run it beside each of the others, and judge only its slowdowns", .only = SCOPE_STUDY},
    {"copies", 0, "N,N", OPTION_WORDS, AT(study.choice.copies),
     "Run each workload as that many copies of itself", .only = SCOPE_STUDY},
    {"random", 0, "N", OPTION_COUNT, AT(study.choice.random),
     "Draw N of the mixes, each workload about equally often", .only = SCOPE_STUDY},
        {"predict", 0, NULL, OPTION_FLAG, AT(study.choice.predict),
     "With --mixes pairs: measure a few pairs for each workload, and predict the rest",
     .only = SCOPE_STUDY},
    {"rounds", 0, "N", OPTION_COUNT, AT(study.rounds),
          "How many rounds (default: 10); with --decide or --precision, the least (default: 5)",
     .only = SCOPE_STUDY},
    {"margin", 0, "PERCENT", OPTION_SPECIAL, 0, "The smallest slowdown that matters (default: 5%)",
     set_margin, .only = SCOPE_STUDY},
    {"decide", 0, NULL, OPTION_FLAG, AT(study.decide), "Add rounds for the mixes that are undecided",
     .only = SCOPE_STUDY},
        {"require", 0, "LIMIT", OPTION_LIST, 0,
     "Like 'xz<1.1' or 'wrk.p99<2ms'. Exit 3 if it is broken, and 4 if the data cannot tell",
     set_require, .only = SCOPE_STUDY},
    {"figure", 0, "NAME", OPTION_TEXT, AT(figure),
     "For svg and pdf: matrix, intervals, sweep, variants or rounds", .only = SCOPE_STUDY},
    {"precision", 0, "PERCENT", OPTION_SPECIAL, 0,
     "Add rounds for the mixes that are not known to within this", set_precision, .only = SCOPE_STUDY},
    {"max-rounds", 0, "N", OPTION_COUNT, AT(study.most_rounds),
     "The most rounds for those two (default: 100)", .only = SCOPE_STUDY},
        {"time-limit", 0, "T", OPTION_DURATION, AT(study.time_limit_ns),
     "Start no run after this long, and report what there is", .only = SCOPE_STUDY},
    {"warmup", 0, "N", OPTION_NUMBER, AT(study.warmup),
     "Unrecorded runs of each workload before the rounds (default: 1)", .only = SCOPE_STUDY},
    {"seed", 0, "N", OPTION_NUMBER, AT(study.seed), "For the order of the runs", .only = SCOPE_STUDY},
    {"results", 0, "FOLDER", OPTION_PATH, AT(study.folder),
     "Where the runs are stored (default: a new dated folder)", .only = SCOPE_STUDY},
    {"resume", 0, NULL, OPTION_FLAG, AT(study.resume), "Run what that folder still lacks",
     .only = SCOPE_STUDY},
    {"extend", 0, NULL, OPTION_FLAG, AT(study.extend),
     "Add rounds, workloads or mixes to that folder, and keep what is there", .only = SCOPE_STUDY},
    {"redo", 0, "NAME", OPTION_LIST, AT(study.redo),
     "Set aside the runs that this workload took part in, and do them again", .only = SCOPE_STUDY,
     .command_line_only = true},
        {"variant", 0, "VARIANT", OPTION_LIST, AT(variants),
     "LABEL:NAME.KEY=VALUE. Run each mix with this key too, against the same baselines", .only = SCOPE_STUDY, .command_line_only = true},
    {"protect", 0, "NAME", OPTION_TEXT, AT(study.protect),
     "Rank the variants by this workload's slowdown, or by that of NAME.METRIC", .only = SCOPE_STUDY},
    {"profile", 0, NULL, OPTION_FLAG, AT(study.profile),
     "After the rounds, sample each mix, and rank functions by the time that they gain",
     .only = SCOPE_STUDY},
    {"shard", 0, "I/N", OPTION_SPECIAL, 0, "Run share I of N, into a common folder", set_shard,
     .only = SCOPE_STUDY},
    {"slurm", 0, "[SBATCH_OPTIONS]", OPTION_SPECIAL, 0,
     "Run the shares as a Slurm job array: one for each round, or as --array=1-N says", set_slurm,
     .topic = "shard", .only = SCOPE_STUDY},

    HEADING("Workloads:"),
    {"file", 'f', "FILE", OPTION_TEXT, AT(file), "Read workloads and options from an experiment file",
     .command_line_only = true},
    {"names", 0, "A,B", OPTION_WORDS, AT(plan.names), .doc = "Name the workloads, in order"},
    {"set", 0, "NAME.KEY=VALUE", OPTION_LIST, AT(sets),
     "Give a workload one of the keys of experiment files", .command_line_only = true},
        {"metric", 0, "NAME.METRIC=REGEX", OPTION_LIST, AT(sets),
     "Read a number from a workload's output; lower is better", .topic = "set", .command_line_only = true},
    {"throughput", 0, "NAME.METRIC=REGEX", OPTION_LIST, AT(sets), "The same, where higher is better",
     .topic = "set", .command_line_only = true},
    {"setup", 0, "COMMAND", OPTION_TEXT, AT(plan.setup), .doc = "Run this shell command before the first run"},
    {"teardown", 0, "COMMAND", OPTION_TEXT, AT(plan.teardown),
     .doc = "Run this one after the last, whatever has happened"},
    {"separator", 0, "WORD", OPTION_TEXT, AT(separator),
     .doc = "After the first --, only WORD separates commands"},
    {"pid", 'p', "PIDS", OPTION_WORDS, AT(plan.attach_pids), "Watch processes that already run",
     .only = SCOPE_RUN},
    {"match", 0, "REGEX", OPTION_LIST, AT(plan.attach_patterns), "Watch those whose name matches",
     .only = SCOPE_RUN},
    {"match-full", 0, "REGEX", OPTION_LIST, AT(plan.attach_lines),
     "Watch those whose whole command line matches", .only = SCOPE_RUN},
    {"tree", 0, NULL, OPTION_FLAG, AT(plan.attach_trees),
     "Count each of those with all its descendants, as one workload", .only = SCOPE_RUN},

    HEADING("CPUs:"),
    {"cpu-list", 'c', "MAP", OPTION_LIST, AT(plan.cpus.maps),
     "Workload i runs on entry i: 0,2 or 4-7; 0,0 shares a CPU; 0-3:4-7 gives each a set",
     .topic = "cpus"},
    {"place", 0, "HOW", OPTION_SPECIAL, 0, "Choose CPUs by topology: spread, smt, cache, numa or same",
     set_place, .topic = "cpus"},
    {"no-pin", 0, NULL, OPTION_FLAG, AT(plan.cpus.no_pin), "Leave affinity alone", .topic = "cpus"},
    {"membind", 0, NULL, OPTION_FLAG, AT(plan.cpus.membind),
     .doc = "Keep each workload's memory on its CPUs' NUMA node"},

    HEADING("Counters:"),
    {"event", 'e', "LIST", OPTION_LIST, AT(event_lists),
     "Events, as for perf stat, or a set like @ipc; see 'perfgroup list'", .key = "events"},
    {"scale", 's', NULL, OPTION_FLAG, AT(plan.counting.scale),
     .doc = "Scale multiplexed counts (the default, but for the classic format)"},
    {"no-scale", 0, NULL, OPTION_NEGATED_FLAG, AT(plan.counting.scale), "Report them raw", .topic = "scale"},
    {"no-descendants", 0, NULL, OPTION_FLAG, AT(plan.counting.no_descendants),
     .doc = "Count each workload's first thread alone"},
    {"pinned", 0, NULL, OPTION_FLAG, AT(plan.counting.pinned), .doc = "Keep the group on the PMU at all times"},
    {"exclusive", 0, NULL, OPTION_FLAG, AT(plan.counting.exclusive), .doc = "Give the group the PMU to itself"},
    {"skip-unavailable", 0, NULL, OPTION_FLAG, AT(plan.counting.skip_unavailable),
     .doc = "Run even if a named event cannot be opened"},
    {"system", 0, "LIST", OPTION_LIST, AT(system_lists), "Count these events machine-wide, on each CPU",
     .only = SCOPE_RUN},
    {"system-cpus", 0, "CPUS", OPTION_TEXT, AT(plan.system.cpu_list),
     "The CPUs for --system (default: all that are online)", .only = SCOPE_RUN},
    {"per-process", 0, NULL, OPTION_FLAG, AT(plan.counting.per_process),
     "Report each process's counts as it exits", .only = SCOPE_RUN},
    {"per-switch", 0, NULL, OPTION_FLAG, AT(plan.counting.per_switch),
     "Report the counts gained each time that a thread leaves a CPU", .only = SCOPE_RUN},

    HEADING("When a run ends, and what is measured:"),
    {"until", 0, "WHICH", OPTION_SPECIAL, 0,
     "End at the exit of the first workload (the default), of all, or of the one so named",
     .set = set_until},
    {"restart", 0, NULL, OPTION_FLAG, AT(plan.stop.restart),
     .doc = "Start workloads again until all have finished, and report means"},
    {"completions", 0, "N", OPTION_COUNT, AT(plan.stop.completions),
     .doc = "Restart until each has finished N times"},
    {"delay", 0, "T", OPTION_ALLOWANCE, AT(plan.stop.delay_ns), .doc = "Leave out a warm-up"},
    {"duration", 0, "T", OPTION_DURATION, AT(plan.stop.duration_ns), .doc = "Measure for this long, at most"},
    {"budget", 0, "EVENT=N", OPTION_SPECIAL, 0, "Measure each workload over its first N events",
     .set = set_budget},
    {"timeout", 0, "T", OPTION_DURATION, AT(plan.stop.timeout_ns),
     .doc = "Give up after this long, report, and exit 124"},
    {"grace", 0, "T", OPTION_ALLOWANCE, AT(plan.stop.grace_ns), .doc = "From SIGTERM to SIGKILL (default: 1s)"},
    {"ready-timeout", 0, "T", OPTION_DURATION, AT(plan.stop.ready_timeout_ns),
     .doc = "How long a service or background workload may take to be ready (default: 30s)"},

    HEADING("Batches and time series:"),
    {"queue", 0, NULL, OPTION_FLAG, AT(plan.queue), "Run the workloads in turn, each on the next free CPU",
     .only = SCOPE_RUN},
        {"jobs", 0, "FILE", OPTION_PATH, AT(plan.jobs.path),
     "Queue its lines, each a shell command; - is standard input", .only = SCOPE_RUN},
    {"job-timeout", 0, "T", OPTION_DURATION, AT(plan.stop.job_timeout_ns),
     "Stop a job after this long, and go on with the others", .only = SCOPE_RUN},
    {"results", 0, "FOLDER", OPTION_PATH, AT(plan.jobs.folder), "Store each of those jobs as it ends",
     .only = SCOPE_RUN, .command_line_only = true},
    {"resume", 0, NULL, OPTION_FLAG, AT(plan.jobs.resume),
     "Run the jobs that are missing from that folder, or failed", .only = SCOPE_RUN,
     .command_line_only = true},
    {"repeat", 'r', "N", OPTION_COUNT, AT(plan.repeat), "Do the whole run N times", .only = SCOPE_RUN},
    {"interval", 'I', "T", OPTION_SPECIAL, 0, "Report the change in each interval", set_interval,
     .only = SCOPE_RUN},
    {"cumulative", 0, NULL, OPTION_FLAG, AT(plan.cumulative), "Report totals at each interval instead",
     .only = SCOPE_RUN},

    HEADING("Sampling:"),
    {"record", 0, "DEST", OPTION_PATH, AT(plan.sampling.destination),
     "Sample too, and write perf.data to a file, to - or to tcp:HOST:PORT", .only = SCOPE_RUN},
    {"sample", 0, "LIST", OPTION_LIST, AT(sample_lists),
     .doc = "The events to sample (default: cycles, or else cpu-clock)"},
    {"call-graph", 0, "[HOW]", OPTION_SPECIAL, 0, "Sample stacks, by fp (the default) or dwarf",
     set_call_graph, .only = SCOPE_RUN},
    {"sample-freq", 0, "N", OPTION_NUMBER, AT(plan.sampling.frequency), "Samples a second (default: 4000)",
     .topic = "rate"},
    {"sample-period", 0, "N", OPTION_NUMBER, AT(plan.sampling.period), "Events between samples",
     .topic = "rate"},
    {"precise-ip", 0, "N", OPTION_NUMBER, AT(plan.sampling.precision),
     .doc = "How exact each sample's address must be, from 0 to 3"},

    HEADING("Output:"),
    {"output", 'o', "FILE", OPTION_PATH, AT(output),
     .doc = "Write the report here; - is standard output"},
    {"format", 0, "FORMAT", OPTION_SPECIAL, 0,
     "table, json, csv; classic for a run, html or runs for a study (default: by FILE's suffix)",
     .set = set_format},
    {"log-base", 'l', "PATH", OPTION_PATH, AT(plan.outputs.log_base),
     .doc = "Send workload i's output to PATH.i.stdout and PATH.i.stderr"},
    {"no-split-logs", 0, NULL, OPTION_FLAG, AT(plan.outputs.merge_logs),
     .doc = "Send the workloads' standard error where their standard output goes"},
    {"quiet", 'q', NULL, OPTION_FLAG, AT(plan.outputs.quiet), .doc = "Discard the workloads' standard output"},
    {"dry-run", 0, NULL, OPTION_FLAG, AT(dry_run), .doc = "Check and print the plan; start nothing"},
    {0},
};
/* clang-format on */
