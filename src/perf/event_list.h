/* The grammar around single events: lists, braces and sets. */
#pragma once

#include "perf/event.h"

/* Appends the events of a list such as "cycles:u,{a,b},@cache". */
bool events_parse(struct arena *arena, struct pmus *pmus, const char *list, struct events *events,
                  struct error *err);

/* What to count when the user names nothing. */
struct events events_default(struct arena *arena);
