/* Writes records as JSON, a line each. */
#pragma once

#include <stdio.h>

#include "base/emit.h"
#include "record/record.h"

/* The whole line, in place of whatever `json` held. */
void json_of_record(struct emitter *json, const struct record *record,
                    const struct setting *setting);

/* Starts afresh, and opens a line's object with the fields that every kind has. */
void json_begin(struct emitter *json, const char *type);

/* Ends the line, and prints it. */
void json_print(FILE *out, struct emitter *json);

/* As lists in the same order: the texts, their codes, and their subjects if any has one. */
void json_warnings(struct emitter *json, struct warnings warnings);

/* An empty list is left out. */
void json_measures(struct emitter *json, const char *key, struct measures measures);

void json_params(struct emitter *json, struct params params);
void json_sharings(struct emitter *json, struct sharings shared);

/* The fields of `host`: every fact if `whole`, and otherwise just what identifies it. */
void json_host_fields(struct emitter *json, const struct host *host, bool whole);
