/* When a study starts its services anew, and which runs warm them up after that. */
#pragma once

#include "run/state/sink.h"
#include "study/design.h"
#include "study/stderr_capture.h"

/* Set `arena` and `design`. */
struct services {
    struct arena *arena;
    const struct design *design;
    struct map demands; /* what each workload asks of the services, by all that it is */
    const struct demand **all_demands;
    size_t demand_count;
    struct stderr_capture capture;

    /* Of the present start. */
    struct arena of_start;
    uint64_t start;
    const char *key;    /* all that it depends on; NULL if they are to start again anyway */
    struct map clients; /* how far each workload has warmed them */
    struct plan logs;   /* the services, with their standard error captured */
};

/*
 * For a run of this plan, which has its variables: marks the services that are kept. They start
 * again if the round or their keys are not those of the last run.
 */
bool services_keep(struct arena *arena, struct services *services, struct plan *plan,
                   uint64_t round, struct kept_services *kept, struct error *err);

/* After that: the slot of a workload that must first run alone, unrecorded; or the plan's count. */
size_t services_cold_client(struct services *services, const struct plan *plan);

/* Takes in an unrecorded run. `failure` may be NULL. */
void services_take_warm_up(struct services *services, const struct record *record,
                           const char *failure);

/* Adds the doubt `cold-service` for a recorded run of this plan, if it is due. */
void services_add_doubts(struct arena *arena, struct services *services, const struct plan *plan,
                         struct warnings *warnings);

/* Says so if one that already ran, and was found by its name, has done next to nothing. */
void services_warn_of_idle(struct arena *arena, const struct record *mix,
                           struct warnings *warnings);

/* They have died or hung, or never came up. */
void services_discard(struct services *services);

void services_close(struct services *services);
