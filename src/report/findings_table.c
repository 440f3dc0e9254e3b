/* A study's summary, for people. */
#include <math.h>
#include <sys/param.h>

#include "report/destination.h"
#include "report/figures.h"
#include "report/findings.h"

/* With more mixes than this, counters and the mixes' own figures are left to the other formats. */
enum {
    MOST_IN_FULL = 6,
    MOST_BESIDE_MATRIX = 12
};

static enum style style_of(enum effect verdict)
{
    return verdict == EFFECT_SLOWER ? STYLE_BAD : verdict == EFFECT_FASTER ? STYLE_GOOD : STYLE_DIM;
}

static void print_matrix(struct page page, const struct matrix *matrix, const struct params *params)
{
    SCOPED_ARENA(scratch);
    const size_t count = matrix->names.count;
    struct grid grid = {&scratch, count, NULL, 0};
    struct cell *heading = grid_add(&grid, "victim \\ aggressor");

    page_paragraph(page, STYLE_PLAIN, "",
                   arena_printf(&scratch, "Slowdowns%s%s; (unresolved) in brackets",
                                params->names.count ? " at " : "",
                                params_format(&scratch, *params)));
    for (size_t v = 0; v < count; v++) {
        struct cell *cells = grid_add(&grid, matrix->names.at[v]);

        heading[v] = (struct cell){matrix->names.at[v], STYLE_BOLD, '\0'};
        for (size_t a = 0; a < count; a++) {
            const struct matrix_cell cell = matrix->cells[v * count + a];
            const bool open = cell.verdict == EFFECT_UNRESOLVED;

            cells[a] =
                cell.member
                    ? (struct cell){arena_printf(&scratch, "%s%.2f%s", open ? "(" : "",
                                                 cell.slowdown, open ? ")" : " "),
                                    style_of(cell.verdict), findings_mark(cell.member->doubts)}
                    : (struct cell){"-", STYLE_DIM, '\0'};
        }
    }
    grid_print(page, &grid);
    fputc('\n', page.out);
}

enum {
    VALUE,
    INTERVAL,
    REMARK,
    COLUMNS
};

static struct cell *add_estimate(struct grid *grid, const char *indent, const char *label,
                                 struct estimate estimate, struct doubts doubts)
{
    struct cell *cells = grid_add(grid, arena_printf(grid->arena, "%s%s", indent, label));

    cells[VALUE].text = findings_ratio(grid->arena, estimate.value);
    cells[VALUE].mark = findings_mark(doubts);
    cells[INTERVAL].text = findings_interval(grid->arena, estimate);
    return cells;
}

static struct cell from_to(struct arena *arena, enum figure_kind kind, double solo, double mixed)
{
    return (struct cell){arena_printf(arena, "%s -> %s", figure_format(arena, kind, solo),
                                      figure_format(arena, kind, mixed)),
                         STYLE_DIM, '\0'};
}

static void add_change(struct grid *grid, const struct change *change)
{
    struct arena *arena = grid->arena;

    add_estimate(grid, "    ", figure_of_count(arena, &change->counter).label, change->ratio,
                 change->doubts)[REMARK] = (struct cell){
        arena_printf(arena, "%s -> %s", findings_count(arena, &change->counter, change->solo),
                     findings_count(arena, &change->counter, change->mixed)),
        STYLE_DIM, '\0'};
}

static void add_member(struct grid *grid, const struct member_summary *member, bool in_full)
{
    struct cell *cells = add_estimate(grid, "  ", member->name, member->slowdown, member->doubts);

    cells[VALUE].style = STYLE_BOLD;
    cells[REMARK] = (struct cell){effect_name(member->verdict), style_of(member->verdict), '\0'};
    if (!in_full)
        return;
    grid_add(grid, "    wall time")[REMARK] =
        from_to(grid->arena, FIGURE_TIME, member->solo_wall_ns, member->wall_ns);
    if (!isnan(member->cpu_slowdown.value))
        add_estimate(grid, "    ", "CPU time", member->cpu_slowdown, member->doubts);
    for (const struct change *change = member->changes;
         change < member->changes + member->change_count; change++)
        if (change->rounds && !same(change->counter.event, "task-clock"))
            add_change(grid, change);
}

