#include "study/trial_memory.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/stats.h"

struct trial_memory *trial_memory_of(struct trial_memories *memories, const struct trial *trial)
{
    void **memory = map_pointer(memories->arena, &memories->by_trial,
                                NUMBER_KEY(trial->is_baseline, trial->id));

    if (!*memory)
        *memory = NEW(memories->arena, struct trial_memory);
    return *memory;
}

/* Of its restarts. A first start may differ from them for other reasons. */
static bool is_erratic(const struct workload_record *w)
{
    struct moments times = {0};

    for (size_t i = 1; i < w->completions; i++)
        moments_add(&times, (double)w->completion_wall_ns[i]);
    return times.count >= 2 && moments_deviation(&times) > times.mean / 2 &&
           times.most - times.mean > 25 * MILLISECOND;
}

void trial_lengthen_baselines(struct trial_memories *memories, const struct design *design,
                              const struct trial *mix, const struct record *record)
{
    const int64_t timeout_ns = mix->plan.stop.timeout_ns;
    const int64_t least_ns = timeout_ns ? MIN(record->time_ns, timeout_ns / 4) : record->time_ns;
    size_t measured = 0;

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        if (!workload_is_measured(w->workload))
            continue;

        struct trial_memory *baseline =
            trial_memory_of(memories, &design->baselines.at[mix->baselines[measured++]]);
        if (!baseline->least_ns && is_erratic(w))
            baseline->least_ns = least_ns;
    }
}
