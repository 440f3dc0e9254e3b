/* The stored records of plain runs, printed again. */
#pragma once

#include "base/buffer.h"
#include "record/stored.h"
#include "report/run/printer.h"
#include "report/run/time_series.h"

struct replay {
    struct arena *arena;
    struct page page;
    enum format format;
    size_t records;
    struct printer printer;
    char *held;             /* a first run's final record, until it is known whether more follow */
    struct host_list hosts; /* of the final records */
    struct host_list unfinished; /* of the first record, for want of those */
    struct buffer *tables;       /* for a page */
    struct series_set series;
};

struct replay replay_start(struct arena *arena, struct page page, enum format format);
void replay_add(struct replay *replay, const struct stored_record *stored);

/* Prints what is left. Call replay_free in any case. */
void replay_finish(struct replay *replay);
void replay_free(struct replay *replay);
