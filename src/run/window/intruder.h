/*
 * Names the process behind other load. Tracing would slow the run, so this estimates from one look
 * at /proc before it and, only if that load has mattered, another after it.
 */
#pragma once

#include "run/state/run.h"

/* Before anything of the run has started. Where looks are slow, only some runs get one. */
void intruder_look_before(struct run *run);

/* Like "ffmpeg (pid 4711)", for the other load of a workload. NULL if no one stands out. */
const char *intruder_name(struct arena *arena, const struct run *run,
                          const struct workload_record *w);
