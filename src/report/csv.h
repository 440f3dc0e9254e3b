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

#define CSV_END "\r\n"
