#include "output/console.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"

#define ERASE_LINE "\r\033[K"

static void put(struct console *console, const char *text)
{
    output_write(console->output, text, strlen(text));
}

void console_open(struct console *console)
{
    struct error unused;

    *console = (struct console){.output = output_open(NULL, STDERR_FILENO, &unused),
                                .began_ns = clock_now()};
}

bool console_close(struct console *console, bool (*impatient)(void), struct error *err)
{
    console_clear(console);
    return output_close(console->output, impatient, err);
}

void console_clear(struct console *console)
{
    if (console->showing)
        put(console, ERASE_LINE);
    console->showing = false;
}

void console_say(struct console *console, const char *kind, const char *text)
{
    SCOPED_ARENA(scratch);

    console_clear(console);
    put(console, arena_printf(&scratch, "perfgroup: %s%s%s\n", kind ? kind : "", kind ? ": " : "",
                              utf8_printable(&scratch, text)));
}

void console_warn(struct console *console, struct warnings warnings)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < warnings.count; i++)
        console_say(console, "warning", warning_line(&scratch, warnings.at[i]));
}

static const char *time_left(struct arena *arena, int64_t spent_ns, uint64_t done, uint64_t to_do)
{
    if (!done)
        return "";

    const int64_t seconds = (int64_t)((double)spent_ns / (double)done * (double)to_do / 1e9) + 1;
    return arena_printf(arena, ", %" PRId64 ":%02d:%02d left", seconds / 3600,
                        (int)(seconds / 60 % 60), (int)(seconds % 60));
}

void console_progress(struct console *console, const char *noun, uint64_t done, uint64_t total)
{
    enum {
        BAR = 24
    };
    SCOPED_ARENA(scratch);
    const int64_t now_ns = clock_now();

    if (!output_is_terminal(console->output) || done >= total ||
        (console->showing && now_ns - console->shown_ns < 100 * MILLISECOND))
        return;

    const int filled = (int)((double)done / (double)total * BAR);
    put(console, arena_printf(&scratch, ERASE_LINE "[%-*.*s] %" PRIu64 " of %" PRIu64 " %s%s", BAR,
                              filled, "########################", done, total, noun,
                              time_left(&scratch, now_ns - console->began_ns, done, total - done)));
    console->showing = true;
    console->shown_ns = now_ns;
}
