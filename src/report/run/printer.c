#include "report/run/printer.h"

#include "output/csv.h"
#include "record/json.h"
#include "report/run/classic.h"
#include "report/run/rows.h"

void printer_print(struct page page, struct printer *printer, const struct record *record,
                   const struct setting *setting)
{
    if (printer->format == FORMAT_JSON) {
        SCOPED_EMITTER(json);

        json_of_record(&json, record, setting);
        fputs(json.bytes, page.out);
    } else if (printer->format == FORMAT_CSV) {
        SCOPED_ARENA(scratch);
        struct table table = {.arena = &scratch};

        if (!printer->has_heading)
            rows_add_heading(&table);
        printer->has_heading = true;
        rows_add(&table, record);
        csv_print(page.out, &table);
    } else if (printer->format == FORMAT_CLASSIC && record->type != RECORD_PLAN) {
        classic_print(page.out, record);
    } else {
        overview_print(page, &printer->table, record, setting);
    }
}

void printer_finish(struct page page, struct printer *printer)
{
    overview_finish(page, &printer->table);
}
