/* Machine-wide counts: a meter on each CPU. */
#pragma once

#include "run/counts/layouts.h"
#include "run/counts/meter.h"

struct system_row {
    uint32_t cpu;
    struct layout_request request;
    size_t *origins; /* for each of its events, the position in the plan's list */
    struct meter meter;
    int64_t enabled_ns; /* when its counters were */
};

struct system {
    struct system_row *rows;
    size_t count;
    size_t event_count;
};

/* Decides what is counted where. A socket-wide event goes only to the CPUs that stand for one. */
struct system system_lay_out(struct arena *arena, const struct plan *plan);

bool system_open(struct arena *arena, struct system *system, struct layouts *layouts,
                 struct error *err);
void system_close(struct system *system);

void system_read(struct system *system);

/* Fills in the record's counts for each CPU and in total. `flaw` spoils them all. */
void system_report(struct arena *arena, const struct system *system, enum span span, enum flaw flaw,
                   bool scale, struct record *record);
