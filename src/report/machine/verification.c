#include "report/machine/verification.h"

#include "base/units.h"
#include "record/json.h"

static const char *const result_names[] = {"pass", "FAIL", "skipped"};

static void print_host(struct page page, const struct host *host)
{
    SCOPED_ARENA(scratch);
    const char *counters =
        host->pmu_counters == UNKNOWN
            ? ""
            : arena_printf(&scratch, ", %d general counters free", host->pmu_counters);

    page_paragraph(page, STYLE_PLAIN, "",
                   arena_printf(&scratch, "perfgroup %s on Linux %s, %s", host->version,
                                host->kernel, host->cpu));
    page_paragraph(page, STYLE_PLAIN, "",
                   arena_printf(&scratch, "PMU: %s%s. Virtualisation: %s. perf_event_paranoid: %s.",
                                host->pmu ? host->pmu : "none", counters,
                                host->virtualization ? host->virtualization : "none that shows",
                                host->paranoid == PARANOID_UNKNOWN
                                    ? "unknown"
                                    : arena_printf(&scratch, "%d", host->paranoid)));
    fputc('\n', page.out);
}

enum {
    EXPECTED,
    COUNTED,
    TOLERANCE,
    RESULT,
    COLUMNS
};

static void add_heading(struct table *rows, const struct counter_test *test)
{
    static const char *const titles[] = {"expected", "counted", "within", "result"};
    struct cell *cells =
        table_add(rows, arena_printf(rows->arena, "On CPU %u%s%s", test->cpu, test->pmu ? ", " : "",
                                     test->pmu ? test->pmu : ""));

    for (size_t i = 0; i < COLUMNS; i++)
        cells[i] = (struct cell){titles[i], .style = STYLE_BOLD};
}

void verification_print_table(struct page page, const struct verification *verification,
                              const struct host *host)
{
    static const enum style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_DIM};
    SCOPED_ARENA(scratch);
    struct table rows = {&scratch, .columns = COLUMNS};
    struct strings reasons = {0};

    print_host(page, host);
    for (const struct counter_test *t = verification->tests;
         t < verification->tests + verification->count; t++) {
        if (t == verification->tests || t->pmu != t[-1].pmu)
            add_heading(&rows, t);

        struct cell *cells =
            table_add(&rows, arena_printf(&scratch, "  %s %s", t->event, t->setting));
        cells[EXPECTED].text = format_grouped(&scratch, (uint64_t)t->expected);
        cells[COUNTED].text = t->reason ? "-" : format_grouped(&scratch, (uint64_t)t->counted);
        cells[TOLERANCE].text = arena_printf(&scratch, "%g%%", 100 * t->tolerance);
        cells[RESULT] = (struct cell){result_names[t->result], .style = styles[t->result]};
        if (t->reason)
            strings_add_once(&scratch, &reasons, "%s: %s", t->event, t->reason);
    }
    page_table(page, &rows);
    fprintf(
        page.out,
        "\n%zu passed, %zu failed, %zu skipped. Counts are less those of a start with no work.\n",
        verification_count(verification, TEST_PASSED),
        verification_count(verification, TEST_FAILED),
        verification_count(verification, TEST_SKIPPED));
    for (size_t i = 0; i < reasons.count; i++)
        page_paragraph(page, STYLE_DIM, "skipped: ", reasons.at[i]);
}

void verification_print_json(FILE *out, const struct verification *verification,
                             const struct host *host)
{
    static const char *const results[] = {"pass", "fail", "skip"};
    SCOPED_EMITTER(json);

    json_begin(&json, "verification");
    emit_object(&json, "host");
    json_host_fields(&json, host, true);
    emit_end(&json);
    emit_array(&json, "tests");
    for (const struct counter_test *t = verification->tests;
         t < verification->tests + verification->count; t++) {
        emit_object(&json, NULL);
        emit_text(&json, "event", t->event);
        emit_text(&json, "setting", t->setting);
        emit_unsigned(&json, "cpu", t->cpu);
        emit_text(&json, "pmu", t->pmu);
        emit_integer(&json, "expected", t->expected);
        emit_known(&json, "counted", t->counted);
        emit_real(&json, "tolerance", t->tolerance);
        emit_text(&json, "result", results[t->result]);
        emit_text(&json, "reason", t->reason);
        emit_end(&json);
    }
    emit_end(&json);
    json_print(out, &json);
}
