#include "report/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/library.h"
#include "base/text.h"
#include "base/utf8.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(newterm) X(newwin) X(endwin) X(delscreen) X(cbreak) X(noecho) X(nodelay) X(curs_set) \
    X(werase) X(wmove) X(waddnstr) X(wattron) X(wattroff) X(wrefresh) X(wgetch) X(getmaxx) \
    X(getmaxy)
/* clang-format on */

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;

struct screen_state {
    SCREEN *screen;
    WINDOW *window;
};

struct screen screen_open(void)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    static struct screen_state state;
    const char *terminal = getenv("TERM");
    struct error unused;

    if (!isatty(STDOUT_FILENO) || !terminal || same(terminal, "dumb") ||
        !library_load("libncursesw.so.6", "libncursesw6", symbols, COUNT_OF(symbols), &unused))
        return (struct screen){0};
    setlocale(LC_CTYPE, "");

    /* Standard input may be where the samples come from. */
    FILE *keys = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    state.screen = keys ? lib.newterm(NULL, stdout, keys) : NULL;
    if (!state.screen)
        return (struct screen){0};
    state.window = lib.newwin(0, 0, 0, 0);
    lib.cbreak();
    lib.noecho();
    lib.nodelay(state.window, true);
    lib.curs_set(0);
    return (struct screen){&state};
}

void screen_close(struct screen *screen)
{
    if (!screen->curses)
        return;
    lib.endwin();
    lib.delscreen(screen->curses->screen);
    screen->curses = NULL;
}

size_t screen_lines(const struct screen *screen)
{
    return screen->curses ? (size_t)lib.getmaxy(screen->curses->window) : 24;
}

void screen_show(const struct screen *screen, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings lines = strings_split(&scratch, text, '\n');

    if (!screen->curses) {
        puts(text);
        fflush(stdout);
        return;
    }

    WINDOW *window = screen->curses->window;
    lib.werase(window);
    for (size_t i = 0; i < lines.count && i < screen_lines(screen); i++) {
        (i ? lib.wattroff : lib.wattron)(window, A_REVERSE);
        lib.wmove(window, (int)i, 0);
        lib.waddnstr(window, lines.at[i], (int)utf8_fit(lines.at[i], (size_t)lib.getmaxx(window)));
    }
    lib.wrefresh(window);
}

int screen_key(const struct screen *screen)
{
    const int key = screen->curses ? lib.wgetch(screen->curses->window) : ERR;

    return key == KEY_RESIZE ? SCREEN_RESIZED : key == ERR ? 0 : key;
}
