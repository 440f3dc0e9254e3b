#include "report/study/placement.h"

#include <math.h>

#include "base/shell.h"
#include "base/utf8.h"
#include "output/csv.h"
#include "output/print.h"
#include "record/json.h"
#include "report/study/json_values.h"
#include "report/study/tables.h"
#include "study/command.h"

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
    if (!r->command)
        return arena_printf(arena, "perfgroup study %s -f WORKLOADS.cfg",
                            shell_quoted(arena, option));
    return command_with(
        arena, r->command,
        (struct strings){
            (const char *[]){"--extend", option, arena_concat(arena, "--results=", r->folder)}, 3});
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
    emit_bool(&json, "optimal", choice->optimal);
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

        if (cell_is_known(cell))
            TABLE_ADD(
                &table, TEXT_CELL(names.at[i / names.count]), TEXT_CELL(names.at[i % names.count]),
                NUMBER_CELL(CELL_REAL, cell->slowdown.value),
                NUMBER_CELL(CELL_REAL, cell->slowdown.low),
                NUMBER_CELL(CELL_REAL, cell->slowdown.high),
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

static void describe_pairing(struct document *document, const struct placement_report *r)
{
    const struct pairing_choice *choice = &r->choice;
    const double gain = 100 * (1 - choice->antt / choice->random_antt);
    struct table table = {.arena = document->arena};

    document_say(document, STYLE_BOLD,
                 "Pairing: ", "ANTT is %.3f, and the worst slowdown %.3f. %s the least %s%s.",
                 choice->antt, choice->max_slowdown,
                 choice->optimal ? "It has" : "It is only the best found for",
                 r->objective == LEAST_MAX ? "worst slowdown" : "ANTT",
                 r->prediction.unknown ? ", among the known pairs" : "");
    if (!isnan(gain))
        document_say(document, STYLE_PLAIN, "",
                     "Random pairings have a mean ANTT of %.3f, so this is %.1f%% %s.",
                     choice->random_antt, fabs(gain), gain < -0.05 ? "worse by that" : "better");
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
    DOCUMENT_ADD(document, BLOCK_COMMAND, .text = utf8_printable(document->arena, command));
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
    document_add_warnings(&document, report->warnings, PAGE_MOST_WARNINGS);
    add_command(
        &document, report, unmeasured(&scratch, report),
        "A pairing that is chosen by predictions looks better than it is. To measure its pairs:");
    add_command(&document, report, report->prediction.next, "To measure the pairs that come next:");
    print_document(page, &document, format);
}
