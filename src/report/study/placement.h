/* Which workloads should share, in each format. */
#pragma once

#include "analysis/placement.h"
#include "analysis/prediction.h"
#include "output/format.h"
#include "output/terminal.h"

#define PLACEMENT_FORMATS (DOCUMENT_FORMATS | FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_CSV))

struct placement_report {
    struct matrix matrix;
    struct prediction prediction;
    enum objective objective;
    struct pairing_choice choice;
    struct warnings warnings;
    const char *folder; /* of the study; NULL for a matrix from a file */
    bool has_secrets;   /* which that folder lacks */
};

void placement_print(struct page page, const struct placement_report *report, enum format format);
