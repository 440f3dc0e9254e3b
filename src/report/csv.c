#include "report/csv.h"

#include <inttypes.h>
#include <math.h>

#include "base/digits.h"
#include "base/utf8.h"

/* Most fields are empty or a few bytes long, and for those this is far faster than fputs. */
static void put(FILE *out, const char *text)
{
    while (*text)
        putc_unlocked(*text++, out);
}

static void plain_field(FILE *out, const char *text)
{
    putc_unlocked(',', out);
    put(out, text);
}

static void put_guarded(FILE *out, const char *text)
{
    SCOPED_ARENA(scratch);

    text = utf8_for_field(&scratch, text);

    /* A spreadsheet would run these as formulas. */
    const char *guard = strchr("=+-@\t\r", *text) ? "'" : "";
    if (strpbrk(text, ",\"\r\n")) {
        fprintf(out, "\"%s%s\"", guard,
                strings_join(&scratch, strings_split(&scratch, text, '"'), "\"\""));
    } else {
        put(out, guard);
        put(out, text);
    }
}

void csv_text(FILE *out, const char *text)
{
    putc_unlocked(',', out);
    if (text && *text)
        put_guarded(out, text);
}

void csv_known(FILE *out, int64_t value)
{
    plain_field(out, value == UNKNOWN ? "" : SIGNED_DIGITS(value));
}

void csv_real(FILE *out, double value)
{
    putc_unlocked(',', out);
    if (isfinite(value))
        fprintf(out, "%.9g", value);
}

static void number_if(FILE *out, bool present, uint64_t value)
{
    plain_field(out, present ? DIGITS(value) : "");
}

struct csv_warnings csv_warnings_of(struct arena *arena, struct warnings warnings)
{
    struct strings texts = {0};
    struct strings codes = {0};

    for (size_t i = 0; i < warnings.count; i++) {
        strings_add(arena, &texts, warnings.at[i].text);
        strings_add(arena, &codes, warning_code_name(warnings.at[i].code));
    }
    return (struct csv_warnings){strings_join(arena, texts, " | "),
                                 strings_join(arena, codes, " ")};
}

void csv_print_heading(FILE *out)
{
    fputs(
        "type,run,time_ns,workload,name,cpus,event,value,raw,enabled_ns,running_ns,status,outcome,"
        "exit_code,wall_ns,unit,modes,reason,factor,factor_unit,perf_type,config,signal,restarts,"
        "completions,pid,command,user_ns,system_ns,max_rss_bytes,cpu_wait_ns,other_load,"
        "budget_overshoot,interval_ns,ended_by,start_skew_ns,stop_lag_ns,warnings,"
        "warning_codes,unfinished_wall_ns,samples,lost,throttled" CSV_END,
        out);
}

struct row {
    const struct record *record;
    const char *name;
    const char *cpus;
    const struct workload_record *life; /* all unknown where the row is not about one */
    int64_t workload, pid;
    struct csv_warnings warnings; /* only a record's first row has them */
};

static void print_values(FILE *out, const struct count *count, bool measured)
{
    const bool has_value = measured && count_has_value(count);
    const bool was_read = has_value || count->enabled_ns;

    csv_text(out, count->event);
    number_if(out, has_value, count->value);
    number_if(out, has_value, count->raw);
    number_if(out, was_read, count->enabled_ns);
    number_if(out, was_read, count->running_ns);
    csv_text(out, measured ? count_status_name(count->status) : NULL);
}

static void print_meaning(FILE *out, const struct count *count, bool encoded)
{
    csv_text(out, count->unit);
    csv_text(out, count->modes);
    csv_text(out, count->reason);
    csv_real(out, count->factor_unit ? count->factor : NAN);
    csv_text(out, count->factor_unit);
    if (encoded)
        fprintf(out, ",%" PRIu32 ",0x%" PRIx64, count->type, count->config);
    else
        put(out, ",,");
}

