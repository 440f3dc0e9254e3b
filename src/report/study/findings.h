/* What a study has found, in a few sentences; and how to find out the rest. */
#pragma once

#include "analysis/summary.h"
#include "output/document.h"
#include "output/format.h"

/* "2 slower, 1 undecided", ahead of the tables. */
void describe_findings(struct document *document, const size_t *findings, double margin);

/* How many more rounds the undecided need, and the command that makes them. */
void describe_next_step(struct document *document, const struct summary *summary,
                        enum format format);

/* Beyond those that it has; 0 if it is decided, or that is unknown. */
uint64_t more_rounds(const struct judgement *judged);

/* A study's command, for the reader to run. Only a table shows the values of variables. */
void describe_command(struct document *document, const char *command, enum format format);

struct cell finding_cell(struct arena *arena, const struct judgement *judged);
enum style finding_style(enum finding finding);
