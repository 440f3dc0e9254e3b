#include "presets/options.h"

#include "presets/lines.h"

const char *option_value(struct strings arguments, const char *name, char letter, const char *flags)
{
    const char *value = NULL;

    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = after_prefix(arguments.at[i], "-");
        const char *next = i + 1 < arguments.count ? arguments.at[i + 1] : "";

        if (!word)
            continue;

        const char *after_name = name ? after_prefix(word + (*word == '-'), name) : NULL;
        const char *own = word + strspn(word, flags);
        if (after_name && (!*after_name || *after_name == '='))
            value = *after_name ? after_name + 1 : next;
        else if (letter && *own == letter)
            value = own[1] ? own + 1 : next;
    }
    return value;
}

double option_number(struct strings arguments, const char *name, char letter, double otherwise)
{
    const char *value = option_value(arguments, name, letter, "");

    return value ? number_in(value) : otherwise;
}
