#include "profile/profile.h"

#include <inttypes.h>
#include <sys/param.h>

#include "perf/event.h"
#include "profile/debuginfod.h"
#include "profile/libdw.h"

enum {
    DEEPEST = 512
};

static bool is_wanted(const struct profile_options *options, const struct perf_record *sample)
{
    const struct recorded_stream *stream = sample->stream;

    return (!options->workload ||
            (stream->workload && same(options->workload, stream->workload))) &&
           (!options->event || same(options->event, stream->event)) &&
           (!options->cpus.count || cpuset_has(options->cpus, sample->cpu));
}

static struct channel *channel_of(struct profile *p, const struct recorded_stream *stream)
{
    while (p->count <= stream->index)
        APPEND(&p->arena, p->channels, p->count, NULL);
    if (!p->channels[stream->index])
        p->channels[stream->index] = arena_copy(
            &p->arena,
            &(struct channel){stream->workload, stream->event,
                              .is_time = event_is_clock(&stream->attr),
                              .user_only = stream->attr.exclude_kernel &&
                                           !(stream->workload && has_suffix(stream->event, ":u"))},
            1, sizeof(struct channel));
    return p->channels[stream->index];
}

/* A return address may belong to the next line or function, so it is moved back. */
static size_t sites_of_stack(struct profile *p, const struct perf_record *sample, bool in_kernel,
                             const struct space *user, struct site **sites)
{
    const struct space *space = in_kernel ? NULL : user;
    uint64_t addresses[DEEPEST / 2];
    size_t count = 0;
    bool first = true;

    for (uint64_t i = 0; i < sample->chain_length && count < DEEPEST / 2; i++) {
        const uint64_t address = sample->chain[i];

        /* Where the CPU has kept the calls, they stand for the rest of user mode. */
        if (sample->call_count && space && !first)
            break;
        if (address >= (uint64_t)PERF_CONTEXT_MAX)
            space = address == (uint64_t)PERF_CONTEXT_USER ? user : NULL;
        else
            sites[count++] = spaces_site(&p->spaces, space, address - !first);
        first = address >= (uint64_t)PERF_CONTEXT_MAX;
    }
    for (uint64_t i = 0; i < sample->call_count && count < DEEPEST - 1; i++) {
        count += !count;
        sites[count++] = spaces_site(&p->spaces, user, sample->calls[i].from);
    }
    if (!sample->call_count && sample->registers && sample->stack_bytes && (count || !in_kernel)) {
        const size_t found =
            unwind(&p->unwinder, &p->objects, user, sample, addresses, COUNT_OF(addresses));

        for (size_t i = 0; i < found; i++)
            sites[count++] = spaces_site(&p->spaces, user, addresses[i]);
    }
    return count;
}

/* Innermost first. */
static size_t sites_of(struct profile *p, const struct perf_record *sample, bool in_kernel,
                       struct site **sites)
{
    const struct space *user = spaces_of(&p->spaces, sample->pid);
    const size_t count = p->options.stacks ? sites_of_stack(p, sample, in_kernel, user, sites) : 0;

    /* A precise sample's own address is better than its chain's. */
    sites[0] = spaces_site(&p->spaces, in_kernel ? NULL : user, sample->address);
    return count ? count : 1;
}

