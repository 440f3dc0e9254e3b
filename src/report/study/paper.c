#include "report/study/paper.h"

#include "base/quantity.h"
#include "report/study/search.h"
#include "report/study/sections.h"
#include "report/study/tables.h"

/* Some mixes of one machine. */
struct subject_matter {
    struct document *document;
    const struct summary *summary;
    struct mixes mixes;
};

static void matrix(struct subject_matter m)
{
    add_matrices(m.document, m.summary, m.mixes);
}

static void aggressors(struct subject_matter m)
{
    add_aggressors(m.document, m.summary, m.mixes, SIZE_MAX);
}

static void victims(struct subject_matter m)
{
    add_victims(m.document, m.summary, m.mixes, SIZE_MAX);
}

static void slowdowns(struct subject_matter m)
{
    document_add_table(m.document, "Slowdowns", table_for_paper(m.document->arena, m.mixes), false);
}

static void variants(struct subject_matter m)
{
    add_variants(m.document, m.mixes, false);
}

static void throughput(struct subject_matter m)
{
    document_add_table(m.document, "Throughput and mean slowdown, with 95% intervals",
                       table_of_throughput(m.document->arena, m.mixes), false);
}

static void ranking(struct subject_matter m)
{
    add_rankings(m.document, m.summary, m.mixes);
}

static void functions(struct subject_matter m)
{
    add_gains(m.document, m.mixes, true);
}

static void search(struct subject_matter m)
{
    if (m.summary->search && m.summary->search->machine == m.mixes.mixes->condition->machine)
        add_search_tables(m.document, m.summary);
}

static const struct paper_table {
    const char *name;
    void (*add)(struct subject_matter matter);
    const char *needs;
} tables[] = {
    {"search", search, "--largest or --smallest"},
    {"matrix", matrix, "--mixes pairs, and no gate"},
    {"aggressors", aggressors, "--mixes pairs, and no gate"},
    {"victims", victims, "--mixes pairs, and no gate"},
    {"slowdowns", slowdowns, "a mix with a whole round, and baselines"},
    {"variants", variants, "a variant"},
    {"throughput", throughput, "a mix of several workloads that are measured"},
    {"ranking", ranking, "--protect"},
    {"functions", functions, "--profile"},
};

/* Those from `first` on. Several get numbers after the first. */
static void label_tables(struct document *document, size_t first, const char *label)
{
    for (size_t i = first; i < document->count; i++)
        document->blocks[i].lead =
            i == first ? label : arena_printf(document->arena, "%s-%zu", label, i - first + 1);
}

static void add_for_each_machine(struct document *document, const struct summary *summary,
                                 const struct paper_table *table, const char *label)
{
    struct arena *arena = document->arena;
    const size_t first = document->count;

    FOR_EACH_GROUP (mixes, summary, *summary, false) {
        const size_t before = document->count;

        table->add((struct subject_matter){document, summary, mixes});
        if (summary->results->catalogue.machine_count > 1)
            for (size_t i = before; i < document->count; i++)
                document->blocks[i].text =
                    arena_printf(arena, "%s. On %s", document->blocks[i].text,
                                 mixes.mixes->condition->machine->label);
    }
    label_tables(document, first,
                 label ? label : arena_concat(arena, "tab:perfgroup-", table->name));
}

void describe_for_paper(struct document *document, const struct summary *summary)
{
    add_answers(document, summary);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        add_for_each_machine(document, summary, &tables[i], NULL);
    if (summary->search)
        add_search_legend(document, summary);
    add_closing(document, summary, SIZE_MAX);
}

static const struct paper_table *find_table(const char *name, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct strings known = {0};
    size_t position;

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        strings_add(&scratch, &known, tables[i].name);
    if (parse_choice(name, known, &position, err))
        return &tables[position];
    error_add_context(err, "--table");
    return NULL;
}

bool table_check(const char *name, const char *label, struct error *err)
{
    if (label && !name)
        return FAIL(err, STATUS_USAGE,
                    "--label means nothing without --table. Add that, or leave it out");
    if (label && (!*label || label[strspn(label, PARAMETER_LETTERS ":.")]))
        return FAIL(err, STATUS_USAGE,
                    "--label: '%s' is not safe in LaTeX. Use letters, digits and : . _ -", label);
    return !name || find_table(name, err);
}

bool describe_table(struct document *document, const struct summary *summary, const char *name,
                    const char *label, struct error *err)
{
    struct arena *arena = document->arena;
    const struct paper_table *table = find_table(name, err);
    const struct doubts doubts = doubts_shown(summary);

    if (!table)
        return false;
    document->title = "perfgroup study";
    add_for_each_machine(document, summary, table, label);
    for (struct block *block = document->blocks; block < document->blocks + document->count;
         block++)
        block->text = arena_printf(
            arena, "%s. %s%s", block->text,
            table->add == search ? search_legend(arena, summary)
                                 : legend_text(arena, summary, table->add == variants),
            doubts_count(doubts) ? arena_printf(arena, " Marked numbers are in doubt: %s.",
                                                doubts_text(arena, doubts))
                                 : "");
    return document->count ||
           FAIL(err, STATUS_USAGE, "the table '%s' needs %s. Choose another --table", table->name,
                table->needs);
}
