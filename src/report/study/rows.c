#include "report/study/rows.h"

#include <math.h>

#include "analysis/track.h"
#include "report/run/rows.h"
#include "report/study/sharing.h"

enum {
    WORKLOADS_COLUMN = 1,
    PARAMS_COLUMN = 2,
    HARDWARE_COLUMN = 3,
    ROUNDS_COLUMN = 4,
    NAME_COLUMN = 6,
    VERDICT_COLUMN = 13,
    STATUS_COLUMN = 16,
    WARNINGS_COLUMN = 18,
    VARIANT_COLUMN = 20,
    NEIGHBOURS_COLUMN = 21,
    FIRST_PARAMETER_COLUMN = 31
};

const char *factor_titles(struct arena *arena, struct params factors, const char *others)
{
    struct strings taken = strings_split(arena, others, '|');
    const char **titles = arena_copy(arena, factors.names.at, factors.names.count, sizeof *titles);

    for (size_t i = factors.names.count; i--; strings_add(arena, &taken, titles[i]))
        while (strings_have(taken, titles[i]))
            titles[i] = arena_concat(arena, "param_", titles[i]);
    return strings_join(arena, (struct strings){titles, factors.names.count}, "|");
}

struct summary_row {
    const char *metric;
    struct estimate estimate;
    struct doubts doubts;
    const struct change *change;    /* or NULL */
    const struct judgement *judged; /* or NULL */
    bool names_measure;
};

static struct cell real(bool present, double value)
{
    return NUMBER_CELL(CELL_REAL, present ? value : NAN);
}

static void fill_parameters(const struct table *table, struct cell *cells, struct params params)
{
    const struct strings values = params.values;

    for (size_t i = 0; i < values.count && FIRST_PARAMETER_COLUMN + i <= table->columns; i++)
        cells[FIRST_PARAMETER_COLUMN + i].text = values.at[i];
}

/* `mix` or `member` may be NULL. Returns the row's cells. */
static struct cell *add_row(struct table *table, const struct mix_summary *mix,
                            const struct member_summary *member, struct summary_row row)
{
    struct arena *arena = table->arena;
    const struct condition *condition = mix ? mix->condition : NULL;
    const struct change change = row.change ? *row.change : (struct change){0};
    const bool has_wall = member && member->change_count;
    const struct change wall = has_wall ? member->changes[WALL_MEASURE] : (struct change){0};
    const struct measure measure = row.names_measure ? change.measure : (struct measure){0};
    const struct judgement judged = row.judged ? *row.judged : (struct judgement){0};

    TABLE_ADD(
        table, cell_known(mix ? condition->mix : UNKNOWN),
        TEXT_CELL(mix ? condition_names(arena, condition, SIZE_MAX, " + ") : NULL),
        TEXT_CELL(mix ? params_format(arena, *condition->params) : NULL),
        TEXT_CELL(mix ? condition->machine->label : NULL), WHOLE_CELL(mix ? mix->trials.count : 0),
        member ? WHOLE_CELL(member->slot) : TEXT_CELL(NULL),
        TEXT_CELL(member ? member->name : NULL), TEXT_CELL(member ? member->alone->cpus : NULL),
        TEXT_CELL(row.metric), TEXT_CELL(measure.name), real(true, row.estimate.value),
        real(true, row.estimate.low), real(true, row.estimate.high),
        TEXT_CELL(effect_name(judged.verdict)), TEXT_CELL(measure.unit), TEXT_CELL(measure.modes),
        TEXT_CELL(row.names_measure ? count_status_name(measure.status) : NULL),
        TEXT_CELL(doubts_text(arena, row.doubts)), TEXT_CELL(NULL), TEXT_CELL(NULL),
        TEXT_CELL(mix ? condition_variant(condition) : NULL),
        TEXT_CELL(member ? condition_names(arena, condition, (size_t)(member - mix->members), " + ")
                         : NULL),
        real(has_wall, wall.before), real(has_wall, wall.after), real(row.change, change.before),
        real(row.change, change.after), real(judged.finding, judged.p),
        TEXT_CELL(finding_name(judged.finding)), real(row.judged, judged.bounds.low),
        real(row.judged, judged.bounds.high), TEXT_CELL(mix ? condition_shared(condition) : NULL));

    struct cell *cells = table->rows[table->row_count - 1].cells;
    if (mix)
        fill_parameters(table, cells, *condition->params);
    return cells;
}

