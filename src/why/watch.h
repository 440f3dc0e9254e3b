/*
 * Watches victims over one span after another, and explains each. It traces the scheduler where it
 * may, and otherwise estimates from /proc. It changes nothing.
 */
#pragma once

#include "waits/victim.h"
#include "why/explanation.h"

struct watch;

/* The first span begins at once. */
struct watch *watch_open(struct victims victims);

/* After the last span: from now on it costs the machine nothing. */
void watch_stop(struct watch *watch);
void watch_close(struct watch *watch);

/* Does what is due, and gives the time by which it is to be called again. */
int64_t watch_step(struct watch *watch);

/* Ends the span and begins the next. The result needs the watch until that is closed. */
struct why watch_explain(struct arena *arena, struct watch *watch);
