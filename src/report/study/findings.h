/* What a study has found, in a few sentences; and how to find out the rest. */
#pragma once

#include "analysis/summary.h"
#include "output/document.h"

/* "2 slower, 1 undecided", ahead of the tables. */
void describe_findings(struct document *document, const size_t *findings, double margin);

/* How many more rounds the undecided need, and the command that makes them. */
void describe_next_step(struct document *document, const struct summary *summary);

/* Beyond those that it has; 0 if it is decided, or that is unknown. */
uint64_t more_rounds(const struct judgement *judged);

/* The command that adds to the study in `folder`, with these options. */
const char *command_to_extend(struct arena *arena, const char *folder, struct strings options);

/* The same for the study of these results. NULL if it has no folder, or that cannot be printed. */
const char *command_to_go_on(struct arena *arena, const struct results *results,
                             struct strings options, bool with_limits);

/* Such a command, for the reader to run. */
void describe_command(struct document *document, const char *command, bool needs_secrets);

struct cell finding_cell(struct arena *arena, const struct judgement *judged);
enum style finding_style(enum finding finding);
