/* From a ledger to what one victim has waited behind, and to who ran near it. */
#pragma once

#include "machine/topology.h"
#include "waits/ledger.h"
#include "why/explanation.h"

/* Its CPU time in the ledger, on one CPU. */
int64_t causes_own_run_ns(const struct ledger *ledger, size_t victim, uint32_t cpu);

/* The explanation has its times, its quota and `is_exact` already. */
void causes_list(struct arena *arena, const struct ledger *ledger, size_t victim,
                 struct explanation *explanation);

/* Without a topology, only those on its own CPUs are found. */
void causes_list_suspects(struct arena *arena, const struct ledger *ledger, size_t victim,
                          const struct topology *topology, struct explanation *explanation);