static void print_mixes(struct page page, const struct mix_summary *mixes, size_t count,
                        bool in_full)
{
    static const char *const titles[] = {"ratio", "95% interval", "verdict"};
    SCOPED_ARENA(scratch);
    struct grid grid = {&scratch, COLUMNS, NULL, 0};

    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++) {
        struct cell *heading = grid_add(&grid, mix_title(&scratch, mix));
        size_t measured = 0;

        for (size_t i = 0; i < COLUMNS; i++)
            heading[i] = (struct cell){titles[i], STYLE_BOLD, '\0'};
        for (size_t i = 0; i < mix->count; i++) {
            if (!mix->members[i].background)
                add_member(&grid, &mix->members[i], in_full);
            measured += !mix->members[i].background;
        }
        /* Of one measured workload, these would only repeat its slowdown. */
        for (size_t i = 0; in_full && measured > 1 && i < MIX_METRICS; i++)
            add_estimate(&grid, "  ", findings_metric(mix, i).label,
                         findings_metric(mix, i).estimate, mix->doubts);
        grid_add(&grid, NULL);
    }
    grid_print(page, &grid);
}

static void print_blames(struct page page, const struct mix_summary *mixes, size_t count)
{
    enum {
        MOST_SHOWN = 3
    };
    SCOPED_ARENA(scratch);
    struct grid grid = {&scratch, 2, NULL, 0};

    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++) {
        for (const struct member_summary *m = mix->members; m < mix->members + mix->count; m++) {
            if (!m->blame_count || (count > MOST_IN_FULL && m->verdict != EFFECT_SLOWER))
                continue;

            struct cell *cells = grid_add(
                &grid, arena_printf(&scratch, "%s in %s", m->name, mix_title(&scratch, mix)));
            cells[0] = (struct cell){"gained", STYLE_BOLD, '\0'};
            cells[1] = (struct cell){"CPU time, sampled once", STYLE_BOLD, '\0'};
            for (size_t i = 0; i < m->blame_count && i < MOST_SHOWN; i++) {
                cells = grid_add(&grid, arena_printf(&scratch, "  %s", m->blames[i].function));
                cells[0].text = findings_gain(&scratch, &m->blames[i]);
                cells[1] =
                    from_to(&scratch, FIGURE_TIME, m->blames[i].solo_ns, m->blames[i].mixed_ns);
            }
            grid_add(&grid, NULL);
        }
    }
    grid_print(page, &grid);
}

static void print_floors(struct page page, const struct summary *summary,
                         const struct machine *machine)
{
    SCOPED_ARENA(scratch);
    struct grid grid = {&scratch, COLUMNS, NULL, 0};
    struct cell *heading = grid_add(&grid, "noise floor: alone / alone");

    heading[VALUE] = (struct cell){"ratio", STYLE_BOLD, '\0'};
    heading[INTERVAL] = (struct cell){"95% interval", STYLE_BOLD, '\0'};
    for (size_t i = 0; i < summary->floor_count; i++)
        if (summary->floors[i].machine == machine)
            add_estimate(&grid, "  ", summary->floors[i].name, summary->floors[i].ratio,
                         summary->floors[i].doubts);
    grid_add(&grid, NULL);
    if (grid.row_count > 2)
        grid_print(page, &grid);
}

static void print_machine(struct page page, const struct summary *summary,
                          const struct mix_summary *first, size_t count)
{
    SCOPED_ARENA(scratch);
    bool all_matrices = true;

    if (summary->results->machine_count > 1)
        page_paragraph(page, STYLE_BOLD, "On ", first->machine->label);
    for (size_t done = 0, size; done < count; done += size) {
        struct matrix matrix;

        size = findings_group_size(summary, first + done);
        if (findings_matrix(&scratch, first + done, size, &matrix))
            print_matrix(page, &matrix, first[done].params);
        else
            all_matrices = false;
    }
    if (!all_matrices || count <= MOST_BESIDE_MATRIX)
        print_mixes(page, first, count, count <= MOST_IN_FULL && !all_matrices);
    print_blames(page, first, count);
    print_floors(page, summary, first->machine);
}

