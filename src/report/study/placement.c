#include "report/study/placement.h"

#include <math.h>
#include <sys/param.h>

#include "base/shell.h"
#include "base/utf8.h"
#include "output/csv.h"
#include "output/print.h"
#include "record/json.h"
#include "report/study/findings.h"
#include "report/study/json_values.h"
#include "report/study/tables.h"

/* Those of the pairing that rest on a prediction. */
static struct pair_list unmeasured(struct arena *arena, const struct placement_report *r)
{
    const struct pair_list pairs = r->choice.pairs;
    struct pair_list found = {0};

    for (size_t i = 0; i < pairs.count; i++)
        if (!matrix_has_measured(&r->matrix, pairs.at[i]))
            APPEND(arena, found.at, found.count, pairs.at[i]);
    return found;
}

/* NULL if there are none. A matrix from a file does not say what its workloads run. */
static const char *command_to_measure(struct arena *arena, const struct placement_report *r,
                                      struct pair_list pairs)
{
    const char **names = r->matrix.names.at;
    struct strings mixes = {0};

    for (const struct pair *pair = pairs.at; pair < pairs.at + pairs.count; pair++)
        strings_add(arena, &mixes, arena_printf(arena, "%s+%s", names[pair->a], names[pair->b]));
    if (!pairs.count)
        return NULL;

    const char *option = arena_concat(arena, "--mixes=", strings_join(arena, mixes, ","));
    if (!r->folder)
        return arena_printf(arena, "perfgroup study %s -f WORKLOADS.cfg",
                            shell_quoted(arena, option));
    return command_to_extend(arena, r->folder, (struct strings){&option, 1});
}

static void print_json(FILE *out, const struct placement_report *r)
{
    SCOPED_ARENA(scratch);
    SCOPED_EMITTER(json);
    const struct pairing_choice *choice = &r->choice;
    const struct pair_list predicted = unmeasured(&scratch, r);

    json_begin(&json, "placement");
    emit_text(&json, "minimize", r->objective == LEAST_MAX ? "max" : "antt");
    put_pairs(&json, "pairs", &r->matrix, choice->pairs);
    emit_strings(&json, "alone",
                 choice->alone == SIZE_MAX
                     ? (struct strings){0}
                     : (struct strings){r->matrix.names.at + choice->alone, 1});
    emit_real(&json, "antt", choice->antt);
    emit_real(&json, "max_slowdown", choice->max_slowdown);
    emit_real(&json, "random_antt", choice->random_antt);
    put_estimate(&json, "gain", choice->gain);
    emit_bool(&json, "gain_shown", choice->gain.low > 0);
    emit_bool(&json, "optimal", choice->optimal);
    put_pairs(&json, "barred_pairs", &r->matrix, choice->barred);
    put_pairs(&json, "predicted_pairs", &r->matrix, predicted);
    emit_text(&json, "command", command_to_measure(&scratch, r, predicted));
    put_pairs(&json, "measure_next", &r->matrix, r->prediction.next);
    put_model_check(&json, &r->prediction);
    json_warnings(&json, r->warnings);
    put_cells(&json, &r->matrix, false);
    json_print(out, &json);
}

static void print_csv(FILE *out, const struct placement_report *r)
{
    SCOPED_ARENA(scratch);
    const struct strings names = r->matrix.names;
    size_t *partners = NEW_ARRAY(&scratch, size_t, names.count); /* from 1 */
    struct table table = {.arena = &scratch};

    for (const struct pair *pair = r->choice.pairs.at;
         pair < r->choice.pairs.at + r->choice.pairs.count; pair++) {
        partners[pair->a] = pair->b + 1;
        partners[pair->b] = pair->a + 1;
    }
    table_add_heading(&table, "victim", "aggressor|slowdown|low|high|predicted|paired|doubts");
    for (size_t i = 0; i < names.count * names.count; i++) {
        const struct matrix_cell *cell = &r->matrix.cells[i];
        const struct estimate slowdown = cell_is_known(cell) ? cell->slowdown : NO_ESTIMATE;

        if (cell_is_known(cell) || cell_is_barred(cell))
            TABLE_ADD(
                &table, TEXT_CELL(names.at[i / names.count]), TEXT_CELL(names.at[i % names.count]),
                NUMBER_CELL(CELL_REAL, slowdown.value), NUMBER_CELL(CELL_REAL, slowdown.low),
                NUMBER_CELL(CELL_REAL, slowdown.high),
                TEXT_CELL(cell->predicted ? "true" : "false"),
                TEXT_CELL(partners[i / names.count] == i % names.count + 1 ? "true" : "false"),
                TEXT_CELL(doubts_text(&scratch, cell->doubts)));
    }
    csv_print(out, &table);
}

static void add_workload(struct table *table, const struct matrix *matrix, size_t victim,
                         size_t aggressor)
{
    const struct matrix_cell *cell = matrix_at(matrix, victim, aggressor);

    TABLE_ADD(table,
              TEXT_CELL(arena_printf(table->arena, "%s beside %s", matrix->names.at[victim],
                                     matrix->names.at[aggressor])),
              {.mark = doubts_mark(cell->doubts), .type = CELL_ESTIMATE, .number = cell->slowdown},
              TEXT_CELL(cell->predicted ? "predicted" : "measured"));
}

