#include "output/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <locale.h>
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

struct screen {
    SCREEN *terminal;
    WINDOW *window;
};

struct screen *screen_open(struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    static struct screen screen;

    if (!library_load("libncursesw.so.6", "libncursesw6", symbols, COUNT_OF(symbols), err))
        return NULL;
    setlocale(LC_CTYPE, "");

    /* Standard input may be where the samples come from. */
    FILE *keys = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    screen.terminal = keys ? lib.newterm(NULL, stdout, keys) : NULL;
    if (!screen.terminal) {
        error_set(err, STATUS_FAILED, "cannot take over the terminal. Check TERM");
        return NULL;
    }
    screen.window = lib.newwin(0, 0, 0, 0);
    lib.cbreak();
    lib.noecho();
    lib.nodelay(screen.window, true);
    lib.curs_set(0);
    return &screen;
}

void screen_close(struct screen *screen)
{
    lib.endwin();
    lib.delscreen(screen->terminal);
}

size_t screen_lines(const struct screen *screen)
{
    return (size_t)lib.getmaxy(screen->window);
}

void screen_show(const struct screen *screen, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct strings lines = strings_split(&scratch, text, '\n');
    WINDOW *window = screen->window;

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
    const int key = lib.wgetch(screen->window);

    return key == KEY_RESIZE ? SCREEN_RESIZED : key == ERR ? 0 : key;
}
