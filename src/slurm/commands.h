/* All contact with Slurm, through its own commands. */
#pragma once

#include "base/map.h"
#include "base/ranges.h"
#include "base/text.h"
#include "study/design.h"

/*
 * The value, if words.at[*i] is that option in any of getopt's spellings; or NULL. Moves past it.
 */
const char *slurm_option_value(struct strings words, size_t *i, const char *name,
                               const char *shortest, const char *letter);

/* `text` is sbatch's options, quoted as for a shell. */
bool slurm_parse_options(struct arena *arena, const char *text, struct slurm_options *options,
                         struct error *err);

/* One study's job arrays. Its tasks are known by their script, whoever submitted them. */
struct slurm {
    const struct slurm_options *options;
    char *const *environment;
    const char *folder, *script; /* absolute paths */
    struct strings secrets;      /* NAME=VALUE: the arguments that the script does not hold */
    const char *memory;          /* the option that asks for it, or NULL */
    const char *job, *cluster;   /* of the latest submission, or NULL */
};

/* Task I runs `command`, --shard=I/`shards` and `arguments` in `dir`, and logs to `folder`. */
struct slurm_task {
    const char *dir, *folder;
    struct strings command, arguments;
    uint64_t shards;
};

/* The script is stored, so an argument with a secret reaches it through the job's environment. */
const char *slurm_script(struct arena *arena, const struct slurm_task *task,
                         struct strings *secrets);

/* Runs one of Slurm's commands, and gives its output; or NULL. */
const char *slurm_ask(struct arena *arena, const struct slurm *slurm, struct strings argv,
                      struct error *err);

/* After a failure, the job may be there all the same. */
bool slurm_submit(struct arena *arena, struct slurm *slurm, struct number_list tasks,
                  struct error *err);

/* Where a task's messages go. */
const char *slurm_log(struct arena *arena, const char *folder, const char *job, uint32_t task);

/* The tasks that have yet to end. */
struct slurm_queue {
    struct strings jobs;
    struct map tasks;     /* a set of their numbers */
    const char *obstacle; /* why one waits, where that is more than its turn; or NULL */
};

bool slurm_look(struct arena *arena, const struct slurm *slurm, struct slurm_queue *queue,
                struct error *err);
bool slurm_cancel(const struct slurm *slurm, struct strings jobs, struct error *err);
