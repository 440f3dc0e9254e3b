/* Chooses CPUs by what they share. */
#pragma once

#include "machine/topology.h"
#include "plan/plan.h"

/* A CPU of `allowed` for each of `count` workloads; NULL if the machine cannot give that. */
const uint32_t *place(struct arena *arena, const struct topology *topology, struct cpuset allowed,
                      enum placement placement, size_t count, struct error *err);

bool placement_parse(const char *name, enum placement *placement, struct error *err);
const char *placement_name(enum placement placement);
