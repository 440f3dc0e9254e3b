#include "report/study/rows.h"

#include "report/run/rows.h"

enum {
    WARNINGS_COLUMN = 18,
    VARIANT_COLUMN = 20
};

struct summary_row {
    const char *metric;
    const struct measure *measure; /* or NULL */
    struct estimate estimate;
    const char *verdict;
    struct doubts doubts;
};

/* `mix` or `member` may be NULL. Returns the row's cells. */
static struct cell *add_row(struct table *table, const struct mix_summary *mix,
                            const struct member_summary *member, struct summary_row row)
{
    struct arena *arena = table->arena;
    const struct condition *condition = mix ? mix->condition : NULL;
    const struct measure measure = row.measure ? *row.measure : (struct measure){0};

    TABLE_ADD(
        table, cell_known(mix ? condition->mix : UNKNOWN),
        TEXT_CELL(mix ? condition_names(arena, condition, SIZE_MAX, " + ") : NULL),
        TEXT_CELL(mix ? params_format(arena, *condition->params) : NULL),
        TEXT_CELL(mix ? condition->machine->label : NULL), WHOLE_CELL(mix ? mix->trials.count : 0),
        member ? WHOLE_CELL(member->alone->members->slot) : TEXT_CELL(NULL),
        TEXT_CELL(member ? member->name : NULL), TEXT_CELL(member ? member->alone->cpus : NULL),
        TEXT_CELL(row.metric), TEXT_CELL(measure.name), NUMBER_CELL(CELL_REAL, row.estimate.value),
        NUMBER_CELL(CELL_REAL, row.estimate.low), NUMBER_CELL(CELL_REAL, row.estimate.high),
        TEXT_CELL(row.verdict), TEXT_CELL(measure.unit), TEXT_CELL(measure.modes),
        TEXT_CELL(row.measure ? count_status_name(measure.status) : NULL),
        TEXT_CELL(doubts_text(arena, row.doubts)));

    struct cell *cells = table->rows[table->row_count - 1].cells;
    cells[VARIANT_COLUMN].text = mix ? condition_variant(condition) : NULL;
    return cells;
}

static void add_member(struct table *table, const struct mix_summary *mix,
                       const struct member_summary *member)
{
    if (!member->background)
        add_row(table, mix, member,
                (struct summary_row){"slowdown", NULL, member->slowdown->ratio,
                                     effect_name(member->slowdown->judged.verdict),
                                     member->doubts});
    if (!member->background && member->slowdown != &member->changes[WALL_MEASURE])
        add_row(table, mix, member,
                (struct summary_row){"wall_slowdown", NULL, member->changes[WALL_MEASURE].ratio,
                                     NULL, member->doubts});
    add_row(table, mix, member,
            (struct summary_row){"cpu_slowdown", NULL, member->changes[CPU_MEASURE].ratio, NULL,
                                 member->doubts});
    for (const struct change *c = member->changes; c < member->changes + member->change_count;
         c++) {
        if (mix->plain && (c == member->slowdown || c->measure.kind == MEASURE_METRIC))
            add_row(table, mix, member,
                    (struct summary_row){"versus_default", &c->measure, c->versus_default, NULL,
                                         c->doubts});
        if (c->measure.kind < MEASURE_COUNTER)
            continue;
        add_row(
            table, mix, member,
            (struct summary_row){c->measure.kind == MEASURE_METRIC ? "metric_slowdown" : "ratio",
                                 &c->measure, c->ratio, effect_name(c->judged.verdict), c->doubts});
        add_row(table, mix, member,
                (struct summary_row){"difference", &c->measure, c->difference, NULL, c->doubts});
    }
}

struct table rows_of_summary(struct arena *arena, const struct summary *summary)
{
    enum {
        HARDWARE_COLUMN = 3,
        ROUNDS_COLUMN = 4,
        NAME_COLUMN = 6
    };
    struct table table = {.arena = arena};

    table_add_heading(&table, "mix",
                      "workloads|params|hardware|rounds|slot|name|cpus|metric|event|estimate|low|"
                      "high|verdict|unit|modes|status|doubts|warnings|warning_codes|variant");
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_COMPARED (member, mix)
            add_member(&table, mix, member);
        for (size_t i = 0; i < MIX_METRICS; i++)
            add_row(&table, mix, NULL,
                    (struct summary_row){mix_metric(&mix->metrics, i).key, NULL,
                                         mix_metric(&mix->metrics, i).estimate, NULL, mix->doubts});
    }
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++) {
        struct cell *cells =
            add_row(&table, NULL, NULL,
                    (struct summary_row){"control", NULL, floor->ratio,
                                         effect_name(floor->judged.verdict), floor->doubts});

        cells[HARDWARE_COLUMN].text = floor->machine->label;
        cells[ROUNDS_COLUMN].whole = floor->pairs;
        cells[NAME_COLUMN].text = floor->name;
    }
    if (table.row_count > 1)
        rows_fill_warnings(arena, table.rows[1].cells + WARNINGS_COLUMN, summary->warnings);
    return table;
}

/* A parameter may be named like a column, or like the factors that every study has. */
static const char *factor_titles(struct arena *arena, struct params factors, const char *others)
{
    struct strings taken = strings_split(arena, others, '|');
    const char **titles = arena_copy(arena, factors.names.at, factors.names.count, sizeof *titles);

    for (size_t i = factors.names.count; i--; strings_add(arena, &taken, titles[i]))
        while (strings_have(taken, titles[i]))
            titles[i] = arena_concat(arena, "param_", titles[i]);
    return strings_join(arena, (struct strings){titles, factors.names.count}, "|");
}

struct table rows_of_run(struct arena *arena, const struct trial_result *trial, bool set_aside,
                         bool with_heading)
{
    static const char last[] =
        "name|neighbours|measure|value|unit|status|slot|cpus|attempt_id|doubts";
    const struct condition *condition = trial->condition;
    const struct params factors = condition_factors(arena, condition);
    struct table table = {.arena = arena};

    table_add_heading(
        &table, "round",
        arena_printf(arena, "kind|mix|%s|%s",
                     factor_titles(arena, factors, arena_concat(arena, "round|kind|mix|", last)),
                     last));
    table.row_count = with_heading;
    for (size_t m = 0; m < trial->count; m++) {
        const struct observation *observation = &trial->observations[m];

        for (size_t i = 0; i < observation->measures->count; i++) {
            const struct measure *measure = &observation->measures->at[i];
            const struct cell rest[] = {TEXT_CELL(observation->alone->members->name),
                                        TEXT_CELL(condition_names(arena, condition, m, " + ")),
                                        TEXT_CELL(measure->name),
                                        NUMBER_CELL(CELL_REAL, observation->values[i].value),
                                        TEXT_CELL(measure->unit),
                                        TEXT_CELL(trial->disturbed ? "disturbed"
                                                  : set_aside      ? "set-aside"
                                                  : trial->failure
                                                      ? "failed"
                                                      : count_status_name(measure->status)),
                                        WHOLE_CELL(observation->alone->members->slot),
                                        TEXT_CELL(observation->cpus),
                                        TEXT_CELL(trial->attempt_id),
                                        TEXT_CELL(doubts_text(arena, trial->doubts))};

            TABLE_ADD(&table, WHOLE_CELL(trial->round), TEXT_CELL(trial_kind_name(trial->kind)),
                      cell_known(condition->mix));

            struct cell *cells = table.rows[table.row_count - 1].cells + 3;
            for (size_t f = 0; f < factors.values.count; f++)
                (cells++)->text = factors.values.at[f];
            memcpy(cells, rest, sizeof rest);
        }
    }
    return table;
}
