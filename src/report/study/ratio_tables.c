#include "report/study/ratio_tables.h"

#include <math.h>

#include "base/units.h"
#include "report/run/readouts.h"
#include "report/study/findings.h"

static struct cell means_cell(struct arena *arena, const struct change *c)
{
    return (struct cell){arena_printf(arena, "%s -> %s", measure_text(arena, c->measure, c->before),
                                      measure_text(arena, c->measure, c->after)),
                         .style = STYLE_DIM};
}

static void add_ratio(struct table *table, const char *indent, const char *label,
                      struct estimate ratio, struct doubts doubts, struct cell remark)
{
    TABLE_ADD(table, TEXT_CELL(arena_concat(table->arena, indent, label)),
              marked_cell(CELL_RATIO, ratio, doubts), ESTIMATE_CELL(CELL_INTERVAL, ratio), remark);
}

/* The CPU time and the number of switches say the same. */
static bool repeats_another(const struct measure *measure)
{
    return same(measure->name, "task-clock") || same(measure->name, "switch_rate");
}

/* A metric that the workload has printed. Those have findings and rows of their own. */
static bool is_printed(const struct measure *measure)
{
    return measure->kind == MEASURE_METRIC && !measure->is_progress;
}

static bool repeats_slowdown(const struct member_summary *member, const struct change *change)
{
    return change->measure.kind == MEASURE_WALL && member->slowdown &&
           measure_is_of_time(&member->slowdown->measure);
}

enum detail {
    DETAIL_BRIEF,
    DETAIL_VALUES, /* the means too, and where the time went; but no counters */
    DETAIL_FULL,
    DETAIL_VERSUS /* there are no findings, and the means stand in their place */
};

/* Most programs read and write a little, and are never stalled. */
#define LEAST_BYTES (256 * 1024.0)

static bool is_trifling(const struct change *c)
{
    const double least = same(c->measure.unit, "B") ? LEAST_BYTES : MILLISECOND;

    return measure_is_of_resource(&c->measure) && !(fmax(c->before, c->after) >= least);
}

static void add_changes(struct table *table, const struct member_summary *member,
                        enum detail detail)
{
    struct arena *arena = table->arena;

    FOR_EACH_CHANGE (c, member) {
        const char *label = readout_of_measure(arena, &c->measure).label;
        const struct cell means = means_cell(arena, c);

        if (is_trifling(c))
            continue;
        if (!c->rounds && !isnan(c->after))
            table_add(table, arena_concat(arena, "    ", label))[2] =
                (struct cell){measure_text(arena, c->measure, c->after), .style = STYLE_DIM};
        if (!c->rounds || is_printed(&c->measure) || repeats_another(&c->measure) ||
            (member->role != ROLE_MEASURED && c->measure.kind == MEASURE_WALL) ||
            (detail == DETAIL_VERSUS && c == member->slowdown))
            continue;
        if (detail == DETAIL_VALUES && c != member->slowdown &&
            !measure_is_of_resource(&c->measure) &&
            !(member->client &&
              (c->measure.kind == MEASURE_CPU || same(c->measure.name, "cpu_wait"))))
            continue;
        if (c == member->slowdown || repeats_slowdown(member, c) ||
            same(c->measure.name, "cpu_wait") || same(c->measure.name, "blocked") ||
            measure_is_of_resource(&c->measure))
            table_add(table, arena_concat(arena, "    ", label))[2] = means;
        else if (c->measure.kind != MEASURE_OTHER)
            add_ratio(table, "    ", label, change_quotient(c, change_shown(c)), c->doubts, means);
    }
}

static void add_metrics(struct table *table, const struct member_summary *member,
                        enum detail detail)
{
    struct arena *arena = table->arena;

    for (const struct change *c = member->changes; c < member->changes + member->change_count;
         c++) {
        if (!is_printed(&c->measure))
            continue;
        add_ratio(table, "    ", readout_of_measure(arena, &c->measure).label, change_shown(c),
                  c->doubts,
                  !c->rounds                ? (struct cell){"no value", .style = STYLE_DIM}
                  : detail == DETAIL_VERSUS ? means_cell(arena, c)
                                            : finding_cell(arena, &c->judged));
        if ((detail == DETAIL_VALUES || detail == DETAIL_FULL) && c->rounds)
            table_add(table, "")[2] = means_cell(arena, c);
    }
}

/* `basis` says what of its client's the figures are for. */
static void add_service(struct table *table, const struct member_summary *service,
                        const char *basis, enum detail detail)
{
    table_add(table, arena_printf(table->arena, "  %s (service)", service->name))[2] =
        (struct cell){arena_printf(table->arena, "for %s %s", basis, service->client),
                      .style = STYLE_DIM};
    table->rows[table->row_count - 1].leads = true;
    add_changes(table, service, detail);
}

