/* The formats, by name and by the suffix of a file. */
#pragma once

#include "base/error.h"

enum format {
    FORMAT_DEFAULT,
    FORMAT_TABLE,
    FORMAT_CLASSIC,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_HTML,
    FORMAT_RUNS
};

#define FORMAT_BIT(format) (1U << (format))

/* Those that can show a run. All others are for studies alone. */
#define RUN_FORMATS                                                                       \
    (FORMAT_BIT(FORMAT_DEFAULT) | FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_CLASSIC) | \
     FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_CSV) | FORMAT_BIT(FORMAT_HTML))

/* `offered` has the FORMAT_BIT of each that the subcommand can write. */
bool format_parse(const char *name, unsigned offered, enum format *format, struct error *err);

/* FORMAT_DEFAULT if the suffix says nothing, or `path` is NULL. */
enum format format_of_path(const char *path);
