#include "study/command.h"

#include "base/shell.h"

/* How many words this use of the option takes; 0 if `word` is another. */
static size_t words_of(const char *word, const char *option)
{
    const size_t length = strcspn(option, "=");

    if (strncmp(word, option, length) != 0 || (word[length] && word[length] != '='))
        return 0;
    return option[length] && !word[length] ? 2 : 1;
}

static const char *command_from(struct arena *arena, struct strings added, struct strings arguments,
                                struct strings unwanted)
{
    struct strings words = strings_split(arena, "perfgroup study", ' ');
    bool in_options = true;

    for (size_t i = 0; i < added.count; i++)
        strings_add(arena, &words, added.at[i]);
    for (size_t i = 0; i < arguments.count;) {
        size_t skipped = 0;

        in_options &= !same(arguments.at[i], "--");
        for (size_t u = 0; in_options && !skipped && u < unwanted.count; u++)
            skipped = words_of(arguments.at[i], unwanted.at[u]);
        if (!skipped)
            strings_add(arena, &words, arguments.at[i++]);
        i += skipped;
    }
    return shell_command(arena, words);
}

const char *command_of_study(struct arena *arena, struct strings arguments)
{
    return command_from(arena, (struct strings){0}, arguments,
                        strings_split(arena, "--extend --redo= --resume", ' '));
}

const char *command_with(struct arena *arena, const char *command, struct strings options)
{
    const char *rest = after_prefix(command, "perfgroup study ");
    struct strings unwanted = strings_split(arena, "--resume --shard= --require=", ' ');
    struct strings arguments = {0};

    for (size_t i = 0; i < options.count; i++)
        strings_add(arena, &unwanted, options.at[i]);
    shell_split(arena, rest ? rest : "", &arguments);
    return command_from(arena, options, arguments, unwanted);
}