static void add_member(struct table *table, const struct mix_summary *mix,
                       const struct member_summary *member)
{
    const struct change *wall = &member->changes[WALL_MEASURE];
    const struct change *cpu = &member->changes[CPU_MEASURE];

    if (member->role == ROLE_MEASURED)
        add_row(table, mix, member,
                (struct summary_row){"slowdown", member->slowdown->ratio, member->doubts,
                                     member->slowdown, .judged = &member->slowdown->judged});
    if (member->role == ROLE_MEASURED && member->slowdown != wall)
        add_row(table, mix, member,
                (struct summary_row){"wall_slowdown", wall->ratio, member->doubts, .change = wall});
    add_row(table, mix, member,
            (struct summary_row){"cpu_slowdown", cpu->ratio, member->doubts, .change = cpu});
    FOR_EACH_CHANGE (c, member) {
        const struct change *versus = change_in(mix->versus, mix, member, c);

        if (versus && (c == member->slowdown || c->measure.kind == MEASURE_METRIC ||
                       (c == cpu && member->client)))
            add_row(table, mix, member,
                    (struct summary_row){"versus_default", versus->ratio, versus->doubts, c,
                                         &versus->judged, .names_measure = true});
        if (c->measure.kind < MEASURE_COUNTER)
            continue;
        if (c->measure.kind == MEASURE_METRIC)
            add_row(table, mix, member,
                    (struct summary_row){"metric_slowdown", c->ratio, c->doubts, c, &c->judged,
                                         .names_measure = true});
        else
            add_row(table, mix, member,
                    (struct summary_row){"ratio", change_quotient(c, c->ratio), c->doubts, c,
                                         .names_measure = true});
        add_row(
            table, mix, member,
            (struct summary_row){"difference", c->difference, c->doubts, c, .names_measure = true});
    }
}

static void add_costs(struct table *table, const struct mix_summary *mix)
{
    for (size_t i = 0; i < mix->count; i++) {
        const struct change *cost = mix_cost(mix, i);

        if (cost)
            add_row(table, mix, &mix->members[i],
                    (struct summary_row){"versus_default", cost->ratio, cost->doubts, cost,
                                         .names_measure = true});
    }
}

static void add_overalls(struct table *table, const char *metric, struct overalls overalls)
{
    for (const struct overall *each = overalls.at; each < overalls.at + overalls.count; each++) {
        if (each->count < 2)
            continue;

        struct cell *cells = add_row(
            table, NULL, NULL,
            (struct summary_row){metric, each->slowdown, each->doubts, .judged = &each->judged});
        cells[PARAMS_COLUMN].text = params_format(table->arena, *each->setting->params);
        cells[HARDWARE_COLUMN].text = each->setting->machine->label;
        cells[ROUNDS_COLUMN].whole = each->judged.looks.latest.rounds;
        cells[NAME_COLUMN].text = each->name;
        cells[VARIANT_COLUMN].text = condition_variant(each->setting);
        fill_parameters(table, cells, *each->setting->params);
    }
}

static void add_searched_checks(struct table *table, const struct search_value *value)
{
    for (size_t i = 0; i < value->check_count; i++) {
        const struct check *check = value->checks[i];
        struct cell *cells =
            add_row(table, value->mix, check->member,
                    (struct summary_row){check->of_value ? "searched_value" : "searched_slowdown",
                                         check->bounds, check->change->doubts, check->change,
                                         .names_measure = true});

        cells[VERDICT_COLUMN].text = answer_name(value->answer);
    }
}