static void take_sample(struct profile *p, const struct perf_record *sample)
{
    const bool in_kernel = (sample->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    const struct amount amount = {1, sample->amount};
    struct channel *channel = channel_of(p, sample->stream);
    struct site *sites[DEEPEST];
    const struct stack *stack = NULL;

    p->overflowed = amount.weight > UINT64_MAX - channel->total.weight;
    if (p->overflowed)
        return;
    for (size_t i = sites_of(p, sample, in_kernel, sites); i--;) {
        void **place =
            map_pointer(&p->arena, &p->stacks, NUMBER_KEY((uintptr_t)stack, (uintptr_t)sites[i]));

        stack = *place ? *place
                       : (*place = arena_copy(&p->arena, &(struct stack){sites[i], stack}, 1,
                                              sizeof *stack));
    }

    void **place =
        map_pointer(&p->arena, &p->bins, NUMBER_KEY((uintptr_t)channel, (uintptr_t)stack));
    if (!*place) {
        *place = arena_copy(&p->arena, &(struct bin){.stack = stack}, 1, sizeof(struct bin));
        APPEND(&p->arena, channel->bins, channel->count, *place);
    }
    amount_add(&((struct bin *)*place)->amount, amount);
    amount_add(&channel->total, amount);
    amount_add(&channel->unresolved[sites[0]->cause], amount);
    if (in_kernel)
        amount_add(&channel->in_kernel, amount);
}

static void take(void *context, const struct perf_record *record)
{
    struct profile *p = context;

    if (record->type != PERF_RECORD_SAMPLE)
        spaces_follow(&p->spaces, record);
    else if (!p->overflowed && is_wanted(&p->options, record))
        take_sample(p, record);
    p->lost += record->type == PERF_RECORD_LOST ? record->amount : 0;
    p->lost_samples += record->type == PERF_RECORD_LOST_SAMPLES ? record->amount : 0;
    p->has_loss |= record->type == PERF_RECORD_LOST || p->lost_samples;
    p->throttled += record->type == PERF_RECORD_THROTTLE;
}

bool profile_available(struct error *err)
{
    return libdw_load(err);
}

struct profile *profile_new(const char *name, struct profile_options options, struct error *err)
{
    struct arena arena = {0};

    if (!debuginfod_allow(options.debuginfod, err) || !libdw_load(err))
        return NULL;

    struct profile *p = NEW(&arena, struct profile);
    *p = (struct profile){
        arena,
        options,
        {&p->arena, name, .index.arena = &p->arena, .queue = {&p->reader.index, p, .take = take}},
        {&p->arena, &p->reader.index, options.sysroot, options.kallsyms,
         .fetches = options.debuginfod},
        .spaces = {.objects = &p->objects},
    };
    return p;
}

void profile_free(struct profile *p)
{
    if (!p)
        return;

    struct arena arena = p->arena;
    unwinder_close(&p->unwinder);
    objects_close(&p->objects);
    perfdata_reader_free(&p->reader);
    arena_free(&arena);
}

bool profile_read(struct profile *p, int fd, struct error *err)
{
    return perfdata_read_all(&p->reader, fd, err) &&
           (!p->overflowed || FAIL(err, STATUS_BAD_DATA,
                                   "%s: it is damaged, since its samples' periods add up to over "
                                   "2^64. Only what comes before is read",
                                   p->reader.name));
}

static struct amount amount_since(struct amount now, struct amount before)
{
    return (struct amount){now.samples - before.samples, now.weight - before.weight};
}

static struct channel *channel_since_mark(struct arena *arena, const struct channel *channel)
{
    struct channel *since = arena_copy(arena, channel, 1, sizeof *channel);
    const struct channel *marked = channel->marked;

    if (!marked)
        return since;
    since->total = amount_since(channel->total, marked->total);
    since->in_kernel = amount_since(channel->in_kernel, marked->in_kernel);
    for (enum cause cause = 0; cause < CAUSES; cause++)
        since->unresolved[cause] =
            amount_since(channel->unresolved[cause], marked->unresolved[cause]);
    since->bins = NEW_ARRAY(arena, struct bin *, channel->count);
    for (size_t i = 0; i < channel->count; i++) {
        const struct bin *bin = channel->bins[i];

        since->bins[i] = NEW(arena, struct bin);
        *since->bins[i] =
            (struct bin){bin->stack, .amount = amount_since(bin->amount, bin->marked)};
    }
    return since;
}

const struct profile *profile_since_mark(struct arena *arena, const struct profile *p)
{
    struct profile *since = arena_copy(arena, p, 1, sizeof *p);

    since->channels = NEW_ARRAY(arena, struct channel *, p->count);
    for (size_t c = 0; c < p->count; c++)
        since->channels[c] = p->channels[c] ? channel_since_mark(arena, p->channels[c]) : NULL;
    return since;
}

void profile_mark(struct profile *p)
{
    for (size_t c = 0; c < p->count; c++) {
        struct channel *channel = p->channels[c];

        if (!channel)
            continue;
        if (!channel->marked)
            channel->marked = NEW(&p->arena, struct channel);
        *channel->marked = *channel;
        for (size_t i = 0; i < channel->count; i++)
            channel->bins[i]->marked = channel->bins[i]->amount;
    }
}

const char *profile_loss(struct arena *arena, const struct profile *p)
{
    const uint64_t lost = MAX(p->lost, p->lost_samples);

    if (!p->has_loss)
        return NULL;
    return arena_printf(arena, "%s were lost while recording, so shares may be wrong",
                        lost ? arena_printf(arena, "%" PRIu64 " records", lost)
                             : "an unknown number of records");
}

struct warnings profile_warnings(struct arena *arena, const struct profile *p)
{
    struct warnings warnings = {0};

    warnings_merge(arena, &warnings, p->objects.warnings);
    if (p->has_loss)
        warnings_add(arena, &warnings, WARN_SAMPLES_LOST, "%s", profile_loss(arena, p));
    if (p->throttled)
        warnings_add(arena, &warnings, WARN_THROTTLED,
                     "the kernel throttled the sampling %" PRIu64 " times", p->throttled);
    if (p->reader.flaw)
        warnings_add(arena, &warnings, WARN_TORN, "%s", p->reader.flaw);
    if (p->reader.has_trace)
        warnings_add(arena, &warnings, WARN_UNKNOWN_RECORDS,
                     "it has a hardware trace too, which is not decoded. Only its ordinary samples "
                     "are shown");
    if (p->reader.unknown)
        warnings_add(arena, &warnings, WARN_UNKNOWN_RECORDS,
                     "records of unknown kinds were skipped: %" PRIu64, p->reader.unknown);
    return warnings;
}

const char *channel_title(struct arena *arena, const struct channel *channel)
{
    return channel->workload ? arena_printf(arena, "%s, %s", channel->workload, channel->event)
                             : channel->event;
}

struct amount channel_unresolved(const struct channel *channel)
{
    struct amount sum = {0};

    for (enum cause cause = CAUSE_NO_MAPPING; cause < CAUSES; cause++)
        amount_add(&sum, channel->unresolved[cause]);
    return sum;
}

struct frames stack_frames(struct arena *arena, const struct stack *stack)
{
    struct frames frames = {0};

    for (; stack; stack = stack->caller) {
        site_frames(stack->site);
        for (size_t i = 0, count = frames.count; i < stack->site->depth; i++) {
            APPEND(arena, frames.sites, count, stack->site);
            APPEND(arena, frames.at, frames.count, &stack->site->frames[i]);
        }
    }
    return frames;
}
