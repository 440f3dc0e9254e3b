#include "report/study/report.h"

#include "output/csv.h"
#include "output/destination.h"
#include "output/html.h"
#include "report/study/documents.h"
#include "report/study/json.h"
#include "report/study/rows.h"

/* A run at a time, since there may be very many. */
static void print_runs(FILE *out, const struct results *results)
{
    for (size_t t = 0; t < results->trials.count + results->set_aside.count; t++) {
        SCOPED_ARENA(scratch);
        const struct table table =
            rows_of_run(&scratch, results_stored(results, t), t >= results->trials.count, t == 0);

        csv_print(out, &table);
    }
}

void study_print(struct page page, const struct summary *summary, enum format format)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};

    if (format == FORMAT_JSON) {
        study_print_json(page.out, summary);
    } else if (format == FORMAT_RUNS) {
        print_runs(page.out, summary->results);
    } else if (format == FORMAT_CSV) {
        const struct table table = rows_of_summary(&scratch, summary);

        csv_print(page.out, &table);
    } else if (format == FORMAT_HTML) {
        describe_in_full(&document, summary);
        html_print(page.out, &document);
    } else {
        describe_briefly(&document, summary);
        page_document(page, &document);
    }
}

void study_echo_troubles(const struct summary *summary, enum format format, const char *path)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};

    if (format != FORMAT_CSV && format != FORMAT_RUNS && destination_is_stdout(path))
        return;
    describe_troubles(&document, summary, PAGE_MOST_WARNINGS);
    page_document((struct page){stderr, false}, &document);
}
