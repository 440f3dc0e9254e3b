#include "report/run/values.h"

#include <math.h>

#include "base/units.h"

const struct figure *figures_find(struct figures figures, const char *label)
{
    for (size_t i = 0; i < figures.count; i++)
        if (same(figures.at[i].label, label))
            return &figures.at[i];
    return NULL;
}

static void add(struct arena *arena, struct figures *figures, struct figure figure)
{
    const char *label = figure.label;

    for (size_t copy = 2; figures_find(*figures, figure.label); copy++)
        figure.label = arena_printf(arena, "%s #%zu", label, copy);
    APPEND(arena, figures->at, figures->count, figure);
}

static bool names_user_mode(const char *event)
{
    const char *colon = strrchr(event, ':');
    const char *slash = strrchr(event, '/');
    const char *tail = slash > colon ? slash : colon;

    return tail && strchr(tail, 'u') && !tail[1 + strspn(tail + 1, "ukhpPGHIDeWS")];
}

static const char *label_of(struct arena *arena, const struct measure *measure)
{
    const char *label = measure->kind == MEASURE_WALL     ? "wall time"
                        : measure->kind == MEASURE_CPU    ? "CPU time"
                        : same(measure->name, "cpu_wait") ? "waited for CPU"
                                                          : measure->name;

    if (measure->status <= COUNT_SCALED && measure->modes && same(measure->modes, "u") &&
        !names_user_mode(label))
        label = arena_concat(arena, label, ":u");
    if (measure->factor_unit && *measure->factor_unit)
        return arena_printf(arena, "%s (%s)", label, measure->factor_unit);
    return *measure->unit && !same(measure->unit, "ns") && !same(measure->unit, "B")
               ? arena_printf(arena, "%s (%s)", label, measure->unit)
               : label;
}

struct figure figure_of_measure(struct arena *arena, const struct measure *measure)
{
    static const char *const words[] = {[COUNT_NOT_COUNTED] = "not counted",
                                        [COUNT_UNSUPPORTED] = "unsupported",
                                        [COUNT_DENIED] = "denied"};
    const bool is_count = measure->kind == MEASURE_COUNTER && !measure->factor_unit;

    return (struct figure){
        .label = label_of(arena, measure),
        .kind = same(measure->unit, "ns") && !measure->factor_unit ? FIGURE_TIME
                : same(measure->unit, "B")                         ? FIGURE_BYTES
                : is_count                                         ? FIGURE_COUNT
                                                                   : FIGURE_REAL,
        .value = measure->value * (measure->factor_unit ? measure->factor : 1),
        .mark = measure->status == COUNT_SCALED ? MARK_SCALED : '\0',
        .absent = words[measure->status],
        .reason = measure->reason,
    };
}

/* Unlike a measure, it shows a partial count, and all its digits. */
static struct figure figure_of_count(struct arena *arena, const struct count *count)
{
    struct measure measure = measure_of_count(count);

    measure.status = count->status;
    measure.value = (double)count->value;

    struct figure figure = figure_of_measure(arena, &measure);
    figure.exact = count->value;
    if (count->status == COUNT_COUNTED && count->reason)
        figure.mark = MARK_PARTIAL;
    if (count->socket_wide)
        figure.label = arena_concat(arena, figure.label, " (socket)");
    return figure;
}

struct figures figures_of_counts(struct arena *arena, struct counts counts)
{
    struct figures figures = {0};

    for (size_t i = 0; i < counts.count; i++)
        add(arena, &figures, figure_of_count(arena, &counts.at[i]));
    return figures;
}

struct operand {
    uint32_t type, config;
};

#define SW(id)                                 \
    {                                          \
        PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id \
    }
#define HW(id)                                 \
    {                                          \
        PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id \
    }
#define READS(cache)                                    \
    {                                                   \
        PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache \
    }
#define MISSES(cache)                                                                           \
    {                                                                                           \
        PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_MISS << 16 \
    }
#define WALL_TIME        \
    {                    \
        PERF_TYPE_MAX, 0 \
    }

