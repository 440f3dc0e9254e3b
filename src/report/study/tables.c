#include "report/study/tables.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/slowdown.h"
#include "analysis/variants.h"
#include "base/units.h"
#include "report/run/readouts.h"
#include "report/study/findings.h"

char doubts_mark(struct doubts doubts)
{
    if (!doubts_count(doubts))
        return '\0';
    return (char)(doubts_count(doubts) == 1 && doubts_have(doubts, WARN_SCALED) ? MARK_SCALED
                                                                                : MARK_DOUBTED);
}

struct cell marked_cell(enum cell_type type, struct estimate estimate, struct doubts doubts)
{
    return (struct cell){.mark = doubts_mark(doubts), .type = type, .number = estimate};
}

struct table table_of_matrix(struct arena *arena, const struct matrix *matrix)
{
    const size_t count = matrix->names.count;
    struct table table = {arena, .columns = count};

    table_add_heading(&table, "victim \\ aggressor", "");
    for (size_t v = 0; v < count; v++) {
        struct cell *cells = table_add(&table, matrix->names.at[v]);

        table.rows[0].cells[v + 1] = (struct cell){matrix->names.at[v], .style = STYLE_BOLD};
        for (size_t a = 0; a < count; a++) {
            const struct matrix_cell *cell = &matrix->cells[v * count + a];

            cells[a] = (struct cell){matrix_text(arena, cell), finding_style(cell->finding),
                                     .mark = doubts_mark(cell->doubts)};
        }
    }
    return table;
}

struct table table_of_overalls(struct arena *arena, struct overalls overalls, const char *title,
                               const struct condition *setting, size_t most)
{
    struct table table = {.arena = arena};

    table_add_heading(&table, title, "finding|pairs|slowdown|95% interval");
    for (const struct overall *each = overalls.at;
         each < overalls.at + overalls.count && table.row_count <= most; each++)
        if (each->count > 1 && conditions_share_setting(each->setting, setting))
            TABLE_ADD(
                &table, TEXT_CELL(each->name),
                {finding_name(each->judged.finding), .style = finding_style(each->judged.finding)},
                WHOLE_CELL(each->count), marked_cell(CELL_RATIO, each->slowdown, each->doubts),
                ESTIMATE_CELL(CELL_INTERVAL, each->judged.bounds));
    return table;
}

static struct cell doubts_cell(struct arena *arena, struct doubts doubts)
{
    return TEXT_CELL(doubts_text(arena, doubts));
}

struct table table_of_slowdowns(struct arena *arena, struct mixes mixes)
{
    struct table table = {.arena = arena};

    table_add_heading(&table, "mix",
                      "workload|measure|finding|slowdown|alone|in the mix|CPUs|doubts");
    FOR_EACH_MIX (mix, &mixes)
        FOR_EACH_MEASURED (m, mix)
            for (const struct change *c = m->changes; c < m->changes + m->change_count; c++)
                if (c == m->slowdown || (c->measure.kind == MEASURE_METRIC && c->rounds))
                    TABLE_ADD(&table, TEXT_CELL(condition_title(arena, mix->condition)),
                              TEXT_CELL(m->name),
                              TEXT_CELL(readout_of_measure(arena, &c->measure).label),
                              finding_cell(arena, &c->judged),
                              ESTIMATE_CELL(CELL_ESTIMATE, change_shown(c)),
                              TEXT_CELL(measure_text(arena, c->measure, c->before)),
                              TEXT_CELL(measure_text(arena, c->measure, c->after)),
                              TEXT_CELL(m->alone->cpus),
                              doubts_cell(arena, c == m->slowdown ? m->doubts : c->doubts));
    return table;
}

/* Briefer than elsewhere, so that several fit side by side. */
static struct cell ranked_cell(struct arena *arena, struct estimate r, struct doubts doubts)
{
    const int decimals = r.value < 10 ? 2 : r.value < 100 ? 1 : 0;

    if (!interval_is_readable(r))
        return marked_cell(CELL_ESTIMATE, r, doubts);
    return (struct cell){arena_printf(arena, "%.*f [%.*f, %.*f]", decimals, r.value, decimals,
                                      r.low, decimals, r.high),
                         .mark = doubts_mark(doubts)};
}

static const char *slowdown_title(struct arena *arena, const struct member_summary *member,
                                  const struct change *change)
{
    return measure_is_of_time(&change->measure) && change == member->slowdown
               ? member->name
               : arena_printf(arena, "%s %s", member->name, change->measure.name);
}

const char *rank_text(struct arena *arena, size_t rank, bool tied)
{
    return arena_printf(arena, "%zu%s", rank, tied ? ", tied" : "");
}

struct table table_of_ranking(struct arena *arena, struct ranking ranking)
{
    struct table table = {arena, .columns = 2 + ranking.at->mix->count};

