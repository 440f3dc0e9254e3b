/* Who is the most fragile, and who the worst neighbour: the rows and columns of a matrix. */
#pragma once

#include "analysis/moderation.h"
#include "analysis/summary.h"

/* Fills in the victims and the aggressors of a summary whose changes have their looks. */
void overalls_find(struct arena *arena, struct summary *summary);

/* Adds those of more than one cell. `key` tells the rows from the columns. */
void overalls_enrol(struct overalls overalls, const char *key, struct pools *pools,
                    struct family *family);

/* Once the cells have their findings and doubts. */
void overalls_conclude(struct overalls overalls, double margin);
