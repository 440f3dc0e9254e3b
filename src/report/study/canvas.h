/* What each figure of a study is drawn from. One draws nothing if the mixes have nothing for it. */
#pragma once

#include "analysis/slowdown.h"
#include "output/chart.h"
#include "report/study/matrix.h"

struct canvas {
    struct drawing *drawing;
    const struct summary *summary;
    struct mixes mixes;
    double width;
    struct subject subject; /* what is to be drawn. Without a measure, the slowdowns */
};

struct slowdowns canvas_slowdowns(struct arena *arena, const struct canvas *canvas);

/* "slowdown", or "slowdown in ipc". */
const char *canvas_title(const struct canvas *canvas);

/* With a note on its intervals, and `remark`. */
void canvas_plot_ratios(const struct canvas *canvas, struct plot *plot, const char *remark);

void canvas_note_doubts(const struct canvas *canvas);

/* With a ! if there are any. */
const char *label_marked(struct arena *arena, const char *label, struct doubts doubts);

/* The unit in which an axis shows a measure, and what its values are multiplied by for that. */
struct scale {
    const char *unit;
    double factor;
};

struct scale scale_for(const struct measure *measure, double typical_value);
