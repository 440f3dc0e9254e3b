/* A comparison of two studies, in each format. */
#pragma once

#include "analysis/comparison.h"
#include "output/format.h"
#include "output/terminal.h"

#define COMPARISON_FORMATS (STUDY_FORMATS & ~(FORMAT_BIT(FORMAT_RUNS) | DEPLOYMENT_FORMATS))

bool comparison_print(struct page page, const struct comparison *comparison, enum format format,
                      struct error *err);

/* As study_echo_troubles. */
void comparison_echo_troubles(const struct comparison *comparison, enum format format,
                              const char *path);
