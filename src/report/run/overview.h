/* What there is to say about runs, for people. It takes their records one by one. */
#pragma once

#include "report/run/jobs.h"
#include "report/run/repeats.h"
#include "report/run/stream.h"

/* Set `arena`, and `repeated` if there may be several runs. */
struct overview {
    struct arena *arena;
    bool repeated;
    uint64_t run; /* of the latest record */
    struct stream stream;
    struct repeats repeats;
    struct job_troubles troubles; /* since the last final record */
};

/* The document refers to the record. */
void overview_describe(struct document *document, struct overview *overview,
                       const struct record *record, const struct setting *setting);

/* After the last record of a series of runs. Another series may follow. */
void overview_conclude(struct document *document, struct overview *overview);

/* The jobs of a queue that was killed have had no final record. */
void overview_describe_unfinished(struct document *document, const struct overview *overview);
