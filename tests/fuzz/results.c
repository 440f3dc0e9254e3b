/* Stored results, through `perfgroup report` into each format. */
#include "fuzz.h"

#include <jansson.h>

#include "base/utf8.h"
#include "cli/commands.h"

static void require_json_lines(struct arena *arena, const char *text)
{
    const struct strings lines = strings_split(arena, text, '\n');

    for (size_t i = 0; i < lines.count; i++) {
        json_t *record = json_loads(lines.at[i], JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);

        /* A run's records are passed on as they stand, and only a summary is our own text. */
        REQUIRE(record || !after_prefix(lines.at[i], "{\"schema\":1,\"type\":\"study\",\"plan\""));
        json_decref(record);
    }
}

void fuzz_results(struct arena *arena, const char *bytes, size_t size)
{
    static char *const formats[] = {"table", "html", "json", "csv"};
    SCOPED_FD in = file_holding(bytes, size);
    SCOPED_FD out = file_holding("", 0);
    char *source = arena_printf(arena, "/proc/self/fd/%d", in);
    char *destination = arena_printf(arena, "/proc/self/fd/%d", out);

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char *argv[] = {"report", "--format", formats[i], "-o", destination, source, NULL};
        const struct conclusion conclusion =
            command_report(&(struct command){arena, .argc = COUNT_OF(argv) - 1, .argv = argv});

        if (conclusion.status != STATUS_OK) {
            REQUIRE(conclusion.status == STATUS_BAD_DATA &&
                    strstr(conclusion.error.message, source));
            return;
        }

        const char *text = file_text(arena, "%s", destination);
        if (same(formats[i], "json"))
            require_json_lines(arena, text);
        else if (!same(formats[i], "csv"))
            REQUIRE(utf8_valid(text) && !strchr(text, '\033'));
    }
}
