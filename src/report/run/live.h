/* The repeats of `perfgroup run`: prints records as they come, and shows progress. */
#pragma once

#include "base/buffer.h"
#include "batch/batch.h"
#include "output/console.h"
#include "report/run/printer.h"
#include "run/supervisor.h"

/* Set the first five. */
struct live {
    const struct plan *plan;
    const struct setting *setting;
    struct console *console;
    struct output *output; /* may be the console's */
    struct printer printer;
    struct recorder *recorder; /* or NULL */
    struct batch *batch;       /* or NULL */

    struct buffer buffer;

    bool begun;          /* the outputs have been emptied */
    uint64_t runs, done; /* that have started; the runs or jobs that have ended */
};

struct series live_start(struct live *live);
void live_finish(struct live *live);
