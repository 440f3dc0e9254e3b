#include "report/profile/flame.h"

#include <math.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "output/chart.h"
#include "output/markup.h"
#include "profile/tree.h"

enum {
    WIDTH = 1200,
    MARGIN = 10,
    ROW = 17,
    HEADING = 40
};

static double width_of(const struct channel *channel, const struct branch *branch)
{
    return (WIDTH - 2 * MARGIN) * channel_share(channel, branch->amount.weight);
}

static bool is_visible(const struct channel *channel, const struct branch *branch)
{
    return width_of(channel, branch) >= 1;
}

static double height_of(const struct channel *channel, const struct branch *branch)
{
    double tallest = 0;

    for (size_t i = 0; i < branch->count && is_visible(channel, branch->branches[i]); i++)
        tallest = fmax(tallest, ROW + height_of(channel, branch->branches[i]));
    return tallest;
}

/* Blue for the kernel, grey for what has no name, and shades of orange for the rest. */
static const char *colour_of(struct arena *arena, const struct function *function)
{
    const unsigned shade = (unsigned)(hash_text(HASH_START, function->name) % 50);

    if (function == &function->object->unnamed)
        return "#ccc";
    return same(function->object->name, "[kernel]")
               ? arena_printf(arena, "rgb(%u,%u,235)", 110 + shade, 175 + shade / 2)
               : arena_printf(arena, "rgb(245,%u,%u)", 160 + shade, 60 + shade);
}

static void draw(FILE *out, const struct channel *channel, const struct branch *parent, double x,
                 double y)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < parent->count && is_visible(channel, parent->branches[i]); i++) {
        const struct branch *branch = parent->branches[i];
        const double width = width_of(channel, branch);

        fprintf(out,
                "<rect x='%.1f' y='%.0f' width='%.1f' height='%d' fill='%s' stroke='#fff' "
                "stroke-width='.5'>",
                x, y - ROW, width, ROW, colour_of(&scratch, branch->function));
        html_element(out, "title",
                     arena_printf(&scratch, "%s: %.2f%%, %ju samples", branch->function->name,
                                  100 * channel_share(channel, branch->amount.weight),
                                  (uintmax_t)branch->amount.samples));
        fputs("</rect>\n", out);
        if (width > 36)
            chart_text(out, x + 3, y - 5, "pointer-events='none'",
                       utf8_shorten(&scratch, branch->function->name, (size_t)(width / 7.2)));
        draw(out, channel, branch, x, y - ROW);
        x += width;
    }
}

void flame_print(FILE *out, const struct profile *profile)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(body);
    const char *loss = profile_loss(&scratch, profile);
    double y = 0;

    for (size_t c = 0; c < profile->count; c++) {
        const struct channel *channel = profile->channels[c];

        if (!channel)
            continue;

        const struct branch *root = tree_of_calls(&scratch, channel);
        chart_text(body.stream, MARGIN, y + HEADING - 12, "font-size='15' font-weight='bold'",
                   arena_printf(&scratch, "%s: %ju samples%s%s%s", channel_title(&scratch, channel),
                                (uintmax_t)channel->total.samples,
                                channel->user_only ? ", the kernel not sampled" : "",
                                loss ? "; " : "", loss ? loss : ""));
        y += HEADING + height_of(channel, root);
        draw(body.stream, channel, root, MARGIN, y);
    }
    buffer_end(&body);
    chart_begin(out, WIDTH, y + MARGIN, "Flame graph");
    fputs(body.bytes, out);
    chart_end(out);
}
