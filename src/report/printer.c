#include "report/printer.h"

#include "record/json.h"
#include "report/classic.h"
#include "report/csv.h"

void printer_print(struct page page, struct printer *printer, const struct record *record,
                   const struct setting *setting)
{
    if (printer->format == FORMAT_JSON) {
        SCOPED_EMITTER(json);

        json_of_record(&json, record, setting);
        fputs(json.bytes, page.out);
    } else if (printer->format == FORMAT_CSV) {
        if (!printer->has_heading)
            csv_print_heading(page.out);
        printer->has_heading = true;
        csv_print(page.out, record);
    } else if (printer->format == FORMAT_CLASSIC && record->type != RECORD_PLAN) {
        classic_print(page.out, record);
    } else {
        table_print(page, &printer->table, record, setting);
    }
}

void printer_finish(struct page page, struct printer *printer)
{
    table_finish(page, &printer->table);
}
