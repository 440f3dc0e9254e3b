#include "base/ranges.h"

#include <stdio.h>

const char *ranges_format(struct arena *arena, struct number_list numbers)
{
    char *text = NEW_ARRAY(arena, char, numbers.count * sizeof "4294967295" + 1);
    char *end = text;

    for (size_t first = 0, last = 0; first < numbers.count; first = ++last) {
        while (last + 1 < numbers.count && numbers.at[last + 1] == numbers.at[last] + 1)
            last++;
        end += sprintf(end, "%s%u", first ? "," : "", numbers.at[first]);
        if (last > first)
            end += sprintf(end, "-%u", numbers.at[last]);
    }
    return text;
}