/* If all its runs failed, the value has no mix to give its setting. */
static void add_searched_failure(struct table *table, const struct summary *summary,
                                 const struct track *track, const struct search_value *value)
{
    const struct params params = params_with(table->arena, track->params,
                                             summary->results->study.search.parameter, value->text);
    struct cell *cells = add_row(table, NULL, NULL,
                                 (struct summary_row){"searched_failure", .estimate = NO_ESTIMATE});

    cells[PARAMS_COLUMN].text = params_format(table->arena, params);
    cells[HARDWARE_COLUMN].text = summary->search->machine->label;
    cells[VERDICT_COLUMN].text = answer_name(value->answer);
    cells[VARIANT_COLUMN].text = variant_or_default(track->variant);
    fill_parameters(table, cells, params);
}

static void add_search(struct table *table, const struct summary *summary)
{
    FOR_EACH_TRACK (track, summary->search) {
        FOR_EACH_VALUE (value, track) {
            if (value->mix)
                add_searched_checks(table, value);
            if (value->failure)
                add_searched_failure(table, summary, track, value);
        }
    }
}

static void add_predictions(struct table *table, const struct matrix *matrix)
{
    const struct strings names = matrix->names;

    if (!matrix->cells)
        return;
    for (size_t i = 0; i < names.count * names.count; i++) {
        const char *victim = names.at[i / names.count], *aggressor = names.at[i % names.count];

        if (!matrix->cells[i].predicted)
            continue;

        struct cell *cells =
            add_row(table, NULL, NULL,
                    (struct summary_row){"predicted_slowdown", matrix->cells[i].slowdown,
                                         .doubts = doubt(WARN_PREDICTED)});
        cells[WORKLOADS_COLUMN].text = arena_printf(table->arena, "%s + %s", victim, aggressor);
        cells[NAME_COLUMN].text = victim;
        cells[STATUS_COLUMN].text = "predicted";
        cells[NEIGHBOURS_COLUMN].text = aggressor;
    }
}

struct table rows_of_summary(struct arena *arena, const struct summary *summary)
{
    static const char titles[] =
        "workloads|params|hardware|rounds|slot|name|cpus|metric|event|estimate|low|high|verdict|"
        "unit|"
        "modes|status|doubts|warnings|warning_codes|variant|neighbours|solo_wall_ns|wall_ns|"
        "solo_value|mix_value|p|finding|bound_low|bound_high|shared";
    const struct params params =
        summary->count ? *summary->mixes->condition->params : (struct params){0};
    struct table table = {.arena = arena};

    table_add_heading(
        &table, "mix",
        arena_printf(arena, "%s%s%s", titles, params.names.count ? "|" : "",
                     factor_titles(arena, params, arena_concat(arena, "mix|", titles))));
    FOR_EACH_MIX (mix, summary) {
        FOR_EACH_COMPARED (member, mix)
            add_member(&table, mix, member);
        add_costs(&table, mix);
        for (size_t i = 0; i < MIX_METRICS; i++)
            add_row(&table, mix, NULL,
                    (struct summary_row){mix_metric(&mix->metrics, i).key,
                                         mix_metric(&mix->metrics, i).estimate,
                                         .doubts = mix->doubts});
    }
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++) {
        struct cell *cells =
            add_row(&table, NULL, NULL,
                    (struct summary_row){"control", floor->ratio, .doubts = floor->doubts});

        cells[HARDWARE_COLUMN].text = floor->machine->label;
        cells[ROUNDS_COLUMN].whole = floor->pairs;
        cells[NAME_COLUMN].text = floor->name;
        cells[VERDICT_COLUMN].text = effect_name(floor->judged.verdict);
    }
    add_overalls(&table, "victim", summary->victims);
    add_overalls(&table, "aggressor", summary->aggressors);
    add_predictions(&table, &summary->matrix);
    if (summary->search)
        add_search(&table, summary);
    if (table.row_count > 1)
        rows_fill_warnings(arena, table.rows[1].cells + WARNINGS_COLUMN, summary->warnings);
    return table;
}
