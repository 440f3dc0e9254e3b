#include "study/choices.h"

#include <stdlib.h>

#include "base/map.h"
#include "base/quantity.h"
#include "base/random.h"
#include "record/record.h"

enum {
    MOST_COPIES = 4096,
    CANDIDATES = 256 /* that are looked at for each draw from a list */
};

struct chooser {
    struct arena *arena;
    struct strings names;
    size_t most;
    uint64_t random;
    struct choices *choices;
    struct map seen;
    struct error *err;
};

static int ascending(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* False if there is such a mix already. */
static bool add(struct chooser *c, const size_t *positions, size_t count)
{
    SCOPED_ARENA(scratch);
    struct strings key = {0};

    for (size_t i = 0; i < count; i++)
        strings_add(&scratch, &key, arena_printf(&scratch, "%zu", positions[i]));
    if (!map_add(c->arena, &c->seen, text_key(strings_join(&scratch, key, " "))))
        return false;
    APPEND(c->arena, c->choices->at, c->choices->count,
           {arena_copy(c->arena, positions, count, sizeof *positions), count});
    return true;
}

static bool too_many(const struct chooser *c)
{
    return FAIL(c->err, STATUS_USAGE,
                "the study has more than %d mixes. Use fewer workloads or values, or --random",
                STUDY_MOST_MIXES);
}

/* The longest name that `text` starts with, up to a + or a comma: g++ is one name. */
static bool read_name(const struct chooser *c, const char **text, size_t *position)
{
    size_t longest = 0;

    *text += strspn(*text, " ");
    for (size_t i = 0; i < c->names.count; i++) {
        const char *rest = after_prefix(*text, c->names.at[i]);

        if (rest && strchr("+,", rest[strspn(rest, " ")]) && strlen(c->names.at[i]) > longest) {
            longest = strlen(c->names.at[i]);
            *position = i;
        }
    }
    if (!longest) {
        const char *word = arena_strndup(c->arena, *text, strcspn(*text, "+,"));

        return FAIL(c->err, STATUS_USAGE, "no measured workload is named '%s'.%s Give one of: %s",
                    word, strings_suggest(c->arena, c->names, word),
                    strings_join(c->arena, c->names, ", "));
    }
    *text += longest + strspn(*text + longest, " ");
    return true;
}

static bool add_listed(struct chooser *c, const char *text)
{
    for (struct choice mix = {0};; text++) {
        size_t position = 0;

        if (!read_name(c, &text, &position))
            return FAIL_WITHIN(c->err, "--mixes takes all, pairs, a number, or mixes like a+b,a+c");
        APPEND(c->arena, mix.at, mix.count, position);
        if (*text == '+')
            continue;
        if (!add(c, mix.at, mix.count))
            return FAIL(c->err, STATUS_USAGE, "--mixes names a mix twice. Keep one");
        if (!*text)
            return true;
        mix.count = 0;
    }
}

static bool add_copies(struct chooser *c, struct strings numbers)
{
    for (size_t w = 0; w < c->names.count; w++) {
        for (size_t i = 0; i < numbers.count; i++) {
            size_t copies[MOST_COPIES];
            uint64_t count;

            if (!parse_unsigned(numbers.at[i], 10, &count) || count < 2 || count > MOST_COPIES)
                return FAIL(c->err, STATUS_USAGE,
                            "--copies: '%s' is no number from 2 to %d. Write them like 2,4,8",
                            numbers.at[i], MOST_COPIES);
            for (size_t n = 0; n < count; n++)
                copies[n] = w;
            if (!add(c, copies, count))
                return FAIL(c->err, STATUS_USAGE, "--copies has %s twice. Keep one", numbers.at[i]);
        }
    }
    return true;
}

/*
 * The next choice of `size` among `count`, in lexical order. `step` is 0 if one may be taken twice.
 */
static bool next_combination(size_t *chosen, size_t size, size_t count, size_t step)
{
    size_t i = size;

    while (i && chosen[i - 1] == count - 1 - step * (size - i))
        i--;
    if (!i)
        return false;
    for (chosen[i - 1]++; i < size; i++)
        chosen[i] = chosen[i - 1] + step;
    return true;
}

static double combinations(size_t size, size_t count)
{
    double total = 1;

    for (size_t i = 0; i < size; i++)
        total = total * (double)(count - i) / (double)(i + 1);
    return total;
}

static void add_combinations(struct chooser *c, size_t size, size_t step)
{
    size_t *chosen = NEW_ARRAY(c->arena, size_t, size);

    for (size_t i = 0; i < size; i++)
        chosen[i] = i * step;
    do
        add(c, chosen, size);
    while (next_combination(chosen, size, c->names.count, step));
}

struct candidate {
    size_t position;
    size_t wear; /* how often it has been used, give or take some chance */
};

static int least_worn_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;

    return a->wear != b->wear ? ORDER(a->wear, b->wear) : ORDER(a->position, b->position);
}

/*
 * For far more combinations than draws. Each takes the least used workloads. If that mix is taken,
 * chance gets a greater say in the next try.
 */
