#include "presets/clients.h"

#include "base/shell.h"
#include "presets/lines.h"
#include "presets/wrappers.h"

#define BLANKS " \t\n"

static bool is_among(const char *word, const char *words)
{
    SCOPED_ARENA(scratch);

    return strings_have(strings_split(&scratch, words, ' '), word);
}

/* The first of its arguments that is one of these, or the number of words. */
static size_t find_among(struct strings command, const char *words)
{
    size_t i = 1;

    while (i < command.count && !is_among(command.at[i], words))
        i++;
    return i;
}

static bool is_client(struct strings command)
{
    const char *name = basename(command.at[0]);

    if (is_container_runtime(name))
        return find_among(command, "run exec start compose build buildx") < command.count;
    if (same(name, "systemd-run"))
        return !strings_have(command, "--scope");
    return is_among(name, "ssh rsh kubectl oc docker-compose podman-compose podman-remote lxc "
                          "incus machinectl srun");
}

/* The position of the client or the shell that its wrappers lead to; or the number of words. */
static size_t find_program(struct strings words)
{
    size_t operands = 0;

    for (size_t i = 0; i < words.count; i++) {
        if (is_name_after_option(words, i) ||
            is_among(words.at[i], "! if then else elif while until do"))
            continue;
        if (!operands && (is_shell(words.at[i]) || is_client(strings_after(words, i))))
            return i;
        if (!operands && wrapper_named(words.at[i]))
            operands = wrapper_named(words.at[i])->operands;
        else if (!may_belong_to_wrapper(words, i) && !operands--)
            break;
    }
    return words.count;
}

/* The letters of a word like -it, up to the first that takes a value. */
static size_t count_switches(const char *word)
{
    return word[1] == '-' ? 0 : strspn(word + 1, "ditPq");
}

static bool takes_next_word(const char *option)
{
    if (option[1] != '-')
        return strlen(option) == count_switches(option) + 2;
    return !strchr(option, '=') &&
           !is_among(option + 2,
                     "detach disable-content-trust env-host http-proxy init interactive "
                     "no-healthcheck no-hostname no-hosts oom-kill-disable passwd privileged "
                     "publish-all quiet read-only read-only-tmpfs replace rm rmi rootfs sig-proxy "
                     "tls-verify tty unsetenv-all use-api-socket");
}

/* Goes through the options of `run`, which end at the image. False if it detaches. */
static bool read_options(struct strings words, struct client *client)
{
    for (size_t i = 0; i < words.count && *words.at[i] == '-';
         i += takes_next_word(words.at[i]) ? 2 : 1) {
        const char *option = words.at[i];

        if (is_among(option, "--detach --detach=true") ||
            memchr(option + 1, 'd', count_switches(option)))
            return false;
        if (after_prefix(option, "--cidfile="))
            client->id_file = after_prefix(option, "--cidfile=");
        if (same(option, "--cidfile") && i + 1 < words.count)
            client->id_file = words.at[i + 1];
        client->chooses_its_cpus |= after_prefix(option, "--cpuset-cpus") != NULL;
    }
    return true;
}

/* `words` are one simple command, with a client at `position`. */
static struct client client_at(struct arena *arena, struct strings words, size_t position)
{
    const struct strings command = strings_after(words, position);
    const size_t run = find_among(command, "run exec start compose build buildx") + position;
    struct client client = {.name = basename(command.at[0])};

    if (is_container_runtime(client.name) && same(words.at[run], "run") &&
        read_options(strings_after(words, run + 1), &client)) {
        client.runtime = shell_command(arena, (struct strings){words.at, run});
        client.argument = run;
    }
    return client;
}

/* Where the word `run` begins that follows the runtime's name; or NULL. */
static const char *find_run(const char *line, const char *runtime)
{
    for (const char *at = strstr(line, runtime); at && (at = strstr(at + 1, "run"));)
        if (strchr(BLANKS, at[-1]) && at[3] && strchr(BLANKS, at[3]))
            return at;
    return NULL;
}

static struct client client_in_line(struct arena *arena, const char *line);

/* As in `id=$(docker run image)`, in a command that reaches from `at` to `end`. */
static struct client client_in_substitution(struct arena *arena, const char *at, const char *end)
{
    for (; at < end; at++)
        if (*at == '`' || (at[0] == '$' && at[1] == '(')) {
            const char *inner = at + (*at == '`' ? 1 : 2);
            const char *name =
                client_in_line(arena, arena_strndup(arena, inner, strcspn(inner, "`)"))).name;

            if (name)
                return (struct client){.name = name};
        }
    return (struct client){0};
}

/* Among several commands, nothing tells when the container runs, or what else does. */
static struct client client_in_line(struct arena *arena, const char *line)
{
    for (const char *at = line, *end; *at; at = end + strspn(end, ";&|" BLANKS)) {
        struct strings words = {0};

        end = command_end(at, &(bool){false});
        at += strspn(at, "({" BLANKS);
        shell_split(arena, arena_strndup(arena, at, at < end ? (size_t)(end - at) : 0), &words);

        struct client client = client_in_command(arena, words);
        if (!client.name)
            client = client_in_substitution(arena, at, end);
        if (!client.name)
            continue;

        const bool is_alone = at == line + strspn(line, BLANKS) && !end[strspn(end, ";" BLANKS)];
        const char *run = client.runtime && !client.offset ? find_run(at, client.name) : NULL;
        if (!is_alone || !run || (client.id_file && strchr(client.id_file, '$')))
            return (struct client){.name = client.name};
        client.runtime = arena_strndup(arena, at, (size_t)(run - at));
        client.offset = (size_t)(run - line) + strlen("run");
        return client;
    }
    return (struct client){0};
}

struct client client_in_command(struct arena *arena, struct strings argv)
{
    const size_t position = find_program(argv);

    if (position == argv.count)
        return (struct client){0};
    if (!is_shell(argv.at[position]))
        return client_at(arena, argv, position);

    const char *line = line_of_shell(strings_after(argv, position));
    struct client client = client_in_line(arena, line ? line : "");
    if (!client.runtime)
        return client;
    client.argument = position;
    while (argv.at[client.argument] != line)
        client.argument++;
    /* The shell has wrappers of its own, such as sudo. */
    client.runtime = arena_printf(
        arena, "%s sh -c %s sh", shell_command(arena, (struct strings){argv.at, position}),
        shell_quoted(arena, arena_concat(arena, client.runtime, "\"$@\"")));
    return client;
}

struct strings client_command_with(struct arena *arena, struct strings argv, struct client client,
                                   struct strings options)
{
    struct strings command = {0};

    for (size_t i = 0; i < argv.count; i++) {
        const char *word = argv.at[i];

        if (i == client.argument && client.offset)
            word = arena_printf(arena, "%.*s %s%s", (int)client.offset, word,
                                shell_command(arena, options), word + client.offset);
        strings_add(arena, &command, word);
        if (i == client.argument && !client.offset)
            for (size_t n = 0; n < options.count; n++)
                strings_add(arena, &command, options.at[n]);
    }
    return command;
}
