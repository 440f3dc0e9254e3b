#include "perf/generic.h"

#include "base/quantity.h"
#include "base/text.h"

struct simple {
    uint32_t type;
    uint64_t config;
    const char *name, *alias, *classic, *description;
};

#define SW(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id
#define HW(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id

static const struct simple simple_events[] = {
    {SW(TASK_CLOCK), "task-clock", NULL, "sw:task_clock", "time on a CPU, over all threads"},
    {SW(CPU_CLOCK), "cpu-clock", NULL, "sw:cpu_clock", "the same, by each CPU's own timer"},
    {SW(PAGE_FAULTS), "page-faults", "faults", "sw:page_faults", "page faults of any kind"},
    {SW(PAGE_FAULTS_MIN), "minor-faults", NULL, "sw:page_faults_min", "faults served from memory"},
    {SW(PAGE_FAULTS_MAJ), "major-faults", NULL, "sw:page_faults_maj", "faults that needed I/O"},
    {SW(CONTEXT_SWITCHES), "context-switches", "cs", "sw:context_switches",
     "times that it left its CPU"},
    {SW(CPU_MIGRATIONS), "cpu-migrations", "migrations", "sw:cpu_migrations",
     "moves to another CPU"},
    {SW(ALIGNMENT_FAULTS), "alignment-faults", NULL, NULL, "unaligned accesses that trapped"},
    {SW(EMULATION_FAULTS), "emulation-faults", NULL, NULL, "instructions that were emulated"},
    {SW(CGROUP_SWITCHES), "cgroup-switches", NULL, NULL, "switches to another cgroup's task"},
    {SW(BPF_OUTPUT), "bpf-output", NULL, NULL, "a channel for BPF programs; counts nothing"},
    {SW(DUMMY), "dummy", NULL, NULL, "a placeholder; counts nothing"},
    {HW(CPU_CYCLES), "cycles", "cpu-cycles", "hw:cpu_cycles", "core clock cycles"},
    {HW(INSTRUCTIONS), "instructions", NULL, "hw:instructions", "instructions retired"},
    {HW(CACHE_REFERENCES), "cache-references", NULL, "hw:cache_references",
     "cache accesses; the level varies by CPU"},
    {HW(CACHE_MISSES), "cache-misses", NULL, "hw:cache_misses", "misses of that same cache"},
    {HW(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "hw:branch_instructions",
     "branches retired"},
    {HW(BRANCH_MISSES), "branch-misses", NULL, "hw:branch_misses", "branches mispredicted"},
    {HW(BUS_CYCLES), "bus-cycles", NULL, "hw:bus_cycles", "cycles of the bus clock"},
    {HW(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend", NULL,
     "cycles with nothing to issue"},
    {HW(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend", NULL,
     "cycles with nothing to retire"},
    {HW(REF_CPU_CYCLES), "ref-cycles", NULL, NULL, "cycles at the nominal frequency"},
};

static const struct {
    const char *name, *description;
} tool_events[] = {
    [SOURCE_WALL_TIME] = {"duration_time", "wall time"},
    [SOURCE_USER_TIME] = {"user_time", "user time of its whole life, from rusage"},
    [SOURCE_SYSTEM_TIME] = {"system_time", "system time of its whole life, from rusage"},
};

/* A cache event has three parts. In each table the position is the kernel's number. */
struct part {
    const char *words[6]; /* the usual one first */
    const char *classic, *description;
};

static const struct part caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, "l1d", "level 1 data cache"},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, "l1i", "level 1 instruction cache"},
    {{"LLC", "L2"}, "ll", "last-level cache"},
    {{"dTLB", "d-tlb", "Data-TLB"}, "dtlb", "data TLB"},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, "itlb", "instruction TLB"},
    {{"branch", "bpu", "btb", "bpc"}, "bpu", "branch predictor"},
    {{"node"}, NULL, "local memory"},
};

static const struct part operations[] = {
    {{"loads", "load", "read"}, "r", "read"},
    {{"stores", "store", "write"}, "w", "write"},
    {{"prefetches", "prefetch", "speculative-read", "speculative-load"}, "p", "prefetch"},
};

static const struct part results[] = {
    {{"refs", "Reference", "ops", "access"}, "a", "accesses"},
    {{"misses", "miss"}, "m", "misses"},
};

static uint64_t cache_config(size_t cache, size_t operation, size_t result)
{
    return cache | operation << 8 | result << 16;
}

