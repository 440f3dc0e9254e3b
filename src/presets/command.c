#include "presets/command.h"

#include "base/shell.h"
#include "presets/wrappers.h"

/* An image, as in grafana/k6:1.0, has the name of its tool. */
static const struct preset *preset_of(const char *word)
{
    SCOPED_ARENA(scratch);
    const char *name = basename(word);

    return strchr(word, '=') || strstr(word, "://")
               ? NULL
               : preset_named(arena_strndup(&scratch, name, strcspn(name, ":@")));
}

/* As in `ssh HOST LINE`, `su -c LINE` and `env -S LINE`. */
static bool is_line_of_wrapper(struct strings words, size_t i)
{
    return i && i + 1 == words.count && strchr(words.at[i], ' ');
}

/* The words from the program that is run in the end. */
static struct strings unwrapped(struct strings words)
{
    size_t operands = 0, i = 0;
    bool has_image = false;

    for (; i < words.count; i++) {
        const char *word = words.at[i];
        const bool is_program = !operands || (has_image && operands == 1);

        if (is_name_after_option(words, i))
            continue;
        if (is_line_of_wrapper(words, i) || is_shell(word) || (is_program && preset_of(word)))
            break;
        if (wrapper_named(word) && !operands) {
            operands = wrapper_named(word)->operands;
            has_image = is_container_runtime(word);
        } else if (!may_belong_to_wrapper(words, i) && !operands--) {
            break;
        }
    }
    return strings_after(words, i);
}

struct search {
    struct arena *arena;
    struct tool_use use;
    bool has_rival;
};

static void search_words(struct search *s, struct strings words, bool is_heard);

/* What passes its input on. */
static bool is_relay(struct strings words)
{
    return words.count &&
           (same(basename(words.at[0]), "tee") || same(basename(words.at[0]), "cat"));
}

/* From its end, since what follows a command decides where its output goes. */
static bool search_pipeline(struct search *s, const char *line, bool is_heard, const char **rest)
{
    bool is_redirected = false;
    const char *end = command_end(line, &is_redirected);
    struct strings words = {0};

    *rest = end + strspn(end, ";&|\n");
    if (*end == '|' && end[1] != '|')
        is_heard = search_pipeline(s, *rest, is_heard, rest);
    shell_split(s->arena, arena_strndup(s->arena, line, (size_t)(end - line)), &words);
    search_words(s, words, is_heard && !is_redirected && (*end != '&' || end[1] == '&'));
    return is_heard && !is_redirected && is_relay(words);
}

static void search_line(struct search *s, const char *line, bool is_heard)
{
    while (*line)
        search_pipeline(s, line, is_heard, &line);
}

static struct strings joined(struct arena *arena, struct strings first, struct strings second)
{
    struct strings both = {0};

    for (size_t i = 0; i < first.count; i++)
        strings_add(arena, &both, first.at[i]);
    for (size_t i = 0; i < second.count; i++)
        strings_add(arena, &both, second.at[i]);
    return both;
}

static void note_use(struct search *s, struct tool_use use)
{
    const struct tool_use known = s->use;

    s->has_rival |= use.is_certain && known.is_certain && use.preset->read != known.preset->read;
    if (use.is_certain || !known.is_certain) {
        s->use = use;
    } else if (use.preset == known.preset && strings_have(use.arguments, "attack")) {
        /* vegeta has the rate in one command, and the report in the next. */
        s->use.arguments = joined(s->arena, use.arguments, known.arguments);
    }
}

static void search_words(struct search *s, struct strings words, bool is_heard)
{
    const struct strings command = unwrapped(words);
    const size_t first = words.count - command.count;

    if (command.count && line_of_shell(command)) {
        search_line(s, line_of_shell(command), is_heard);
        return;
    }
    if (command.count == 1 && is_line_of_wrapper(words, words.count - 1)) {
        search_line(s, *command.at, is_heard);
        return;
    }
    for (size_t i = 0; i < words.count; i++) {
        /* In a shell, "(wrk" and "x=$(wrk" run it too. */
        const char *bracket = strpbrk(words.at[i], "(`");
        const struct preset *preset = bracket      ? preset_of(bracket + 1)
                                      : i >= first ? preset_of(words.at[i])
                                                   : NULL;

        if (preset) {
            note_use(s, (struct tool_use){preset, strings_after(words, i + 1),
                                          is_heard && i == first && !bracket});
            return;
        }
    }
}

struct tool_use tool_in_command(struct arena *arena, struct strings argv)
{
    struct search s = {.arena = arena};

    search_words(&s, argv, true);
    s.use.is_certain &= !s.has_rival;
    return s.use;
}

struct strings tool_arguments(struct arena *arena, const struct preset *preset, struct strings argv)
{
    const struct tool_use use = tool_in_command(arena, argv);

    /* A build under another name, or a script that passes on its arguments. */
    if (!use.preset)
        return strings_after(argv, 1);
    return use.preset->read == preset->read ? use.arguments : (struct strings){0};
}
