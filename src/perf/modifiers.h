/* The letters after an event's last colon, as perf-list(1) defines them. */
#pragma once

#include "perf/event.h"

#define MODIFIER_LETTERS "ukhpPGHIDeWSb"

/* A group's modifiers add to those of its members, so this may be called twice. */
bool modifiers_apply(struct event *event, const char *letters, struct error *err);

/* Cuts ":LETTERS" off `text` if they are all among `allowed`, and returns them; else NULL. */
const char *modifiers_cut(char *text, const char *allowed);
