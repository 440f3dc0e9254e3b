#include "config/conflicts.h"

#define SEARCHES "largest,smallest"
#define RUNNING "pid,match,match-full,cgroup,unit,container"

/* "NAME" is any use of an option, "NAME=VALUE" one value, and "NAME!VALUE" any other. */
static const struct conflict {
    const char *one, *others; /* the second has several, with commas */
    const char *why;
} conflicts[] = {
    {"cpu-list", "no-pin,place", "each chooses the CPUs"},
    {"place", "no-pin", "each chooses the CPUs"},
    {"membind", "no-pin", "memory is bound to the node of the CPUs that a workload is pinned to"},
    {"precision", "shard,slurm", "a shard cannot know how narrow the whole study's intervals are"},
    {"decide", "shard,slurm", "a shard cannot know what the whole study has decided"},
    {"largest", "smallest", "a search seeks one end"},
    {"shard", SEARCHES, "a shard cannot know which values the whole search needs"},
    {"slurm", SEARCHES, "a shard cannot know which values the whole search needs"},
    {"precision", SEARCHES, "each says which mixes get more rounds"},
    {"profile", SEARCHES, "the first samples every mix, and a search runs only some"},
    {"require!none", "shard",
     "a shard has only a part of the results, and report takes --require too"},
    {"predict", "shard,slurm", "each pair is chosen by the results of those before it"},
    {"predict", "random,victim,copies", "each chooses the mixes"},
    {"redo", "resume", "the first sets runs aside, and the second goes on after that"},
    {"redo", "shard", "each shard would set aside the new runs of the others"},
    {"like", "extend,redo", "the first begins a study, and the second changes one"},
    {"copies", "mixes,victim", "each chooses the mixes"},
    {"switchback", "budget", "a switchback compares rates, and needs no equal work"},
    {"switchback", "no-descendants", "a workload is paused, and makes its progress, as a whole"},
    {"switchback", "profile", "samples are taken of whole runs"},
    {"switchback", "warmup!0",
     "it makes no runs alone. With --duration, --delay leaves out the start of its run"},
    {"slurm", "shard", "each task of the job array is one shard"},
    {"per-switch", RUNNING, "only launched workloads can be followed switch by switch"},
    {"record=-", "output=-", "standard output can take only one"},
    {"scale", "no-scale", "counts are either scaled or raw"},
    {"until=first", "restart,completions", "nothing restarts if the first exit ends the run"},
    {"budget", "until=first,completions", "each says when the run ends"},
    {"queue", "until!all,restart,completions,budget,delay",
     "a queue runs each job once, from start to end"},
    {"queue", "place,no-pin", "a queue gives each job the next free CPU of --cpu-list"},
    {"queue", RUNNING, "a process that already runs cannot wait its turn"},
    {"jobs", "repeat,interval,record,per-process,per-switch",
     "a list keeps nothing of a job but its record"},
    {"jobs", "names,set,metric,throughput", "the jobs of a list have only their commands"},
    {"tree", "no-descendants", "a tree is a process with its descendants"},
    {"no-descendants", "cgroup,unit,container", "a cgroup is counted as a whole"},
    {"per-process", "budget,delay",
     "a process reports its whole life, which would not add up to the total"},
    {"per-process", RUNNING, "only launched workloads can be followed process by process"},
    {"per-process", "no-descendants", "there is then only one process"},
};

static const struct prerequisite {
    const char *option, *needs; /* any one of them, with commas between */
} prerequisites[] = {
    {"cumulative", "interval"},
    {"system-cpus", "system"},
    {"max-rounds", "precision,decide," SEARCHES},
    {"resume", "results"},
    {"extend", "results"},
    {"redo", "results"},
    {"shard", "results"},
    {"tree", "pid,match,match-full"},
    {"jobs", "queue"},
    {"job-timeout", "queue"},
};

static const struct option_use *find(struct arena *arena, struct option_uses uses,
                                     const char *pattern)
{
    const size_t length = strcspn(pattern, "=!");
    const struct option_use *use = option_find(uses, arena_strndup(arena, pattern, length));

    if (use && pattern[length] &&
        same(use->value, pattern + length + 1) != (pattern[length] == '='))
        return NULL;
    return use;
}

static const char *described(struct arena *arena, const struct option_use *use)
{
    if (same(use->option->name, "until") && !use->origin)
        return arena_printf(arena, "--until %s", use->value);
    return option_use_name(arena, use);
}

bool conflicts_check_pairs(struct option_uses uses, struct error *err)
{
    SCOPED_ARENA(scratch);

    for (const struct conflict *c = conflicts; c < conflicts + COUNT_OF(conflicts); c++) {
        const struct option_use *one = find(&scratch, uses, c->one);

        if (!one)
            continue;

        const struct strings others = strings_split(&scratch, c->others, ',');
        for (size_t i = 0; i < others.count; i++) {
            const struct option_use *other = find(&scratch, uses, others.at[i]);

            if (other)
                return FAIL(err, STATUS_USAGE, "%s contradicts %s: %s. Leave one out",
                            described(&scratch, one), described(&scratch, other), c->why);
        }
    }
    return true;
}

const char *option_lacks(struct arena *arena, struct option_uses uses,
                         const struct option_def *option)
{
    for (const struct prerequisite *r = prerequisites; r < prerequisites + COUNT_OF(prerequisites);
         r++) {
        if (!same(r->option, option->name) || !option_find(uses, r->option))
            continue;

        const struct strings needs = strings_split(arena, r->needs, ',');
        for (size_t i = 0; i < needs.count; i++)
            if (option_find(uses, needs.at[i]))
                return NULL;
        return strings_join(arena, needs, " or --");
    }
    return NULL;
}

bool conflicts_check(struct option_uses uses, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct option_use *completions = option_find(uses, "completions");

    if (!conflicts_check_pairs(uses, err))
        return false;
    FOR_EACH_USE (use, uses)
        if (completions && same(use->option->name, "restart") && !option_find(uses, "restart"))
            return FAIL(err, STATUS_USAGE, "%s is false, which contradicts %s. Leave one out",
                        option_use_name(&scratch, use), option_use_name(&scratch, completions));
    FOR_EACH_USE (use, uses) {
        const char *needs = option_lacks(&scratch, uses, use->option);

        if (needs)
            return FAIL(err, STATUS_USAGE,
                        "%s means nothing without --%s. Add that, or leave it out",
                        option_use_name(&scratch, use), needs);
    }
    return true;
}

const struct option_use *conflicts_with_classic(struct option_uses uses)
{
    static const char *const beyond[] = {"interval", "system", "per-process", "per-switch"};

    for (size_t i = 0; i < COUNT_OF(beyond); i++)
        if (option_find(uses, beyond[i]))
            return option_find(uses, beyond[i]);
    return NULL;
}
