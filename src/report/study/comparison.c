#include "report/study/comparison.h"

#include <math.h>

#include "output/csv.h"
#include "output/print.h"
#include "record/json.h"
#include "report/run/readouts.h"
#include "report/run/rows.h"
#include "report/study/benchstat.h"
#include "report/study/findings.h"
#include "report/study/intervals.h"
#include "report/study/json_values.h"
#include "report/study/limits.h"
#include "report/study/sharing.h"
#include "report/study/tables.h"

#define FOR_EACH_MATCH(s, comparison)                               \
    for (const struct slowdown_change *(s) = (comparison)->changes; \
         (s) < (comparison)->changes + (comparison)->count; (s)++)

static const char *label_of(struct arena *arena, const struct comparison *c,
                            struct slowdown slowdown)
{
    const char *label = slowdown_label(arena, slowdown);

    return c->old->results->catalogue.machine_count > 1 ||
                   c->new->results->catalogue.machine_count > 1
               ? arena_printf(arena, "%s, on %s", label, slowdown.mix->condition->machine->label)
               : label;
}

static const char *compared_name(enum compared what)
{
    static const char *const names[] = {"slowdown", "alone", "mix"};

    return names[what];
}

static const char *label_of_change(struct arena *arena, const struct comparison *c,
                                   const struct slowdown_change *s)
{
    const struct condition *alone = s->new.member->alone;
    const struct measure *measure = &s->new.change->measure;
    if (s->what != COMPARED_ALONE)
        return label_of(arena, c, s->new);
    return arena_printf(
        arena, "%s%s alone%s%s%s%s", s->new.member->name,
        measure->kind == MEASURE_WALL ? "" : arena_concat(arena, " ", measure->name),
        *alone->cpus ? " on " : "", alone->cpus, alone->params->names.count ? ", " : "",
        params_format(arena, *alone->params));
}

static void put_slowdown(struct emitter *json, struct slowdown slowdown)
{
    SCOPED_ARENA(scratch);
    const struct condition *condition = slowdown.mix->condition;

    emit_text(json, "mix", condition_names(&scratch, condition, SIZE_MAX, " + "));
    json_params(json, *condition->params);
    emit_text(json, "variant", condition_variant(condition));
    emit_text(json, "hardware", condition->machine->label);
    emit_text(json, "name", slowdown.member->name);
    emit_text(json, "measure", slowdown.change->measure.name);
}

static void put_unmatched(struct emitter *json, const char *key, struct slowdowns list)
{
    emit_array(json, key);
    for (size_t i = 0; i < list.count; i++) {
        emit_object(json, NULL);
        put_slowdown(json, list.at[i]);
        emit_end(json);
    }
    emit_end(json);
}

/* NaN unless it is in the terms of the new one. A switchback has a rate in place of a time. */
static double old_value_alone(const struct change *old, const struct change *new)
{
    const bool is_alike = !new || (old->measure.kind ==
                                   new->measure.kind &&same(old->measure.unit, new->measure.unit));

    return is_alike ? old->before : NAN;
}

static void put_change(struct emitter *json, const struct comparison *c,
                       const struct slowdown_change *s)
{
    emit_object(json, NULL);
    put_slowdown(json, s->new);
    emit_text(json, "of", compared_name(s->what));
    json_sharings(json, s->new.mix->condition->shared);
    emit_real(json, "old", compared_value(s->what, s->old.change));
    emit_real(json, "new", compared_value(s->what, s->new.change));
    put_estimate(json, "ratio", s->ratio);
    put_estimate(json, "bounds", s->judged.bounds);
    emit_real(json, "p", s->judged.p);
    emit_text(json, "finding", finding_name(s->judged.finding));
    emit_text(json, "answer", isnan(c->limit) ? NULL : answer_name(s->answer));
    emit_text(json, "unit", s->new.change->measure.unit);
    emit_real(json, "old_solo", old_value_alone(s->old.change, s->new.change));
    emit_real(json, "new_solo", s->new.change->before);
    put_doubts(json, s->doubts);
    emit_end(json);
}

static void print_json(FILE *out, const struct comparison *c)
{
    SCOPED_EMITTER(json);

    json_begin(&json, "comparison");
    emit_real(&json, "margin", c->margin);
    emit_real(&json, "fail_above", c->limit);
    emit_text(&json, "answer", isnan(c->limit) ? NULL : answer_name(c->answer));
    emit_text(&json, "reason", c->obstacle);
    emit_array(&json, "changes");
    for (size_t i = 0; i < c->slowdown_count; i++)
        put_change(&json, c, &c->changes[i]);
    emit_end(&json);
    emit_array(&json, "figures");
    for (size_t i = c->slowdown_count; i < c->count; i++)
        put_change(&json, c, &c->changes[i]);
    emit_end(&json);
    put_unmatched(&json, "only_old", c->only_old);
    put_unmatched(&json, "only_new", c->only_new);
    emit_array(&json, "differences");
    for (const struct difference *d = c->differences; d < c->differences + c->difference_count;
         d++) {
        emit_object(&json, NULL);
        emit_text(&json, "what", d->what);
        emit_text(&json, "old", d->old);
        emit_text(&json, "new", d->new);
        emit_end(&json);
    }
    emit_end(&json);
    json_warnings(&json, c->warnings);
    json_print(out, &json);
}

