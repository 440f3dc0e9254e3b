/* The formats, by name and by the suffix of a file. */
#pragma once

#include "base/text.h"

enum format {
    FORMAT_DEFAULT,
    FORMAT_TABLE,
    FORMAT_CLASSIC,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_HTML,
    FORMAT_RUNS,
    FORMAT_MARKDOWN,
    FORMAT_LATEX,
    FORMAT_SVG,
    FORMAT_PDF,
    FORMAT_BENCHSTAT,
    FORMAT_SYSTEMD,
    FORMAT_DOCKER,
    FORMAT_KUBERNETES
};

#define FORMAT_BIT(format) (1U << (format))

/* Those that can show a run. All others are for studies alone. */
#define RUN_FORMATS                                                                       \
    (FORMAT_BIT(FORMAT_DEFAULT) | FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_CLASSIC) | \
     FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_CSV) | FORMAT_BIT(FORMAT_HTML) |         \
     FORMAT_BIT(FORMAT_MARKDOWN))

#define STUDY_FORMATS (~FORMAT_BIT(FORMAT_CLASSIC))
#define PICTURE_FORMATS (FORMAT_BIT(FORMAT_SVG) | FORMAT_BIT(FORMAT_PDF))

/* Those that print the settings which a study has chosen. */
#define DEPLOYMENT_FORMATS \
    (FORMAT_BIT(FORMAT_SYSTEMD) | FORMAT_BIT(FORMAT_DOCKER) | FORMAT_BIT(FORMAT_KUBERNETES))

/* Those in which people read a document. */
#define DOCUMENT_FORMATS                                                               \
    (FORMAT_BIT(FORMAT_DEFAULT) | FORMAT_BIT(FORMAT_TABLE) | FORMAT_BIT(FORMAT_HTML) | \
     FORMAT_BIT(FORMAT_MARKDOWN) | FORMAT_BIT(FORMAT_LATEX))

/* The names of those that have their FORMAT_BIT in `offered`. */
struct strings format_names(struct arena *arena, unsigned offered);

/* `offered` has the FORMAT_BIT of each that the subcommand can write. */
bool format_parse(const char *name, unsigned offered, enum format *format, struct error *err);

/* FORMAT_DEFAULT if the suffix is of none of those, or `path` is NULL. */
enum format format_of_path(const char *path, unsigned offered);