    table_add_heading(&table, "variant", "rank");
    for (const struct ranked_variant *v = ranking.at; v < ranking.at + ranking.count; v++) {
        struct cell *cells = table_add(&table, condition_variant(v->mix->condition));
        struct cell *titles = table.rows[0].cells + 1;
        size_t column = 1;

        cells[0] = TEXT_CELL(v->rank ? rank_text(arena, v->rank, v->tied) : "in doubt");
        titles[column] =
            (struct cell){slowdown_title(arena, v->member, v->change), .style = STYLE_BOLD};
        cells[column++] = ranked_cell(arena, change_shown(v->change), v->doubts);
        FOR_EACH_MEASURED (member, v->mix) {
            if (member->slowdown == v->change || member->slowdown->pooled_with)
                continue;
            titles[column] =
                (struct cell){slowdown_title(arena, member, member->slowdown), .style = STYLE_BOLD};
            cells[column++] = ranked_cell(arena, change_shown(member->slowdown), member->doubts);
        }
        for (size_t i = 0; i < v->mix->count; i++) {
            const struct member_summary *member = &v->mix->members[i];
            const struct change *cost = ranking_any_cost(ranking, i);

            if (!cost || member != mix_first_copy(v->mix, member))
                continue;
            titles[column] = (struct cell){
                arena_printf(arena, "%s %s / default", member->name, cost->measure.name),
                .style = STYLE_BOLD};
            cells[column++] = v->mix->condition->variant
                                  ? ranked_cell(arena, ranked_cost(v, i), member->doubts)
                                  : TEXT_CELL("1");
        }
        table.columns = v + 1 < ranking.at + ranking.count ? table.columns : column;
    }
    return table;
}

static struct cell gain_cell(struct arena *arena, double ns)
{
    return TEXT_CELL(
        isnan(ns) ? "unknown"
                  : arena_concat(arena, ns < 0 ? "-" : "+", format_duration(arena, fabs(ns))));
}

struct table table_of_time_splits(struct arena *arena, struct mixes mixes)
{
    struct table table = {.arena = arena};

    table_add_heading(&table, "mix", "workload|wall time|CPU time|waiting for a CPU|blocked");
    FOR_EACH_MIX (mix, &mixes) {
        FOR_EACH_MEASURED (m, mix) {
            const struct time_split split = member_time_split(m);

            TABLE_ADD(&table, TEXT_CELL(condition_title(arena, mix->condition)), TEXT_CELL(m->name),
                      gain_cell(arena, split.wall_ns), gain_cell(arena, split.cpu_ns),
                      gain_cell(arena, split.cpu_wait_ns), gain_cell(arena, split.blocked_ns));
        }
    }
    return table;
}

struct table table_of_metrics(struct arena *arena, struct mixes mixes)
{
    struct table table = {.arena = arena};

    table_add_heading(&table, "mix",
                      "rounds|STP|ANTT|harmonic speedup|fairness|max slowdown|doubts");
    FOR_EACH_MIX (mix, &mixes) {
        const struct mix_metrics metrics = mix_metrics_shown(mix);
        struct cell *cells = table_add(&table, condition_title(arena, mix->condition));

        cells[0] = WHOLE_CELL(mix->trials.count);
        for (size_t i = 0; i < MIX_METRICS; i++)
            cells[1 + i] = ESTIMATE_CELL(CELL_ESTIMATE, mix_metric(&metrics, i).estimate);
        cells[1 + MIX_METRICS] = doubts_cell(arena, mix->doubts);
    }
    return table;
}

struct table table_of_predictions(struct arena *arena, const struct matrix *matrix)
{
    const struct strings names = matrix->names;
    struct table table = {.arena = arena};

    table_add_heading(&table, "victim", "aggressor|predicted");
    if (matrix->cells)
        for (size_t i = 0; i < names.count * names.count; i++)
            if (matrix->cells[i].predicted)
                TABLE_ADD(&table, TEXT_CELL(names.at[i / names.count]),
                          TEXT_CELL(names.at[i % names.count]),
                          ESTIMATE_CELL(CELL_ESTIMATE, matrix->cells[i].slowdown));
    return table;
}

struct table table_of_throughput(struct arena *arena, struct mixes mixes)
{
    struct table table = {.arena = arena, .unbroken = true};

    table_add_heading(&table, "mix", "STP|ANTT");
    FOR_EACH_MIX (mix, &mixes) {
        const struct mix_metrics metrics = mix_metrics_shown(mix);
        size_t measured = 0;

        FOR_EACH_MEASURED (member, mix)
            measured++;
        if (measured > 1 && !mix_lacks_baselines(mix))
            TABLE_ADD(&table, TEXT_CELL(condition_title(arena, mix->condition)),
                      marked_cell(CELL_ESTIMATE, metrics.stp, mix->doubts),
                      marked_cell(CELL_ESTIMATE, metrics.antt, mix->doubts));
    }
    return table;
}

struct table table_for_paper(struct arena *arena, struct mixes mixes)
{
    const struct slowdowns all = slowdowns_judged(arena, mixes.mixes, mixes.count);
    struct table table = {.arena = arena};

