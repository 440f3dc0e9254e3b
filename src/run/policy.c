#include "run/policy.h"

#include <sys/param.h>

#include "run/launch.h"
#include "run/other_load.h"
#include "run/publish.h"

static size_t all_at_once(struct run *run)
{
    return run->plan->count;
}

static struct member *restart_same(struct run *run, struct member *member, bool restart)
{
    if (!restart || run_is_over(run))
        return NULL;
    meter_retire(&member->meter);
    return member;
}

static size_t one_for_each_lane(struct run *run)
{
    const size_t count = MIN(run->plan->cpus.lane_count, run->plan->count);

    for (size_t i = 0; i < count; i++)
        run->members[i].cpus = run->plan->cpus.lanes[i];
    return count;
}

static struct member *next_job(struct run *run, struct member *member, IGNORED bool restart)
{
    launch_finish_output(run, member);
    publish_job(run, member);
    relay_free(member->relay);
    member->relay = NULL;
    if (run->started_count == run->plan->count || run_is_over(run))
        return NULL;
    run->members[run->started_count].cpus = member->cpus;
    return &run->members[run->started_count++];
}

const struct policy *policy_of(const struct plan *plan)
{
    static const struct policy together = {all_at_once, .successor = restart_same};
    static const struct policy queue = {one_for_each_lane, other_load_mark_job,
                                        other_load_measure_job, next_job, true};

    return plan->queue ? &queue : &together;
}
