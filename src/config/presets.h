/* The metrics of well-known tools. */
#pragma once

#include "plan/plan.h"

/* Adds those of the preset with this name. */
bool preset_load(struct arena *arena, const char *name, struct metrics *metrics, struct error *err);

/* For a study: gives each workload that has chosen no metrics the preset of its command, if any. */
bool presets_apply(struct arena *arena, struct plan *plan, struct error *err);
