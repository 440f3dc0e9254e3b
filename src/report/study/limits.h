/* What became of a pipeline's limits. */
#pragma once

#include "analysis/summary.h"
#include "base/emit.h"
#include "output/document.h"

void describe_assessments(struct document *document, const struct summary *summary);
void put_assessments(struct emitter *json, const struct summary *summary);

/* One line: "LIMIT holds", or why not. `obstacle` may be NULL. */
void describe_answer(struct document *document, const char *limit, enum answer answer,
                     const char *obstacle);

/* The same for each requirement that does not hold. */
void describe_unmet(struct document *document, const struct summary *summary);

enum style answer_style(enum answer answer);

/* A figure of what the check is on: a value in its unit, or a ratio. */
const char *check_text(struct arena *arena, const struct check *check, double value);
struct cell check_bounds_cell(struct arena *arena, const struct check *check);
