#include "report/study/run_rows.h"

#include "analysis/switchback.h"
#include "output/csv.h"
#include "report/study/rows.h"
#include "report/study/sharing.h"

struct sheet {
    FILE *out;
    struct strings parameters;
    bool has_periods, has_heading;
};

/* A metric may have the name of a counter, and then keeps it. */
static const char *distinct_name(struct arena *arena, const struct measures *all,
                                 const struct measure *measure)
{
    for (const struct measure *other = all->at; other < all->at + all->count; other++)
        if (other != measure && other->kind == MEASURE_METRIC && same(other->name, measure->name))
            return arena_concat(arena, "counter:", measure->name);
    return measure->name;
}

/* A run alone lacks the parameters that do not bear on it. */
static struct params factors_of(struct arena *arena, struct condition condition,
                                struct strings parameters)
{
    struct params all = {0};

    for (size_t i = 0; i < parameters.count; i++)
        params_add(arena, &all, parameters.at[i], params_find(*condition.params, parameters.at[i]));
    condition.params = &all;
    return condition_factors(arena, &condition);
}

/* NULL if the row counts. `period` may be NULL. */
static const char *why_left_out(const struct trial_result *trial, bool set_aside,
                                const struct period_result *period, size_t member)
{
    const enum block_use use = period ? period->uses[member] : BLOCK_COUNTED;

    if (trial->disturbed || use == BLOCK_DISTURBED)
        return "disturbed";
    if (trial->failure && !set_aside)
        return "failed";
    return set_aside || use == BLOCK_SET_ASIDE ? "set-aside" : NULL;
}

static void print_run(struct sheet *sheet, const struct trial_result *trial, bool set_aside,
                      const struct period_result *period)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = &scratch;
    const char *last = arena_concat(
        arena, "name|neighbours|measure|value|unit|status|slot|cpus|attempt_id|doubts|shared",
        sheet->has_periods ? "|block|start_ns" : "");
    const struct condition *condition = trial->condition;
    const struct params factors = factors_of(arena, *condition, sheet->parameters);
    struct table table = {.arena = arena};

    table_add_heading(
        &table, "round",
        arena_printf(arena, "kind|mix|%s|%s",
                     factor_titles(arena, factors, arena_concat(arena, "round|kind|mix|", last)),
                     last));
    table.row_count = !sheet->has_heading;
    for (size_t m = 0; m < trial->count; m++) {
        const struct observation *observation = &trial->observations[m];
        const char *left_out = why_left_out(trial, set_aside, period, m);

        for (size_t i = 0; i < observation->measures->count; i++) {
            const struct measure *measure = &observation->measures->at[i];
            const struct cell rest[] = {
                TEXT_CELL(observation->alone->members->name),
                TEXT_CELL(condition_names(arena, condition, m, " + ")),
                TEXT_CELL(distinct_name(arena, observation->measures, measure)),
                NUMBER_CELL(CELL_REAL, observation->values[i].value),
                TEXT_CELL(measure->unit),
                TEXT_CELL(left_out ? left_out : count_status_name(measure->status)),
                WHOLE_CELL(observation->slot),
                TEXT_CELL(observation->cpus),
                TEXT_CELL(trial->attempt_id),
                TEXT_CELL(doubts_text(arena, period ? observation->doubts : trial->doubts)),
                TEXT_CELL(condition_shared(condition))};

            TABLE_ADD(&table, WHOLE_CELL(trial->round), TEXT_CELL(trial_kind_name(trial->kind)),
                      cell_known(period ? period->mix : condition->mix));

            struct cell *cells = table.rows[table.row_count - 1].cells + 3;
            for (size_t f = 0; f < factors.values.count; f++)
                (cells++)->text = factors.values.at[f];
            memcpy(cells, rest, sizeof rest);
            if (period && sheet->has_periods) {
                cells[COUNT_OF(rest)] = WHOLE_CELL(period->block);
                cells[COUNT_OF(rest) + 1] = cell_known(period->start_ns);
            }
        }
    }
    csv_print(sheet->out, &table);
    sheet->has_heading = true;
}

/* One at a time, since there may be very many. */
static void print_all(struct sheet *sheet, struct trial_results trials, bool set_aside)
{
    FOR_EACH_TRIAL (trial, trials) {
        const struct switchback_result *switchback = trial->switchback;

        if (!switchback || !switchback->period_count)
            print_run(sheet, trial, set_aside, NULL);
        else
            for (size_t i = 0; i < switchback->period_count; i++)
                print_run(sheet, &switchback->periods[i].run, set_aside, &switchback->periods[i]);
    }
}

void study_print_runs(FILE *out, const struct results *results)
{
    struct sheet sheet = {out, .has_periods = results_are_switched(results)};

    FOR_EACH_TRIAL (trial, results->stored)
        if (trial->condition->params->names.count > sheet.parameters.count)
            sheet.parameters = trial->condition->params->names;
    print_all(&sheet, results->runs.timed, false);
    print_all(&sheet, results->runs.set_aside, true);
}