static bool cache_can(size_t cache, size_t operation)
{
    if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
        return operation == PERF_COUNT_HW_CACHE_OP_READ;
    return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Takes one of the parts' words off *text, with the hyphen after it. */
static bool take_part(const char **text, const struct part *parts, size_t count, size_t *found)
{
    for (size_t i = 0; i < count; i++) {
        for (const char *const *word = parts[i].words; *word; word++) {
            const char *rest = after_prefix(*text, *word);

            if (rest && (!rest[0] || (rest[0] == '-' && rest[1]))) {
                *text = rest + (rest[0] == '-');
                *found = i;
                return true;
            }
        }
    }
    return false;
}

static bool find_cache(const char *name, uint64_t *config)
{
    size_t cache;
    size_t operation = 0;
    size_t result = 0;

    if (!take_part(&name, caches, COUNT_OF(caches), &cache))
        return false;

    const bool result_first = take_part(&name, results, COUNT_OF(results), &result);
    take_part(&name, operations, COUNT_OF(operations), &operation);
    if (!result_first)
        take_part(&name, results, COUNT_OF(results), &result);
    *config = cache_config(cache, operation, result);
    return !*name && cache_can(cache, operation);
}

bool generic_find(const char *name, struct event *event)
{
    uint64_t config;

    for (const struct simple *e = simple_events; e < simple_events + COUNT_OF(simple_events); e++) {
        if (same(name, e->name) || (e->alias && same(name, e->alias))) {
            *event = event_make(name, e->type, e->config);
            return true;
        }
    }
    for (enum event_source source = SOURCE_WALL_TIME; source < COUNT_OF(tool_events); source++) {
        if (same(name, tool_events[source].name)) {
            *event = event_make(name, SW(DUMMY));
            event->source = source;
            event->unit = "ns";
            return true;
        }
    }
    if (find_cache(name, &config))
        *event = event_make(name, PERF_TYPE_HW_CACHE, config);
    else if (name[0] == 'r' && !same(name, "read") && parse_unsigned(name + 1, 16, &config))
        *event = event_make(name, PERF_TYPE_RAW, config);
    else
        return false;
    return true;
}

void generic_list(struct arena *arena, struct listing *listing)
{
    for (const struct simple *e = simple_events; e < simple_events + COUNT_OF(simple_events); e++)
        APPEND(arena, listing->at, listing->count,
               {e->name, e->alias, e->type == PERF_TYPE_SOFTWARE ? "software" : "hardware",
                e->description});
    for (size_t c = 0; c < COUNT_OF(caches); c++) {
        for (size_t o = 0; o < COUNT_OF(operations); o++) {
            if (cache_can(c, o))
                for (size_t miss = 0; miss < COUNT_OF(results); miss++)
                    APPEND(arena, listing->at, listing->count,
                           {arena_printf(arena, "%s-%s%s", caches[c].words[0],
                                         operations[o].words[miss], miss ? "-misses" : ""),
                            NULL, "cache",
                            arena_printf(arena, "%s: %s %s", caches[c].description,
                                         operations[o].description, results[miss].description)});
        }
    }
    for (enum event_source source = SOURCE_WALL_TIME; source < COUNT_OF(tool_events); source++)
        APPEND(arena, listing->at, listing->count,
               {tool_events[source].name, NULL, "tool", tool_events[source].description});
}

bool classic_spelling(const char *name)
{
    return after_prefix(name, "sw:") || after_prefix(name, "hw:") || after_prefix(name, "hwc:") ||
           after_prefix(name, "raw:");
}

static bool classic_part(const char *word, const struct part *parts, size_t count, size_t *found)
{
    for (*found = 0; *found < count; ++*found)
        if (parts[*found].classic && same(parts[*found].classic, word))
            return true;
    return false;
}

static bool classic_encode(const char *name, struct event *event, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings fields = strings_split(&scratch, name, ':');
    struct strings known = {0};

    if (same(fields.at[0], "raw")) {
        uint64_t config;

        if (fields.count != 2 || !parse_unsigned(fields.at[1], 0, &config))
            return FAIL(err, STATUS_USAGE, "'%s' is not a raw event. Write one like raw:0xc0",
                        name);
        *event = event_make(name, PERF_TYPE_RAW, config);
        return true;
    }
    if (same(fields.at[0], "hwc")) {
        size_t cache, operation, result;

        if (fields.count != 4 || !classic_part(fields.at[1], caches, COUNT_OF(caches), &cache) ||
            !classic_part(fields.at[2], operations, COUNT_OF(operations), &operation) ||
            !classic_part(fields.at[3], results, COUNT_OF(results), &result))
            return FAIL(err, STATUS_USAGE,
                        "'%s' is not a cache event. Write hwc:CACHE:OP:RESULT, with l1d, l1i, ll, "
                        "dtlb, itlb or bpu; r, w or p; a or m",
                        name);
        *event = event_make(name, PERF_TYPE_HW_CACHE, cache_config(cache, operation, result));
        return true;
    }
    for (const struct simple *e = simple_events; e < simple_events + COUNT_OF(simple_events); e++) {
        if (!e->classic)
            continue;
        if (same(name, e->classic)) {
            *event = event_make(name, e->type, e->config);
            return true;
        }
        strings_add(&scratch, &known, e->classic);
    }
    return FAIL(err, STATUS_USAGE, "unknown event '%s'.%s '-e help' lists these spellings", name,
                strings_suggest(&scratch, known, name));
}

bool classic_find(const char *name, struct event *event, struct error *err)
{
    if (!classic_encode(name, event, err))
        return false;
    event->classic = true;
    if (!same(name, "sw:context_switches") && !same(name, "sw:cpu_migrations")) {
        event->attr.exclude_kernel = event->attr.exclude_hv = 1;
        event->modes_given = true;
    }
    return true;
}

void classic_list(struct arena *arena, struct listing *listing)
{
    for (const struct simple *e = simple_events; e < simple_events + COUNT_OF(simple_events); e++)
        if (e->classic)
            APPEND(arena, listing->at, listing->count,
                   {e->classic, NULL, "classic", e->description});
    APPEND(arena, listing->at, listing->count,
           {"hwc:CACHE:OP:RESULT", NULL, "classic", "l1d l1i ll dtlb itlb bpu; r w p; a m"});
    APPEND(arena, listing->at, listing->count,
           {"raw:NUMBER", NULL, "classic", "the CPU's own code, in C notation"});
}
