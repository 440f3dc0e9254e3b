/* Records as JSON, and the pieces that other JSON output shares. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "record/record.h"

json_t *json_of_record(const struct record *record, const struct setting *setting);

/* Writes `value` as one line, and releases it. */
void json_print_line(FILE *out, json_t *value);

/* An object with the fields that every record starts with. */
json_t *json_of_type(const char *type);

/* These two take over `value`. Keys are ASCII. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* Any bytes; null for NULL. */
json_t *json_of_text(const char *text);
json_t *json_of_strings(struct strings list);
json_t *json_of_cpus(struct cpuset cpus);

/* Null for UNKNOWN. */
json_t *json_of_known(int64_t value);

/* With every fact if `whole`, and otherwise just what identifies it. */
json_t *json_of_host(const struct host *host, bool whole);
