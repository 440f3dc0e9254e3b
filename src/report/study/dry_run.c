#include "report/study/dry_run.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/condition.h"
#include "base/secrets.h"
#include "base/units.h"
#include "record/json.h"
#include "report/run/phrases.h"
#include "study/schedule.h"
#include "study/strategy.h"

static const char *describe_mix(struct arena *arena, const struct trial *mix)
{
    struct strings parts = {0};

    for (size_t i = 0; i < mix->plan.count; i++)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s on %s", mix->plan.workloads[i].name,
                                 phrase_cpus(arena, mix->plan.workloads[i].cpus)));
    return arena_printf(arena, "%s%s%s%s%s", members_title(arena, parts),
                        mix->params.names.count ? ", " : "", params_format(arena, mix->params),
                        mix->variant ? ", " : "", mix->variant ? mix->variant : "");
}

static size_t solo_runs(const struct design *design)
{
    return design_runs_alone(design) ? design->baselines.count : 0;
}

static bool keeps_services(const struct design *design)
{
    FOR_EACH_WORKLOAD (workload, design->points->pool)
        if (design_keeps(design, workload))
            return true;
    return false;
}

struct effort {
    uint64_t runs, runs_left;
    bool rest_is_unknown;
    double seconds_left; /* NaN if unknown */
};

static void print_design_json(FILE *out, const struct design *design, struct effort effort)
{
    SCOPED_ARENA(scratch);
    SCOPED_EMITTER(json);

    json_begin(&json, "plan");
    emit_unsigned(&json, "runs", effort.runs);
    emit_unsigned_if(&json, "runs_left", !effort.rest_is_unknown, effort.runs_left);
    emit_real(&json, "estimated_ns", round(effort.seconds_left * SECOND));
    emit_unsigned(&json, "rounds", design->options.rounds);
    emit_unsigned(&json, "baselines", solo_runs(design));
    emit_array(&json, "mixes");
    for (const struct trial *mix = design->mixes; mix < design->mixes + design->mix_count; mix++) {
        emit_object(&json, NULL);
        json_params(&json, mix->params);
        emit_text(&json, "variant", variant_or_default(mix->variant));
        emit_array(&json, "workloads");
        for (size_t i = 0; i < mix->plan.count; i++) {
            emit_object(&json, NULL);
            emit_text(&json, "name", mix->plan.workloads[i].name);
            emit_strings(&json, "argv",
                         secrets_mask_words(&scratch, mix->plan.workloads[i].argv, NULL));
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
static struct effort effort_of(const struct design *design, const struct results *stored,
                               bool goes_on)
{
    SCOPED_ARENA(scratch);
    const struct map none = {0};
    const struct map done = goes_on ? schedule_done(&scratch, design, stored) : none;
    struct design share = *design;
    struct effort effort = {0};

    /* What a search has left to do depends on how its runs turn out. */
    if (goes_on && design->search.parameter)
        return (struct effort){schedule_count(design, &none), .rest_is_unknown = true,
                               .seconds_left = NAN};
    do {
        effort.runs += schedule_count(&share, &none);
        effort.runs_left += schedule_count(&share, &done);
        effort.seconds_left += schedule_seconds(&share, &done, stored);
    } while (design->options.slurm.wanted &&
             ++share.options.shard.index <= share.options.shard.count);
    return effort;
}

static void print_rounds(struct page page, const struct design *design, uint64_t runs)
{
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    struct design whole = *design;

    whole.options.shard = (struct shard){1, 1};

    const size_t controls =
        schedule_round(&scratch, &whole, &(struct map){0}, 0, &(struct selection){0}).count -
        design->mix_count - solo_runs(design);
    fprintf(page.out, "\nA round has %zu mix%s, ", design->mix_count,
            design->mix_count == 1 ? "" : "es");
    if (design_is_gate(design))
        fputs("and no runs alone, since the limits need none.\n", page.out);
    else if (options->switchback_ns)
        fprintf(page.out, "and no runs alone: each is a switchback, with periods of at least %s.\n",
                format_duration(&scratch, (double)options->switchback_ns));
    else
        fprintf(page.out, "%zu solo runs and %s controls.\n", solo_runs(design),
                controls == solo_runs(design) ? "as many" : format_grouped(&scratch, controls));
    fprintf(page.out, "%s %" PRIu64 " round%s: %" PRIu64 " run%s",
            options->shard.count > 1 && !options->slurm.wanted ? "This shard's share of"
            : options->choice.predict  ? "--predict adds mixes as it goes. Roughly, in"
            : strategies_look(options) ? "At least"
                                       : "In all,",
            options->rounds, plural(options->rounds), runs, plural(runs));
    if (options->switchback_ns)
        fputs(".\n", page.out);
    else
        fprintf(page.out, ", after %" PRIu64 " of each workload to warm up.\n", options->warmup);
}

static void print_search(struct page page, const struct design *design, uint64_t runs)
{
    SCOPED_ARENA(scratch);

    fputc('\n', page.out);
    page_paragraph(
        page, STYLE_PLAIN, "",
        arena_printf(&scratch,
                     "The search runs only some of the %zu values of %s. It takes about %" PRIu64
                     " runs if the results are clear, and at most %" PRIu64 " rounds.",
                     design->search.values.count, design->search.parameter, runs,
                     design->options.most_rounds));
}

void study_print_design(struct page page, const struct design *design, const struct results *stored,
                        bool goes_on, enum format format)
{
    enum {
        MOST_SHOWN = 30
    };
    SCOPED_ARENA(scratch);
    const struct study_options *options = &design->options;
    const struct effort effort = effort_of(design, stored, goes_on);

    if (format == FORMAT_JSON) {
        print_design_json(page.out, design, effort);
        return;
    }
    for (size_t i = 0; i < design->mix_count && i <= MOST_SHOWN; i++)
        page_paragraph(page, STYLE_PLAIN, "  ",
                       i < MOST_SHOWN ? describe_mix(&scratch, &design->mixes[i]) : "...");
    if (design->search.parameter)
        print_search(page, design, effort.runs);
    else
        print_rounds(page, design, effort.runs);
    if (keeps_services(design))
        fputs("In each round, the services start and are warmed up too. That takes from a second "
              "to a minute\nfor each client, and is not counted here.\n",
              page.out);
    if (!isnan(effort.seconds_left))
        fprintf(page.out,
                "%" PRIu64 " of those runs are left. By the stored ones, they take about %s.\n",
                effort.runs_left, format_time_span(&scratch, effort.seconds_left));
    if (options->slurm.wanted)
        fprintf(page.out,
                "Slurm would get a job array of %" PRIu64 " shards, on exclusive nodes.\n",
                options->shard.count);
    fputs(DRY_RUN_NOTICE, page.out);
}