static struct cell real(double value)
{
    return NUMBER_CELL(CELL_REAL, value);
}

/* One of the two slowdowns may be missing. `any` is one that is there. */
static void add_row(struct table *table, const struct slowdown_change *s, struct slowdown any,
                    const char *finding)
{
    struct arena *arena = table->arena;
    const struct measure measure = any.change->measure;
    const struct change *old = s->old.change, *new = s->new.change;
    const struct condition *condition = any.mix->condition;
    const struct estimate bounds = old && new ? s->judged.bounds : NO_ESTIMATE;

    TABLE_ADD(table, TEXT_CELL(condition_names(arena, condition, SIZE_MAX, " + ")),
              TEXT_CELL(params_format(arena, *condition->params)),
              TEXT_CELL(condition_variant(condition)), TEXT_CELL(condition->machine->label),
              TEXT_CELL(any.member->name), TEXT_CELL(measure.name), TEXT_CELL(finding),
              real(old ? compared_value(s->what, old) : NAN),
              real(new ? compared_value(s->what, new) : NAN), real(s->ratio.value),
              real(s->ratio.low), real(s->ratio.high), real(bounds.low), real(bounds.high),
              real(old && new ? s->judged.p : NAN), TEXT_CELL(measure.unit),
              real(old ? old_value_alone(old, new) : NAN), real(new ? new->before : NAN),
              TEXT_CELL(doubts_text(arena, s->doubts)), TEXT_CELL(NULL), TEXT_CELL(NULL),
              TEXT_CELL(compared_name(s->what)), TEXT_CELL(condition_shared(condition)));
}

static void print_csv(FILE *out, const struct comparison *c)
{
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};

    table_add_heading(
        &table, "mix",
        "params|variant|hardware|name|measure|finding|old|new|ratio|low|high|bound_low|"
        "bound_high|p|unit|old_solo|new_solo|doubts|warnings|warning_codes|of|shared");
    FOR_EACH_MATCH (s, c)
        add_row(&table, s, s->new, finding_name(s->judged.finding));
    for (size_t i = 0; i < c->only_old.count; i++)
        add_row(&table, &(struct slowdown_change){c->only_old.at[i], .ratio = NO_ESTIMATE},
                c->only_old.at[i], "only old");
    for (size_t i = 0; i < c->only_new.count; i++)
        add_row(&table, &(struct slowdown_change){.new = c->only_new.at[i], .ratio = NO_ESTIMATE},
                c->only_new.at[i], "only new");
    if (table.row_count > 1)
        rows_fill_warnings(&scratch, table.rows[1].cells + table.columns - 3, c->warnings);
    csv_print(out, &table);
}

static struct cell compared_cell(struct arena *arena, enum compared what,
                                 const struct change *change)
{
    return what == COMPARED_SLOWDOWN
               ? ESTIMATE_CELL(CELL_RATIO, change->ratio)
               : TEXT_CELL(measure_text(arena, change->measure, compared_value(what, change)));
}

/* Either those of slowdowns, or those of the figures themselves. */
static struct table table_of_changes(struct arena *arena, const struct comparison *c,
                                     bool of_slowdowns)
{
    struct table table = {.arena = arena, .unbroken = true};

    table_add_heading(&table, of_slowdowns ? "slowdown of" : "time or metric of",
                      "finding|old|new|ratio|95% interval");
    FOR_EACH_MATCH (s, c)
        if ((s->what == COMPARED_SLOWDOWN) == of_slowdowns)
            TABLE_ADD(&table, TEXT_CELL(label_of_change(arena, c, s)),
                      finding_cell(arena, &s->judged), compared_cell(arena, s->what, s->old.change),
                      compared_cell(arena, s->what, s->new.change),
                      {.mark = doubts_mark(s->doubts), .type = CELL_RATIO, .number = s->ratio},
                      ESTIMATE_CELL(CELL_INTERVAL, s->judged.bounds));
    return table;
}

/* Once for each workload, measure and point of the sweep. */
static struct table table_of_baselines(struct arena *arena, const struct comparison *c)
{
    struct table table = {.arena = arena};
    struct map listed = {0};

    table_add_heading(&table, "alone, and not judged", "old|new");
    FOR_EACH_MATCH (s, c) {
        const struct change *old = s->old.change, *new = s->new.change;
        const struct params *params = s->new.mix->condition->params;
        const char *label = arena_printf(
            arena, "%s %s%s%s", s->new.member->name, readout_of_measure(arena, &new->measure).label,
            params->names.count ? ", " : "", params_format(arena, *params));

        if (!isnan(old_value_alone(old, new)) && map_add(arena, &listed, text_key(label)))
            TABLE_ADD(&table, TEXT_CELL(label),
                      TEXT_CELL(measure_text(arena, old->measure, old->before)),
                      TEXT_CELL(measure_text(arena, new->measure, new->before)));
    }
    return table;
}