static void print_life(FILE *out, const struct row *row, bool has_life)
{
    const struct workload_record *life = row->life;

    csv_known(out, life->signal);
    number_if(out, has_life, life->restarts);
    number_if(out, life->means, life->completions);
    csv_known(out, row->pid);
    csv_text(out, row->record->process.command);
    csv_known(out, life->usage.user_ns);
    csv_known(out, life->usage.system_ns);
    csv_known(out, life->usage.max_rss_bytes);
    csv_known(out, life->cpu_wait_ns);
    csv_real(out, life->other_load < 0 ? NAN : life->other_load);
    csv_known(out, life->budget.event ? life->budget.overshoot : UNKNOWN);
}

static void print_samples(FILE *out, const struct sample_totals *totals)
{
    number_if(out, totals && !totals->partial, totals ? totals->samples : 0);
    number_if(out, totals, totals ? totals->lost : 0);
    number_if(out, totals, totals ? totals->throttled : 0);
}

static void print_row(FILE *out, struct row *row, const struct count *count)
{
    const struct record *record = row->record;
    const bool planned = record->type == RECORD_PLAN;
    const bool has_life = row->workload != UNKNOWN && !planned && !record_is_of_task(record);

    put(out, record_type_name(record->type));
    plain_field(out, DIGITS(record->run));
    plain_field(out, SIGNED_DIGITS(record->time_ns));
    csv_known(out, row->workload);
    csv_text(out, row->name);
    csv_text(out, row->cpus);
    print_values(out, count, count->event && !planned);
    csv_text(out, has_life ? outcome_name(row->life->outcome) : NULL);
    csv_known(out, row->life->exit_code);
    csv_known(out, row->life->wall_ns);
    print_meaning(out, count, count->event && planned);
    print_life(out, row, has_life);
    csv_known(out, record->interval_ns);
    csv_text(out, ending_name(record->ended_by));
    csv_known(out, record->start_skew_ns);
    csv_known(out, record->stop_lag_ns);
    csv_text(out, row->warnings.texts);
    csv_text(out, row->warnings.codes);
    csv_known(out, row->life->unfinished_wall_ns);
    print_samples(out, record->samples);
    put(out, CSV_END);
    row->warnings = (struct csv_warnings){0};
}

static void print_rows(FILE *out, struct row *row, struct counts counts)
{
    for (size_t i = 0; i < counts.count; i++)
        print_row(out, row, &counts.at[i]);
    if (!counts.count)
        print_row(out, row, &(struct count){0});
}

static const char *cpu_name(struct arena *arena, uint32_t cpu)
{
    return arena_strdup(arena, DIGITS(cpu));
}

void csv_print(FILE *out, const struct record *record)
{
    STACK_ARENA(scratch);
    const struct workload_record lifeless = workload_record_blank(0, &(struct workload){0});
    const bool of_process = record_is_of_task(record);
    struct row row = {.record = record, .warnings = csv_warnings_of(&scratch, record->warnings)};
    struct cpuset all = {0};

    for (size_t i = 0; i < record->count; i++) {
        const struct workload_record *w = &record->workloads[i];

        row = (struct row){record,
                           w->workload->name,
                           cpuset_format(&scratch, w->cpus),
                           of_process ? &lifeless : w,
                           (int64_t)w->index,
                           of_process ? record->process.pid : w->pid,
                           row.warnings};
        if (record->type == RECORD_SWITCH) {
            row.cpus = cpu_name(&scratch, record->process.cpu);
            row.pid = record->process.tid;
        }
        print_rows(out, &row, of_process ? record->process.counts : w->counts);
    }
    for (size_t i = 0; i < record->system_count; i++) {
        row = (struct row){record,      "system", cpu_name(&scratch, record->system[i].cpu),
                           &lifeless,   UNKNOWN,  UNKNOWN,
                           row.warnings};
        cpuset_add(&scratch, &all, record->system[i].cpu);
        print_rows(out, &row, record->system[i].counts);
    }
    if (record->system_total.count) {
        row =
            (struct row){record,  "system-total", cpuset_format(&scratch, all), &lifeless, UNKNOWN,
                         UNKNOWN, row.warnings};
        print_rows(out, &row, record->system_total);
    }
}
