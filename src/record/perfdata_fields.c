#include "record/perfdata_fields.h"

#include <sys/param.h>

#include "perf/abi.h"

#define TRAILER_FIELDS                                                             \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
     PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

struct cursor {
    const uint64_t *next, *end;
    bool overrun;
};

static const uint64_t *take_words(struct cursor *c, uint64_t count)
{
    const uint64_t *words = c->next;

    c->overrun |= count > (uint64_t)(c->end - c->next);
    c->next = c->overrun ? c->end : c->next + count;
    return words;
}

static uint64_t take_if(struct cursor *c, uint64_t present, uint64_t absent)
{
    const uint64_t *word = present ? take_words(c, 1) : NULL;

    return word && !c->overrun ? *word : absent;
}

static void take_halves(struct cursor *c, uint64_t present, uint32_t *first, uint32_t *second)
{
    const uint64_t word = take_if(c, present, UINT64_MAX);
    uint32_t halves[2];

    memcpy(halves, &word, sizeof word);
    *first = halves[0];
    *second = halves[1];
}

/* Newer than the oldest headers that this is built with. */
enum {
    BRANCH_HW_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19
};

static uint64_t fields_in(uint64_t type, uint64_t mask)
{
    return (uint64_t)__builtin_popcountll(type & mask);
}

/* With several events, perf makes sure that the ID is at the same place for all. */
static const struct recorded_stream *stream_of(struct perfdata_index *index, struct cursor c,
                                               bool is_sample)
{
    const uint64_t type = index->streams[0]->attr.sample_type;
    const uint64_t words = (uint64_t)(c.end - c.next);
    const uint64_t skipped = type & PERF_SAMPLE_IDENTIFIER ? 0
                             : is_sample ? fields_in(type, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                               PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
                                         : fields_in(type, PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);

    if (index->stream_count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) ||
        skipped >= words)
        return index->streams[0];

    const struct recorded_stream *stream = map_find_pointer(
        &index->ids, NUMBER_KEY(c.next[is_sample ? skipped : words - 1 - skipped]));
    return stream || is_sample ? stream : index->streams[0];
}

static void decode_counts(struct cursor *c, uint64_t format, struct sampled_counts *counts)
{
    const uint32_t times = (uint32_t)fields_in(format, PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                           PERF_FORMAT_TOTAL_TIME_RUNNING);
    const uint32_t own_times = format & PERF_FORMAT_GROUP ? 0 : times;

    counts->count = take_if(c, format & PERF_FORMAT_GROUP, 1);
    take_words(c, times - own_times);
    counts->stride = 1 + own_times + (uint32_t)fields_in(format, PERF_FORMAT_ID | FORMAT_LOST);
    counts->id_offset = format & PERF_FORMAT_ID ? 1 + own_times : 0;
    counts->values = take_words(c, MIN(counts->count, UINT32_MAX) * counts->stride);
}

static void decode_branches(struct cursor *c, uint64_t type, struct perf_record *record)
{
    const uint64_t claimed = take_if(c, true, 0);
    const uint64_t count = MIN(claimed, UINT32_MAX);

    take_if(c, type & BRANCH_HW_INDEX, 0);
    record->calls = (const void *)take_words(c, count * (sizeof *record->calls / sizeof(uint64_t)));
    record->call_count = type & PERF_SAMPLE_BRANCH_CALL_STACK ? count : 0;
    take_words(c, type & BRANCH_COUNTERS ? count : 0);
}

static void decode_stacks(struct cursor *c, const struct perf_event_attr *attr,
                          struct perf_record *record)
{
    const uint64_t type = attr->sample_type;
    uint32_t raw_bytes, unused;

    if (type & PERF_SAMPLE_READ)
        decode_counts(c, attr->read_format, &record->counts);
    record->chain_length = take_if(c, type & PERF_SAMPLE_CALLCHAIN, 0);
    record->chain = take_words(c, record->chain_length);
    take_halves(c, type & PERF_SAMPLE_RAW, &raw_bytes, &unused);
    take_words(c, type & PERF_SAMPLE_RAW ? ((uint64_t)raw_bytes + 3) / 8 : 0);
    if (type & PERF_SAMPLE_BRANCH_STACK)
        decode_branches(c, attr->branch_sample_type, record);

