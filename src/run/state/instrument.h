/* Whatever is measured of a workload, is measured by an instrument. */
#pragma once

#include "run/state/run.h"

/* One instrument, on one workload. */
struct probe {
    struct run *run;
    struct member *member;
    void *state; /* the instrument's own: zeros at first, and kept over all lives */
};

/* Each may be NULL, and each but `report` is called for every life. */
struct instrument {
    size_t state_size;
    bool (*is_wanted)(const struct run *run, const struct member *member);
    /* It has a process, which has yet to exec or is attached. */
    bool (*open)(struct probe probe, struct error *err);
    /* Its part of the window begins, and ends. A life that ends in the warm-up gets no `start`. */
    void (*start)(struct probe probe, int64_t at_ns);
    void (*stop)(struct probe probe, int64_t at_ns);
    /* A descriptor that was added as SOURCE_INSTRUMENTS may be ready. */
    void (*read)(struct probe probe);
    /* It was a whole completion. Where a record has `means`, they are over these lives alone. */
    void (*complete)(struct probe probe);
    /* Also after a failure to open. */
    void (*close)(struct probe probe);
    /* In a switchback: adds the same measures as `report`, for the time since the last call. */
    void (*report_stretch)(struct probe probe, struct arena *arena, struct workload_record *w);
    /* Adds its measures and warnings to a final or job record. */
    void (*report)(struct probe probe, struct arena *arena, struct workload_record *w,
                   struct warnings *warnings);
};

/* They open in the order of `all`, which ends with NULL, and close in the other. */
struct instruments *instruments_for(struct run *run, const struct instrument *const *all);

bool instruments_open(struct run *run, struct member *member, struct error *err);
void instruments_start(struct run *run, struct member *member, int64_t at_ns);

/* Only the first call in a life counts. */
void instruments_stop(struct run *run, struct member *member);
void instruments_read(struct run *run, struct member *member);
void instruments_complete(struct run *run, struct member *member);
/* After they are closed: as if they had never been open. */
void instruments_forget(struct run *run, struct member *member);
void instruments_close(struct run *run, struct member *member);
void instruments_report(struct run *run, struct member *member, struct arena *arena,
                        struct workload_record *w, struct warnings *warnings);
void instruments_report_stretch(struct run *run, struct member *member, struct arena *arena,
                                struct workload_record *w);
