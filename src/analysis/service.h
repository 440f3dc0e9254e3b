/* A service does no work of its own, so its measures are for one completion of its client. */
#pragma once

#include "analysis/change.h"

/*
 * The position of its client: the workload that keeps it busiest when that runs alone. It is the
 * number of members if there is none.
 */
size_t service_client(const struct results *results, struct trial_results trials, size_t service);

/* The service at that position, beside its client alone and in the mix. */
struct pairing service_pairing(struct arena *arena, const struct results *results,
                               struct trial_results trials, size_t service, size_t client);

/*
 * A client that runs for a fixed time asks less of a slower service. This gives the service's
 * observation as if its client had got as much done as it did in `other`.
 */
const struct observation *service_for_like_work(struct arena *arena,
                                                const struct observation *service,
                                                const struct observation *client,
                                                const struct observation *other);

/* Its rusage and metrics cover its start and its end too, and so are not compared. */
bool service_compares(const struct measure *measure);
