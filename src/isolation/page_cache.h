/*
 * A cached page counts against the cgroup that first read it. So a limit on memory misses every
 * file that an earlier run has left in the cache, unless that is read anew under the limit.
 */
#pragma once

#include "isolation/group.h"
#include "plan/plan.h"

/* The files that the workload is known to read, and that are large enough to matter. */
struct strings page_cache_files(struct arena *arena, const struct workload *workload);

/*
 * Drops them from the cache, and reads into the cgroup as many as fit in `limit` bytes. Gives one
 * that cannot be dropped, since it lies in memory; or NULL.
 */
const char *page_cache_charge(struct strings files, const struct group *cgroup, uint64_t limit);

/* Reads them again, so that the next run finds in the cache what the limit has pushed out. */
void page_cache_restore(struct strings files);
