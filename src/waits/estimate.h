/*
 * Fills a ledger from a census of all processes, where the scheduler cannot be traced. Each thread
 * is taken to have been on the CPU where it was last seen, and its wait is shared among those who
 * ran there, by their CPU time.
 */
#pragma once

#include "machine/census.h"
#include "waits/ledger.h"

/* Books what was gained since the census before. */
void estimate_from_census(struct ledger *ledger, struct victims victims,
                          const struct census *census);
