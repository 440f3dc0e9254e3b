#include "analysis/looks.h"

enum {
    FIRST_LOOK = 5,
    EVEN_LOOKS = 9 /* these get a tenth each, and all later ones the last tenth */
};

struct look {
    uint64_t number, rounds;
};

static struct look next(struct look look)
{
    return (struct look){look.number + 1, look.rounds + (look.rounds + 1) / 2};
}

static struct look look_at(uint64_t rounds)
{
    struct look look = {1, FIRST_LOOK};

    while (look.rounds < rounds)
        look = next(look);
    return look;
}

uint64_t look_after(uint64_t rounds)
{
    return next(look_at(rounds)).rounds;
}

double look_share(uint64_t rounds)
{
    const double late = (double)look_at(rounds).number - EVEN_LOOKS;

    return late < 1 ? 0.1 : 0.1 / (late * (late + 1));
}
