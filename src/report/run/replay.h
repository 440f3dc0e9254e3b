/* The stored records of plain runs, printed again. */
#pragma once

#include "record/stored.h"
#include "report/run/printer.h"

struct replay {
    struct page page;
    struct printer printer;
    size_t records;
    char *held; /* a first run's final record, until it is known whether more follow */
};

struct replay replay_start(struct arena *arena, struct page page, enum format format);
void replay_add(struct replay *replay, const struct stored_record *stored);

/* Prints what is left. Call replay_free in any case. */
void replay_finish(struct replay *replay);
void replay_free(struct replay *replay);
