/*
 * Charges every wait of the victims' threads to those who had that CPU meanwhile, from the
 * scheduler's own events.
 */
#pragma once

#include "machine/census.h"
#include "waits/ledger.h"

struct trace;

/* NULL on failure. The ledger must outlast it. */
struct trace *trace_open(struct ledger *ledger, struct victims victims, struct error *err);
void trace_close(struct trace *trace);

/* Takes in the events up to now. It is to be called this often, or some may be lost. */
void trace_keep_up(struct trace *trace);
#define TRACE_PATIENCE (20 * MILLISECOND)

/*
 * To be called just before each census of the victims. It gives, for each of those, the times since
 * the last census of its threads that have ended, which the kernel has forgotten.
 */
const struct sched_times *trace_begin_census(struct arena *arena, struct trace *trace);

/*
 * Learns from a census of one victim what no event has said: of threads that have joined or left
 * it, and of those that have waited or been blocked since before the trace began.
 */
void trace_consult(struct trace *trace, size_t victim, const struct census *census);

/*
 * A CPU that has had no event yet is held by the thread of this census that has run there. That
 * counts only if the events are whole since the look before this one.
 */
void trace_find_holders(struct trace *trace, const struct census *census);

/* Books all up to now. It gives the time since the last call for which events were lost. */
int64_t trace_end_span(struct trace *trace);
