#include "run/window/intruder.h"

#include <unistd.h>

#include "run/state/family.h"
#include "waits/estimate.h"

/* What a look takes beyond this may be no more than one part in so many of the study's time. */
#define FREE_LOOK (50 * MILLISECOND)
enum {
    TIME_OVER_LOOKS = 20
};

/* Of the other load: what a program must have used to be named. */
#define LEAST_SHARE 0.25

void intruder_look_before(struct run *run)
{
    SCOPED_ARENA(scratch);
    const int64_t began_ns = clock_now();

    if (began_ns < run->supervisor->census_due_ns)
        return;
    run->census = NEW(&run->arena, struct census);
    census_take(run->census, process_all(&scratch));
    run->supervisor->census_due_ns =
        clock_now() + TIME_OVER_LOOKS * (clock_now() - began_ns - FREE_LOOK);
}

static struct pids strangers(struct arena *arena, const struct run *run)
{
    const struct pids all = process_all(arena);
    struct pids own = {0}, others = {0};

    APPEND(arena, own.at, own.count, getpid());
    process_add_descendants(arena, &own);
    for (const struct member *m = run->members; m < run->members + run->plan->count; m++) {
        const struct pids family =
            workload_is_foreign(m->workload) ? family_processes(arena, m) : (struct pids){0};

        for (size_t i = 0; i < family.count; i++)
            APPEND(arena, own.at, own.count, family.at[i]);
    }
    for (size_t i = 0; i < all.count; i++)
        if (!pids_have(own, all.at[i]))
            APPEND(arena, others.at, others.count, all.at[i]);
    return others;
}

const char *intruder_name(struct arena *arena, const struct run *run,
                          const struct workload_record *w)
{
    SCOPED_ARENA(scratch);
    const struct cpu_shares load = run_member_of(run, w)->load[SPAN_WINDOW].shares;
    const char *name = NULL;
    struct ledger ledger;

    if (load.stolen > w->other_load / 2)
        return "the hypervisor";
    if (!run->census)
        return NULL;
    ledger_open(&ledger, 0);
    census_take(run->census, strangers(&scratch, run));
    estimate_from_census(&ledger, (struct victims){0}, run->census);

    int64_t most_ns = (int64_t)(LEAST_SHARE * w->other_load * (double)load.room_ns);
    for (size_t i = 0; i < ledger.count; i++) {
        const struct account *account = ledger.accounts[i];
        const int64_t ran_ns =
            account_ran_on(&ledger, account, w->cpus.count ? w->cpus : run->plan->cpus.allowed);

        if (ran_ns > most_ns) {
            most_ns = ran_ns;
            name = arena_strdup(
                arena, culprits_title(&scratch, account->program->command, account->runners.pids));
        }
    }
    ledger_close(&ledger);
    return name;
}
