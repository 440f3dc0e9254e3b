/* Reads a record back from its JSON. Fields that it does not know are passed over. */
#pragma once

#include <jansson.h>

#include "record/fields.h"
#include "record/record.h"

/* Whether it is one of the kinds that record_parse takes, and not a list, a plan or a summary. */
bool record_is_measurement(const json_t *json);

/* The results refer to the JSON's strings. Fails with STATUS_BAD_DATA. */
bool record_parse(struct arena *arena, const json_t *json, struct record *record,
                  struct setting *setting, struct error *err);