static void print_failures(struct page page, const struct summary *summary)
{
    enum {
        MOST_SHOWN = 10
    };
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < summary->failure_count && i < MOST_SHOWN; i++) {
        const struct failure_summary *failure = &summary->failures[i];
        const struct strings lines =
            strings_split(&scratch, failure->last_words ? failure->last_words : "", '\n');
        const bool told = i && failure->last_words == summary->failures[i - 1].last_words;

        page_paragraph(page, STYLE_BAD, "failed: ",
                       arena_printf(&scratch, "%s, in %zu run%s: %s", failure->what, failure->runs,
                                    plural(failure->runs), failure->why));
        for (size_t l = 0; failure->last_words && !told && l < lines.count; l++)
            page_paragraph(page, STYLE_DIM, "        | ", lines.at[l]);
    }
    if (summary->failure_count > MOST_SHOWN)
        fprintf(page.out, "and %zu more failures, which --format json lists\n",
                summary->failure_count - MOST_SHOWN);
}

void findings_echo_troubles(const struct summary *summary, enum format format, const char *path)
{
    if (format != FORMAT_CSV && destination_is_stdout(path))
        return;
    print_failures((struct page){stderr, false}, summary);
    page_warnings((struct page){stderr, false}, summary->warnings);
}

static void print_doubts(struct page page, const struct summary *summary)
{
    SCOPED_ARENA(scratch);
    struct doubts all = {0};

    for (const struct mix_summary *mix = summary->mixes; mix < summary->mixes + summary->count;
         mix++) {
        doubts_add(&all, mix->doubts);
        for (size_t i = 0; i < mix->count; i++)
            for (size_t c = 0; c < mix->members[i].change_count; c++)
                doubts_add(&all, mix->members[i].changes[c].doubts);
    }
    for (size_t i = 0; i < summary->floor_count; i++)
        doubts_add(&all, summary->floors[i].doubts);
    if (all.codes)
        page_paragraph(page, STYLE_WARNING,
                       findings_mark(all) == MARK_SCALED      ? "~ "
                       : all.codes & doubt(WARN_SCALED).codes ? "! ~ "
                                                              : "! ",
                       arena_printf(&scratch, "in doubt; the warnings say why: %s",
                                    findings_doubts(&scratch, all)));
}

static bool resolves_nothing(const struct summary *summary)
{
    for (size_t m = 0; m < summary->count; m++)
        for (size_t i = 0; i < summary->mixes[m].count; i++)
            if (summary->mixes[m].members[i].verdict != EFFECT_UNRESOLVED)
                return false;
    return summary->count > 0;
}

void findings_table(struct page page, const struct summary *summary)
{
    SCOPED_ARENA(scratch);
    size_t least = SIZE_MAX;
    size_t most = 0;

    for (size_t done = 0, size; done < summary->count; done += size) {
        size = findings_machine_size(summary, summary->mixes + done);
        print_machine(page, summary, summary->mixes + done, size);
    }
    for (size_t i = 0; i < summary->count; i++) {
        least = MIN(least, summary->mixes[i].rounds);
        most = MAX(most, summary->mixes[i].rounds);
    }
    if (summary->count)
        page_paragraph(
            page, STYLE_PLAIN, "",
            arena_printf(&scratch,
                         "Ratios are in the mix / alone, over %s%zu paired round%s. Verdicts allow "
                         "for %zu comparison%s.%s",
                         least < most ? arena_printf(&scratch, "%zu to ", least) : "", most,
                         plural(most), summary->comparisons, plural(summary->comparisons),
                         summary->count > 1 ? " JSON, CSV and HTML have every figure." : ""));
    print_doubts(page, summary);
    if (resolves_nothing(summary))
        page_paragraph(page, STYLE_PLAIN, "",
                       "No slowdown stands out from the noise. More --rounds, or a --precision, "
                       "narrow the intervals.");
    if (!summary->count)
        fputs("No mix has a whole round.\n", page.out);
    print_failures(page, summary);
    page_warnings(page, summary->warnings);
}