static void add_remark(struct table *table, const char *label, const char *text)
{
    table_add(table, label)[2] = (struct cell){text, .style = STYLE_DIM};
}

static void add_background(struct table *table, const struct member_summary *member)
{
    struct arena *arena = table->arena;
    const struct background_load load = member->load;

    add_remark(table, arena_printf(arena, "  %s (background)", member->name),
               isnan(load.cpus)
                   ? NULL
                   : arena_printf(arena, "%s of a CPU",
                                  readout_format(arena, READOUT_PERCENT, 100 * load.cpus)));
    if (load.read_rate >= LEAST_BYTES)
        add_remark(table, "    read_bytes",
                   arena_concat(arena, format_bytes(arena, load.read_rate), "/s"));
    if (load.write_rate >= LEAST_BYTES)
        add_remark(table, "    write_bytes",
                   arena_concat(arena, format_bytes(arena, load.write_rate), "/s"));
}

/* To choose among variants, a user needs the figures themselves. */
static enum detail detail_for(struct mixes mixes, bool in_full)
{
    if (in_full)
        return DETAIL_FULL;
    FOR_EACH_MIX (mix, &mixes)
        if (mix->condition->variant)
            return DETAIL_VALUES;
    return DETAIL_BRIEF;
}

struct table table_by_mix(struct arena *arena, struct mixes mixes, bool in_full)
{
    const enum detail detail = detail_for(mixes, in_full);
    struct table table = {.arena = arena};

    FOR_EACH_MIX (mix, &mixes) {
        size_t measured = 0;

        if (mix_lacks_baselines(mix))
            continue;
        if (table.row_count)
            table_add(&table, NULL);
        table_add_heading(&table, condition_title(arena, mix->condition),
                          "ratio|95% interval|finding");
        FOR_EACH_MEASURED (member, mix) {
            const struct change *versus = change_in(mix->versus, mix, member, member->slowdown);

            add_ratio(&table, "  ", member->name, change_shown(member->slowdown), member->doubts,
                      member->slowdown->rounds ? finding_cell(arena, &member->slowdown->judged)
                                               : (struct cell){"no figure", .style = STYLE_DIM});
            if (versus)
                add_ratio(&table, "    ", "over the default", change_shown(versus), member->doubts,
                          TEXT_CELL(NULL));
            add_metrics(&table, member, detail);
            if (detail != DETAIL_BRIEF)
                add_changes(&table, member, detail);
            measured++;
        }
        FOR_EACH_COMPARED (member, mix)
            if (detail != DETAIL_BRIEF && member->role != ROLE_MEASURED)
                add_service(&table, member, "each", detail);
        for (size_t i = 0; i < mix->count; i++)
            if (detail != DETAIL_BRIEF && mix->members[i].role == ROLE_BACKGROUND)
                add_background(&table, &mix->members[i]);

        const struct mix_metrics metrics = mix_metrics_shown(mix);
        /* Of one measured workload, these would only repeat its slowdown. */
        if (in_full && measured > 1 && !isnan(metrics.stp.value))
            for (size_t i = 0; i < MIX_METRICS; i++)
                add_ratio(&table, "  ", mix_metric(&metrics, i).label,
                          mix_metric(&metrics, i).estimate, mix->doubts, TEXT_CELL(NULL));
    }
    return table;
}

struct table table_of_variants(struct arena *arena, struct mixes mixes, bool in_full)
{
    struct table table = {.arena = arena};

    FOR_EACH_MIX (mix, &mixes) {
        if (!mix->versus)
            continue;
        if (table.row_count)
            table_add(&table, NULL);
        table_add_heading(&table, condition_title(arena, mix->condition),
                          "ratio|95% interval|default -> variant");
        FOR_EACH_MEASURED (member, mix->versus) {
            add_ratio(&table, "  ", member->name, change_shown(member->slowdown), member->doubts,
                      means_cell(arena, member->slowdown));
            add_metrics(&table, member, DETAIL_VERSUS);
            if (in_full)
                add_changes(&table, member, DETAIL_VERSUS);
        }
        FOR_EACH_COMPARED (member, mix->versus)
            if (member->client)
                add_service(&table, member, "equal work of", in_full ? DETAIL_FULL : DETAIL_VALUES);
    }
    return table;
}

struct table table_of_floors(struct arena *arena, const struct summary *summary,
                             const struct machine *machine)
{
    struct table table = {.arena = arena};

    table_add_heading(&table, "noise floor: alone / alone", "ratio|95% interval|pairs");
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++)
        if (floor->machine == machine)
            add_ratio(&table, "  ", floor->name, floor->judged.bounds, floor->doubts,
                      WHOLE_CELL(floor->pairs));
    return table;
}
