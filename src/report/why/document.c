#include "report/why/document.h"

#include <math.h>

#include "base/units.h"
#include "base/utf8.h"
#include "output/terminal.h"
#include "switchback/long_block.h"
#include "waits/ledger.h"

enum {
    MOST_PROGRAMS = 6, /* in a table */
    WIDEST_CGROUP = 26
};

/* A program with less of the wait than this gets no row of its own. */
#define LEAST_SHARE 0.005

static struct cell time_cell(int64_t ns)
{
    return NUMBER_CELL(CELL_DURATION, (double)ns);
}

/* The end of a path says most. */
static struct cell cgroup_cell(const char *path)
{
    if (!path || same(path, "/"))
        return TEXT_CELL(NULL);
    while (strlen(path + 1) > WIDEST_CGROUP && strchr(path + 1, '/'))
        path = strchr(path + 1, '/');
    return TEXT_CELL(path + 1);
}

/* The last column is for cgroups, and has a title only if any row has one. */
static void add_table(struct document *document, const char *caption, struct table table)
{
    for (size_t r = 1; r < table.row_count; r++)
        if (table.rows[r].cells[table.columns].text)
            table.rows->cells[table.columns].text = "cgroup";
    document_add_table(document, caption, table, false);
}

static void add_cause(struct table *table, const struct explanation *e, const struct cause *cause)
{
    const double share = (double)cause->wait_ns / (double)e->cpu_wait_ns;

    TABLE_ADD(table, TEXT_CELL(culprits_title(table->arena, cause->name, cause->pids)),
              time_cell(cause->wait_ns),
              TEXT_CELL(arena_printf(table->arena, "%.0f%%", 100 * share)),
              cgroup_cell(cause->cgroup));
}

static void add_causes(struct document *document, const struct explanation *e)
{
    struct table table = {.arena = document->arena};
    struct cause rest = {.kind = CAUSE_PROCESS};
    size_t shown = 0, others = 0;

    table_add_heading(&table, e->is_exact ? "waited behind" : "waited behind (estimated)",
                      "time|share|");
    for (const struct cause *cause = e->causes; cause < e->causes + e->cause_count; cause++) {
        const bool is_small = (double)cause->wait_ns < LEAST_SHARE * (double)e->cpu_wait_ns;

        if (cause->kind == CAUSE_PROCESS && (is_small || shown++ >= MOST_PROGRAMS)) {
            rest.wait_ns += cause->wait_ns;
            others++;
        } else if (cause->wait_ns && !(is_small && cause->kind == CAUSE_UNKNOWN)) {
            add_cause(&table, e, cause);
        }
    }
    rest.name = arena_printf(table.arena, "%zu other program%s", others, plural(others));
    if (others)
        add_cause(&table, e, &rest);
    for (const struct cause *cause = e->causes; cause < e->causes + e->cause_count; cause++)
        if (!cause->wait_ns && cause->kind != CAUSE_UNKNOWN)
            add_cause(&table, e, cause);
    add_table(document, NULL, table);
}

static void add_loss(struct table *table, const char *label, int64_t ns)
{
    if (ns != UNKNOWN)
        TABLE_ADD(table, TEXT_CELL(label), time_cell(ns));
}

static void add_losses(struct document *document, const struct explanation *e)
{
    struct table table = {.arena = document->arena};

    table_add_heading(&table, "also lost", "time");
    add_loss(&table, "to the hypervisor", e->stolen_ns);
    add_loss(&table, "blocked, as on a disk", e->blocked_ns);
    add_loss(&table, "its cgroup's stalls on disk", e->io_pressure_ns);
    add_loss(&table, "its cgroup's stalls on memory", e->memory_pressure_ns);
    document_add_table(document, NULL, table, false);
}

static void add_suspects(struct document *document, const struct explanation *e)
{
    struct table table = {.arena = document->arena};

    table_add_heading(&table, "suspect", "ran for|shares|");
    for (size_t i = 0; i < e->suspect_count && i < MOST_PROGRAMS; i++) {
        const struct suspect *s = &e->suspects[i];

        TABLE_ADD(&table, TEXT_CELL(culprits_title(table.arena, s->name, s->pids)),
                  time_cell(s->cpu_ns), TEXT_CELL(s->shares), cgroup_cell(s->cgroup));
    }
    add_table(document, "These ran near it, which does not show that they slowed it.", table);
}

static struct cell progress_cell(struct arena *arena, const struct proof *proof, double rate)
{
    if (same(proof->unit, "B"))
        return TEXT_CELL(format_bytes(arena, rate));
    return NUMBER_CELL(same(proof->unit, "ns") ? CELL_DURATION : CELL_REAL, rate);
}

static void add_proof(struct document *document, const struct why *why, const struct proof *proof)
{
    struct arena *arena = document->arena;
    struct table table = {.arena = arena, .holds_numbers = true};

    if (isnan(proof->paused.progress))
        return;
    table_add_heading(&table, "in each second", "paused|running|slowdown");
    TABLE_ADD(&table, TEXT_CELL(arena_printf(arena, "progress (%s)", proof->progress)),
              progress_cell(arena, proof, proof->paused.progress),
              progress_cell(arena, proof, proof->running.progress),
              ESTIMATE_CELL(CELL_ESTIMATE, proof->slowdown));
    TABLE_ADD(&table, TEXT_CELL("CPU time"), NUMBER_CELL(CELL_DURATION, proof->paused.cpu_ns),
              NUMBER_CELL(CELL_DURATION, proof->running.cpu_ns));
    TABLE_ADD(&table, TEXT_CELL("waited for CPU"),
              NUMBER_CELL(CELL_DURATION, proof->paused.cpu_wait_ns),
              NUMBER_CELL(CELL_DURATION, proof->running.cpu_wait_ns));
    document_add_table(document,
                       arena_printf(arena, "Then %s was paused now and then, in periods of %s.%s",
                                    why->paused_name,
                                    format_duration(arena, (double)proof->period_ns),
                                    proof->period_ns < LONG_PERIOD
                                        ? " Such short ones can hide an effect through caches."
                                        : ""),
                       table, false);
}

static void add_findings(struct document *document, const struct why *why,
                         const struct explanation *e)
{
    struct arena *arena = document->arena;

    document_say(document, STYLE_PLAIN, "", "In %s, %s ran for %s, and waited %s for a CPU.",
                 format_duration(arena, (double)why->wall_ns), e->name,
                 format_duration(arena, (double)e->cpu_ns),
                 format_duration(arena, (double)e->cpu_wait_ns));
    if (e->cpu_wait_ns)
        add_causes(document, e);
    add_losses(document, e);
    add_suspects(document, e);
    if (e->proof)
        add_proof(document, why, e->proof);
}

struct document why_document(struct arena *arena, const struct why *why)
{
    struct document document = {arena, .title = "perfgroup why"};

    for (size_t i = 0; i < why->count; i++)
        add_findings(&document, why, &why->workloads[i]);
    document_add_warnings(&document, why->warnings, PAGE_MOST_WARNINGS);
    for (const struct explanation *e = why->workloads; e < why->workloads + why->count; e++) {
        document_say(&document, STYLE_BOLD, "", "%s", e->verdict);
        if (e->advice)
            document_say(&document, STYLE_PLAIN, "Next: ", "%s", e->advice);
        for (size_t i = 0; i < e->commands.count; i++)
            DOCUMENT_ADD(&document, BLOCK_COMMAND,
                         .text = utf8_printable(arena, e->commands.at[i]));
    }
    return document;
}
