/* The slowdowns of pairs, as victims by aggressors. */
#pragma once

#include "analysis/finding.h"
#include "base/map.h"
#include "base/warning.h"

enum {
    MATRIX_MOST_NAMES = 1000
};

/* Zeroed, it is missing. */
struct matrix_cell {
    struct estimate slowdown; /* with its 95% interval; or, if it is predicted, its 90% band */
    struct estimate bounds;   /* that agree with its finding */
    enum finding finding;
    struct doubts doubts;
    bool predicted;
};

/* Ready for names when zeroed. */
struct matrix {
    struct strings names;
    struct map positions;
    struct matrix_cell *cells; /* a row for each victim */
};

/* Two workloads, by their positions. */
struct pair {
    size_t a, b;
};

struct pair_list {
    struct pair *at;
    size_t count;
};

/* Its position. Until the matrix has cells, a new name is added. */
size_t matrix_position(struct arena *arena, struct matrix *matrix, const char *name);
void matrix_make_cells(struct arena *arena, struct matrix *matrix);

static inline struct matrix_cell *matrix_at(const struct matrix *matrix, size_t victim,
                                            size_t aggressor)
{
    return &matrix->cells[victim * matrix->names.count + aggressor];
}

static inline bool cell_is_known(const struct matrix_cell *cell)
{
    return cell->slowdown.value > 0;
}

static inline bool cell_is_measured(const struct matrix_cell *cell)
{
    return cell_is_known(cell) && !cell->predicted;
}

/* A doubt may hide its slowdown, or its runs failed. */
static inline bool cell_is_barred(const struct matrix_cell *cell)
{
    return doubt_that_bars(cell->doubts) != NULL;
}

/* In both directions. */
bool matrix_has_measured(const struct matrix *matrix, struct pair pair);
