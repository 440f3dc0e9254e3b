#include "report/findings.h"

#include <inttypes.h>
#include <math.h>

#include "base/units.h"
#include "record/json.h"
#include "report/figures.h"
#include "report/phrases.h"
#include "study/schedule.h"

void findings_print(struct page page, const struct summary *summary, enum format format)
{
    if (format == FORMAT_JSON)
        findings_json(page.out, summary);
    else if (format == FORMAT_CSV)
        findings_csv(page.out, summary);
    else if (format == FORMAT_HTML)
        findings_html(page.out, summary);
    else
        findings_table(page, summary);
}

static const char *describe_mix(struct arena *arena, const struct trial *mix)
{
    struct strings parts = {0};

    for (size_t i = 0; i < mix->plan.count; i++)
        strings_add(arena, &parts,
                    arena_printf(arena, "%s on %s", mix->plan.workloads[i].name,
                                 phrase_cpus(arena, mix->plan.workloads[i].cpus)));
    return arena_printf(arena, "%s%s%s", strings_join(arena, parts, " + "),
                        mix->params.names.count ? ", " : "", params_format(arena, mix->params));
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
        emit_array(&json, "workloads");
        for (size_t i = 0; i < mix->plan.count; i++) {
            emit_object(&json, NULL);
            emit_text(&json, "name", mix->plan.workloads[i].name);
            emit_strings(&json, "argv", mix->plan.workloads[i].argv);
            emit_cpus(&json, "cpus", mix->plan.workloads[i].cpus);
            emit_object_end(&json);
        }
        emit_array_end(&json);
        emit_object_end(&json);
    }
    emit_array_end(&json);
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

void findings_print_design(struct page page, const struct design *design, enum format format)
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

struct named_metric findings_metric(const struct mix_summary *mix, size_t index)
{
    const struct named_metric metrics[MIX_METRICS] = {
        {"stp", "STP", mix->metrics.stp},
        {"antt", "ANTT", mix->metrics.antt},
        {"harmonic_speedup", "harmonic speedup", mix->metrics.harmonic_speedup},
        {"fairness", "fairness", mix->metrics.fairness},
        {"max_slowdown", "max slowdown", mix->metrics.max_slowdown},
    };

    return metrics[index];
}

const char *findings_ratio(struct arena *arena, double ratio)
{
    return isnan(ratio) ? "-" : arena_printf(arena, ratio < 100 ? "%.3f" : "%.3g", ratio);
}

const char *findings_interval(struct arena *arena, struct estimate estimate)
{
    return isnan(estimate.low)
               ? "-"
               : arena_printf(arena, "%s .. %s", findings_ratio(arena, estimate.low),
                              findings_ratio(arena, estimate.high));
}

char findings_mark(struct doubts doubts)
{
    return (char)(doubts.codes == doubt(WARN_SCALED).codes ? MARK_SCALED
                  : doubts.codes                           ? MARK_DOUBTED
                                                           : '\0');
}

const char *findings_doubts(struct arena *arena, struct doubts doubts)
{
    return strings_join(arena, doubts_names(arena, doubts), " ");
}

const char *findings_count(struct arena *arena, const struct count *counter, double mean)
{
    return figure_format(arena, figure_of_count(arena, counter).kind,
                         counter->factor_unit ? mean * counter->factor : mean);
}

const char *findings_gain(struct arena *arena, const struct blame *blame)
{
    return arena_printf(arena, "%c%s", blame->mixed_ns < blame->solo_ns ? '-' : '+',
                        format_duration(arena, fabs(blame->mixed_ns - blame->solo_ns)));
}

static size_t run_of(const struct summary *summary, const struct mix_summary *first, bool by_params)
{
    const struct mix_summary *end = first;

    while (end < summary->mixes + summary->count && end->machine == first->machine &&
           (!by_params || end->params == first->params))
        end++;
    return (size_t)(end - first);
}

size_t findings_machine_size(const struct summary *summary, const struct mix_summary *first)
{
    return run_of(summary, first, false);
}

size_t findings_group_size(const struct summary *summary, const struct mix_summary *first)
{
    return run_of(summary, first, true);
}

static bool pair_of(const struct mix_summary *mix, const struct member_summary **pair)
{
    size_t count = 0;

    for (size_t i = 0; i < mix->count; i++)
        if (!mix->members[i].background && count++ < 2)
            pair[count - 1] = &mix->members[i];
    return count == 2;
}

static size_t position_of(struct arena *arena, struct matrix *matrix, struct names *positions,
                          const char *name)
{
    size_t *position = names_entry(arena, positions, name);

    if (!*position) {
        strings_add(arena, &matrix->names, name);
        *position = matrix->names.count;
    }
    return *position - 1;
}

bool findings_matrix(struct arena *arena, const struct mix_summary *mixes, size_t count,
                     struct matrix *matrix)
{
    const struct member_summary *pair[2];
    struct names positions = {0};

    *matrix = (struct matrix){0};
    for (size_t m = 0; m < count; m++) {
        if (!pair_of(&mixes[m], pair))
            return false;
        for (size_t i = 0; i < 2; i++)
            position_of(arena, matrix, &positions, pair[i]->name);
    }
    /* Pairs that are mostly missing make no matrix. */
    if (count < 2 || matrix->names.count * matrix->names.count > 16 * count)
        return false;
    matrix->cells = NEW_ARRAY(arena, struct matrix_cell, matrix->names.count * matrix->names.count);
    for (size_t m = 0; m < count && pair_of(&mixes[m], pair); m++) {
        for (size_t i = 0; i < 2; i++) {
            struct matrix_cell *cell =
                &matrix->cells[position_of(arena, matrix, &positions, pair[i]->name) *
                                   matrix->names.count +
                               position_of(arena, matrix, &positions, pair[!i]->name)];

            /* Beside itself, a workload has two slowdowns. The worse is shown. */
            if (pair[i]->slowdown.value > cell->slowdown)
                *cell = (struct matrix_cell){pair[i]->slowdown.value, pair[i]->verdict, pair[i]};
        }
    }
    return true;
}
