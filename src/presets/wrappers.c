#include "presets/wrappers.h"

#include <ctype.h>

static const struct wrapper wrappers[] = {
    {"cgexec", 0},  {"chroot", 1},  {"chrt", 0},   {"command", 0},     {"doas", 0},
    {"docker", 2},  {"env", 0},     {"exec", 0},   {"flock", 1},       {"ionice", 0},
    {"ip", 3},      {"kubectl", 2}, {"nice", 0},   {"nohup", 0},       {"nsenter", 0},
    {"numactl", 0}, {"perf", 1},    {"podman", 2}, {"prlimit", 0},     {"runuser", 0},
    {"setarch", 1}, {"setpriv", 0}, {"setsid", 0}, {"ssh", 1},         {"stdbuf", 0},
    {"sudo", 0},    {"taskset", 0}, {"time", 0},   {"timeout", 0},     {"unshare", 0},
    {"busybox", 0}, {"su", 1},      {"strace", 0}, {"systemd-run", 0}, {"nerdctl", 2},
};

const struct wrapper *wrapper_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (same(wrappers[i].name, basename(word)))
            return &wrappers[i];
    return NULL;
}

bool is_shell(const char *word)
{
    static const char *const shells[] = {"sh", "ash", "bash", "dash", "ksh", "zsh"};

    return strings_have((struct strings){(const char **)shells, COUNT_OF(shells)}, basename(word));
}

bool may_belong_to_wrapper(struct strings words, size_t i)
{
    const char *word = words.at[i];
    const char *before = i ? words.at[i - 1] : "";

    return *word == '-' || *word == '$' || isdigit((unsigned char)*word) || strchr(word, '=') ||
           (*before == '-' && !same(before, "--") && !strchr(before, '=') &&
            !isdigit((unsigned char)before[strlen(before) - 1]));
}

bool is_name_after_option(struct strings words, size_t i)
{
    static const char *const options[] = {"-C",     "-g",     "-u",    "--chdir",
                                          "--name", "--unit", "--user"};

    return i && strings_have((struct strings){(const char **)options, COUNT_OF(options)},
                             words.at[i - 1]);
}

const char *command_end(const char *at, bool *is_redirected)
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

const char *line_of_shell(struct strings words)
{
    if (is_shell(words.at[0]))
        for (size_t i = 1; i + 1 < words.count; i++)
            if (*words.at[i] == '-' && words.at[i][1] != '-' && strchr(words.at[i], 'c'))
                return words.at[i + 1];
    return NULL;
}

bool is_container_runtime(const char *word)
{
    const char *name = basename(word);

    return same(name, "docker") || same(name, "podman") || same(name, "nerdctl");
}
