/* Model-specific events. All contact with libpfm4 is here. */
#pragma once

#include "perf/event.h"
#include "perf/listing.h"

enum native_result {
    NATIVE_FOUND,
    NATIVE_UNKNOWN,
    NATIVE_FAILED
};

/* [pmu::]EVENT[:UMASK...], without perf's modifiers. Sets `err` with NATIVE_FAILED. */
enum native_result native_find(const char *name, struct event *event, struct error *err);

/* Adds nothing if libpfm4 does not know this CPU. */
void native_list(struct arena *arena, struct listing *listing);