static void add_unmatched(struct document *document, const struct comparison *c, const char *lead,
                          struct slowdowns list)
{
    struct strings labels = {0};

    for (size_t i = 0; i < list.count; i++)
        strings_add(document->arena, &labels, label_of(document->arena, c, list.at[i]));
    if (list.count)
        document_say(document, STYLE_BOLD, lead, "%s.",
                     strings_join(document->arena, labels, "; "));
}

static void add_answer(struct document *document, const struct comparison *c)
{
    if (!isnan(c->limit))
        describe_answer(document,
                        arena_printf(document->arena, "a rise of at most %.3g%% in each slowdown%s",
                                     100 * c->limit,
                                     c->count > c->slowdown_count ? " and value" : ""),
                        c->answer, c->obstacle);
}

/* A warning says if the old study's differs. */
static const char *placement_of(struct arena *arena, const struct comparison *c)
{
    return mixes_placement(arena, (struct mixes){c->new->mixes, c->new->count});
}

static void draw(struct drawing *drawing, const struct comparison *c, double width)
{
    struct interval_row *rows = NEW_ARRAY(drawing->arena, struct interval_row, c->count);

    drawing->title = "The new study over the old. Above 1 is worse.";
    FOR_EACH_MATCH (s, c)
        rows[s - c->changes] = (struct interval_row){
            arena_concat(drawing->arena, label_of_change(drawing->arena, c, s),
                         s->what == COMPARED_IN_MIX ? ", itself" : ""),
            &s->judged, .doubts = s->doubts};
    draw_intervals(drawing, rows, c->count, c->margin, "new / old", width);
    if (c->count)
        draw_note(drawing, width, placement_of(drawing->arena, c));
}

static void describe(struct document *document, const struct comparison *c, size_t most_warnings)
{
    struct arena *arena = document->arena;
    struct drawing drawing = {.arena = arena};
    struct doubts doubts = {0};

    document->title = "perfgroup comparison";
    describe_findings(document, c->findings, c->margin);
    add_answer(document, c);
    draw(&drawing, c, DOCUMENT_FIGURE_WIDTH);
    document_add_figure(document, "intervals", drawing.title, &drawing);
    document_add_table(document, NULL, table_of_changes(arena, c, true), false);
    document_add_table(document, NULL,
                       c->count > c->slowdown_count ? table_of_changes(arena, c, false)
                                                    : table_of_baselines(arena, c),
                       false);
    add_unmatched(document, c, "Only in the old: ", c->only_old);
    add_unmatched(document, c, "Only in the new: ", c->only_new);
    if (c->count)
        document_say(document, STYLE_PLAIN, "",
                     "A ratio is the new over the old, turned so that above 1 is worse. Findings "
                     "and intervals allow for "
                     "%zu comparison%s. %s",
                     c->count, plural(c->count), placement_of(arena, c));
    FOR_EACH_MATCH (s, c)
        doubts_add(&doubts, s->doubts);
    if (doubts_count(doubts))
        document_say(document, STYLE_WARNING, "! ", "in doubt; the warnings say why: %s",
                     doubts_text(arena, doubts));
    document_add_warnings(document, c->warnings, most_warnings);
}

bool comparison_print(struct page page, const struct comparison *comparison, enum format format,
                      struct error *err)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};
    struct drawing drawing = {.arena = &scratch};

    if (FORMAT_BIT(format) & PICTURE_FORMATS) {
        draw(&drawing, comparison, DRAWING_COLUMN);
        return (drawing.count ||
                FAIL(err, STATUS_USAGE,
                     "the studies have no slowdown in common to draw. Choose another format")) &&
               print_drawing(page.out, &drawing, format, err);
    }
    if (format == FORMAT_JSON) {
        print_json(page.out, comparison);
    } else if (format == FORMAT_CSV) {
        print_csv(page.out, comparison);
    } else if (format == FORMAT_BENCHSTAT) {
        study_print_benchstat(page.out, comparison->old, "old");
        study_print_benchstat(page.out, comparison->new, "new");
    } else {
        describe(&document, comparison, format <= FORMAT_TABLE ? PAGE_MOST_WARNINGS : SIZE_MAX);
        print_document(page, &document, format);
    }
    return true;
}

void comparison_echo_troubles(const struct comparison *comparison, enum format format,
                              const char *path)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};

    document_add_warnings(&document, comparison->warnings, PAGE_MOST_WARNINGS);
    if (comparison->answer != ANSWER_HOLDS)
        add_answer(&document, comparison);
    print_troubles(&document, format, path);
}
