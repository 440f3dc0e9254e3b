/* Writes records as JSON, a line each. */
#pragma once

#include "base/emit.h"
#include "record/record.h"

void json_print_record(FILE *out, const struct record *record, const struct setting *setting);

/* Opens a line's object, with the fields that every kind starts with. */
struct emitter json_begin(FILE *out, const char *type);

void json_params(struct emitter *json, struct params params);
void json_blame(struct emitter *json, const struct blame *blame);

/* The fields of `host`: every fact if `whole`, and otherwise just what identifies it. */
void json_host_fields(struct emitter *json, const struct host *host, bool whole);
