#include "report/profile/flame.h"

#include <math.h>

#include "base/hash.h"
#include "base/utf8.h"
#include "output/svg.h"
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
static uint32_t colour_of(const struct function *function)
{
    const uint32_t shade = (uint32_t)(hash_text(HASH_START, function->name) % 50);

    if (*function->name == '[')
        return 0xcccccc;
    return same(function->object->name, "[kernel]") ? 0x6eafeb + (shade << 16) + (shade / 2 << 8)
                                                    : 0xf5a03c + (shade << 8) + shade;
}

static void draw(struct drawing *out, const struct channel *channel, const struct branch *parent,
                 double x, double y)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < parent->count && is_visible(channel, parent->branches[i]); i++) {
        const struct branch *branch = parent->branches[i];
        const double width = width_of(channel, branch);

        draw_box(out, (struct xy){x, y - ROW}, (struct xy){width, ROW}, colour_of(branch->function),
                 (struct pen){COLOUR_PAPER, 0.5, 0},
                 arena_printf(&scratch, "%s: %.2f%%, %ju samples", branch->function->name,
                              100 * channel_share(channel, branch->amount.weight),
                              (uintmax_t)branch->amount.samples));
        if (width > 36)
            draw_text(out, (struct xy){x + 3, y - ROW / 2.0}, (struct font){.size = 12},
                      utf8_shorten(&scratch, branch->function->name, (size_t)(width / 7.2)));
        draw(out, channel, branch, x, y - ROW);
        x += width;
    }
}

void flame_print(FILE *out, const struct profile *profile)
{
    SCOPED_ARENA(scratch);
    struct drawing drawing = {&scratch, "Flame graph", .most = {WIDTH, MARGIN}};
    const char *loss = profile_loss(&scratch, profile);
    double y = 0;

    for (size_t c = 0; c < profile->count; c++) {
        const struct channel *channel = profile->channels[c];

        if (!channel)
            continue;

        const struct branch *root = tree_of_calls(&scratch, channel);
        draw_text(&drawing, (struct xy){MARGIN, y + HEADING - ROW},
                  (struct font){.size = 15, .bold = true},
                  arena_printf(&scratch, "%s: %ju samples%s%s%s", channel_title(&scratch, channel),
                               (uintmax_t)channel->total.samples,
                               channel->user_only ? ", the kernel not sampled" : "",
                               loss ? "; " : "", loss ? loss : ""));
        y += HEADING + height_of(channel, root);
        draw(&drawing, channel, root, MARGIN, y);
    }
    svg_print(out, &drawing, 1, "");
}
