/* The flat view, and the one with callers. */
#include "base/units.h"
#include "base/utf8.h"
#include "profile/views.h"

static void print_heading(FILE *out, const struct channel *channel, bool *follows)
{
    SCOPED_ARENA(scratch);

    fprintf(out, "%s%s: %s samples, %s, %.1f%% unresolved\n", *follows ? "\n" : "",
            utf8_shorten(&scratch, channel_title(&scratch, channel), 60),
            format_grouped(&scratch, channel->total.samples),
            channel->user_only
                ? "the kernel not sampled"
                : arena_printf(&scratch, "%.1f%% in the kernel",
                               100 * channel_share(channel, channel->in_kernel.weight)),
            100 * channel_share(channel, channel_unresolved(channel).weight));
    *follows = true;
}

static void print_causes(FILE *out, const struct channel *channel)
{
    for (enum cause cause = CAUSE_NO_MAPPING; cause < CAUSES; cause++)
        if (channel->unresolved[cause].samples)
            fprintf(out, "  unresolved: %ju %s\n", (uintmax_t)channel->unresolved[cause].samples,
                    cause_name(cause));
}

static bool is_shown(const struct channel *channel, const struct branch *branch,
                     struct view_limits limits, size_t lines)
{
    return channel_share(channel, branch->amount.weight) >= limits.threshold &&
           (!limits.lines || lines < limits.lines);
}

void view_loss(FILE *out, const char *lead, const struct profile *profile)
{
    SCOPED_ARENA(scratch);

    if (profile->has_loss)
        fprintf(out, "%s%s\n", lead, profile_loss(&scratch, profile));
}

void view_flat(FILE *out, const struct profile *profile, struct view_limits limits)
{
    bool follows = false;

    for (size_t c = 0; c < profile->count; c++) {
        SCOPED_ARENA(scratch);
        const struct channel *channel = profile->channels[c];

        if (!channel)
            continue;
        print_heading(out, channel, &follows);
        fputs("   share   samples  object                function\n", out);

        const struct branch *root = tree_flat(&scratch, channel);
        for (size_t i = 0; i < root->count && is_shown(channel, root->branches[i], limits, i);
             i++) {
            const struct branch *branch = root->branches[i];

            fprintf(out, "%7.2f%% %9ju  %-21s %s\n",
                    100 * channel_share(channel, branch->amount.weight),
                    (uintmax_t)branch->amount.samples,
                    utf8_shorten(&scratch, branch->function->object->name, 21),
                    utf8_printable(&scratch, branch->function->name));
        }
        if (!limits.lines)
            print_causes(out, channel);
    }
}

static void print_branches(FILE *out, const struct channel *channel, const struct branch *parent,
                           struct view_limits limits, int level, size_t *lines)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < parent->count && is_shown(channel, parent->branches[i], limits, *lines);
         i++) {
        const struct branch *branch = parent->branches[i];
        const char *name = utf8_printable(&scratch, branch->function->name);

        fprintf(out, "%7.2f%% ", 100 * channel_share(channel, branch->amount.weight));
        if (level)
            fprintf(out, "%*s<- %s\n", 10 + 2 * level, "", name);
        else
            fprintf(out, "%7.2f%%  %s\n", 100 * channel_share(channel, branch->self.weight), name);
        ++*lines;
        print_branches(out, channel, branch, limits, level + 1, lines);
    }
}

void view_callers(FILE *out, const struct profile *profile, struct view_limits limits)
{
    bool follows = false;

    for (size_t c = 0; c < profile->count; c++) {
        SCOPED_ARENA(scratch);
        const struct channel *channel = profile->channels[c];
        size_t lines = 0;

        if (!channel)
            continue;
        print_heading(out, channel, &follows);
        fputs("   total     self  function, and its callers\n", out);
        print_branches(out, channel, tree_of_callers(&scratch, channel, limits.depth), limits, 0,
                       &lines);
        if (!limits.lines)
            print_causes(out, channel);
    }
}
