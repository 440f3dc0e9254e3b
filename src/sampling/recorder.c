#include "sampling/recorder.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/thread.h"
#include "machine/affinity.h"
#include "record/perfdata_out.h"
#include "sampling/exit_watch.h"
#include "sampling/ring.h"

#define FLUSH_PERIOD_MS 100
#define LONGEST_STALL (3 * SECOND)

struct sampler {
    struct recorder *recorder;
    struct sampler *next;
    _Atomic int64_t from_ns, until_ns;
    uint64_t last_pass; /* that may still find records of it; under the lock */
    size_t count;
    int fds[];
};

/* Every life has events with new IDs, and a file's are fixed at its start. So each is rewritten. */
struct origin {
    uint64_t id;
    const struct sampler *sampler;
    size_t stream;
};

struct recorder {
    const struct plan *plan;
    struct perfdata_writer writer;
    struct sampled_event *sampled;
    size_t events; /* for each workload */
    struct warnings notes;
    struct cpuset cpus;
    struct ring *rings;    /* for each of those */
    struct pollfd *polled; /* the rings, then the bell */
    pthread_t thread;
    bool begun;
    atomic_bool ending;
    atomic_int failure; /* an errno */
    _Atomic uint64_t passes;

    pthread_mutex_t lock; /* over the rest */
    struct arena arena;
    struct sampler *samplers;
    struct origin *origins; /* by ID, as the kernel counts those up */
    size_t origin_count;
    struct buffer pending;
    struct sample_totals totals;
    uint64_t lost_by_count; /* since the totals were taken */
    int64_t loss_unwritten; /* ever: lost by the events' counts, less what LOST records tell */
    bool *unexplained;      /* for each ring: it was full, and no LOST record has come since */
    bool overflowed;        /* ever, without such a record */
};

static bool add_streams(struct recorder *r, struct error *err)
{
    const struct plan *plan = r->plan;
    const bool system = plan->system.events.count > 0;
    struct perfdata_stream *streams = NULL;

    if (!sampling_probe(&r->arena, &plan->sampling,
                        system ? CPU_TARGET(plan->system.cpus.at[0]) : THREAD_TARGET(0),
                        &r->sampled, &r->events, &r->notes, err))
        return false;
    for (size_t i = 0; i < (plan->count + system) * r->events; i++) {
        const size_t index = i / r->events;
        struct perf_event_attr attr = r->sampled[i % r->events].attr;

        attr.pinned &= !plan->counting.exclusive;
        attr.inherit = index < plan->count && !plan->counting.no_descendants;
        attr.enable_on_exec = index < plan->count && workload_is_child(&plan->workloads[index]);
        APPEND(&r->arena, streams, r->writer.count,
               {arena_printf(&r->arena, "%.200s/%.200s/",
                             index < plan->count ? plan->workloads[index].name : "system",
                             r->sampled[i % r->events].event->name),
                attr});
    }
    r->writer.streams = streams;
    return true;
}

static void close_rings(struct recorder *r)
{
    while (r->cpus.count)
        ring_close(&r->rings[--r->cpus.count]);
}

/* On every CPU, since a workload may move itself; and as large as this user may lock. */
static bool map_rings(struct recorder *r)
{
    const struct cpuset cpus = cpus_online(&r->arena);
    const struct perf_event_attr carrier = ring_carrier();

    r->cpus.at = cpus.at;
    r->rings = NEW_ARRAY(&r->arena, struct ring, cpus.count);
    r->unexplained = NEW_ARRAY(&r->arena, bool, cpus.count);
    r->polled = NEW_ARRAY(&r->arena, struct pollfd, cpus.count + 1);
    for (size_t bytes = r->plan->sampling.call_graph == CALLS_DWARF ? 8 << 20 : 1 << 20;
         bytes >= 64 << 10; bytes /= 2) {
        close_rings(r);
        for (size_t i = 0; i < cpus.count &&
                           ring_open(&r->rings[i], &carrier, THREAD_ON_CPU(0, cpus.at[i]), bytes);
             i++)
            r->polled[r->cpus.count++] = (struct pollfd){.fd = r->rings[i].fd, .events = POLLIN};
        if (r->cpus.count == cpus.count)
            return true;
    }
    close_rings(r);
    return false;
}

