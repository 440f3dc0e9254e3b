#include "perf/sampling.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "perf/abi.h"
#include "perf/cores.h"
#include "perf/grouping.h"

enum {
    DEFAULT_FREQUENCY = 4000,
    STACK_BYTES = 8192
};

static struct event defaults[] = {
    {"cycles",
     {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES, .exclude_guest = 1},
     .unit = ""},
    {"cpu-clock",
     {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .exclude_guest = 1},
     .unit = "ns"},
};

/* The registers that unwinding needs; profile/unwind.c knows their order. */
#if defined(__x86_64__)
#define USER_REGISTERS UINT64_C(0xff01ff)
#elif defined(__aarch64__)
#define USER_REGISTERS UINT64_C(0x1ffffffff)
#else
#define USER_REGISTERS 0
#endif

static struct perf_event_attr sampling_attr(const struct sampling *sampling,
                                            const struct event *event, bool first)
{
    const int64_t most =
        file_number("/proc/sys/kernel/perf_event_max_sample_rate", DEFAULT_FREQUENCY);
    struct perf_event_attr attr = event->attr;

    attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
    attr.sample_id_all = attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC;
    attr.read_format = FORMAT_LOST;
    attr.freq = !sampling->period;
    attr.sample_period = sampling->period           ? sampling->period
                         : sampling->frequency      ? sampling->frequency
                         : most < DEFAULT_FREQUENCY ? (uint64_t)most
                                                    : DEFAULT_FREQUENCY;
    attr.precise_ip = sampling->precision ? sampling->precision & 3 : attr.precise_ip;
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = first;
    /* With a period in its samples, a software event would take one at every occurrence. */
    if (sampling->period)
        attr.sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
    if (sampling->call_graph != CALLS_NONE) {
        attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
        /* Recent kernels refuse an ordinary user who does not say so. */
        attr.exclude_callchain_kernel = attr.exclude_kernel;
    }
    if (sampling->call_graph == CALLS_DWARF) {
        attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr.sample_regs_user = USER_REGISTERS;
        attr.sample_stack_user = STACK_BYTES;
        attr.exclude_callchain_user = 1;
    }
    return attr;
}

static bool try_event(const struct sampling *sampling, const struct event *event, bool first,
                      struct perf_target target, struct perf_event_attr *attr, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct perf_event_attr wanted = sampling_attr(sampling, event, first);
    const int64_t most = file_number("/proc/sys/kernel/perf_event_max_sample_rate", INT64_MAX);

    if (sampling->frequency > (uint64_t)most)
        return FAIL(err, STATUS_FAILED,
                    "--sample-freq is above this machine's %jd. Lower it, or raise "
                    "kernel.perf_event_max_sample_rate",
                    (intmax_t)most);
    /* The kernel would use its least, and each sample would stand for too little. */
    if (event_is_clock(&event->attr) && sampling->period && sampling->period < 10000)
        return FAIL(err, STATUS_USAGE,
                    "--sample-period is in nanoseconds for '%s'. Give at least 10000", event->name);
    /* Counts of lost records came with Linux 6.0, and build IDs with 5.12. */
    if (!event->obstacle && event->source == SOURCE_KERNEL) {
        for (int age = 0; age < 3; age++) {
            *attr = wanted;
            attr->read_format = age ? 0 : attr->read_format;
            if (first && age < 2)
                attr_ask_build_ids(attr);

            SCOPED_FD fd = perf_open_leniently(event, attr, target, -1);
            if (fd >= 0)
                return true;
        }
    }
    if (wanted.precise_ip && (errno == EINVAL || errno == EOPNOTSUPP))
        return FAIL(err, STATUS_FAILED, "cannot sample '%s' that precisely. Lower --precise-ip",
                    event->name);
    return FAIL(err, STATUS_FAILED, "cannot sample '%s': %s", event->name,
                event->obstacle ? event->obstacle
                : event->source != SOURCE_KERNEL
                    ? "it is no counter. Use cpu-clock"
                    : perf_explain(&scratch, attr, target, errno).reason);
}

struct events sampling_events(const struct sampling *sampling)
{
    if (!sampling->destination)
        return (struct events){0};
    return sampling->events.count ? sampling->events : (struct events){defaults, 1};
}

