/* What a workload prints. The first line also serves as its command, for a shell. */
#include "fuzz.h"

#include <math.h>

#include "presets/command.h"

static bool never(void)
{
    return false;
}

static void require_value_or_reason(struct extraction one)
{
    if (one.result == METRIC_FOUND)
        REQUIRE(isfinite(one.value.number) && one.value.resolution >= 0);
    else
        REQUIRE(one.reason && *one.reason);
}

void fuzz_output(struct arena *arena, const char *bytes, size_t size)
{
    static const struct metric metrics[] = {
        {.match = "([0-9.]+)"},
        {.match = "[=:] *(.*)", .unit = "MB/s"},
        {.match = "([0-9,.]+) ?ms", .combine = COMBINE_MAX},
        {.json = "*.*", .combine = COMBINE_SUM},
    };
    SCOPED_FD fd = file_holding(bytes, size);
    const struct extent all = {fd, 0, (int64_t)size};
    const struct sources sources = {&all, 1, never};
    const char *argv[] = {"sh", "-c", arena_strndup(arena, bytes, strcspn(bytes, "\n"))};

    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        require_value_or_reason(metric_extract(arena, &metrics[i], sources));
    for (const struct preset *preset = presets; preset->name; preset++) {
        const struct strings arguments =
            tool_arguments(arena, preset, (struct strings){argv, COUNT_OF(argv)});
        const struct tool_report report =
            preset_read(arena, preset, arguments, "/nonexistent", sources);

        for (enum tool_metric f = 0; f < TOOL_METRICS; f++)
            require_value_or_reason(report.metrics[f]);
    }
}
