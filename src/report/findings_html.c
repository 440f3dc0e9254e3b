/* A study's summary, as a page. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "report/figures.h"
#include "report/findings_charts.h"
#include "report/html.h"

static const char *unbroken(struct arena *arena, const char *text)
{
    return strings_join(arena, strings_split(arena, text, ' '), "\u00a0");
}

static const char *with_interval(struct arena *arena, struct estimate estimate)
{
    return isnan(estimate.low)
               ? findings_ratio(arena, estimate.value)
               : arena_printf(arena, "%s (%s)", findings_ratio(arena, estimate.value),
                              unbroken(arena, findings_interval(arena, estimate)));
}

static void begin_details(FILE *out, const char *title, bool open)
{
    fprintf(out, "<details%s>", open ? " open" : "");
    html_element(out, "summary", title);
    fputs("<table>\n", out);
}

static void end_details(FILE *out)
{
    fputs("</table></details>\n", out);
}

static void print_members(FILE *out, const struct mix_summary *mix, bool counters)
{
    SCOPED_ARENA(scratch);
    const char *title = mix_title(&scratch, mix);

    for (const struct member_summary *m = mix->members; m < mix->members + mix->count; m++) {
        if (!counters && !m->background)
            html_row(out, "td", title, m->name, m->cpus, format_duration(&scratch, m->solo_wall_ns),
                     with_interval(&scratch, m->slowdown), with_interval(&scratch, m->cpu_slowdown),
                     effect_name(m->verdict), findings_doubts(&scratch, m->doubts), NULL);
        for (const struct change *c = m->changes; counters && c < m->changes + m->change_count; c++)
            if (c->rounds)
                html_row(out, "td", title, m->name, figure_of_count(&scratch, &c->counter).label,
                         findings_count(&scratch, &c->counter, c->solo),
                         findings_count(&scratch, &c->counter, c->mixed),
                         with_interval(&scratch, c->ratio), findings_doubts(&scratch, c->doubts),
                         NULL);
    }
}

static void print_tables(FILE *out, const struct summary *summary, const struct mix_summary *mixes,
                         size_t count)
{
    SCOPED_ARENA(scratch);
    const bool few = count <= 10;

    begin_details(out, "Slowdowns, with 95% intervals", few);
    html_row(out, "th", "mix", "workload", "CPUs", "alone", "wall", "CPU time", "verdict", "doubts",
             NULL);
    for (size_t i = 0; i < count; i++)
        print_members(out, &mixes[i], false);
    end_details(out);

    begin_details(out, "Throughput and fairness", few);
    html_row(out, "th", "mix", "rounds", "STP", "ANTT", "harmonic speedup", "fairness",
             "max slowdown", "doubts", NULL);
    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++) {
        fputs("<tr>", out);
        html_element(out, "td", mix_title(&scratch, mix));
        html_element(out, "td", format_grouped(&scratch, mix->rounds));
        for (size_t i = 0; i < MIX_METRICS; i++)
            html_element(out, "td", with_interval(&scratch, findings_metric(mix, i).estimate));
        html_element(out, "td", findings_doubts(&scratch, mix->doubts));
        fputs("</tr>\n", out);
    }
    end_details(out);

    begin_details(out, "Counters", false);
    html_row(out, "th", "mix", "workload", "event", "alone", "in the mix", "ratio", "doubts", NULL);
    for (size_t i = 0; i < count; i++)
        print_members(out, &mixes[i], true);
    end_details(out);

    begin_details(out, "Noise floor: a second run alone, over the first", few);
    html_row(out, "th", "workload", "pairs", "ratio", "doubts", NULL);
    for (const struct noise_floor *floor = summary->floors;
         floor < summary->floors + summary->floor_count; floor++)
        if (floor->machine == mixes->machine)
            html_row(out, "td", floor->name, format_grouped(&scratch, floor->pairs),
                     with_interval(&scratch, floor->ratio),
                     findings_doubts(&scratch, floor->doubts), NULL);
    end_details(out);
}

static void print_blames(FILE *out, const struct mix_summary *mixes, size_t count)
{
    SCOPED_ARENA(scratch);

    html_element(out, "h2", "Which functions pay");
    html_element(out, "p",
                 "CPU time for the same work, from one sampled run alone and one in the mix. It "
                 "has no interval.");
    for (const struct mix_summary *mix = mixes; mix < mixes + count; mix++) {
        for (const struct member_summary *m = mix->members; m < mix->members + mix->count; m++) {
            if (!m->blame_count)
                continue;
            begin_details(out,
                          arena_printf(&scratch, "%s in %s", m->name, mix_title(&scratch, mix)),
                          count == 1 || m->verdict == EFFECT_SLOWER);
            html_row(out, "th", "function", "object", "alone", "in the mix", "gained", NULL);
            for (const struct blame *b = m->blames; b < m->blames + m->blame_count; b++)
                html_row(out, "td", b->function, b->object, format_duration(&scratch, b->solo_ns),
                         format_duration(&scratch, b->mixed_ns), findings_gain(&scratch, b), NULL);
            end_details(out);
        }
    }
}

static void print_machine(FILE *out, const struct summary *summary, const struct mix_summary *mixes,
                          size_t count)
{
    SCOPED_ARENA(scratch);

    html_element(out, "h2",
                 summary->results->machine_count > 1 ? mixes->machine->label : "Who slows whom");
    for (size_t done = 0, size; done < count; done += size) {
        struct matrix matrix;

        size = findings_group_size(summary, mixes + done);
        if (findings_matrix(&scratch, mixes + done, size, &matrix))
            charts_heat_map(out, &matrix, mixes[done].params);
    }
    charts_sweeps(out, mixes, count);
    charts_slowdowns(out, mixes, count);
    print_tables(out, summary, mixes, count);
    if (summary->results->profiles.count)
        print_blames(out, mixes, count);
}

static void print_failures(FILE *out, const struct summary *summary)
{
    SCOPED_ARENA(scratch);

    for (const struct failure_summary *f = summary->failures;
         f < summary->failures + summary->failure_count; f++) {
        const struct strings lines =
            strings_split(&scratch, f->last_words ? f->last_words : "", '\n');

        html_element(out, "p class=\"warning\"",
                     arena_printf(&scratch, "%s failed in %zu run%s: %s", f->what, f->runs,
                                  plural(f->runs), f->why));
        for (size_t i = 0; f->last_words && i < lines.count; i++)
            fprintf(out, "%s%s\n%s", i ? "" : "<pre>", html_escaped(&scratch, lines.at[i]),
                    i + 1 < lines.count ? "" : "</pre>\n");
    }
}

static int by_name_and_point(const void *left, const void *right)
{
    const struct command_line *a = left;
    const struct command_line *b = right;

    return a->name != b->name ? strverscmp(a->name, b->name) : strverscmp(a->line, b->line);
}

static void print_commands(FILE *out, const struct results *results)
{
    SCOPED_ARENA(scratch);
    const size_t count = results->command_count;
    struct command_line *all = arena_copy(&scratch, results->commands, count, sizeof *all);

    qsort(all, count, sizeof *all, by_name_and_point);
    fputs("<table>\n", out);
    for (size_t i = 0; i < count; i++) {
        const bool swept = (i && all[i - 1].name == all[i].name) ||
                           (i + 1 < count && all[i + 1].name == all[i].name);

        html_row(out, "td",
                 swept ? arena_printf(&scratch, "%s, %s", all[i].name,
                                      params_format(&scratch, *all[i].params))
                       : all[i].name,
                 all[i].line, NULL);
    }
    fputs("</table>\n", out);
}

static void print_method(FILE *out, const struct summary *summary)
{
    SCOPED_ARENA(scratch);
    const struct results *results = summary->results;

    html_element(out, "h2", "Method");
    html_element(
        out, "p",
        arena_printf(&scratch,
                     "Each round ran every workload alone, alone again as a control, and in each "
                     "mix, in an order shuffled from the seed %" PRIu64
                     ": %zu runs in all. Each workload was measured over %s. A slowdown is the "
                     "geometric mean over rounds of its wall time in the mix over its wall time "
                     "alone on the same CPUs in the same round, with a 95%% t interval on the log "
                     "ratios. Verdicts are corrected for %zu comparisons by Holm's method.",
                     results->study.seed, results->count,
                     results->budget.event
                         ? arena_printf(&scratch, "its first %s %s",
                                        format_grouped(&scratch, results->budget.target),
                                        results->budget.event)
                         : "whole completions",
                     summary->comparisons));
    print_commands(out, results);
    html_element(out, "h2", "Machine");
    for (size_t i = 0; i < results->machine_count; i++)
        html_hosts(out, results->machines[i].hosts);
}

void findings_html(FILE *out, const struct summary *summary)
{
    char title[64] = "perfgroup study";
    struct tm fields;

    if (summary->results->count && gmtime_r(&summary->results->started, &fields))
        strftime(title, sizeof title, "perfgroup study, %F %R UTC", &fields);
    html_begin(out, title);
    print_failures(out, summary);
    html_warnings(out, summary->warnings);
    for (size_t done = 0, size; done < summary->count; done += size) {
        size = findings_machine_size(summary, summary->mixes + done);
        print_machine(out, summary, summary->mixes + done, size);
    }
    print_method(out, summary);
    html_end(out);
}
