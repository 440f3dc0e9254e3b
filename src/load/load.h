/* Co-runners of known pressure. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "base/error.h"

enum load_kind {
    LOAD_CACHE,
    LOAD_BANDWIDTH,
    LOAD_CPU
};

struct load_spec {
    enum load_kind kind;
    uint64_t size_bytes;
    bool writes;
    double intensity;    /* the share of the time that it works */
    uint64_t work;       /* accesses, bytes or operations; 0: no limit */
    int64_t duration_ns; /* 0: no limit */
};

struct load_state {
    struct load_spec spec;
    void *memory;
    size_t lines;
    size_t position;
    uint64_t checksum; /* keeps the compiler from dropping the work */
};

/* Maps and touches its memory. */
bool load_prepare(struct load_state *load, struct load_spec spec, struct error *err);
void load_release(struct load_state *load);

struct load_result {
    uint64_t work;
    int64_t elapsed_ns;
};

/* Until its work is done, its time is up, or `stop` is set. */
struct load_result load_run(struct load_state *load, const volatile sig_atomic_t *stop);