    const uint64_t abi = take_if(c, type & PERF_SAMPLE_REGS_USER, 0);
    const uint64_t *registers =
        take_words(c, abi ? fields_in(attr->sample_regs_user, UINT64_MAX) : 0);
    const uint64_t room = take_if(c, type & PERF_SAMPLE_STACK_USER, 0);
    record->registers = abi == PERF_SAMPLE_REGS_ABI_64 ? registers : NULL;
    record->stack = (const char *)take_words(c, room / 8);
    record->stack_bytes = take_if(c, room, 0);
    c->overrun |= record->stack_bytes > room / 8 * 8;
}

static void decode_sample(struct cursor *c, const struct perf_event_attr *attr,
                          struct perf_record *record)
{
    const uint64_t type = attr->sample_type;
    uint32_t unused;

    take_if(c, type & PERF_SAMPLE_IDENTIFIER, 0);
    record->address = take_if(c, type & PERF_SAMPLE_IP, 0);
    take_halves(c, type & PERF_SAMPLE_TID, &record->pid, &record->tid);
    record->time_ns = take_if(c, type & PERF_SAMPLE_TIME, 0);
    take_words(c, fields_in(type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
    take_halves(c, type & PERF_SAMPLE_CPU, &record->cpu, &unused);
    record->amount = take_if(c, type & PERF_SAMPLE_PERIOD, attr->freq ? 1 : attr->sample_period);
    decode_stacks(c, attr, record);
}

static void cut_trailer(struct cursor *c, const struct perf_event_attr *attr,
                        struct perf_record *record)
{
    const uint64_t words = attr->sample_id_all ? fields_in(attr->sample_type, TRAILER_FIELDS) : 0;

    if (!words || (c->overrun = words > (uint64_t)(c->end - c->next)))
        return;
    c->end -= words;
    if (attr->sample_type & PERF_SAMPLE_TIME)
        record->time_ns = c->end[fields_in(attr->sample_type, PERF_SAMPLE_TID)];
}

static void take_name(struct cursor *c, struct perf_record *record)
{
    record->name = (const char *)c->next;
    c->overrun |= !memchr(c->next, '\0', (size_t)(c->end - c->next) * sizeof *c->next);
}

static void decode_mapping(struct cursor *c, struct perf_record *record)
{
    take_halves(c, true, &record->pid, &record->tid);
    record->address = take_if(c, true, 0);
    record->amount = take_if(c, true, 0);
    record->offset = take_if(c, true, 0);

    const uint8_t *identity =
        (const uint8_t *)take_words(c, record->type == PERF_RECORD_MMAP2 ? 4 : 0);
    take_name(c, record);
    if (c->overrun)
        return;
    if (record->type == PERF_RECORD_MMAP2 && record->misc & MISC_MMAP_BUILD_ID) {
        record->build_id.size = identity[0] <= sizeof record->build_id.bytes ? identity[0] : 0;
        memcpy(record->build_id.bytes, identity + 4, record->build_id.size);
    }
}

struct build_id perfdata_listed_build_id(struct perfdata_index *index, const char *path)
{
    const struct build_id *listed = *map_pointer(index->arena, &index->build_ids, text_key(path));

    return listed ? *listed : (struct build_id){0};
}

bool perfdata_decode(struct perfdata_index *index, const struct perf_event_header *header,
                     struct perf_record *record)
{
    const uint64_t *words = (const uint64_t *)header;
    struct cursor c = {words + 1, words + header->size / sizeof *words, false};
    uint32_t unused;

    *record = (struct perf_record){.type = header->type, .misc = header->misc, .cpu = UINT32_MAX};
    record->stream =
        index->stream_count ? stream_of(index, c, header->type == PERF_RECORD_SAMPLE) : NULL;
    if (!record->stream)
        return false;
    if (header->type != PERF_RECORD_SAMPLE)
        cut_trailer(&c, &record->stream->attr, record);

    switch (header->type) {
    case PERF_RECORD_SAMPLE:
        decode_sample(&c, &record->stream->attr, record);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        decode_mapping(&c, record);
        break;
    case PERF_RECORD_COMM:
        take_halves(&c, true, &record->pid, &record->tid);
        take_name(&c, record);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        take_halves(&c, true, &record->pid, &record->parent);
        take_halves(&c, true, &record->tid, &unused);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        take_words(&c, header->type == PERF_RECORD_LOST);
        record->amount = take_if(&c, true, 0);
        break;
    default:
        break;
    }
    return !c.overrun;
}
