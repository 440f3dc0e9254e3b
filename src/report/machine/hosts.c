#include "report/machine/hosts.h"

static const char *switch_word(enum tristate state)
{
    return state == STATE_UNKNOWN ? NULL : state == STATE_ON ? "on" : "off";
}

void hosts_describe(struct document *document, struct host_list hosts)
{
    struct arena *arena = document->arena;

    for (size_t h = 0; h < hosts.count; h++) {
        const struct host *host = &hosts.at[h].host;
        const char *const facts[][2] = {
            {"Host", strings_join(arena, hosts.at[h].names, ", ")},
            {"CPU", host->cpu},
            {"Online CPUs", cpuset_format(arena, host->online)},
            {"Isolated CPUs", host->isolated.count ? cpuset_format(arena, host->isolated) : "none"},
            {"SMT", switch_word(host->smt)},
            {"Turbo", switch_word(host->turbo)},
            {"Governor", host->governor},
            {"Virtualisation", host->virtualization},
            {"PMU", host->pmu ? host->pmu : "none"},
            {"NMI watchdog", switch_word(host->nmi_watchdog)},
            {"perf_event_paranoid",
             host->paranoid == PARANOID_UNKNOWN ? NULL : arena_printf(arena, "%d", host->paranoid)},
            {"Kernel", host->kernel},
            {"perfgroup", host->version},
        };
        struct table table = {arena, .columns = 1};

        for (size_t i = 0; i < COUNT_OF(facts); i++)
            table_add(&table, facts[i][0])->text =
                facts[i][1] && *facts[i][1] ? facts[i][1] : "not known";
        document_add_table(document, NULL, table, false);
    }
}
