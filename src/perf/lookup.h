/* One event's name, tried against each source of events in turn. */
#pragma once

#include "perf/event.h"

/* Appends the event; several if `word` has wildcards or names a family of PMUs. */
bool event_lookup(struct arena *arena, struct pmus *pmus, const char *word, struct events *events,
                  struct error *err);
