#include "report/study/lead.h"

#include "analysis/slowdown.h"
#include "report/study/matrix.h"

static const char *estimate_text(struct arena *arena, struct estimate estimate)
{
    return cell_text(arena, ESTIMATE_CELL(CELL_ESTIMATE, estimate));
}

static const char *value_text(struct arena *arena, double ratio)
{
    return cell_text(arena, NUMBER_CELL(CELL_RATIO, ratio));
}

/* NULL if none has that finding. */
static const char *greatest_text(struct arena *arena, struct slowdowns all, enum finding finding,
                                 const char *what)
{
    const struct slowdown *greatest = NULL;

    for (const struct slowdown *s = all.at; s < all.at + all.count; s++)
        if (s->change->judged.finding == finding && !s->change->judged.withheld &&
            (!greatest || s->change->ratio.value > greatest->change->ratio.value))
            greatest = s;
    if (!greatest)
        return NULL;
    return arena_printf(
        arena, "The %s is %s, for %s.%s", what,
        estimate_text(arena, change_shown(greatest->change)), slowdown_label(arena, *greatest),
        doubts_count(slowdown_doubts(*greatest)) ? " A warning puts it in doubt." : "");
}

static bool is_incomplete(const struct summary *summary)
{
    const struct study_outline *study = &summary->results->study;

    return summary->failure_count || summary->missing || summary->count < summary->planned_mixes ||
           study->predict || study->leaves_out ||
           mixes_lack_baselines((struct mixes){summary->mixes, summary->count});
}

/* No slowdown has been found. This says whether the runs rule one out. */
static const char *absence_text(struct arena *arena, const struct summary *summary,
                                struct slowdowns all)
{
    const char *victim = summary->results->study.victim;

    if (summary->findings[FINDING_UNDECIDED]) {
        const char *greatest =
            greatest_text(arena, all, FINDING_UNDECIDED,
                          all.count > 1 ? "greatest undecided estimate" : "estimate");

        return arena_printf(arena, "The runs cannot tell whether %s is slowed.%s%s",
                            victim ? victim : "any workload", greatest ? " " : "",
                            greatest ? greatest : "");
    }
    for (const struct slowdown *s = all.at; s < all.at + all.count; s++)
        if (doubt_that_bars(slowdown_doubts(*s)))
            return "No slowdown is found, but the numbers that are in doubt may hide one.";
    if (is_incomplete(summary))
        return "No slowdown is found, but the runs that are missing may hide one.";
    return arena_printf(arena, "%s slowed by more than %.3g%%.",
                        victim ? arena_concat(arena, victim, " is not") : "No workload is",
                        100 * results_margin(summary->results));
}

static const char *ranking_text(struct arena *arena, const struct summary *summary)
{
    const struct ranking ranking = summary->rankings[0];
    const struct ranked_variant *best = ranking.at, *last = ranking.at;
    struct strings tied = {0};

    for (const struct ranked_variant *v = ranking.at; v < ranking.at + ranking.count; v++) {
        last = v->rank ? v : last;
        if (v->rank == 1 && v != best)
            strings_add(arena, &tied, condition_variant(v->mix->condition));
    }
    if (last == best)
        return NULL;
    if (last->rank == 1)
        return arena_printf(arena, "No variant is shown to be better for %s than another.",
                            summary->results->study.protect);
    return arena_printf(arena, "For %s, the best variant is %s (%s)%s%s, and the worst is %s (%s).",
                        summary->results->study.protect, condition_variant(best->mix->condition),
                        value_text(arena, best->change->ratio.value),
                        tied.count ? ", tied with " : "", strings_join(arena, tied, ", "),
                        condition_variant(last->mix->condition),
                        value_text(arena, last->change->ratio.value));
}

/* Only lines with the same number of cells can be compared. The worst must differ from the best. */
static bool has_clear_worst(struct overalls all)
{
    for (size_t i = 0; i < all.count; i++)
        if (!conditions_share_setting(all.at->setting, all.at[i].setting) ||
            all.at[i].count != all.at->count)
            return false;
    return all.count > 1 && all.at->count > 1 && all.at->judged.finding == FINDING_SLOWER &&
           all.at[all.count - 1].slowdown.value < all.at->judged.bounds.low;
}

static void add_worst(struct arena *arena, struct strings *parts, struct overalls all,
                      const char *what)
{
    if (has_clear_worst(all))
        strings_add(
            arena, parts,
            arena_printf(arena, "%s %s %s (%s%s)", all.at->name,
                         all.at[1].slowdown.value < all.at->judged.bounds.low ? "is" : "seems",
                         what, value_text(arena, all.at->slowdown.value),
                         doubts_count(all.at->doubts) ? ", in doubt" : ""));
}

static const char *overall_text(struct arena *arena, const struct summary *summary)
{
    struct strings parts = {0};

    add_worst(arena, &parts, summary->aggressors, "the worst neighbour");
    add_worst(arena, &parts, summary->victims, "the most fragile");
    return parts.count
               ? arena_printf(arena, "On average, %s.", strings_join(arena, parts, ", and "))
               : NULL;
}

void describe_lead(struct document *document, const struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct slowdowns all = slowdowns_judged(&scratch, summary->mixes, summary->count);
    const char *greatest = greatest_text(&scratch, all, FINDING_SLOWER,
                                         all.count > 1 ? "greatest slowdown found" : "slowdown");
    const char *second = summary->ranking_count == 1 ? ranking_text(&scratch, summary)
                                                     : overall_text(&scratch, summary);
    /* A row or a column is often decided before any of its cells. */
    const bool has_only_averages = !greatest && second && summary->ranking_count != 1;

    if (!all.count)
        return;
    document_say(document, STYLE_BOLD, "", "%s%s%s",
                 greatest            ? greatest
                 : has_only_averages ? "No single pair is shown to be slower yet."
                                     : absence_text(&scratch, summary, all),
                 second ? " " : "", second ? second : "");
}
