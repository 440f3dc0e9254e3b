#include "presets/command.h"

#include <ctype.h>

#include "base/shell.h"

/* Programs that run the rest of their arguments as a command, after so many words of their own. */
static const struct wrapper {
    const char *name;
    size_t operands;
} wrappers[] = {
    {"cgexec", 0},  {"chroot", 1},  {"chrt", 0},   {"command", 0},     {"doas", 0},
    {"docker", 2},  {"env", 0},     {"exec", 0},   {"flock", 1},       {"ionice", 0},
    {"ip", 3},      {"kubectl", 2}, {"nice", 0},   {"nohup", 0},       {"nsenter", 0},
    {"numactl", 0}, {"perf", 1},    {"podman", 2}, {"prlimit", 0},     {"runuser", 0},
    {"setarch", 1}, {"setpriv", 0}, {"setsid", 0}, {"ssh", 1},         {"stdbuf", 0},
    {"sudo", 0},    {"taskset", 0}, {"time", 0},   {"timeout", 0},     {"unshare", 0},
    {"busybox", 0}, {"su", 1},      {"strace", 0}, {"systemd-run", 0},
};

static const struct wrapper *wrapper_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (same(wrappers[i].name, basename(word)))
            return &wrappers[i];
    return NULL;
}

static bool is_shell(const char *word)
{
    static const char *const shells[] = {"sh", "ash", "bash", "dash", "ksh", "zsh"};

    return strings_have((struct strings){(const char **)shells, COUNT_OF(shells)}, basename(word));
}

/* An option, a setting, a number such as a time or a list of CPUs, or perhaps an option's value. */
static bool may_belong_to_wrapper(struct strings words, size_t i)
{
    const char *word = words.at[i];
    const char *before = i ? words.at[i - 1] : "";

    return *word == '-' || *word == '$' || isdigit((unsigned char)*word) || strchr(word, '=') ||
           (*before == '-' && !same(before, "--") && !strchr(before, '=') &&
            !isdigit((unsigned char)before[strlen(before) - 1]));
}

/* Whether it follows an option that takes a name, which could be that of a tool. */
static bool is_option_use_name(struct strings words, size_t i)
{
    static const char *const options[] = {"-C",     "-g",     "-u",    "--chdir",
                                          "--name", "--unit", "--user"};

    return i && strings_have((struct strings){(const char **)options, COUNT_OF(options)},
                             words.at[i - 1]);
}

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

        if (is_option_use_name(words, i))
            continue;
        if (is_line_of_wrapper(words, i) || is_shell(word) || (is_program && preset_of(word)))
            break;
        if (wrapper_named(word) && !operands) {
            operands = wrapper_named(word)->operands;
            has_image = same(basename(word), "docker") || same(basename(word), "podman");
        } else if (!may_belong_to_wrapper(words, i) && !operands--) {
            break;
        }
    }
    return strings_after(words, i);
}

/* The end of a shell's simple command: an operator that is not in quotes or a redirection. */
static const char *command_end(const char *at, bool *is_redirected)
{
    char quote = '\0';

    for (const char *start = at; *at; at++) {
        const char before = (char)(at > start ? at[-1] : ' ');

        if (*at == '\\' && at[1] && quote != '\'')
            at++;
        else if (quote || *at == '\'' || *at == '"')
            quote = (char)(quote == *at ? '\0' : quote ? quote : *at);
        else if (*at == '>' && before != '2' && before != '>' && at[1] != '&')
            *is_redirected = true;
        else if (strchr(";|\n", *at) || (*at == '&' && before != '>' && at[1] != '>'))
            break;
    }
    return at;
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

/* As in `sh -ec LINE`; or NULL. */
static const char *line_of_shell(struct strings words)
{
    if (is_shell(words.at[0]))
        for (size_t i = 1; i + 1 < words.count; i++)
            if (*words.at[i] == '-' && words.at[i][1] != '-' && strchr(words.at[i], 'c'))
                return words.at[i + 1];
    return NULL;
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
