/* Tables as spreadsheets save them. */
#pragma once

#include "base/text.h"

/* Set the first three. The text has '\n' line ends. */
struct csv_reader {
    const char *next;
    char separator;
    size_t next_line; /* from 1 */
    size_t line;      /* where the last row began */
    bool unclosed;    /* a quote in it */
};

/* The next row that is not empty, without blanks around its fields or empty ones at its end. */
bool csv_read(struct arena *arena, struct csv_reader *reader, struct strings *fields);
