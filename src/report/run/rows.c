#include "report/run/rows.h"

#include <inttypes.h>
#include <math.h>

#include "base/shell.h"
#include "record/derived.h"

enum {
    WARNINGS_COLUMN = 37
};

void rows_add_heading(struct table *table)
{
    table_add_heading(
        table, "type",
        "run|time_ns|workload|name|cpus|event|value|raw|enabled_ns|running_ns|status|outcome|"
        "exit_code|wall_ns|unit|modes|reason|factor|factor_unit|perf_type|config|signal|restarts|"
        "completions|pid|command|user_ns|system_ns|max_rss_bytes|cpu_wait_ns|other_load|"
        "budget_overshoot|interval_ns|ended_by|start_skew_ns|stop_lag_ns|warnings|warning_codes|"
        "unfinished_wall_ns|samples|lost|throttled");
}

void rows_fill_warnings(struct arena *arena, struct cell *cells, struct warnings warnings)
{
    struct strings texts = {0};
    struct strings codes = {0};

    for (size_t i = 0; i < warnings.count; i++) {
        strings_add(arena, &texts, warnings.at[i].text);
        strings_add(arena, &codes, warning_code_name(warnings.at[i].code));
    }
    cells[0].text = strings_join(arena, texts, " | ");
    cells[1].text = strings_join(arena, codes, " ");
}

/* Whom some rows are about. */
struct subject {
    const char *name, *cpus;
    const struct workload_record *life; /* all unknown where it is no workload's */
    int64_t workload, pid;
};

static struct cell whole_if(bool present, uint64_t value)
{
    return present ? WHOLE_CELL(value) : TEXT_CELL(NULL);
}

static void add_row(struct table *table, const struct record *record, struct subject subject,
                    const struct count *count)
{
    const struct workload_record *life = subject.life;
    const struct window_record *window = &record->window;
    const struct sample_totals samples =
        window->samples ? *window->samples : (struct sample_totals){.partial = true};
    const bool planned = count->event && record->type == RECORD_PLAN;
    const bool has_life =
        subject.workload != UNKNOWN && record->type != RECORD_PLAN && !record_is_of_task(record);
    const bool has_value = count->event && !planned && count_has_value(count);
    const bool was_read = has_value || count->enabled_ns;

    TABLE_ADD(table, TEXT_CELL(record_type_name(record->type)), WHOLE_CELL(record->run),
              cell_known(record->time_ns), cell_known(subject.workload), TEXT_CELL(subject.name),
              TEXT_CELL(subject.cpus), TEXT_CELL(count->event), whole_if(has_value, count->value),
              whole_if(has_value, count->raw), whole_if(was_read, count->enabled_ns),
              whole_if(was_read, count->running_ns),
              TEXT_CELL(count->event && !planned ? count_status_name(count->status) : NULL),
              TEXT_CELL(has_life ? outcome_name(life->outcome) : NULL), cell_known(life->exit_code),
              cell_known(life->wall_ns), TEXT_CELL(count->unit), TEXT_CELL(count->modes),
              TEXT_CELL(count->reason),
              NUMBER_CELL(CELL_REAL, count->factor_unit ? count->factor : NAN),
              TEXT_CELL(count->factor_unit), whole_if(planned, count->type),
              TEXT_CELL(planned ? arena_printf(table->arena, "0x%" PRIx64, count->config) : NULL),
              cell_known(life->signal), whole_if(has_life, life->restarts),
              whole_if(life->means, life->completions), cell_known(subject.pid),
              TEXT_CELL(record->type == RECORD_JOB && life->workload
                            ? shell_command(table->arena, life->workload->argv)
                            : record->process.command),
              cell_known(life->usage.user_ns), cell_known(life->usage.system_ns),
              cell_known(life->usage.max_rss_bytes), cell_known(life->cpu_wait_ns),
              NUMBER_CELL(CELL_REAL, life->other_load < 0 ? NAN : life->other_load),
              cell_known(life->budget.event ? life->budget.overshoot : UNKNOWN),
              cell_known(record->interval_ns), TEXT_CELL(ending_name(window->ended_by)),
              cell_known(window->start_skew_ns), cell_known(window->stop_lag_ns), TEXT_CELL(NULL),
              TEXT_CELL(NULL), cell_known(life->unfinished_wall_ns),
              whole_if(!samples.partial, samples.samples), whole_if(window->samples, samples.lost),
              whole_if(window->samples, samples.throttled));
}

static void add_rows(struct table *table, const struct record *record, struct subject subject,
                     struct counts counts)
{
    for (size_t i = 0; i < counts.count; i++)
        add_row(table, record, subject, &counts.at[i]);
    if (!counts.count)
        add_row(table, record, subject, &(struct count){0});
}

/* A measure that is no count stands where an event would, with its value in `value`. */
static void add_measure(struct table *table, const struct record *record, struct subject subject,
                        const struct measure *measure)
{
    enum {
        VALUE_COLUMN = 7
    };

    add_row(table, record, subject,
            &(struct count){measure->name, measure->unit, measure->modes, .status = measure->status,
                            .reason = measure->reason});

    struct cell *cells = table->rows[table->row_count - 1].cells + VALUE_COLUMN;
    cells[0] = NUMBER_CELL(CELL_REAL, measure->value);
    cells[1] = cells[2] = cells[3] = TEXT_CELL(NULL);
}

void rows_add(struct table *table, const struct record *record)
{
    struct arena *arena = table->arena;
    const struct workload_record lifeless = workload_record_blank(0, &(struct workload){0});
    const struct process_record *process = &record->process;
    const size_t first = table->row_count;
    struct cpuset all = {0};

    for (const struct workload_record *w = record->workloads; w < record->workloads + record->count;
         w++) {
        struct subject subject = {w->workload->name, cpuset_format(arena, w->cpus), w,
                                  (int64_t)w->index, w->pid};

        if (record->type == RECORD_PROCESS)
            subject = (struct subject){subject.name, subject.cpus, &lifeless, subject.workload,
                                       process->pid};
        if (record->type == RECORD_SWITCH)
            subject = (struct subject){subject.name, arena_printf(arena, "%u", process->cpu),
                                       &lifeless, subject.workload, process->tid};
        add_rows(table, record, subject, record_is_of_task(record) ? process->counts : w->counts);
        for (size_t i = 0; i < w->measures.count; i++)
            if (measure_is_shown(&w->measures.at[i]))
                add_measure(table, record, subject, &w->measures.at[i]);

        const struct measures derived = measures_derived(arena, w->counts, w->wall_ns);
        for (size_t i = 0; i < derived.count; i++)
            add_measure(table, record, subject, &derived.at[i]);
    }
    for (const struct cpu_record *cpu = record->system.cpus;
         cpu < record->system.cpus + record->system.count; cpu++) {
        cpuset_add(arena, &all, cpu->cpu);
        add_rows(table, record,
                 (struct subject){"system", arena_printf(arena, "%u", cpu->cpu), &lifeless, UNKNOWN,
                                  UNKNOWN},
                 cpu->counts);
    }
    if (record->system.total.count)
        add_rows(table, record,
                 (struct subject){"system-total", cpuset_format(arena, all), &lifeless, UNKNOWN,
                                  UNKNOWN},
                 record->system.total);
    if (table->row_count > first)
        rows_fill_warnings(arena, table->rows[first].cells + WARNINGS_COLUMN, record->warnings);
}