/* The workloads' exit watches need locked memory too, so stand-ins keep their share meanwhile. */
static bool add_rings(struct recorder *r, struct error *err)
{
    enum {
        MOST_KEPT = 256
    };
    struct ring kept[MOST_KEPT];
    const size_t wanted =
        MIN(r->plan->queue ? r->plan->cpus.lane_count : r->plan->count, MOST_KEPT);
    size_t count = 0;

    while (count < wanted && exit_watch_open(&kept[count], 0))
        count++;

    const bool mapped = map_rings(r);
    while (count)
        ring_close(&kept[--count]);
    return mapped || map_rings(r) ||
           FAIL(err, STATUS_FAILED,
                "cannot get a buffer for samples: %s. Raise ulimit -l, or "
                "kernel.perf_event_mlock_kb",
                strerror(errno));
}

struct warnings recorder_notes(const struct recorder *r)
{
    return r->notes;
}

struct recorder *recorder_open(const struct plan *plan, int fd, bool piped, struct error *err)
{
    struct recorder *r = memory_checked(malloc(sizeof *r));
    struct error unused;

    *r = (struct recorder){
        .plan = plan, .writer = {.fd = fd, .piped = piped}, .lock = PTHREAD_MUTEX_INITIALIZER};
    buffer_begin(&r->pending);
    if (!add_streams(r, err) || !add_rings(r, err)) {
        recorder_close(r, &unused);
        return NULL;
    }
    perfdata_describe_kernel(r->pending.stream);
    return r;
}

/* Code that keeps no frame pointer leaves a chain that ends at once, or goes astray. */
static void judge_stack(struct sample_totals *totals, const uint64_t *chain)
{
    uint64_t first = 1;

    while (first <= chain[0] && chain[first] != (uint64_t)PERF_CONTEXT_USER)
        first++;
    totals->stacks += first < chain[0];
    totals->broken_stacks +=
        first < chain[0] &&
        (chain[0] - first < 2 || chain[first + 2] < 0x10000 || chain[first + 2] >> 48);
}

static int by_id(const void *id, const void *origin)
{
    const uint64_t left = *(const uint64_t *)id;
    const uint64_t right = ((const struct origin *)origin)->id;

    return (left > right) - (left < right);
}

/*
 * A sample's words are its header, ID, address, task, time, CPU, perhaps its period, and its chain.
 */
static bool admit(struct recorder *r, uint64_t *words, const struct perf_event_header *header)
{
    uint64_t *id =
        &words[header->type == PERF_RECORD_SAMPLE ? 1 : header->size / sizeof *words - 1];
    const struct origin *origin =
        r->origins ? bsearch(id, r->origins, r->origin_count, sizeof *origin, by_id) : NULL;

    if (!origin)
        return false;
    *id = origin->stream + 1;
    if (header->type == PERF_RECORD_LOST) {
        words[1] = *id;
        r->totals.lost += words[2];
        r->loss_unwritten -= (int64_t)words[2];
    } else if (header->type == PERF_RECORD_THROTTLE || header->type == PERF_RECORD_UNTHROTTLE) {
        words[2] = words[3] = *id;
        r->totals.throttled += header->type == PERF_RECORD_THROTTLE;
    } else if (header->type == PERF_RECORD_SAMPLE) {
        if ((int64_t)words[4] < origin->sampler->from_ns ||
            (int64_t)words[4] > origin->sampler->until_ns)
            return false;
        r->totals.samples++;
        if (r->plan->sampling.call_graph == CALLS_FRAME_POINTERS)
            judge_stack(&r->totals, &words[r->plan->sampling.period ? 6 : 7]);
    }
    return true;
}

static void empty_ring(struct recorder *r, struct ring *ring, FILE *out)
{
    static union {
        struct perf_event_header header;
        uint64_t words[(UINT16_MAX + 1) / sizeof(uint64_t)];
    } record;

    for (size_t taken = 0; taken < ring->size && ring_take(ring, &record, sizeof record);
         taken += record.header.size) {
        pthread_mutex_lock(&r->lock);

        const bool kept = admit(r, record.words, &record.header);
        bool *unexplained = &r->unexplained[ring - r->rings];
        if (!sampling_counts_losses(&r->writer.streams[0].attr))
            *unexplained = record.header.type != PERF_RECORD_LOST &&
                           (*unexplained || ring_was_full(ring, record.header.size));
        pthread_mutex_unlock(&r->lock);
        if (kept)
            fwrite(&record, record.header.size, 1, out);
    }
}

