/* RFC 4180: a row for each record, workload and event. */
#pragma once

#include <stdio.h>

#include "record/record.h"

void csv_print_heading(FILE *out);
void csv_print(FILE *out, const struct record *record);

/* A comma and a field. NULL, UNKNOWN and NaN leave it empty. */
void csv_text(FILE *out, const char *text);
void csv_known(FILE *out, int64_t value);
void csv_real(FILE *out, double value);

/* Two fields each: the warnings' texts, and their codes. */
struct csv_warnings {
    const char *texts, *codes;
};

struct csv_warnings csv_warnings_of(struct arena *arena, struct warnings warnings);

#define CSV_END "\r\n"
