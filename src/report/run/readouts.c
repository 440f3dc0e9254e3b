#include "report/run/readouts.h"

#include <math.h>

#include "base/units.h"
#include "record/derived.h"

const struct readout *readouts_find(struct readouts readouts, const char *label)
{
    for (size_t i = 0; i < readouts.count; i++)
        if (same(readouts.at[i].label, label))
            return &readouts.at[i];
    return NULL;
}

static void add(struct arena *arena, struct readouts *readouts, struct readout readout)
{
    const char *label = readout.label;

    for (size_t copy = 2; readouts_find(*readouts, readout.label); copy++)
        readout.label = arena_printf(arena, "%s #%zu", label, copy);
    APPEND(arena, readouts->at, readouts->count, readout);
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

static struct readout readout_of_derived(struct arena *arena, const struct measure *measure)
{
    const struct derivation *rule = derivation_named(measure->name);

    return (struct readout){
        .label = same(measure->modes, "uk")
                     ? rule->label
                     : arena_printf(arena, "%s (:%s)", rule->label, measure->modes),
        .section = SECTION_DERIVED,
        .kind = rule->is_share ? READOUT_PERCENT : READOUT_REAL,
        .value = measure->value * (rule->is_share ? 100 : 1),
        .mark = measure->status == COUNT_SCALED ? MARK_SCALED : '\0',
    };
}

struct readout readout_of_measure(struct arena *arena, const struct measure *measure)
{
    static const char *const words[] = {[COUNT_NOT_COUNTED] = "not counted",
                                        [COUNT_UNSUPPORTED] = "unsupported",
                                        [COUNT_DENIED] = "denied"};
    const bool is_count = measure->kind == MEASURE_COUNTER && !measure->factor_unit;

    if (measure->kind == MEASURE_DERIVED)
        return readout_of_derived(arena, measure);
    return (struct readout){
        .label = label_of(arena, measure),
        .kind = same(measure->unit, "ns") && !measure->factor_unit ? READOUT_TIME
                : same(measure->unit, "B")                         ? READOUT_BYTES
                : is_count                                         ? READOUT_COUNT
                                                                   : READOUT_REAL,
        .value = measure->value * (measure->factor_unit ? measure->factor : 1),
        .mark = measure->status == COUNT_SCALED ? MARK_SCALED : '\0',
        .absent = words[measure->status],
        .reason = measure->reason,
    };
}

/* Unlike a measure, it shows a partial count, and all its digits. */
static struct readout readout_of_count(struct arena *arena, const struct count *count)
{
    struct measure measure = measure_of_count(count);

    measure.status = count->status;
    measure.value = (double)count->value;

    struct readout readout = readout_of_measure(arena, &measure);
    readout.exact = count->value;
    if (count->status == COUNT_COUNTED && count->reason)
        readout.mark = MARK_PARTIAL;
    if (count->socket_wide)
        readout.label = arena_concat(arena, readout.label, " (socket)");
    return readout;
}

struct readouts readouts_of_counts(struct arena *arena, struct counts counts)
{
    struct readouts readouts = {0};

    for (size_t i = 0; i < counts.count; i++)
        add(arena, &readouts, readout_of_count(arena, &counts.at[i]));
    return readouts;
}

static void add_counts(struct arena *arena, struct readouts *readouts, struct counts counts,
                       int64_t wall_ns)
{
    const struct measures derived = measures_derived(arena, counts, wall_ns);

    for (size_t i = 0; i < counts.count; i++)
        add(arena, readouts, readout_of_count(arena, &counts.at[i]));
    for (size_t i = 0; i < derived.count; i++)
        add(arena, readouts, readout_of_measure(arena, &derived.at[i]));
}

struct readouts readouts_with_derived(struct arena *arena, struct counts counts, int64_t wall_ns)
{
    struct readouts readouts = {0};

    add_counts(arena, &readouts, counts, wall_ns);
    return readouts;
}

static void add_known(struct arena *arena, struct readouts *readouts, const char *label,
                      enum section section, enum readout_kind kind, int64_t value)
{
    if (value != UNKNOWN)
        add(arena, readouts,
            (struct readout){label, section, kind, (double)value, (uint64_t)value, .absent = NULL});
}

struct readouts readouts_of_workload(struct arena *arena, const struct workload_record *workload)
{
    const struct usage usage = workload->usage;
    const bool of_life = usage.voluntary_switches != UNKNOWN; /* and not of a cgroup's window */
    struct readouts readouts = {0};

    for (size_t i = 0; i < workload->controls.names.count; i++)
        add(arena, &readouts,
            (struct readout){workload->controls.names.at[i],
                             .absent = workload->controls.values.at[i]});
    add_known(arena, &readouts, "wall time", SECTION_WINDOW, READOUT_TIME, workload->wall_ns);
    for (size_t i = 0; i < workload->measures.count; i++)
        if (measure_is_shown(&workload->measures.at[i]))
            add(arena, &readouts, readout_of_measure(arena, &workload->measures.at[i]));
    add_counts(arena, &readouts, workload->counts, workload->wall_ns);
    add_known(arena, &readouts, "waited for CPU", SECTION_DERIVED, READOUT_TIME,
              workload->cpu_wait_ns);
    if (workload->cpu_wait_ns == UNKNOWN && usage.user_ns + usage.system_ns >= 200 * MILLISECOND)
        add(arena, &readouts,
            (struct readout){"waited for CPU", SECTION_DERIVED, .absent = "unknown",
                             .reason = "its threads or processes ended before perfgroup saw that. "
                                       "Root sees them all, from Linux 5.19 on"});
    if (workload->budget.event && workload->budget.overshoot != UNKNOWN)
        add(arena, &readouts,
            (struct readout){"budget overshoot", SECTION_DERIVED, READOUT_PERCENT,
                             .value = 100 * (double)workload->budget.overshoot /
                                      (double)workload->budget.target});
    add_known(arena, &readouts, of_life ? "user time (life)" : "user time", SECTION_LIFE,
              READOUT_TIME, usage.user_ns);
    add_known(arena, &readouts, of_life ? "system time (life)" : "system time", SECTION_LIFE,
              READOUT_TIME, usage.system_ns);
    if (usage.voluntary_switches != UNKNOWN &&
        !readouts_find(readouts, derivation_named("switch_rate")->label))
        add_known(arena, &readouts, "switches (life)", SECTION_LIFE, READOUT_COUNT,
                  usage.voluntary_switches + usage.involuntary_switches);
    add_known(arena, &readouts, "peak memory", SECTION_LIFE, READOUT_BYTES, usage.max_rss_bytes);
    return readouts;
}

const char *readout_format(struct arena *arena, enum readout_kind kind, double value)
{
    switch (kind) {
    case READOUT_TIME:
        return format_duration(arena, value);
    case READOUT_BYTES:
        return format_bytes(arena, value);
    case READOUT_PERCENT:
        if (value >= 1e6)
            return arena_printf(arena, "%.2e%%", value);
        return arena_printf(arena, "%.*f%%", value > 0 && value < 10 ? 2 : 1, value);
    case READOUT_REAL:
        if (value > 0 && value < 0.01)
            return arena_printf(arena, "%.2e", value);
        return value < 10 ? arena_printf(arena, "%.3f", value) : format_brief(arena, value);
    case READOUT_COUNT:
        break;
    }
    return format_brief(arena, value);
}

struct cell readout_cell(struct arena *arena, const struct readout *readout)
{
    if (!readout)
        return (struct cell){0};
    if (readout->absent)
        return (struct cell){readout->absent, .style = STYLE_DIM};
    return (struct cell){readout->kind == READOUT_COUNT
                             ? format_grouped(arena, readout->exact)
                             : readout_format(arena, readout->kind, readout->value),
                         .mark = readout->mark};
}

void legend_add(struct legend *legend, struct readouts readouts)
{
    for (size_t i = 0; i < readouts.count; i++) {
        const struct readout *readout = &readouts.at[i];
        size_t r = 0;

        legend->scaled |= readout->mark == MARK_SCALED;
        if (!readout->reason)
            continue;
        while (r < legend->reasons.count && !same(legend->reasons.at[r], readout->reason))
            r++;
        if (r == legend->reasons.count) {
            size_t count = r;

            APPEND(legend->arena, legend->labels, count, {0});
            strings_add(legend->arena, &legend->reasons,
                        arena_strdup(legend->arena, readout->reason));
        }
        strings_include(legend->arena, &legend->labels[r], readout->absent ? readout->label : "*");
    }
}

void legend_describe(struct document *document, const struct legend *legend)
{
    if (legend->scaled)
        document_say(document, STYLE_WARNING, "~ ",
                     "estimated: counted for part of the time, and scaled up.");
    for (size_t r = 0; r < legend->reasons.count; r++) {
        const char *labels = strings_join(document->arena, legend->labels[r], ", ");

        if (same(labels, "*"))
            document_say(document, STYLE_WARNING, "* ", "%s", legend->reasons.at[r]);
        else
            document_say(document, STYLE_DIM, "note: ", "%s: %s", labels, legend->reasons.at[r]);
    }
}

const char *measure_text(struct arena *arena, struct measure measure, double value)
{
    if (isnan(value))
        return "-";
    measure.value = value;

    const struct readout readout = readout_of_measure(arena, &measure);
    return readout_format(arena, readout.kind, readout.value);
}