/* A sampler that takes turns with the counters misses what happens in between. */
static void pin_hardware(struct arena *arena, struct sampled_event *events, size_t count,
                         struct warnings *notes)
{
    SCOPED_ARENA(scratch);
    struct perf_event_attr *attrs = NEW_ARRAY(&scratch, struct perf_event_attr, count);
    size_t hardware = 0;

    for (size_t i = 0; i < count; i++) {
        if (perf_is_core_event(events[i].event)) {
            attrs[hardware] = events[i].event->attr;
            attrs[hardware].precise_ip = 0;
            attrs[hardware++].exclude_kernel = events[i].attr.exclude_kernel;
        }
    }
    if (hardware > 1 && !grouping_runs(attrs, hardware, THREAD_TARGET(0))) {
        warnings_add(arena, notes, WARN_MULTIPLEXED,
                     "the sampled events do not fit the counters at once, so each misses part of "
                     "the run. Sample fewer");
        return;
    }
    for (size_t i = 0; i < count; i++)
        events[i].attr.pinned |= perf_is_core_event(events[i].event);
}

/*
 * For a page fault and its like, the kernel walks a list of the events that watch for it. When
 * another tool opens events on that CPU, the list is rebuilt, even in the middle of a walk. A
 * sampler that then changes places with a counter is skipped, and no loss is reported. One that is
 * pinned keeps its place.
 */
static void pin_software(struct sampled_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct perf_event_attr *attr = &events[i].attr;

        if (attr->type == PERF_TYPE_TRACEPOINT ||
            (attr->type == PERF_TYPE_SOFTWARE && !event_is_clock(attr)))
            attr->pinned = 1;
    }
}

bool sampling_probe(struct arena *arena, const struct sampling *sampling, struct perf_target target,
                    struct sampled_event **events, size_t *count, struct warnings *notes,
                    struct error *err)
{
    const bool named = sampling->events.count;
    const size_t candidates = named ? sampling->events.count : COUNT_OF(defaults);
    struct perf_event_attr attr;

    *events = NULL;
    *count = 0;
    if (sampling->call_graph == CALLS_DWARF && USER_REGISTERS == 0)
        return FAIL(err, STATUS_FAILED,
                    "--call-graph=dwarf works on x86-64 and arm64 only. Use fp");
    for (size_t i = 0; i < candidates; i++) {
        const struct event *event = named ? &sampling->events.at[i] : &defaults[i];

        if (try_event(sampling, event, !*count, target, &attr, err))
            APPEND(arena, *events, *count, {event, attr});
        else if (named)
            return false;
        else if (i == 0 && (sampling->precision || pmus_have_core(sampling->pmus)))
            warnings_add(arena, notes, WARN_EVENT_DIFFERS,
                         "cpu-clock is sampled in place of cycles%s: %s",
                         sampling->precision ? ", and is not precise" : "", err->message);
        /* Of the defaults, the first that works is enough. */
        if (!named && *count)
            break;
    }
    pin_hardware(arena, *events, *count, notes);
    pin_software(*events, *count);
    return *count > 0;
}

/* For a generic event on one CPU, the kernel finds the PMU by itself. */
const char *sampling_bind(struct arena *arena, const struct sampling *sampling,
                          const struct event *event, uint32_t cpu, struct perf_event_attr *attr)
{
    if (!perf_is_core_event(event) || (!event->pmu && event->attr.type != PERF_TYPE_RAW) ||
        !pmus_hybrid(sampling->pmus))
        return NULL;
    return cores_bind(arena, pmus_core_of(sampling->pmus, cpuset_of(arena, cpu)), event, attr);
}

int sampling_open(struct perf_event_attr attr, struct perf_target target, int ring_fd, uint64_t *id)
{
    attr.disabled = 1;

    int fd = perf_open(&attr, target, -1);
    if (fd >= 0 && (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) != 0 ||
                    ioctl(fd, PERF_EVENT_IOC_ID, id) != 0 ||
                    (!attr.enable_on_exec && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) != 0)))
        fd_close(&fd);
    return fd;
}

uint64_t sampling_lost(int fd)
{
    uint64_t value_and_lost[2] = {0};

    return read(fd, value_and_lost, sizeof value_and_lost) > 0 ? value_and_lost[1] : 0;
}

bool sampling_counts_losses(const struct perf_event_attr *attr)
{
    return attr->read_format & FORMAT_LOST;
}
