/* The sentence or two with which a study's report begins. */
#pragma once

#include "analysis/summary.h"
#include "output/document.h"

void describe_lead(struct document *document, const struct summary *summary);
