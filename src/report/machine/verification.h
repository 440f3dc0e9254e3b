/* What `perfgroup check --verify` found. */
#pragma once

#include "output/terminal.h"
#include "run/verify.h"

void verification_print_table(struct page page, const struct verification *verification,
                              const struct host *host);
void verification_print_json(FILE *out, const struct verification *verification,
                             const struct host *host);
