#include "profile/tree.h"

#include <stdlib.h>

struct grower {
    struct arena *arena;
    struct map known;
};

static struct branch *grow(struct grower *g, struct branch *parent, const struct function *function,
                           struct amount amount)
{
    void **place =
        map_pointer(g->arena, &g->known, NUMBER_KEY((uintptr_t)parent, (uintptr_t)function));

    if (!*place) {
        *place = arena_copy(g->arena, &(struct branch){.function = function}, 1, sizeof *parent);
        APPEND(g->arena, parent->branches, parent->count, *place);
    }
    amount_add(&((struct branch *)*place)->amount, amount);
    return *place;
}

static int heavier_first(const void *left, const void *right)
{
    const struct branch *a = *(const struct branch *const *)left;
    const struct branch *b = *(const struct branch *const *)right;

    return a->amount.weight != b->amount.weight ? (a->amount.weight > b->amount.weight ? -1 : 1)
                                                : strcmp(a->function->name, b->function->name);
}

static const struct branch *sorted(struct branch *branch)
{
    if (branch->count)
        qsort(branch->branches, branch->count, sizeof(struct branch *), heavier_first);
    for (size_t i = 0; i < branch->count; i++)
        sorted(branch->branches[i]);
    return branch;
}

static void add_flat(struct grower *g, struct branch *root, const struct bin *bin,
                     IGNORED size_t depth)
{
    amount_add(&grow(g, root, bin->stack->site->function, bin->amount)->self, bin->amount);
}

static void add_calls(struct grower *g, struct branch *branch, const struct bin *bin,
                      IGNORED size_t depth)
{
    SCOPED_ARENA(scratch);
    const struct frames frames = stack_frames(&scratch, bin->stack);

    for (size_t i = frames.count; i--;)
        branch = grow(g, branch, frames.at[i]->function, bin->amount);
    amount_add(&branch->self, bin->amount);
}

static void add_callers(struct grower *g, struct branch *root, const struct bin *bin, size_t depth)
{
    SCOPED_ARENA(scratch);
    const struct frames frames = stack_frames(&scratch, bin->stack);
    const struct function **path = NEW_ARRAY(&scratch, const struct function *, frames.count);
    struct map seen = {0};

    /* Going inwards, a function that is on the path already cuts it back to there. */
    for (size_t i = frames.count, length = 0; i--; length++) {
        const struct function *function = frames.at[i]->function;
        void **met = map_pointer(&scratch, &seen, NUMBER_KEY((uintptr_t)function));
        struct branch *branch = grow(g, root, function, *met ? (struct amount){0} : bin->amount);

        if (i == 0)
            amount_add(&branch->self, bin->amount);
        if (*met) {
            for (size_t at = 0; at < length; at++)
                if (path[at] == function)
                    length = at;
        } else {
            for (size_t level = 0; level < depth && level < length; level++)
                branch = grow(g, branch, path[length - 1 - level], bin->amount);
        }
        path[length] = function;
        *met = root;
    }
}

static const struct branch *build(struct arena *arena, const struct channel *channel, size_t depth,
                                  void (*add)(struct grower *, struct branch *, const struct bin *,
                                              size_t))
{
    struct grower g = {.arena = arena};
    struct branch *root = NEW(arena, struct branch);

    root->amount = channel->total;
    for (size_t i = 0; i < channel->count; i++)
        if (channel->bins[i]->amount.samples)
            add(&g, root, channel->bins[i], depth);
    return sorted(root);
}

const struct branch *tree_flat(struct arena *arena, const struct channel *channel)
{
    return build(arena, channel, 0, add_flat);
}

const struct branch *tree_of_calls(struct arena *arena, const struct channel *channel)
{
    return build(arena, channel, 0, add_calls);
}

const struct branch *tree_of_callers(struct arena *arena, const struct channel *channel,
                                     size_t depth)
{
    return build(arena, channel, depth, add_callers);
}
