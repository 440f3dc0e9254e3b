#include "report/run/classic.h"

#include <inttypes.h>

static bool is_printed(const struct record *record)
{
    return record->type == RECORD_FINAL || record->type == RECORD_SNAPSHOT;
}

static void print_count(FILE *out, const struct count *count)
{
    /* The top half of a generic event's config may name a kind of core. */
    const uint32_t generic = (uint32_t)count->config;

    if (count->type == PERF_TYPE_SOFTWARE || count->type == PERF_TYPE_HARDWARE)
        fprintf(out, "%s %" PRIu32, count->type == PERF_TYPE_SOFTWARE ? "sw" : "hw", generic);
    else if (count->type == PERF_TYPE_HW_CACHE)
        fprintf(out, "hwc 0x%" PRIx32, generic);
    else if (count->type == PERF_TYPE_RAW || after_prefix(count->event, "raw:"))
        fprintf(out, "raw 0x%" PRIx64, count->config);
    else
        fputs(count->event, out);
    fprintf(out, ": %" PRIu64 "\n", count_has_value(count) ? count->value : 0);
}

void classic_print(FILE *out, const struct record *record)
{
    if (is_printed(record)) {
        for (size_t i = 0; i < record->count; i++) {
            const struct workload_record *w = &record->workloads[i];

            fprintf(out, "%zu -- %s:\n", w->index, w->workload->argv.at[0]);
            for (size_t e = 0; e < w->counts.count; e++)
                print_count(out, &w->counts.at[e]);
            fputc('\n', out);
        }
    }
    if (record->type != RECORD_FINAL)
        return;
    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];

        if (w->outcome == OUTCOME_SIGNALED)
            fprintf(out, "Child %zu: Unexpected exit signal: %d\n", w->index, w->signal);
        else if (workload_record_failed(w))
            fprintf(out, "Child %zu: Exit status %d\n", w->index, w->exit_code);
    }
}

struct strings classic_warnings(struct arena *arena, const struct record *record)
{
    struct strings warnings = {0};

    if (is_printed(record)) {
        for (size_t i = 0; i < record->count; i++) {
            const struct workload_record *w = &record->workloads[i];

            for (size_t e = 0; e < w->counts.count; e++) {
                const struct count *count = &w->counts.at[e];

                if (count->reason)
                    strings_add(arena, &warnings,
                                arena_printf(arena, "child %zu: '%s' %s %s", w->index, count->event,
                                             count_has_value(count)
                                                 ? "is"
                                                 : "prints 0, but was not counted:",
                                             count->reason));
            }
        }
    }
    if (is_printed(record))
        for (size_t i = 0; i < record->warnings.count; i++)
            if (doubts_count(doubts_from((struct warnings){&record->warnings.at[i], 1})))
                strings_add(arena, &warnings, warning_line(arena, record->warnings.at[i]));
    return warnings;
}
