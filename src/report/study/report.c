#include "report/study/report.h"

#include "output/csv.h"
#include "output/print.h"
#include "report/study/benchstat.h"
#include "report/study/deployment.h"
#include "report/study/documents.h"
#include "report/study/figures.h"
#include "report/study/json.h"
#include "report/study/limits.h"
#include "report/study/paper.h"
#include "report/study/rows.h"
#include "report/study/run_rows.h"
#include "report/study/search.h"
#include "report/study/sections.h"

bool study_print(struct page page, const struct summary *summary, enum format format,
                 struct excerpt excerpt, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};
    struct drawing drawing = {.arena = &scratch};

    if (FORMAT_BIT(format) & PICTURE_FORMATS)
        return figure_draw(&drawing, summary, excerpt.figure, err) &&
               print_drawing(page.out, &drawing, format, err);
    if (FORMAT_BIT(format) & DEPLOYMENT_FORMATS)
        return study_print_deployment(page.out, summary, format, err);
    if (format == FORMAT_JSON) {
        study_print_json(page.out, summary);
    } else if (format == FORMAT_RUNS) {
        study_print_runs(page.out, summary->results);
    } else if (format == FORMAT_BENCHSTAT) {
        study_print_benchstat(page.out, summary, NULL);
    } else if (format == FORMAT_CSV) {
        const struct table table = rows_of_summary(&scratch, summary);

        csv_print(page.out, &table);
    } else if (excerpt.table) {
        if (!describe_table(&document, summary, excerpt.table, excerpt.label, err))
            return false;
        print_document(page, &document, format);
    } else {
        (format == FORMAT_HTML    ? describe_in_full
         : format <= FORMAT_TABLE ? describe_briefly
                                  : describe_for_paper)(&document, summary);
        print_document(page, &document, format);
    }
    return true;
}

void study_echo_troubles(const struct summary *summary, enum format format, struct excerpt excerpt,
                         const char *path)
{
    SCOPED_ARENA(scratch);
    struct document document = {.arena = &scratch};

    describe_troubles(&document, summary, PAGE_MOST_WARNINGS);
    if (!summary->search)
        describe_unmet(&document, summary);
    else if (!(FORMAT_BIT(format) & DEPLOYMENT_FORMATS))
        describe_search(&document, summary);
    if (excerpt.table)
        page_document((struct page){stderr, false}, &document);
    else
        print_troubles(&document, format, path);
}

bool study_check_table(enum format format, struct excerpt excerpt, struct error *err)
{
    return table_check(excerpt.table, excerpt.label, err) &&
           (!excerpt.table || FORMAT_BIT(format) & DOCUMENT_FORMATS ||
            FAIL(err, STATUS_USAGE,
                 "--table chooses a part of a document. Add -o table.tex, or leave it out"));
}
