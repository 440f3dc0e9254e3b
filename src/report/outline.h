/* A plan record, for people. */
#pragma once

#include "record/record.h"
#include "report/page.h"

void outline_print(struct page page, const struct record *record, const struct setting *setting);