static void draw_combinations(struct chooser *c, size_t size, size_t wanted)
{
    enum {
        WEAR_OF_A_USE = 1024
    };
    const size_t count = c->names.count;
    size_t *uses = NEW_ARRAY(c->arena, size_t, count);
    size_t *chosen = NEW_ARRAY(c->arena, size_t, size);
    struct candidate *candidates = NEW_ARRAY(c->arena, struct candidate, count);
    size_t tries = 1;

    while (c->choices->count < wanted) {
        for (size_t w = 0; w < count; w++) {
            const size_t chance = (size_t)random_below(&c->random, WEAR_OF_A_USE * tries);

            candidates[w] = (struct candidate){w, uses[w] * WEAR_OF_A_USE + chance};
        }
        qsort(candidates, count, sizeof *candidates, least_worn_first);
        for (size_t i = 0; i < size; i++)
            chosen[i] = candidates[i].position;
        qsort(chosen, size, sizeof *chosen, ascending);
        if (!add(c, chosen, size)) {
            tries++;
            continue;
        }
        tries = 1;
        for (size_t i = 0; i < size; i++)
            uses[chosen[i]]++;
    }
}

/* Each draw takes, of some that are left, the mix whose workloads have been used least. */
static void keep_some(struct chooser *c, size_t wanted)
{
    struct choice *all = c->choices->at;
    size_t *uses = NEW_ARRAY(c->arena, size_t, c->names.count);

    for (size_t kept = 0; kept < wanted; kept++) {
        double least = 0;
        size_t best = kept;

        for (size_t turn = 0; turn < CANDIDATES; turn++) {
            const size_t candidate =
                kept + (size_t)random_below(&c->random, c->choices->count - kept);
            const struct choice mix = all[candidate];
            double used = 0;

            for (size_t i = 0; i < mix.count; i++)
                used += (double)(uses[mix.at[i]] + (i && mix.at[i] == mix.at[i - 1])) /
                        (double)mix.count;
            if (!turn || used < least) {
                least = used;
                best = candidate;
            }
        }

        const struct choice drawn = all[best];
        all[best] = all[kept];
        all[kept] = drawn;
        for (size_t i = 0; i < drawn.count; i++)
            uses[drawn.at[i]]++;
    }
    c->choices->count = wanted;
}

static bool add_all_of_size(struct chooser *c, const struct choice_rules *rules)
{
    const size_t count = c->names.count;
    const bool pairs = rules->mixes == MIXES_PAIRS;
    const size_t size = rules->mixes == MIXES_ALL ? count : pairs ? 2 : (size_t)rules->mixes;

    if (!pairs && size > count)
        return FAIL(c->err, STATUS_USAGE,
                    "the mixes need more workloads to measure than the %zu given. Add some", count);

    const double total = combinations(size, count + pairs);
    if (rules->random && !pairs && total > 4.0 * (double)rules->random)
        draw_combinations(c, size, rules->random);
    else if (total > (double)c->most * (rules->random ? 4 : 1) + 0.5)
        return too_many(c);
    else
        add_combinations(c, size, !pairs);
    return true;
}

/* The victim has the first slot in all, and so needs one baseline. */
static bool add_around_victim(struct chooser *c, const struct choice_rules *rules)
{
    const char *name = rules->victim;
    size_t victim = 0;

    if (!read_name(c, &name, &victim))
        return FAIL_WITHIN(c->err, "--victim");
    if (*name || rules->mixes > 0)
        return FAIL(c->err, STATUS_USAGE,
                    "--victim runs one workload beside each of the others. For other mixes, list "
                    "them in --mixes");
    if (rules->mixes == MIXES_LISTED)
        return add_listed(c, rules->list);
    for (size_t other = 0; other < c->names.count; other++)
        if (other != victim)
            add(c, (size_t[]){victim, other}, 2);
    return c->choices->count ||
           FAIL(c->err, STATUS_USAGE, "--victim has no other workload to run beside. Add one");
}

/* Each workload beside itself, and the pairs that are listed. The strategy adds the others. */
static bool add_first_pairs(struct chooser *c, const struct choice_rules *rules)
{
    struct choices listed = {0};
    struct chooser lister = {c->arena, c->names, .choices = &listed, .err = c->err};

    if (rules->list && !add_listed(&lister, rules->list))
        return false;
    for (size_t w = 0; w < c->names.count; w++)
        add(c, (size_t[]){w, w}, 2);
    for (const struct choice *mix = listed.at; mix < listed.at + listed.count; mix++) {
        if (mix->count != 2)
            return FAIL(c->err, STATUS_USAGE,
                        "a study with --predict has only pairs. Measure the other mixes in a new "
                        "folder");
        qsort(mix->at, mix->count, sizeof *mix->at, ascending);
        add(c, mix->at, mix->count);
    }
    return true;
}

static bool add_by_rules(struct chooser *c, const struct choice_rules *rules)
{
    if (rules->predict)
        return add_first_pairs(c, rules);
    if (rules->victim)
        return add_around_victim(c, rules);
    if (rules->copies.count)
        return add_copies(c, rules->copies);
    return rules->mixes == MIXES_LISTED ? add_listed(c, rules->list) : add_all_of_size(c, rules);
}

bool choices_make(struct arena *arena, const struct choice_rules *rules, struct strings names,
                  uint64_t seed, size_t most, struct choices *choices, struct error *err)
{
    struct chooser c = {arena, names, most, seed, choices, .err = err};

    if (!names.count)
        return FAIL(err, STATUS_USAGE,
                    "the mixes need more workloads to measure than the 0 given. Add some");
    if (rules->random > most)
        return too_many(&c);
    if (!add_by_rules(&c, rules))
        return false;
    if (rules->random > choices->count)
        return FAIL(err, STATUS_USAGE,
                    "--random asks for %ju mixes, and there %s %zu. Lower it, or say in --mixes "
                    "what to draw from",
                    (uintmax_t)rules->random, choices->count == 1 ? "is" : "are", choices->count);
    if (rules->random && rules->random < choices->count)
        keep_some(&c, rules->random);
    return choices->count <= most || too_many(&c);
}
