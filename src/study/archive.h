/* Where a study's runs go as they end: into its journal, and from there into its results. */
#pragma once

#include "analysis/results.h"
#include "study/design.h"
#include "study/journal.h"

struct archive {
    const struct design *design;
    const struct host *host;
    const struct journal *journal;
    struct results *results;
    struct strings secrets; /* which it masks */
    bool has_outline;       /* of the design; otherwise the next record brings it */
    int64_t synced_ns;
};

/* The record has a tag, to which this adds what the trial and the design say. */
bool archive_add(struct archive *archive, const struct trial *trial, struct record record,
                 struct error *err);

/* Waits until all that was added would survive a power cut. */
bool archive_sync(struct archive *archive, struct error *err);
