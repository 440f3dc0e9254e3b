/* Frames of text on a whole terminal, through ncurses. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

struct screen;

/* Whether standard output is a terminal that can show one. */
static inline bool screen_is_possible(void)
{
    const char *terminal = getenv("TERM");

    return isatty(STDOUT_FILENO) && terminal && !same(terminal, "dumb");
}

/* NULL on failure. */
struct screen *screen_open(struct error *err);

/* Restores the terminal. */
void screen_close(struct screen *screen);

size_t screen_lines(const struct screen *screen);

/* The first line is a heading. What does not fit is cut off. */
void screen_show(const struct screen *screen, const char *text);

/* A key that was pressed, or 0. A resize gives SCREEN_RESIZED. */
int screen_key(const struct screen *screen);

enum {
    SCREEN_RESIZED = -1
};
