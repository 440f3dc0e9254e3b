/* In place of screen.c, after configure --without-ncurses. No screen ever opens. */
#include "output/screen.h"

#include <stdlib.h>

#include "base/library.h"

struct screen *screen_open(struct error *err)
{
    library_left_out("ncurses", "take over the terminal", err);
    return NULL;
}

void screen_close(IGNORED struct screen *screen)
{
    abort();
}

size_t screen_lines(IGNORED const struct screen *screen)
{
    abort();
}

void screen_show(IGNORED const struct screen *screen, IGNORED const char *text)
{
    abort();
}

int screen_key(IGNORED const struct screen *screen)
{
    abort();
}
