/* What a study says of itself if it is a switchback. */
#pragma once

#include "base/emit.h"
#include "output/document.h"
#include "report/study/canvas.h"

/* What the ratios of such mixes are, and what their intervals cover. There is at least one. */
const char *switchback_legend(struct arena *arena, struct mixes mixes);

/* What counted as progress, and what no switchback can see. */
void describe_switchback(struct document *document, struct mixes mixes);

/* The paragraphs of the page's section on its method. */
void describe_switchback_method(struct document *document, const struct summary *summary);

/* The slowdown of each workload along its run. */
void draw_phases(const struct canvas *canvas);

/* These add fields to the objects of a mix and of one of its workloads, if it is a switchback. */
void put_switchback(struct emitter *json, const struct mix_summary *mix);
void put_phases(struct emitter *json, const struct mix_summary *mix,
                const struct member_summary *member);
