#include "report/study/report.h"

#include "output/csv.h"
#include "output/print.h"
#include "report/study/benchstat.h"
#include "report/study/documents.h"
#include "report/study/figures.h"
#include "report/study/json.h"
#include "report/study/limits.h"
#include "report/study/rows.h"

/* A run at a time, since there may be very many. */
static void print_runs(FILE *out, const struct results *results)
{
    const struct trial_results lists[] = {results->runs.timed, results->runs.set_aside};
    bool is_first = true;

    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        FOR_EACH_TRIAL (trial, lists[l]) {
            SCOPED_ARENA(scratch);
            const struct table table = rows_of_run(&scratch, trial, l > 0, is_first);

            csv_print(out, &table);
            is_first = false;
        }
    }
}

bool study_print(struct page page, const struct summary *summary, enum format format,
                 const char *figure, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};
    struct drawing drawing = {.arena = &scratch};

    if (FORMAT_BIT(format) & PICTURE_FORMATS)
        return figure_draw(&drawing, summary, figure, err) &&
               print_drawing(page.out, &drawing, format, err);
    if (format == FORMAT_JSON) {
        study_print_json(page.out, summary);
    } else if (format == FORMAT_RUNS) {
        print_runs(page.out, summary->results);
    } else if (format == FORMAT_BENCHSTAT) {
        study_print_benchstat(page.out, summary, NULL);
    } else if (format == FORMAT_CSV) {
        const struct table table = rows_of_summary(&scratch, summary);

        csv_print(page.out, &table);
    } else {
        (format == FORMAT_HTML    ? describe_in_full
         : format <= FORMAT_TABLE ? describe_briefly
                                  : describe_for_paper)(&document, summary);
        print_document(page, &document, format);
    }
    return true;
}

void study_echo_troubles(const struct summary *summary, enum format format, const char *path)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};

    describe_troubles(&document, summary, PAGE_MOST_WARNINGS);
    describe_unmet(&document, summary);
    print_troubles(&document, format, path);
}
