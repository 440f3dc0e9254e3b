/* Standard error while workloads run: messages, and a line of progress that gives way to them. */
#pragma once

#include <stdint.h>

#include "base/warning.h"
#include "output/writer.h"

struct console {
    struct output *output;
    bool showing;     /* the line of progress is on the screen */
    int64_t began_ns; /* of the work whose progress is shown */
    int64_t shown_ns;
};

void console_open(struct console *console);
bool console_close(struct console *console, bool (*impatient)(void), struct error *err);

/* "perfgroup: KIND: TEXT", on one line. `kind` may be NULL. */
void console_say(struct console *console, const char *kind, const char *text);

void console_warn(struct console *console, struct warnings warnings);

/* Only on a terminal. */
void console_progress(struct console *console, const char *noun, uint64_t done, uint64_t total);

/* Before anything else is written to the same terminal. */
void console_clear(struct console *console);