static void forget_samplers(struct recorder *r, uint64_t before_pass)
{
    size_t kept = 0;

    for (size_t i = 0; i < r->origin_count; i++)
        if (r->origins[i].sampler->last_pass >= before_pass)
            r->origins[kept++] = r->origins[i];
    r->origin_count = kept;
    for (struct sampler **link = &r->samplers, *sampler; (sampler = *link);) {
        if (sampler->last_pass >= before_pass) {
            link = &sampler->next;
        } else {
            *link = sampler->next;
            free(sampler);
        }
    }
}

/* The kernel tells of a loss only with the next record that fits, and at the end there is none. */
static void write_last_loss(struct recorder *r, FILE *out)
{
    pthread_mutex_lock(&r->lock);
    if (r->loss_unwritten > 0 || r->overflowed)
        perfdata_describe_loss(out, (uint64_t)MAX(r->loss_unwritten, 0));
    pthread_mutex_unlock(&r->lock);
}

static void pass(struct recorder *r, struct buffer *round, bool last)
{
    buffer_clear(round);
    pthread_mutex_lock(&r->lock);
    buffer_end(&r->pending);
    fwrite(r->pending.bytes, 1, r->pending.size, round->stream);
    buffer_clear(&r->pending);
    forget_samplers(r, r->passes);
    pthread_mutex_unlock(&r->lock);

    for (size_t i = 0; i < r->cpus.count; i++)
        empty_ring(r, &r->rings[i], round->stream);
    if (last)
        write_last_loss(r, round->stream);
    /* Also when empty: a reader holds a round back until it has seen the next. */
    perfdata_end_round(round->stream);
    buffer_end(round);
    if (!r->failure && !perfdata_append(&r->writer, round->bytes, round->size))
        r->failure = errno;
    r->passes++;
}

static void free_round(void *round)
{
    buffer_free(round);
}

static void *record(void *argument)
{
    struct recorder *r = argument;
    struct buffer round;
    eventfd_t rung;

    buffer_begin(&round);
    pthread_cleanup_push(free_round, &round);
    if (!perfdata_begin(&r->writer))
        r->failure = errno;
    for (bool last = false; !last; pass(r, &round, last)) {
        poll(r->polled, r->cpus.count + 1, r->ending ? 0 : FLUSH_PERIOD_MS);
        eventfd_read(r->polled[r->cpus.count].fd, &rung);
        last = r->ending;
    }
    if (!r->failure && !perfdata_finish(&r->writer))
        r->failure = errno;
    pthread_cleanup_pop(1);
    return NULL;
}

bool recorder_begin(struct recorder *r, struct error *err)
{
    if (r->begun)
        return true;
    r->polled[r->cpus.count] =
        (struct pollfd){.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .events = POLLIN};
    return r->begun = thread_start(&r->thread, record, r, err);
}

struct sample_totals recorder_take_totals(struct recorder *r)
{
    const int64_t deadline_ns = clock_now() + (r->writer.piped ? SECOND : 10 * SECOND);
    /* The pass that is under way may have missed the last records. */
    const uint64_t goal = r->passes + 2;

    while (r->begun && r->passes < goal && clock_now() < deadline_ns) {
        eventfd_write(r->polled[r->cpus.count].fd, 1);
        clock_sleep(100 * MICROSECOND);
    }
    pthread_mutex_lock(&r->lock);

    struct sample_totals totals = r->totals;
    totals.lost = MAX(totals.lost, r->lost_by_count);
    totals.partial |= r->passes < goal;
    for (size_t i = 0; i < r->cpus.count; r->unexplained[i++] = false)
        totals.overflowed |= r->unexplained[i];
    r->overflowed |= totals.overflowed;
    r->totals =
        (struct sample_totals){.partial = r->passes < goal}; /* the rest goes to the next run */
    r->lost_by_count = 0;
    pthread_mutex_unlock(&r->lock);
    return totals;
}

static void await_thread(struct recorder *r)
{
    r->ending = true;
    eventfd_write(r->polled[r->cpus.count].fd, 1);
    for (uint64_t writes = r->writer.writes; !thread_join_within(r->thread, LONGEST_STALL);
         writes = r->writer.writes) {
        if (r->writer.piped && r->writer.writes == writes) {
            pthread_cancel(r->thread);
            pthread_join(r->thread, NULL);
            r->failure = ETIMEDOUT;
            break;
        }
    }
    fd_close(&r->polled[r->cpus.count].fd);
}

