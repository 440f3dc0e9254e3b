#include "slurm/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* In MiB; 0 for none. */
struct limit {
    uint64_t per_node, per_cpu;
};

static bool memory_is_given(const struct slurm *slurm)
{
    const struct strings words = slurm->options->words;

    for (size_t i = 0; i < words.count; i++)
        if (after_prefix(words.at[i], "--mem") && !after_prefix(words.at[i], "--mem-b"))
            return true;
    for (char *const *entry = slurm->environment; *entry; entry++)
        if (after_prefix(*entry, "SBATCH_MEM_PER_"))
            return true;
    return false;
}

/* None for the default one. */
static struct strings chosen_partitions(struct arena *arena, const struct slurm *slurm)
{
    const struct strings words = slurm->options->words;
    const char *list = NULL;

    for (char *const *entry = slurm->environment; *entry; entry++)
        if (after_prefix(*entry, "SBATCH_PARTITION="))
            list = strchr(*entry, '=') + 1;
    for (size_t i = 0; i < words.count; i++) {
        const char *value = slurm_option_value(words, &i, "--partition", "--part", "-p");

        list = value ? value : list;
    }
    return list ? strings_split(arena, list, ',') : (struct strings){0};
}

/* scontrol writes KEY=VALUE for a partition, and KEY = VALUE for the cluster. UNLIMITED gives 0. */
static uint64_t number_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);

    if (!at)
        return 0;
    at += strlen(key);
    return strtoull(at + strspn(at, " ="), NULL, 10);
}

static struct limit limit_in(const char *text)
{
    return (struct limit){number_after(text, "MaxMemPerNode"), number_after(text, "MaxMemPerCPU")};
}

/* An answer that cannot be had is empty. sbatch will then say what is wrong. */
static const char *answer_to(struct arena *arena, const struct slurm *slurm, const char *command)
{
    const char *answer =
        slurm_ask(arena, slurm, strings_split(arena, command, ' '), &(struct error){0});

    return answer ? answer : "";
}

/* What the nodes that a task may get can all give it. */
struct allowance {
    uint64_t per_node;
    bool is_limited; /* some node has more than it may give */
};

static void add_nodes(struct allowance *allowance, const char *nodes, struct limit limit)
{
    for (char *end; *nodes; nodes = end) {
        const uint64_t memory = strtoull(nodes, &end, 10);
        const uint64_t cpus = strtoull(end, &end, 10);
        const uint64_t allowed = limit.per_cpu ? limit.per_cpu * cpus : limit.per_node;

        if (!memory || !cpus)
            return;
        allowance->is_limited |= allowed < memory;
        allowance->per_node = MIN(allowance->per_node, MIN(allowed, memory));
    }
}

const char *slurm_memory_option(struct arena *arena, const struct slurm *slurm)
{
    if (memory_is_given(slurm))
        return NULL;

    const struct strings chosen = chosen_partitions(arena, slurm);
    const struct limit of_cluster = limit_in(answer_to(arena, slurm, "scontrol show config"));
    const struct strings partitions = strings_split(
        arena, answer_to(arena, slurm, "scontrol --all --oneliner show partition"), '\n');
    struct allowance allowance = {UINT64_MAX, false};

    for (size_t i = 0; i < partitions.count; i++) {
        const char *line = after_prefix(partitions.at[i], "PartitionName=");
        const char *name = line ? arena_strndup(arena, line, strcspn(line, " ")) : NULL;

        if (!line ||
            !(chosen.count ? strings_have(chosen, name) : strstr(line, " Default=YES") != NULL))
            continue;

        const struct limit own = limit_in(line);
        const struct limit limit = own.per_node || own.per_cpu ? own : of_cluster;
        const char *sinfo = "sinfo --noheader --exact --Format=Memory,CPUs --partition=";
        if (limit.per_node || limit.per_cpu)
            add_nodes(&allowance, answer_to(arena, slurm, arena_concat(arena, sinfo, name)), limit);
    }
    /* 0 is all that the node has. */
    return arena_printf(arena, "--mem=%" PRIu64, allowance.is_limited ? allowance.per_node : 0);
}
