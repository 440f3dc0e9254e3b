/* What each function gained from one recording to another. */
#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "base/utf8.h"
#include "profile/views.h"

static int greater_gain_first(const void *left, const void *right)
{
    const struct gain *a = left;
    const struct gain *b = right;
    const double more = (b->after - b->before) - (a->after - a->before);

    return more != 0 ? (more > 0) - (more < 0) : strcmp(a->function, b->function);
}

struct gains gains_between(struct arena *arena, const struct channel *before, double before_factor,
                           const struct channel *after, double after_factor)
{
    SCOPED_ARENA(scratch);
    const struct branch *roots[] = {tree_flat(&scratch, before), tree_flat(&scratch, after)};
    struct map positions = {0};
    struct gains gains = {NEW_ARRAY(arena, struct gain, roots[0]->count + roots[1]->count), 0};

    for (size_t side = 0; side < COUNT_OF(roots); side++) {
        for (size_t i = 0; i < roots[side]->count; i++) {
            const struct branch *branch = roots[side]->branches[i];
            const struct function *function = branch->function;
            size_t *position = map_number(
                &scratch, &positions,
                text_key(arena_printf(&scratch, "%s/%s", function->object->name, function->name)));

            if (!*position) {
                gains.at[gains.count++] =
                    (struct gain){arena_strdup(arena, function->name),
                                  arena_strdup(arena, function->object->name), 0, 0};
                *position = gains.count;
            }
            struct gain *gain = &gains.at[*position - 1];
            *(side ? &gain->after : &gain->before) +=
                (double)branch->amount.weight * (side ? after_factor : before_factor);
        }
    }
    qsort(gains.at, gains.count, sizeof *gains.at, greater_gain_first);
    return gains;
}

/*
 * The one of the same workload; or, if neither recording has a choice, the one of the same event.
 */
static const struct channel *counterpart(const struct profile *among, const struct profile *own,
                                         const struct channel *channel)
{
    const struct channel *found = NULL;
    size_t choices = 0;

    for (size_t c = 0; c < among->count; c++) {
        const struct channel *other = among->channels[c];

        if (!other || !same(other->event, channel->event))
            continue;
        if (other->workload && channel->workload && same(other->workload, channel->workload))
            return other;
        found = other;
        choices++;
    }
    for (size_t c = 0; c < own->count; c++)
        choices += own->channels[c] && same(own->channels[c]->event, channel->event);
    return choices == 2 ? found : NULL;
}

static void print_gains(FILE *out, const struct channel *before, const struct channel *after,
                        struct view_limits limits)
{
    SCOPED_ARENA(scratch);
    const char *(*format)(struct arena *, double) = after->is_time ? format_duration : format_brief;
    const struct gains gains = gains_between(&scratch, before, 1, after, 1);

    fprintf(out, "%s -> %s\n%11s %10s %10s  function\n",
            format(&scratch, (double)before->total.weight),
            format(&scratch, (double)after->total.weight), "gained", "before", "after");
    for (const struct gain *gain = gains.at; gain < gains.at + gains.count; gain++)
        if (fmax(gain->before / (double)before->total.weight,
                 gain->after / (double)after->total.weight) >= limits.threshold)
            fprintf(out, "%11s %10s %10s  %s\n",
                    arena_printf(&scratch, "%c%s", gain->after < gain->before ? '-' : '+',
                                 format(&scratch, fabs(gain->after - gain->before))),
                    format(&scratch, gain->before), format(&scratch, gain->after),
                    utf8_printable(&scratch, gain->function));
}

void view_diff(FILE *out, const struct profile *before, const struct profile *after,
               struct view_limits limits)
{
    SCOPED_ARENA(scratch);
    const char *gap = "";

    for (size_t c = 0; c < after->count; c++) {
        if (!after->channels[c])
            continue;

        const struct channel *earlier = counterpart(before, after, after->channels[c]);
        fprintf(out, "%s%s: ", gap,
                utf8_printable(&scratch, channel_title(&scratch, after->channels[c])));
        if (earlier)
            print_gains(out, earlier, after->channels[c], limits);
        else
            fputs("not in the first recording\n", out);
        gap = "\n";
    }
}
