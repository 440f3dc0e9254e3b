#include "study/command.h"

#include "base/secrets.h"
#include "base/shell.h"

/* How many words this use of the option takes; 0 if `word` is another. It may be abbreviated. */
static size_t words_of(const char *word, const char *option)
{
    const size_t length = strcspn(word, "=");

    if (length <= strlen("--") || strncmp(word, option, length) != 0)
        return 0;
    return strchr(option, '=') && !word[length] ? 2 : 1;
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

/* The name and the expression of a metric are no secret, whatever they look like. */
static struct strings without_secrets(struct arena *arena, struct strings words,
                                      struct strings *found)
{
    const struct strings masked = secrets_mask_words(arena, words, found);

    for (size_t i = 0; i < words.count && !same(words.at[i], "--"); i++) {
        const size_t count =
            words_of(words.at[i], "--metric=") + words_of(words.at[i], "--throughput=");

        if (count && i + count <= words.count)
            masked.at[i + count - 1] = words.at[i + count - 1];
    }
    return masked;
}

const char *command_of_study(struct arena *arena, struct strings arguments)
{
    return command_from(arena, (struct strings){0}, without_secrets(arena, arguments, NULL),
                        strings_split(arena, "--extend --redo= --resume", ' '));
}

static struct strings words_in(struct arena *arena, const char *command)
{
    struct strings words = {0};

    shell_split(arena, command, &words);
    return words;
}

const char *command_masked(struct arena *arena, const char *command, struct strings *found)
{
    return shell_command(arena, without_secrets(arena, words_in(arena, command), found));
}

const char *command_for_page(struct arena *arena, const char *command)
{
    const struct strings words = words_in(arena, command);

    for (size_t i = 0; i < words.count && !same(words.at[i], "--"); i++) {
        const char *key = strstr(words.at[i], ".env=");
        const char *equals = key ? strchr(key + strlen(".env="), '=') : NULL;

        if (equals)
            words.at[i] =
                arena_printf(arena, "%.*s=" SECRET_MASK, (int)(equals - words.at[i]), words.at[i]);
    }
    return shell_command(arena, words);
}

const char *command_with(struct arena *arena, const char *command, struct strings options)
{
    const char *rest = after_prefix(command, "perfgroup study ");
    struct strings unwanted = strings_split(arena, "--redo= --resume --shard= --require=", ' ');

    for (size_t i = 0; i < options.count; i++)
        strings_add(arena, &unwanted, options.at[i]);
    return command_from(arena, options, words_in(arena, rest ? rest : ""), unwanted);
}
