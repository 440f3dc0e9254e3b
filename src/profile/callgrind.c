/* For KCachegrind. Each channel is an event, and costs are samples. */
#include <ctype.h>
#include <inttypes.h>

#include "base/utf8.h"
#include "profile/views.h"

/* The cost of one frame itself, or of one call that it makes. */
struct cost {
    const struct frame *frame;
    const struct site *site;
    const struct function *callee; /* or NULL */
    const struct bin *counted;     /* so that recursion counts once */
    uint64_t calls;
    uint64_t samples[];
};

struct costs {
    struct arena arena;
    struct map known;
    struct cost **at;
    size_t count;
};

static void add_bin(struct costs *costs, const struct bin *bin, const struct profile *profile,
                    size_t channel)
{
    SCOPED_ARENA(scratch);
    const uint64_t samples = channel_samples(profile->channels[channel], bin->amount);
    const struct frames frames = stack_frames(&scratch, bin->stack);

    for (size_t i = 0; i < frames.count; i++) {
        const struct function *callee = i ? frames.at[i - 1]->function : NULL;
        void **place = map_pointer(&costs->arena, &costs->known,
                                   NUMBER_KEY((uintptr_t)frames.at[i], (uintptr_t)callee));
        struct cost *cost = *place;

        if (!cost) {
            cost = *place =
                arena_alloc(&costs->arena, 1, sizeof *cost + profile->count * sizeof(uint64_t));
            *cost = (struct cost){frames.at[i], frames.sites[i], .callee = callee};
            APPEND(&costs->arena, costs->at, costs->count, cost);
        }
        if (cost->counted != bin) {
            cost->samples[channel] += samples;
            cost->calls += bin->amount.samples;
        }
        cost->counted = bin;
    }
}

static void print_function(FILE *out, const char *prefix, const struct function *function)
{
    SCOPED_ARENA(scratch);

    fprintf(out, "%sob=%s\n%sf%c=%s\n%sfn=%s\n", prefix,
            utf8_printable(&scratch, function->object->name), prefix, *prefix ? 'i' : 'l',
            utf8_printable(&scratch, function->file ? function->file : "???"), prefix,
            utf8_printable(&scratch, function->name));
}

static void print_cost(FILE *out, const struct profile *profile, const struct cost *cost)
{
    print_function(out, "", cost->frame->function);
    if (cost->callee) {
        /* No sample tells how often it was called. With calls=0 the cost would go to the caller. */
        print_function(out, "c", cost->callee);
        fprintf(out, "calls=%" PRIu64 " 0x%" PRIx64 " 0\n", cost->calls, cost->callee->start);
    }
    fprintf(out, "0x%" PRIx64 " %" PRIu32, cost->site->address, cost->frame->line);
    for (size_t c = 0; c < profile->count; c++)
        if (profile->channels[c])
            fprintf(out, " %" PRIu64, cost->samples[c]);
    fputs("\n\n", out);
}

void view_callgrind(FILE *out, const struct profile *profile)
{
    struct costs costs = {0};
    struct strings totals = {0};

    fputs("# callgrind format\nversion: 1\ncreator: perfgroup\n", out);
    view_loss(out, "desc: Warning: ", profile);
    fputs("positions: instr line\nevents:", out);
    for (size_t c = 0; c < profile->count; c++) {
        const struct channel *channel = profile->channels[c];
        uint64_t total = 0;

        if (!channel)
            continue;
        fputc(' ', out);
        for (const char *letter = channel_title(&costs.arena, channel); *letter; letter++)
            if (*letter != ',')
                fputc(isalnum((unsigned char)*letter) ? *letter : '_', out);
        for (size_t i = 0; i < channel->count; i++) {
            add_bin(&costs, channel->bins[i], profile, c);
            total += channel_samples(channel, channel->bins[i]->amount);
        }
        strings_add(&costs.arena, &totals, arena_printf(&costs.arena, "%" PRIu64, total));
    }
    fprintf(out, "\nsummary: %s\n\n", strings_join(&costs.arena, totals, " "));
    for (size_t i = 0; i < costs.count; i++)
        print_cost(out, profile, costs.at[i]);
    arena_free(&costs.arena);
}
