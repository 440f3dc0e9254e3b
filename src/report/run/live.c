#include "report/run/live.h"

#include "plan/cpus.h"
#include "plan/files.h"
#include "report/run/classic.h"

static struct page page_for(const struct live *live)
{
    return (struct page){live->buffer.stream,
                         output_is_terminal(live->output) && page_colour_wanted()};
}

static void deliver_page(struct live *live)
{
    buffer_end(&live->buffer);
    if (live->buffer.size && output_is_terminal(live->output))
        console_clear(live->console);
    output_write(live->output, live->buffer.bytes, live->buffer.size);
    buffer_clear(&live->buffer);
}

static struct setting setting_of(struct arena *arena, const struct live *live,
                                 const struct record *record)
{
    struct setting setting = *live->setting;

    setting.shared.is_known &= !live->batch;
    if (!record->queued || record->type != RECORD_FINAL || live->batch)
        return setting;

    struct cpuset *lanes = NEW_ARRAY(arena, struct cpuset, record->count);
    for (size_t i = 0; i < record->count; i++)
        lanes[i] = record->workloads[i].cpus;
    setting.shared = cpus_shared_on(arena, live->plan, lanes);
    return setting;
}

static void print(struct live *live, const struct record *record)
{
    SCOPED_ARENA(scratch);
    const struct setting setting = setting_of(&scratch, live, record);
    struct record whole = *record;

    if (live->batch)
        batch_take(live->batch, &whole, &setting);
    printer_print(page_for(live), &live->printer, &whole, &setting);
    deliver_page(live);
}

static void show_progress(struct live *live)
{
    const struct plan *plan = live->plan;

    /* Two writers on one terminal would not keep their order. */
    if (live->output != live->console->output && output_is_terminal(live->output) &&
        !live->printer.overview.repeated)
        return;
    if (live->batch)
        console_progress(live->console, "jobs", live->done,
                         live->batch->totals.all - live->batch->totals.earlier);
    else if (plan->queue)
        console_progress(live->console, "jobs", live->done, plan->count * plan->repeat);
    else if (plan->repeat > 1)
        console_progress(live->console, "runs", live->done, plan->repeat);
}

static bool begin(void *context, struct warnings notes, struct error *err)
{
    struct live *live = context;

    if (live->begun)
        return true;
    if (!files_empty(live->plan, err))
        return false;
    live->begun = true;
    /* The report has them too, but nobody may look at it for hours. */
    if (live->output != live->console->output && !output_is_terminal(live->output) &&
        live->printer.format != FORMAT_CLASSIC)
        console_warn(live->console, notes);
    show_progress(live);
    return true;
}

static void take(void *context, const struct record *record)
{
    struct live *live = context;
    SCOPED_ARENA(scratch);

    print(live, record);
    if (live->printer.format == FORMAT_CLASSIC) {
        const struct strings warnings = classic_warnings(&scratch, record);

        for (size_t i = 0; i < warnings.count; i++)
            console_say(live->console, "warning", warnings.at[i]);
    }
    live->done += record->type == (live->plan->queue ? RECORD_JOB : RECORD_FINAL);
    show_progress(live);
}

static void alert(void *context, const char *message)
{
    console_say(((struct live *)context)->console, NULL, message);
}

static enum sink_state state(void *context)
{
    const struct live *live = context;
    const struct output *output = live->output;

    return output_is_broken(output) || (live->batch && live->batch->error.status) ? SINK_BROKEN
           : output_is_congested(output)                                          ? SINK_CONGESTED
                                                                                  : SINK_READY;
}

static bool next_job(void *context, size_t lane)
{
    return batch_next(((struct live *)context)->batch, lane);
}

static bool next(void *context, struct next_run *run)
{
    struct live *live = context;

    *run = (struct next_run){live->plan, live->runs,
                             .sink = {live, begin, take, alert, state, live->recorder, next_job}};
    return live->runs++ < live->plan->repeat && !output_is_broken(live->output);
}

struct series live_start(struct live *live)
{
    buffer_begin(&live->buffer);
    return (struct series){live, next, NULL};
}

void live_finish(struct live *live)
{
    console_clear(live->console);
    printer_finish(page_for(live), &live->printer);
    deliver_page(live);
    buffer_free(&live->buffer);
}
