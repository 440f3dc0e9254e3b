/*
 * From the blocks of a switchback to a workload's whole run: how long the work of each block would
 * take alone, and in the mix. docs/switchback.md gives the formulas.
 */
#pragma once

#include "analysis/inference.h"
#include "base/stats.h"
#include "record/record.h"
#include "switchback/pace.h"

struct weighed_block {
    size_t block;              /* its position in the record */
    double alone_ns, mixed_ns; /* for its work */
    double work;        /* its progress, and a share of that of blocks nearby that are left out */
    double work_before; /* in all the run until then */
    double share_kept;  /* of the one time that was cut */
    double rounding;    /* the relative error of its slowdown, if its progress comes in lumps */
};

enum block_use {
    BLOCK_SET_ASIDE,
    BLOCK_DISTURBED,
    BLOCK_COUNTED
};

struct whole_run {
    struct usable_blocks usable;
    struct weighed_block *at; /* none if the workload has no figure */
    size_t count;
    enum block_use *uses; /* one for each block of the record */
    size_t crowded;       /* of the usable blocks. They are left out, unless they are many */
    bool keeps_crowded;
    size_t silent; /* of the usable blocks: those that are left out for lack of progress */
};

struct whole_run whole_run_of(struct arena *arena, const struct record *record, size_t workload);

/* What it takes to make an interval of the jackknife's local error over some blocks. */
struct blocks_worth {
    size_t degrees_of_freedom;
    double widening;    /* the factor on that error */
    double least_error; /* of whatever is set against their progress */
};

struct blocks_worth blocks_worth(const struct weighed_block *blocks, size_t count);

/* The standard error of the logarithm of a ratio, from its values without each block; or NaN. */
double blocks_error(struct blocks_worth worth, const struct jackknife *log_ratios);

/* The slowdown over them, with its 95% interval. */
struct estimate blocks_slowdown(const struct weighed_block *blocks, size_t count);
