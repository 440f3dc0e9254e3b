/* Prints what an event's name is resolved to, in the terms of `perf stat -vv`. */
#include <stdio.h>

#include "perf/event_list.h"
#include "perf/pmu.h"

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    struct pmus pmus = {.arena = &arena, .root = PMU_ROOT};
    struct events events = {0};
    struct error err;

    if (argc != 2 || !events_parse(&arena, &pmus, argv[1], &events, &err))
        return 1;

    const struct perf_event_attr *attr = &events.at[0].attr;
    printf("%u 0x%llx 0x%llx %d %d %d %d %d %d %d %u\n", attr->type, attr->config, attr->config1,
           attr->exclude_user, attr->exclude_kernel, attr->exclude_hv, attr->exclude_host,
           attr->exclude_guest, attr->pinned, attr->precise_ip, attr->bp_type);
    return 0;
}