static void describe_gain(struct document *document, const struct pairing_choice *choice)
{
    const struct estimate gain = choice->gain;
    struct arena *arena = document->arena;
    const char *sentence =
        "No gain over that is shown, since noise alone could explain the difference";

    if (gain.value < -0.0005)
        sentence =
            arena_printf(arena, "By that measure this one is %.1f%% worse", -100 * gain.value);
    else if (gain.low > 0)
        sentence =
            arena_printf(arena,
                         "This one is %.1f%% better: from %.1f%% to %.1f%% with 95%% confidence, "
                         "which allows for having chosen the best",
                         100 * gain.value, 100 * gain.low, 100 * gain.high);
    else if (isnan(gain.low))
        sentence = arena_printf(arena,
                                "This one lies %.1f%% below that, but no gain is shown, since the "
                                "slowdowns have no intervals to tell it from noise",
                                100 * fabs(gain.value));
    document_say(document, STYLE_PLAIN, "", "Random pairings have a mean ANTT of %.3f. %s.",
                 choice->random_antt, sentence);
}

static void describe_barred(struct document *document, const struct placement_report *r)
{
    enum {
        MOST_NAMED = 5
    };
    const struct pair_list barred = r->choice.barred;
    const char **names = r->matrix.names.at;
    struct strings parts = {0};

    for (const struct pair *pair = barred.at; pair < barred.at + MIN(barred.count, MOST_NAMED);
         pair++) {
        struct doubts doubts = matrix_at(&r->matrix, pair->a, pair->b)->doubts;

        doubts_add(&doubts, matrix_at(&r->matrix, pair->b, pair->a)->doubts);
        strings_add_once(document->arena, &parts, "%s + %s (%s)", names[pair->a], names[pair->b],
                         doubt_that_bars(doubts));
    }
    if (barred.count > MOST_NAMED)
        strings_add_once(document->arena, &parts, "and %zu more", barred.count - MOST_NAMED);
    document_say(document, STYLE_WARNING, "Not considered: ",
                 "%s. Runs of them failed or are missing, or a doubt may hide their slowdowns.",
                 strings_join(document->arena, parts, ", "));
}

static void describe_pairing(struct document *document, const struct placement_report *r)
{
    const struct pairing_choice *choice = &r->choice;
    struct table table = {.arena = document->arena};

    document_say(document, STYLE_BOLD,
                 "Pairing: ", "ANTT is %.3f, and the worst slowdown %.3f. %s the least %s%s.",
                 choice->antt, choice->max_slowdown,
                 choice->optimal ? "It has" : "It is only the best found for",
                 r->objective == LEAST_MAX ? "worst slowdown" : "ANTT",
                 r->prediction.unknown ? ", among the known pairs" : "");
    if (!isnan(choice->gain.value) && r->matrix.names.count > 2)
        describe_gain(document, choice);
    table_add_heading(&table, "workload", "slowdown|source");
    for (const struct pair *pair = choice->pairs.at; pair < choice->pairs.at + choice->pairs.count;
         pair++) {
        add_workload(&table, &r->matrix, pair->a, pair->b);
        add_workload(&table, &r->matrix, pair->b, pair->a);
    }
    if (choice->alone != SIZE_MAX)
        TABLE_ADD(
            &table,
            TEXT_CELL(arena_concat(document->arena, r->matrix.names.at[choice->alone], " alone")),
            NUMBER_CELL(CELL_RATIO, 1), TEXT_CELL(NULL));
    document_add_table(document, NULL, table, false);
}

static void add_command(struct document *document, const struct placement_report *r,
                        struct pair_list pairs, const char *introduction)
{
    const char *command = command_to_measure(document->arena, r, pairs);

    if (!command)
        return;
    document_say(document, STYLE_PLAIN, "", "%s", introduction);
    describe_command(document, command, r->has_secrets);
}

void placement_print(struct page page, const struct placement_report *report, enum format format)
{
    SCOPED_ARENA(scratch);
    struct document document = {&scratch, .title = "perfgroup placement"};

    if (format == FORMAT_JSON || format == FORMAT_CSV) {
        (format == FORMAT_JSON ? print_json : print_csv)(page.out, report);
        return;
    }
    if (isnan(report->choice.antt))
        document_say(&document, STYLE_BOLD, "Pairing: ", "none was found among the known pairs.");
    else
        describe_pairing(&document, report);
    if (report->choice.barred.count)
        describe_barred(&document, report);
    document_add_warnings(&document, report->warnings, PAGE_MOST_WARNINGS);
    add_command(
        &document, report, unmeasured(&scratch, report),
        "A pairing that is chosen by predictions looks better than it is. To measure its pairs:");
    add_command(&document, report, report->prediction.next, "To measure the pairs that come next:");
    print_document(page, &document, format);
}