static const struct derivation {
    const char *label;
    struct operand above, below;
    double factor;
    enum figure_kind kind;
} derivations[] = {
    {"CPU use", SW(TASK_CLOCK), WALL_TIME, 100, FIGURE_PERCENT},
    {"switches per second", SW(CONTEXT_SWITCHES), WALL_TIME, 1e9, FIGURE_REAL},
    {"GHz", HW(CPU_CYCLES), SW(TASK_CLOCK), 1, FIGURE_REAL},
    {"IPC", HW(INSTRUCTIONS), HW(CPU_CYCLES), 1, FIGURE_REAL},
    {"branch miss rate", HW(BRANCH_MISSES), HW(BRANCH_INSTRUCTIONS), 100, FIGURE_PERCENT},
    {"branch misses/1k instr", HW(BRANCH_MISSES), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
    {"cache miss rate", HW(CACHE_MISSES), HW(CACHE_REFERENCES), 100, FIGURE_PERCENT},
    {"cache misses/1k instr", HW(CACHE_MISSES), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
    {"L1d miss rate", MISSES(L1D), READS(L1D), 100, FIGURE_PERCENT},
    {"L1d misses/1k instr", MISSES(L1D), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
    {"L1i misses/1k instr", MISSES(L1I), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
    {"LLC miss rate", MISSES(LL), READS(LL), 100, FIGURE_PERCENT},
    {"LLC misses/1k instr", MISSES(LL), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
    {"dTLB miss rate", MISSES(DTLB), READS(DTLB), 100, FIGURE_PERCENT},
    {"dTLB misses/1k instr", MISSES(DTLB), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
    {"iTLB misses/1k instr", MISSES(ITLB), HW(INSTRUCTIONS), 1000, FIGURE_REAL},
};

/* A partial count would make a wrong ratio. The top half of `config` may name a kind of core. */
static bool serves_as(const struct count *count, struct operand operand)
{
    return count_has_value(count) && !count->reason && count->type == operand.type &&
           (uint32_t)count->config == operand.config;
}

static void derive(struct arena *arena, struct figures *figures, const struct derivation *rule,
                   struct counts counts, const struct count *wall)
{
    for (size_t a = 0; a < counts.count; a++) {
        const struct count *above = &counts.at[a];

        for (size_t b = 0; b <= counts.count && serves_as(above, rule->above); b++) {
            const struct count *below = b < counts.count ? &counts.at[b] : wall;

            if (!serves_as(below, rule->below) || !below->value ||
                !same(above->modes, below->modes))
                continue;
            add(arena, figures,
                (struct figure){
                    .label = same(above->modes, "uk")
                                 ? rule->label
                                 : arena_printf(arena, "%s (:%s)", rule->label, above->modes),
                    .section = SECTION_DERIVED,
                    .kind = rule->kind,
                    .value = rule->factor * (double)above->value / (double)below->value,
                    .mark = above->status == COUNT_SCALED || below->status == COUNT_SCALED
                                ? MARK_SCALED
                                : '\0',
                });
            return;
        }
    }
}

static void add_counts(struct arena *arena, struct figures *figures, struct counts counts,
                       int64_t wall_ns)
{
    const struct count wall = {
        .type = PERF_TYPE_MAX, .modes = "uk", .value = wall_ns > 0 ? (uint64_t)wall_ns : 0};

    for (size_t i = 0; i < counts.count; i++)
        add(arena, figures, figure_of_count(arena, &counts.at[i]));
    for (size_t i = 0; i < COUNT_OF(derivations); i++)
        derive(arena, figures, &derivations[i], counts, &wall);
}

struct figures figures_with_derived(struct arena *arena, struct counts counts, int64_t wall_ns)
{
    struct figures figures = {0};

    add_counts(arena, &figures, counts, wall_ns);
    return figures;
}

static void add_known(struct arena *arena, struct figures *figures, const char *label,
                      enum section section, enum figure_kind kind, int64_t value)
{
    if (value != UNKNOWN)
        add(arena, figures,
            (struct figure){label, section, kind, (double)value, (uint64_t)value, .absent = NULL});
}

static bool counts_switches(struct counts counts)
{
    for (size_t i = 0; i < counts.count; i++)
        if (serves_as(&counts.at[i], (struct operand)SW(CONTEXT_SWITCHES)))
            return true;
    return false;
}

struct figures figures_of_workload(struct arena *arena, const struct workload_record *workload)
{
    const struct usage usage = workload->usage;
    struct figures figures = {0};

    for (size_t i = 0; i < workload->controls.names.count; i++)
        add(arena, &figures,
            (struct figure){workload->controls.names.at[i],
                            .absent = workload->controls.values.at[i]});
    add_known(arena, &figures, "wall time", SECTION_WINDOW, FIGURE_TIME, workload->wall_ns);
    for (size_t i = 0; i < workload->measures.count; i++)
        add(arena, &figures, figure_of_measure(arena, &workload->measures.at[i]));
    add_counts(arena, &figures, workload->counts, workload->wall_ns);
    add_known(arena, &figures, "waited for CPU", SECTION_DERIVED, FIGURE_TIME,
              workload->cpu_wait_ns);
    if (workload->budget.event && workload->budget.overshoot != UNKNOWN)
        add(arena, &figures,
            (struct figure){"budget overshoot", SECTION_DERIVED, FIGURE_PERCENT,
                            .value = 100 * (double)workload->budget.overshoot /
                                     (double)workload->budget.target});
    add_known(arena, &figures, "user time (life)", SECTION_LIFE, FIGURE_TIME, usage.user_ns);
    add_known(arena, &figures, "system time (life)", SECTION_LIFE, FIGURE_TIME, usage.system_ns);
    if (usage.voluntary_switches != UNKNOWN && !counts_switches(workload->counts))
        add_known(arena, &figures, "switches (life)", SECTION_LIFE, FIGURE_COUNT,
                  usage.voluntary_switches + usage.involuntary_switches);
    add_known(arena, &figures, "peak memory", SECTION_LIFE, FIGURE_BYTES, usage.max_rss_bytes);
    return figures;
}

const char *figure_format(struct arena *arena, enum figure_kind kind, double value)
{
    switch (kind) {
    case FIGURE_TIME:
        return format_duration(arena, value);
    case FIGURE_BYTES:
        return format_bytes(arena, value);
    case FIGURE_PERCENT:
        return arena_printf(arena, "%.*f%%", value > 0 && value < 10 ? 2 : 1, value);
    case FIGURE_REAL:
        if (value > 0 && value < 0.01)
            return arena_printf(arena, "%.2e", value);
        return value < 10 ? arena_printf(arena, "%.3f", value) : format_brief(arena, value);
    case FIGURE_COUNT:
        break;
    }
    return format_brief(arena, value);
}

struct cell figure_cell(struct arena *arena, const struct figure *figure)
{
    if (!figure)
        return (struct cell){0};
    if (figure->absent)
        return (struct cell){figure->absent, .style = STYLE_DIM};
    return (struct cell){figure->kind == FIGURE_COUNT
                             ? format_grouped(arena, figure->exact)
                             : figure_format(arena, figure->kind, figure->value),
                         .mark = figure->mark};
}

void legend_add(struct legend *legend, struct figures figures)
{
    for (size_t i = 0; i < figures.count; i++) {
        const struct figure *figure = &figures.at[i];
        size_t r = 0;

        legend->scaled |= figure->mark == MARK_SCALED;
        if (!figure->reason)
            continue;
        while (r < legend->reasons.count && !same(legend->reasons.at[r], figure->reason))
            r++;
        if (r == legend->reasons.count) {
            size_t count = r;

            APPEND(legend->arena, legend->labels, count, {0});
            strings_add(legend->arena, &legend->reasons,
                        arena_strdup(legend->arena, figure->reason));
        }
        strings_include(legend->arena, &legend->labels[r], figure->absent ? figure->label : "*");
    }
}

void legend_print(struct page page, const struct legend *legend)
{
    if (legend->scaled)
        page_paragraph(page, STYLE_WARNING, "~ ",
                       "estimated: counted for part of the time, and scaled up.");
    for (size_t r = 0; r < legend->reasons.count; r++) {
        const char *labels = strings_join(legend->arena, legend->labels[r], ", ");

        if (same(labels, "*"))
            page_paragraph(page, STYLE_WARNING, "* ", legend->reasons.at[r]);
        else
            page_paragraph(page, STYLE_DIM, "note: ",
                           arena_printf(legend->arena, "%s: %s", labels, legend->reasons.at[r]));
    }
}

const char *measure_text(struct arena *arena, struct measure measure, double value)
{
    if (isnan(value))
        return "-";
    measure.value = value;

    const struct figure figure = figure_of_measure(arena, &measure);
    return figure_format(arena, figure.kind, figure.value);
}
