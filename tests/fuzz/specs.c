/* Command specs, a word on each line; and the splitting of sbatch's options. */
#include "fuzz.h"

#include "base/shell.h"
#include "plan/spec.h"
#include "slurm/commands.h"

static void require_same(struct strings a, struct strings b)
{
    REQUIRE(a.count == b.count);
    for (size_t i = 0; i < a.count; i++)
        REQUIRE(same(a.at[i], b.at[i]));
}

static struct strings written_again(struct arena *arena, const struct plan *plan)
{
    struct strings words = {0};

    for (size_t w = 0; w < plan->count; w++) {
        const struct workload *workload = &plan->workloads[w];

        REQUIRE(workload->argv.count > 0);
        if (workload->dir)
            strings_add(arena, &words, arena_printf(arena, "@%s", workload->dir));
        for (size_t i = 0; i < workload->argv.count; i++)
            strings_add(arena, &words, workload->argv.at[i]);
        if (workload->input) {
            strings_add(arena, &words, "<");
            strings_add(arena, &words, workload->input);
        }
        strings_add(arena, &words, "--");
    }
    return words;
}

void fuzz_specs(struct arena *arena, const char *bytes, IGNORED size_t size)
{
    struct strings words = strings_split(arena, bytes, '\n');
    struct strings split = {0};
    struct slurm_options options;
    struct plan plan = {0};
    struct error err = {0};

    REQUIRE(shell_split(arena, shell_command(arena, words), &split));
    require_same(split, words);
    REQUIRE(slurm_parse_options(arena, bytes, &options, &err) || is_refusal(&err, STATUS_USAGE));

    if (!specs_parse(arena, words, "--", &plan, &err)) {
        REQUIRE(is_refusal(&err, STATUS_USAGE));
        return;
    }
    /* No word is lost, and none moves. */
    if (!same(words.at[words.count - 1], "--"))
        strings_add(arena, &words, "--");
    require_same(written_again(arena, &plan), words);
}
