#include "waits/ledger.h"

#include <math.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/units.h"
#include "machine/affinity.h"

/* To interrupt another CPU of a virtual machine can take so long, and comes between those moments.
 */
#define MOST_EDGE (20 * MICROSECOND)

void ledger_open(struct ledger *ledger, size_t victims)
{
    SCOPED_ARENA(scratch);
    struct cpuset cpus =
        cpuset_parse(&scratch, file_text(&scratch, "/sys/devices/system/cpu/possible"));

    cpuset_merge(&scratch, &cpus, cpus_online(&scratch));
    *ledger = (struct ledger){cpus.count ? cpus.at[cpus.count - 1] + 1 : 0, .victims = victims};
    ledger->nobody = NEW(&ledger->lasting, struct program);
    *ledger->nobody = (struct program){"", .victim = NO_VICTIM};
    ledger_begin_span(ledger);
}

void ledger_close(struct ledger *ledger)
{
    arena_free(&ledger->span);
    arena_free(&ledger->lasting);
}

void ledger_begin_span(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++)
        ledger->accounts[i]->program->account = NULL;
    arena_free(&ledger->span);
    ledger->accounts = NULL;
    ledger->count = 0;
    ledger->blocked_ns = NEW_ARRAY(&ledger->span, int64_t, ledger->victims);
    ledger->forgotten_ns = NEW_ARRAY(&ledger->span, int64_t, ledger->victims);
}

struct program *ledger_program(struct ledger *ledger, const char *command, const char *cgroup,
                               size_t victim)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = &ledger->lasting;
    const char *key = arena_printf(&scratch, "%zu\n%s\n%s", victim, cgroup ? cgroup : "", command);
    void **known = map_pointer(arena, &ledger->programs, text_key(key));

    if (!*known) {
        const struct program program = {arena_strdup(arena, command),
                                        cgroup ? arena_strdup(arena, cgroup) : NULL,
                                        .victim = victim};

        *known = arena_copy(arena, &program, 1, sizeof program);
    }
    return *known;
}

static struct account *account_of(struct ledger *ledger, struct program *program)
{
    struct arena *arena = &ledger->span;

    if (!program->account) {
        program->account = NEW(arena, struct account);
        *program->account =
            (struct account){program, NEW_ARRAY(arena, int64_t, ledger->cpus),
                             .charges = NEW_ARRAY(arena, struct charge, ledger->victims)};
        APPEND(arena, ledger->accounts, ledger->count, program->account);
    }
    return program->account;
}

static void add_culprit(struct arena *arena, struct culprits *culprits, struct holder holder)
{
    culprits->founder = holder.founder;
    if (holder.pid && culprits->pids.count < MOST_LISTED_PIDS &&
        map_add(arena, &culprits->known, NUMBER_KEY((uint64_t)holder.pid)))
        APPEND(arena, culprits->pids.at, culprits->pids.count, holder.pid);
}

static void add_delay(struct delay *sum, struct delay added)
{
    sum->thread_ns += added.thread_ns;
    sum->cpu_ns += added.cpu_ns;
    sum->waits += added.waits;
}

void ledger_book_run(struct ledger *ledger, struct holder holder, uint32_t cpu, int64_t ns)
{
    if (ns <= 0 || cpu >= ledger->cpus || holder.program == ledger->nobody)
        return;

    struct account *account = account_of(ledger, holder.program);
    account->ran_ns[cpu] += ns;
    add_culprit(&ledger->span, &account->runners, holder);
}

void ledger_book_delay(struct ledger *ledger, struct holder holder, size_t victim,
                       struct delay delay)
{
    if (delay.thread_ns <= 0)
        return;

    struct charge *charge = &account_of(ledger, holder.program)->charges[victim];
    add_delay(&charge->delay, delay);
    add_culprit(&ledger->span, &charge->culprits, holder);
}

struct delay ledger_charged(const struct ledger *ledger, size_t victim)
{
    struct delay sum = {0};

    for (size_t i = 0; i < ledger->count; i++)
        add_delay(&sum, ledger->accounts[i]->charges[victim].delay);
    return sum;
}

void ledger_fit_edges(struct ledger *ledger, size_t victim, int64_t ns)
{
    const double waits = (double)MAX(ledger_charged(ledger, victim).waits, 1);
    const double each_ns = fmin(fmax((double)ns / waits, -MOST_EDGE), MOST_EDGE);

    for (size_t i = 0; i < ledger->count; i++) {
        struct delay *delay = &ledger->accounts[i]->charges[victim].delay;

        delay->thread_ns = MAX(delay->thread_ns + (int64_t)ceil(each_ns * (double)delay->waits), 0);
        delay->cpu_ns = MIN(delay->cpu_ns, delay->thread_ns);
    }
}

int64_t account_ran_on(const struct ledger *ledger, const struct account *account,
                       struct cpuset cpus)
{
    int64_t ns = 0;

    for (size_t i = 0; i < cpus.count; i++)
        if (cpus.at[i] < ledger->cpus)
            ns += account->ran_ns[cpus.at[i]];
    return ns;
}

const char *culprits_title(struct arena *arena, const char *command, struct pids pids)
{
    if (!pids.count)
        return command;
    if (pids.count == 1)
        return arena_printf(arena, "%s (pid %d)", command, pids.at[0]);
    return arena_printf(arena, "%s (%s%s processes)", command, format_grouped(arena, pids.count),
                        pids.count == MOST_LISTED_PIDS ? "+" : "");
}
