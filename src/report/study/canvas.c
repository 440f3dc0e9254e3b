#include "report/study/canvas.h"

#include "base/clock.h"
#include "report/study/intervals.h"

struct slowdowns canvas_slowdowns(struct arena *arena, const struct canvas *c)
{
    return c->subject.measure
               ? slowdowns_of_measure(arena, c->summary, c->mixes.mixes, c->mixes.count, c->subject)
               : slowdowns_judged(arena, c->mixes.mixes, c->mixes.count);
}

const char *canvas_title(const struct canvas *c)
{
    return c->subject.measure ? arena_concat(c->drawing->arena, "slowdown in ", c->subject.measure)
                              : "slowdown";
}

void canvas_note_doubts(const struct canvas *c)
{
    struct doubts doubts = {0};

    FOR_EACH_MIX (mix, &c->mixes) {
        doubts_add(&doubts, mix->doubts);
        doubts_add(&doubts, mix->failures);
    }
    draw_doubts(c->drawing, doubts, c->width);
}

void canvas_plot_ratios(const struct canvas *c, struct plot *plot, const char *remark)
{
    plot->margin = results_margin(c->summary->results);
    chart_plot(c->drawing, plot, c->width);
    draw_note(c->drawing, c->width,
              arena_printf(c->drawing->arena,
                           "The 95%% intervals hold all at once. The band is the margin, %.3g%%.%s",
                           100 * plot->margin, remark));
    canvas_note_doubts(c);
}

const char *label_marked(struct arena *arena, const char *label, struct doubts doubts)
{
    return doubts_count(doubts) && !has_suffix(label, " !") ? arena_concat(arena, label, " !")
                                                            : label;
}

struct scale scale_for(const struct measure *measure, double typical_value)
{
    if (same(measure->unit, "B"))
        return (struct scale){"MiB", 0x1p-20};
    if (!same(measure->unit, "ns"))
        return (struct scale){measure->unit, 1};
    return typical_value >= SECOND ? (struct scale){"s", 1e-9} : (struct scale){"ms", 1e-6};
}
