
#include "run/dry_run.h"
#include "perf/probe.h"
#include "run/counts/system.h"

static bool resolve(struct arena *arena, struct pmus *pmus, const struct layout_request *request,
                    struct counts *counts, struct error *err)
{
    struct layout layout;

    if (!layout_resolve(arena, pmus, request, &layout, err))
        return false;
    for (size_t i = 0; i < layout.count; i++)
        APPEND(arena, counts->at, counts->count, layout.entries[i].blank);
    return true;
}

bool dry_run_record(struct arena *arena, struct pmus *pmus, const struct plan *plan,
                    struct record *record, struct error *err)
{
    const struct system system = system_lay_out(arena, plan);

    *record = record_blank(RECORD_PLAN);
    record->plan = plan;
    record->started = time(NULL);
    record->warnings = plan->notes;
    for (size_t i = 0; i < plan->count; i++) {
        const struct workload *workload = &plan->workloads[i];
        const struct layout_request request =
            layouts_request(plan, workload->events, plan_cpus_of(plan, workload));

        APPEND(arena, record->workloads, record->count, workload_record_blank(i, workload));
        if (!resolve(arena, pmus, &request, &record->workloads[i].counts, err))
            return false;
    }
    for (size_t i = 0; i < system.count; i++) {
        APPEND(arena, record->system.cpus, record->system.count, {.cpu = system.rows[i].cpu});
        if (!resolve(arena, pmus, &system.rows[i].request, &record->system.cpus[i].counts, err))
            return FAIL_WITHIN(err, "--system");
    }
    return true;
}
