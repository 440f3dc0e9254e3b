#include "report/study/dry_run.h"

#include <inttypes.h>

#include "record/json.h"
#include "report/run/phrases.h"
#include "study/schedule.h"

static const char *describe_mix(struct arena *arena, const struct trial *mix)
{
    struct strings parts = {0};

    for (size_t i = 0; i < mix->plan.count; i++)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s on %s", mix->plan.workloads[i].name,
                                 phrase_cpus(arena, mix->plan.workloads[i].cpus)));
    return arena_printf(arena, "%s%s%s%s%s", strings_join(arena, parts, " + "),
                        mix->params.names.count ? ", " : "", params_format(arena, mix->params),
                        mix->variant ? ", " : "", mix->variant ? mix->variant : "");
}

static void print_design_json(FILE *out, const struct design *design, uint64_t runs)
{
    SCOPED_EMITTER(json);

    json_begin(&json, "plan");
    emit_unsigned(&json, "runs", runs);
    emit_unsigned(&json, "rounds", design->options.rounds);
    emit_unsigned(&json, "baselines", design->baseline_count);
    emit_array(&json, "mixes");
    for (const struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++) {
        emit_object(&json, NULL);
        json_params(&json, mix->params);
        emit_text(&json, "variant", mix->variant ? mix->variant : DEFAULT_VARIANT);
        emit_array(&json, "workloads");
        for (size_t i = 0; i < mix->plan.count; i++) {
            emit_object(&json, NULL);
            emit_text(&json, "name", mix->plan.workloads[i].name);
            emit_strings(&json, "argv", mix->plan.workloads[i].argv);
            emit_cpus(&json, "cpus", mix->plan.workloads[i].cpus);
            emit_end(&json);
        }
        emit_end(&json);
        emit_end(&json);
    }
    emit_end(&json);
    json_print(out, &json);
}

/* On a cluster, of all shards. */
static uint64_t runs_of(const struct design *design)
{
    struct design share = *design;
    uint64_t runs = schedule_count(&share, &(struct names){0});

    while (design->options.slurm.wanted && ++share.options.shard.index <= share.options.shard.count)
        runs += schedule_count(&share, &(struct names){0});
    return runs;
}

void study_print_design(struct page page, const struct design *design, enum format format)
{
    enum {
        MOST_SHOWN = 30
    };
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    const uint64_t runs = runs_of(design);

    if (format == FORMAT_JSON) {
        print_design_json(page.out, design, runs);
        return;
    }
    for (size_t i = 0; i < design->mix_count && i <= MOST_SHOWN; i++)
        page_paragraph(page, STYLE_PLAIN, "  ",
                       i < MOST_SHOWN ? describe_mix(&scratch, &design->mixes[i]) : "...");
    fprintf(page.out, "\nA round has %zu mix%s, %zu solo runs and as many controls.\n",
            design->mix_count, design->mix_count == 1 ? "" : "es", design->baseline_count);
    fprintf(page.out,
            "%s %" PRIu64 " rounds: %" PRIu64 " runs, after %" PRIu64
            " of each workload to warm up.\n",
            options->shard.count > 1 && !options->slurm.wanted ? "This shard's share of"
            : options->precision > 0                           ? "At least"
                                                               : "In all,",
            options->rounds, runs, options->warmup);
    if (options->slurm.wanted)
        fprintf(page.out,
                "Slurm would get a job array of %" PRIu64 " shards, on exclusive nodes.\n",
                options->shard.count);
    fputs(DRY_RUN_NOTICE, page.out);
}