    table_add_heading(&table, "workload", "finding|slowdown|95% interval|alone|in the mix");
    for (const struct slowdown *s = all.at; s < all.at + all.count; s++) {
        const struct change *c = s->change;

        TABLE_ADD(&table, TEXT_CELL(slowdown_label(arena, *s)),
                  {finding_name(c->judged.finding), .style = finding_style(c->judged.finding)},
                  marked_cell(CELL_RATIO, c->ratio, slowdown_doubts(*s)),
                  ESTIMATE_CELL(CELL_INTERVAL, c->judged.bounds),
                  TEXT_CELL(measure_text(arena, c->measure, c->before)),
                  TEXT_CELL(measure_text(arena, c->measure, c->after)));
    }
    return table;
}

struct table table_of_measures(struct arena *arena, struct mixes mixes)
{
    struct table table = {.arena = arena};

    table_add_heading(&table, "mix", "workload|measure|alone|in the mix|ratio|doubts");
    FOR_EACH_MIX (mix, &mixes)
        FOR_EACH_COMPARED (m, mix)
            for (const struct change *c = m->changes; c < m->changes + m->change_count; c++)
                if (!isnan(c->after) && c != m->slowdown && c->measure.kind != MEASURE_METRIC)
                    TABLE_ADD(&table, TEXT_CELL(condition_title(arena, mix->condition)),
                              TEXT_CELL(m->client ? arena_printf(arena, "%s, for each %s", m->name,
                                                                 m->client)
                                                  : m->name),
                              TEXT_CELL(readout_of_measure(arena, &c->measure).label),
                              TEXT_CELL(measure_text(arena, c->measure, c->before)),
                              TEXT_CELL(measure_text(arena, c->measure, c->after)),
                              ESTIMATE_CELL(CELL_ESTIMATE, change_quotient(c, change_shown(c))),
                              doubts_cell(arena, c->doubts));
    return table;
}

static void add_gain(struct table *table, const char *label, double before_ns, double after_ns,
                     const char *object)
{
    TABLE_ADD(table, TEXT_CELL(label), gain_cell(table->arena, after_ns - before_ns),
              NUMBER_CELL(CELL_DURATION, before_ns), NUMBER_CELL(CELL_DURATION, after_ns),
              TEXT_CELL(object));
}

/* Waiting has no function, and may be most of a slowdown. */
static void add_waiting(struct table *table, const char *label, const struct change *change)
{
    if (change && change->rounds)
        add_gain(table, label, change->before, change->after, NULL);
    else
        table_add(table, label)[0] = gain_cell(table->arena, NAN);
}

struct table table_of_gains(struct arena *arena, const struct member_summary *member, size_t most)
{
    const struct function_gains gains = member->gains;
    const struct remainder remainder = member_remainder(member);
    const bool of_wall = remainder.whole->measure.kind == MEASURE_WALL;
    struct function_gain others = {0};
    struct table table = {.arena = arena};

    if (!gains.count)
        return table;
    table_add_heading(&table, "function", "gained|alone|in the mix|object");
    for (const struct function_gain *g = gains.at; g < gains.at + gains.count; g++) {
        if (table.row_count <= most) {
            add_gain(&table, g->function, g->solo_ns, g->mixed_ns, g->object);
        } else {
            others.solo_ns += g->solo_ns;
            others.mixed_ns += g->mixed_ns;
        }
    }
    if (gains.count > most)
        add_gain(&table, arena_printf(arena, "(%zu more)", gains.count - most), others.solo_ns,
                 others.mixed_ns, NULL);
    if (of_wall) {
        add_waiting(&table, "(waiting for a CPU)", member_change(member, "cpu_wait"));
        add_waiting(&table, "(blocked)", member_change(member, "blocked"));
    }
    table_add(&table, "(unexplained)")[0] = gain_cell(arena, remainder.unexplained_ns);
    add_gain(&table, of_wall ? "wall time in the rounds" : "CPU time in the rounds",
             remainder.whole->before, remainder.whole->after, NULL);
    if (!of_wall)
        add_waiting(&table, "(waiting for a CPU)", member_change(member, "cpu_wait"));
    return table;
}

static int by_name_and_line(const void *left, const void *right)
{
    const struct command_line *a = left;
    const struct command_line *b = right;

    return !same(a->name, b->name) ? strverscmp(a->name, b->name) : strverscmp(a->line, b->line);
}

struct table table_of_commands(struct arena *arena, const struct results *results)
{
    const size_t count = results->runs.command_count;
    struct command_line *all = arena_copy(arena, results->runs.commands, count, sizeof *all);
    struct table table = {arena, .columns = 1};

    qsort(all, count, sizeof *all, by_name_and_line);
    for (size_t i = 0; i < count; i++) {
        const bool swept = (i && same(all[i - 1].name, all[i].name)) ||
                           (i + 1 < count && same(all[i + 1].name, all[i].name));

        table_add(&table, swept ? arena_printf(arena, "%s, %s", all[i].name,
                                               params_format(arena, *all[i].params))
                                : all[i].name)
            ->text = all[i].line;
    }
    return table;
}
