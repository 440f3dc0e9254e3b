#include "run/instruments/task_records.h"

#include "run/window/publish.h"
#include "sampling/per_process.h"
#include "sampling/per_switch.h"

static void publish_task(const struct probe *probe, struct record record,
                         const struct reading *readings)
{
    SCOPED_ARENA(scratch);
    const struct layout *layout = probe->member->meter.layout;
    struct workload_record owner = publish_identity(probe->run, probe->member);
    struct totals totals = totals_zero(&scratch, layout->count);

    for (size_t i = 0; i < layout->count; i++)
        totals.readings[i] = layout->entries[i].event->source == SOURCE_KERNEL
                                 ? readings[i]
                                 : (struct reading){.flaw = FLAW_WHOLE_WORKLOAD};
    record.workloads = &owner;
    record.count = 1;
    record.process.counts =
        totals_counts(&scratch, &totals, layout, NO_USAGE, probe->run->plan->counting.scale);
    probe->run->sink->take(probe->run->sink->context, &record);
}

static void publish_process(void *context, const struct process_counts *entry)
{
    const struct probe *probe = context;
    struct record record = publish_begin(probe->run, RECORD_PROCESS, clock_now());

    record.process = (struct process_record){.command = entry->command, .pid = entry->pid};
    publish_task(probe, record, entry->readings);
}

static void publish_switch(void *context, const struct switch_counts *counts)
{
    const struct probe *probe = context;
    struct run *run = probe->run;
    struct record record = publish_begin(run, RECORD_SWITCH, counts->time_ns);

    record.process =
        (struct process_record){.pid = counts->pid, .tid = counts->tid, .cpu = counts->cpu};
    if (!run->window.opened_ns || counts->time_ns < run->window.opened_ns ||
        (run_is_over(run) && counts->time_ns > run->window.closed_ns))
        return;
    if (run_sink_state(run) == SINK_CONGESTED)
        run_warn(run, WARN_SLOW_READER,
                 "the report's reader fell behind, so some switches are left out. Write to a file");
    else
        publish_task(probe, record, counts->readings);
}

static bool wants_switches(const struct run *run, IGNORED const struct member *member)
{
    return run->plan->counting.per_switch;
}

static bool open_switches(struct probe p, struct error *err)
{
    struct per_switch **switches = p.state;

    *switches = per_switch_open(p.member->meter.layout, p.member->life.pid, p.member->cpus,
                                !p.run->plan->counting.no_descendants, err);
    return *switches &&
           run_add_source(p.run, per_switch_fd(*switches), SOURCE_INSTRUMENTS, p.member, err);
}

static void read_switches(struct probe p)
{
    if (!p.run->aborted && !per_switch_collect(*(struct per_switch **)p.state, publish_switch, &p))
        run_warn(p.run, WARN_MISATTRIBUTED,
                 "some switches came too fast to follow; their counts are in later records");
}

static void close_switches(struct probe p)
{
    struct per_switch *switches = *(struct per_switch **)p.state;

    if (!switches)
        return;
    read_switches(p);
    run_remove_source(p.run, per_switch_fd(switches));
    per_switch_close(switches);
}

const struct instrument per_switch_instrument = {sizeof(struct per_switch *), wants_switches,
                                                 open_switches, .read = read_switches,
                                                 .close = close_switches};

static bool wants_processes(const struct run *run, IGNORED const struct member *member)
{
    return run->plan->counting.per_process;
}

static bool open_processes(struct probe p, struct error *err)
{
    const struct meter *meter = &p.member->meter;
    struct per_process **processes = p.state;

    if (!counters_are_steady(meter->anywhere))
        run_warn(p.run, WARN_MISATTRIBUTED,
                 "with --per-process, this kernel can miscount a workload that is read while "
                 "several of its processes run. Trust only the totals of those that exit, or use "
                 "Linux 6.12 or later");
    *processes =
        per_process_open(meter->layout, meter->counters, p.member->life.pid, p.member->cpus, err);
    return *processes &&
           run_add_source(p.run, per_process_fd(*processes), SOURCE_INSTRUMENTS, p.member, err);
}

static void read_processes(struct probe p)
{
    if (!p.run->aborted)
        per_process_collect(*(struct per_process **)p.state,
                            (struct per_process_reader){&p, publish_process});
    publish_check_sink(p.run);
}

static void warn_of_doubts(struct member *member, struct per_process_doubts doubts)
{
    if (member->workload->ready)
        member_warn(member, WARN_MISATTRIBUTED,
                    "worked before it was ready. Its processes' records include that, and its "
                    "total does not");
    if (doubts.merged)
        member_warn(member, WARN_MISATTRIBUTED,
                    "had processes that outlived the first, or ended too fast to follow. Their "
                    "counts are in the first process's record");
    if (doubts.strayed)
        member_warn(member, WARN_MOVED,
                    "ran on CPUs that are not its own, so its total is unknown. The record of a "
                    "process that left them and came back lacks its work there");
    if (doubts.dropped)
        member_warn(
            member, WARN_UNDERCOUNTED,
            "started a setuid or otherwise privileged program, whose work is not in its total");
    if (doubts.overran)
        member_warn(member, WARN_MISATTRIBUTED,
                    "forked just as its counting stopped, and the kernel counted on. The total is "
                    "right, but its last processes include work from after the end");
}

static void close_processes(struct probe p)
{
    struct per_process *processes = *(struct per_process **)p.state;

    if (!processes)
        return;
    if (!p.run->aborted && p.member->history.outcome != OUTCOME_NOT_STARTED)
        warn_of_doubts(p.member,
                       per_process_finish(processes, p.member->meter.life.readings,
                                          (struct per_process_reader){&p, publish_process}));
    run_remove_source(p.run, per_process_fd(processes));
    per_process_close(processes);
}

const struct instrument per_process_instrument = {sizeof(struct per_process *), wants_processes,
                                                  open_processes, .read = read_processes,
                                                  .close = close_processes};