bool recorder_close(struct recorder *r, struct error *err)
{
    if (!r)
        return true;
    if (r->begun)
        await_thread(r);

    const bool whole =
        !r->failure || FAIL(err, STATUS_FAILED, "the recording to '%s' is cut short: %s. %s",
                            r->plan->sampling.destination, strerror(r->failure),
                            r->writer.piped ? "Its reader must take it to the end" : "Make room");
    close_rings(r);
    forget_samplers(r, UINT64_MAX);
    free(r->origins);
    buffer_free(&r->pending);
    arena_free(&r->arena);
    free(r);
    return whole;
}

static bool add_event(struct sampler *sampler, size_t stream, struct perf_target target,
                      const struct ring *ring, bool needed, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct recorder *r = sampler->recorder;
    const struct event *event = r->sampled[stream % r->events].event;
    struct perf_event_attr attr = r->writer.streams[stream].attr;
    const char *misfit =
        sampling_bind(&scratch, &r->plan->sampling, event, (uint32_t)target.cpu, &attr);
    uint64_t id;

    if (misfit)
        return !needed || FAIL(err, STATUS_FAILED, "cannot sample '%s': %s", event->name, misfit);

    const int fd = sampling_open(attr, target, ring->fd, &id);

    if (fd < 0)
        return errno == ESRCH || (!needed && errno == ENOENT) ||
               FAIL(err, STATUS_FAILED, "cannot sample it: %s",
                    perf_explain(&scratch, &attr, target, errno).reason);
    sampler->fds[sampler->count++] = fd;
    r->origins = memory_checked(reallocarray(r->origins, r->origin_count + 1, sizeof *r->origins));
    r->origins[r->origin_count++] = (struct origin){id, sampler, stream};
    return true;
}

static void describe_existing(struct recorder *r, size_t index, struct pids tids)
{
    SCOPED_ARENA(scratch);
    const struct pids all = index == r->plan->count ? process_all(&scratch) : (struct pids){0};

    for (size_t i = 0; i < all.count; i++)
        perfdata_describe_process(r->pending.stream, all.at[i]);
    if (index < r->plan->count && !workload_is_child(&r->plan->workloads[index]))
        for (size_t i = 0; i < tids.count; i++)
            if (process_of_thread(tids.at[i]) == tids.at[i])
                perfdata_describe_process(r->pending.stream, tids.at[i]);
}

struct sampler *sampler_open(struct recorder *r, size_t index, struct pids tids, struct cpuset cpus,
                             struct error *err)
{
    /* A workload may move itself, so it is sampled wherever its events are to be had. */
    const struct cpuset reach = index == r->plan->count ? cpus : r->cpus;
    bool ok = true;

    pthread_mutex_lock(&r->lock);

    struct sampler *sampler = memory_checked(
        malloc(sizeof *sampler + r->cpus.count * tids.count * r->events * sizeof(int)));
    *sampler = (struct sampler){r, r->samplers, NEVER, NEVER, .last_pass = UINT64_MAX};
    r->samplers = sampler;
    for (size_t c = 0; c < r->cpus.count; c++) {
        if (!cpuset_has(reach, r->cpus.at[c]))
            continue;
        for (size_t i = 0; ok && i < tids.count * r->events; i++)
            ok = add_event(sampler, index * r->events + i % r->events,
                           THREAD_ON_CPU(tids.at[i / r->events], r->cpus.at[c]), &r->rings[c],
                           cpuset_has(cpus, r->cpus.at[c]), err);
    }
    describe_existing(r, index, tids);
    pthread_mutex_unlock(&r->lock);
    if (!ok)
        sampler_close(sampler);
    return ok ? sampler : NULL;
}

void sampler_open_window(struct sampler *sampler, int64_t at_ns)
{
    if (sampler && sampler->from_ns == NEVER)
        sampler->from_ns = at_ns;
}

void sampler_close_window(struct sampler *sampler, int64_t at_ns)
{
    if (sampler && sampler->until_ns == NEVER)
        sampler->until_ns = at_ns;
}

void sampler_close(struct sampler *sampler)
{
    if (!sampler)
        return;

    struct recorder *r = sampler->recorder;
    uint64_t lost = 0;
    for (; sampler->count; fd_close(&sampler->fds[sampler->count]))
        lost += sampling_lost(sampler->fds[--sampler->count]);
    pthread_mutex_lock(&r->lock);
    r->lost_by_count += lost;
    r->loss_unwritten += (int64_t)lost;
    sampler->last_pass = r->passes + 1; /* the one under way may have passed its rings */
    pthread_mutex_unlock(&r->lock);
}
