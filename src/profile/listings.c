/* The views that are a line for each thing: folded stacks, addresses, and records. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "profile/views.h"

static const char *field(struct arena *arena, const char *text)
{
    return strings_join(arena, strings_split(arena, utf8_printable(arena, text), ';'), ":");
}

static void fold(FILE *out, const struct channel *channel, const struct branch *branch,
                 const char *path)
{
    SCOPED_ARENA(scratch);

    if (branch->self.samples)
        fprintf(out, "%s %" PRIu64 "\n", path, channel_samples(channel, branch->self));
    for (size_t i = 0; i < branch->count; i++)
        fold(out, channel, branch->branches[i],
             arena_printf(&scratch, "%s;%s", path,
                          field(&scratch, branch->branches[i]->function->name)));
}

void view_folded(FILE *out, const struct profile *profile)
{
    for (size_t c = 0; c < profile->count; c++) {
        SCOPED_ARENA(scratch);
        const struct channel *channel = profile->channels[c];

        if (channel)
            fold(out, channel, tree_of_calls(&scratch, channel),
                 field(&scratch, channel->workload ? arena_printf(&scratch, "%s/%s",
                                                                  channel->workload, channel->event)
                                                   : channel->event));
    }
}

static int by_place(const void *left, const void *right)
{
    const struct site *a = (*(const struct bin *const *)left)->stack->site;
    const struct site *b = (*(const struct bin *const *)right)->stack->site;

    return a->object != b->object ? strcmp(a->object->path, b->object->path)
                                  : (a->address > b->address) - (a->address < b->address);
}

static void print_pc(FILE *out, const struct channel *channel, const struct bin *bin)
{
    SCOPED_ARENA(scratch);
    struct site *site = bin->stack->site;

    site_frames(site);
    fprintf(out,
            "%s\t%s\t%" PRIu64 "\t%s\t0x%" PRIx64 "\t%s\t0x%" PRIx64 "\t0x%" PRIx64 "\t%s:%" PRIu32
            "\n",
            channel->workload ? field(&scratch, channel->workload) : "-",
            field(&scratch, channel->event), bin->amount.samples,
            utf8_printable(&scratch, *site->object->path ? site->object->path : site->object->name),
            site->address, utf8_printable(&scratch, site->function->name), site->function->start,
            site->function->end,
            site->frames->file ? utf8_printable(&scratch, site->frames->file) : "??",
            site->frames->line);
}

void view_pcs(FILE *out, const struct profile *profile)
{
    fputs("workload\tevent\tsamples\tobject\taddress\tfunction\tstart\tend\tsource\n", out);
    for (size_t c = 0; c < profile->count; c++) {
        const struct channel *channel = profile->channels[c];

        if (channel)
            qsort(channel->bins, channel->count, sizeof(struct bin *), by_place);
        if (channel)
            for (size_t i = 0; i < channel->count; i++)
                print_pc(out, channel, channel->bins[i]);
    }
}

static void dump_sample(FILE *out, struct arena *arena, const struct perf_record *r)
{
    fprintf(out, " cpu=%d mode=%s workload=%s event=%s address=0x%" PRIx64 " period=%" PRIu64,
            (int)r->cpu,
            (r->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER ? "user" : "kernel",
            r->stream->workload ? field(arena, r->stream->workload) : "-",
            field(arena, r->stream->event), r->address, r->amount);
    for (uint64_t i = 0; i < r->chain_length; i++)
        fprintf(out, "%s0x%" PRIx64, i ? "," : " chain=", r->chain[i]);
}

void view_dump(void *out, const struct perf_record *r)
{
    static const char *const names[] = {NULL,         "MMAP", "LOST", "COMM",   "EXIT", "THROTTLE",
                                        "UNTHROTTLE", "FORK", "READ", "SAMPLE", "MMAP2"};
    SCOPED_ARENA(scratch);

    fprintf(out, "%" PRIu64 " %s pid=%d tid=%d", r->time_ns,
            r->type < COUNT_OF(names) ? names[r->type]
                                      : arena_printf(&scratch, "TYPE%" PRIu32, r->type),
            (int)r->pid, (int)r->tid);
    if (r->type == PERF_RECORD_SAMPLE)
        dump_sample(out, &scratch, r);
    else if (r->type == PERF_RECORD_MMAP || r->type == PERF_RECORD_MMAP2)
        fprintf(out, " start=0x%" PRIx64 " length=0x%" PRIx64 " offset=0x%" PRIx64, r->address,
                r->amount, r->offset);
    else if (r->type == PERF_RECORD_FORK || r->type == PERF_RECORD_EXIT)
        fprintf(out, " parent=%d", (int)r->parent);
    else if (r->amount)
        fprintf(out, " lost=%" PRIu64, r->amount);
    for (size_t i = 0; i < r->build_id.size; i++)
        fprintf(out, "%s%02x", i ? "" : " build_id=", r->build_id.bytes[i]);
    fprintf(out, "%s%s\n", r->name ? " name=" : "",
            r->name ? utf8_printable(&scratch, r->name) : "");
}
