/*
 * Reads the folders of releases 0.1 and 0.2 as if today's had written them. No other code knows of
 * those. They stored no design: each run had the study's options, and plan.json had hashes.
 */
#pragma once

#include "analysis/results.h"
#include "record/stored.h"
#include "study/stored_design.h"

/* Of the object in plan.json. */
bool is_of_earlier_method(const json_t *plan);

/* It lacks what only the runs say, until import_complete has added that. */
struct stored_design import_design(struct parser *p, const json_t *plan);
void import_complete(struct arena *arena, struct stored_design *stored,
                     const struct results *results);

/*
 * Gives a study's run its outline, and masks its secrets, if an earlier release stored it.
 * `secrets` are those that its folder gives away.
 */
bool import_run(struct arena *arena, const struct stored_record *stored, struct strings secrets,
                struct record *record, struct error *err);
