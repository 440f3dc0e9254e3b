/* A study's summary, in each format. */
#pragma once

#include "analysis/summary.h"
#include "output/format.h"
#include "output/terminal.h"
#include "report/study/excerpt.h"

/* `figure` chooses among the pictures, or is NULL. Only those can fail. */
bool study_print(struct page page, const struct summary *summary, enum format format,
                 struct excerpt excerpt, struct error *err);

/*
 * Puts failures and warnings on standard error, if the summary cannot hold them or goes to a file.
 */
void study_echo_troubles(const struct summary *summary, enum format format, struct excerpt excerpt,
                         const char *path);

/* Whether the format can have the table that is asked for. */
bool study_check_table(enum format format, struct excerpt excerpt, struct error *err);
