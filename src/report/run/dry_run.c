#include "report/run/dry_run.h"

#include <inttypes.h>

#include "base/shell.h"
#include "base/units.h"
#include "base/utf8.h"
#include "report/run/phrases.h"

static void item(struct page page, const char *label, const char *text)
{
    SCOPED_ARENA(scratch);

    if (text && *text)
        page_paragraph(page, STYLE_DIM, arena_printf(&scratch, "  %-12s", label), text);
}

static void span(struct page page, const char *label, int64_t ns)
{
    SCOPED_ARENA(scratch);

    item(page, label, ns ? format_duration(&scratch, (double)ns) : NULL);
}

static void heading(struct page page, const char *text)
{
    SCOPED_ARENA(scratch);

    page_put(page, STYLE_BOLD, utf8_shorten(&scratch, text, PAGE_WIDTH));
    fputc('\n', page.out);
}

static void print_events(struct page page, struct counts counts)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < counts.count; i++)
        item(page, i ? "" : "events",
             arena_printf(&scratch, "%s (type %u, config 0x%" PRIx64 ")", counts.at[i].event,
                          counts.at[i].type, counts.at[i].config));
}

static void print_workload(struct page page, const struct plan *plan,
                           const struct workload_record *w)
{
    SCOPED_ARENA(scratch);
    const struct workload *workload = w->workload;

    heading(page, workload->name);
    if (workload_is_child(workload))
        item(page, "command", shell_command(&scratch, workload->argv));
    else if (workload->target.pid > 0)
        item(page, "process", arena_printf(&scratch, "%d", workload->target.pid));
    if (workload->target.key && !params_find(workload->keys, workload->target.key))
        item(page, workload->target.key, workload->target.value);
    item(page, "program", workload->program);
    item(page, "CPUs", plan->queue ? "the next that is free" : phrase_cpus(&scratch, w->cpus));
    item(page, "directory", workload->dir);
    item(page, "input", workload->input);
    item(page, "output", workload->output);
    item(page, "errors", workload->errors);
    item(page, "environment", shell_command(&scratch, workload->env));
    item(page, "background", !workload_is_measured(workload) ? "yes" : NULL);
    item(page, "ready at", workload->ready);
    for (size_t i = 0; i < workload->keys.names.count; i++)
        item(page, workload->keys.names.at[i], workload->keys.values.at[i]);
    print_events(page, w->counts);
}

static void print_rules(struct page page, const struct plan *plan)
{
    SCOPED_ARENA(scratch);
    struct strings lanes = {0};

    for (size_t i = 0; i < plan->cpus.lane_count; i++)
        strings_add(&scratch, &lanes, cpuset_format(&scratch, plan->cpus.lanes[i]));
    heading(page, "The run");
    item(page, "until", plan_until_name(plan));
    item(page, "queue on", strings_join(&scratch, lanes, " "));
    if (plan->stop.restart)
        item(page, "completions",
             plan->stop.completions == ENDLESS ? "as many as fit"
                                               : format_grouped(&scratch, plan->stop.completions));
    if (plan->stop.budget)
        item(page, "budget",
             arena_printf(&scratch, "%s %s", format_grouped(&scratch, plan->stop.budget),
                          plan->stop.budget_event));
    item(page, "repeat", plan->repeat > 1 ? format_grouped(&scratch, plan->repeat) : NULL);
    span(page, "delay", plan->stop.delay_ns);
    span(page, "duration", plan->stop.duration_ns);
    span(page, "interval", plan->interval_ns);
    span(page, "timeout", plan->stop.timeout_ns);
    span(page, "grace", plan->stop.grace_ns);
    item(page, "report", plan->outputs.report);
}

void dry_run_print(struct page page, const struct record *record, const struct setting *setting)
{
    SCOPED_ARENA(scratch);
    const char *sharing = phrase_sharing(&scratch, record, setting);

    for (size_t i = 0; i < record->count; i++)
        print_workload(page, record->plan, &record->workloads[i]);
    for (size_t i = 0; i < record->system.count; i++) {
        heading(page, arena_printf(&scratch, "CPU %u, machine-wide", record->system.cpus[i].cpu));
        print_events(page, record->system.cpus[i].counts);
    }
    print_rules(page, record->plan);
    fputs("\n" DRY_RUN_NOTICE, page.out);
    if (sharing)
        page_paragraph(page, STYLE_PLAIN, "", sharing);
    page_warnings(page, record->warnings);
}
