#include "base/secrets.h"

#include <ctype.h>
#include <stdio.h>

#include "base/buffer.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define NAME_LETTERS LETTERS DIGITS "_.-"

enum {
    LONGEST_NAME = 200,
    SHORTEST_TOKEN = 20,
    SHORTEST_UNMISTAKABLE =
        6 /* a shorter secret is masked in output only where it is a whole word */
};

static bool is_among(const char *word, const char *list)
{
    const size_t length = strlen(word);

    for (const char *at = list; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strcspn(at, " ") == length && strncmp(at, word, length) == 0)
            return true;
    return false;
}

/* In lower case: "dbPassword2" and "DB_PASSWORD" both give "db" and "password". */
static struct strings parts_of(struct arena *arena, const char *name)
{
    struct strings parts = {0};

    while (*(name += strcspn(name, LETTERS))) {
        size_t length = 1;

        while (isalpha((unsigned char)name[length]) &&
               !(isupper((unsigned char)name[length]) && islower((unsigned char)name[length - 1])))
            length++;

        char *part = arena_strndup(arena, name, length);
        for (char *c = part; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        strings_add(arena, &parts, part);
        name += length;
    }
    return parts;
}

bool secret_is_named(const char *name)
{
    static const char *const endings[] = {"password",      "passwd",     "passphrase",  "secret",
                                          "token",         "credential", "credentials", "cookie",
                                          "authorization", "masterauth", "apikey",      "accesskey",
                                          "secretkey",     "privatekey"};
    SCOPED_ARENA(scratch);
    const struct strings parts = parts_of(&scratch, name);

    if (!parts.count)
        return false;

    /* --no-password takes no value, and that of --password-file is none. */
    const char *last = parts.at[parts.count - 1];
    if (is_among(parts.at[0], "no ask skip") ||
        is_among(last, "file path dir stdin fd count length size limit"))
        return false;
    for (size_t i = 0; i < parts.count; i++)
        for (size_t e = 0; e < COUNT_OF(endings); e++)
            if (has_suffix(parts.at[i], endings[e]))
                return true;
    /* PWD is a directory, and sort has a --key. */
    return is_among(last, "auth pw") || (has_suffix(last, "pass") && !same(last, "bypass")) ||
           (parts.count > 1 && is_among(last, "pwd key pat"));
}

static bool is_switch(const char *value)
{
    return is_among(value, "true false yes no on off none") ||
           (isdigit((unsigned char)value[0]) && !value[1]);
}

bool secret_is(const char *name, const char *value)
{
    return secret_is_named(name) && !is_switch(value);
}

/* Some bytes of a text. */
struct span {
    size_t start, length;
};

/* Up to where a shell would end the word, or to the quote that encloses it. */
static size_t word_length(const char *value, char enclosing)
{
    size_t length = 0;

    /* A stray apostrophe, as in a comment, only seemed to open one. */
    if (*value == enclosing && value[0] && !strchr(" \t\n", value[1]))
        enclosing = '\0';
    for (char quote = '\0'; value[length] && value[length] != enclosing; length++) {
        const char c = value[length];

        if (c == '\\' && value[length + 1])
            length++;
        else if (c == quote)
            quote = '\0';
        else if (!quote && (c == '\'' || c == '"'))
            quote = c;
        else if (!quote && strchr(" \t\n;&|<>)", c))
            break;
    }
    return length;
}

static size_t length_up_to(const char *value, char enclosing)
{
    return strcspn(value, (const char[]){'\n', enclosing, '\0'});
}

/* `rest` follows "://". */
static struct span password_of_url(const char *rest)
{
    const size_t user = strcspn(rest, ":/ \t\n'\"");

    const size_t token = strspn(rest, NAME_LETTERS);

    /* Forges take a token in the user's place. */
    if (rest[token] == '@' && token >= SHORTEST_TOKEN)
        return (struct span){0, token};
    if (rest[user] != ':')
        return (struct span){0};

    const char *password = rest + user + 1;
    const size_t digits = strspn(password, DIGITS);
    const char *next_url = strstr(password, "://");
    size_t room = strcspn(password, " \t\n'\"");
    if (next_url && (size_t)(next_url - password) < room)
        room = (size_t)(next_url - password);

    const char *at = memrchr(password, '@', room);
    const bool is_port = digits && password[digits] == '/';
    return at && !is_port ? (struct span){user + 1, (size_t)(at - password)} : (struct span){0};
}

struct scanner {
    const char *text;
    bool is_word;   /* and not a line, so a value that the word begins with runs to its end */
    char enclosing; /* the quote that is open, or 0 */
    size_t at;
};

/* As in DB_PASSWORD=a b, --env=DB_PASSWORD=a b or v:a.env=DB_PASSWORD=a b; but not in a hook. */
static bool leads_word(const struct scanner *s)
{
    const size_t key = strlen("env=");

    return s->is_word && (!s->at || (s->at >= key && s->at <= strspn(s->text, NAME_LETTERS "=:") &&
                                     after_prefix(s->text + s->at - key, "env=")));
}

/* The secret that follows the name of this length, from the scanner's place; or an empty span. */
static struct span value_after(const struct scanner *s, size_t length)
{
    SCOPED_ARENA(scratch);
    const char *name = s->text + s->at;
    const char *rest = name + length;
    const size_t colon = after_prefix(rest, "\":") ? 2 : *rest == ':';
    const size_t blanks = strspn(rest + colon, " \t");

    if (after_prefix(rest, "://")) {
        const struct span password = password_of_url(rest + 3);

        return (struct span){length + 3 + password.start, password.length};
    }
    if (length > LONGEST_NAME || !*rest || !strchr("=:\" \t", *rest) ||
        !secret_is_named(arena_strndup(&scratch, name, length)))
        return (struct span){0};
    if (*rest == '=') {
        const bool enclosed = s->enclosing && name[-1] == s->enclosing;

        return (struct span){length + 1, leads_word(s) ? strlen(rest + 1)
                                         : enclosed    ? length_up_to(rest + 1, s->enclosing)
                                                       : word_length(rest + 1, s->enclosing)};
    }
    const char *value = rest + colon + blanks;
    const size_t start = (size_t)(value - name);
    /* In JSON: "password": "x". */
    if (colon == 2 && *value == '"')
        return (struct span){start + 1, length_up_to(value + 1, '"')};
    /* A header, as in Authorization: Bearer x. */
    if (colon == 1 && (blanks || isupper((unsigned char)*name)))
        return (struct span){start, length_up_to(value, s->enclosing)};
    if (*name == '-' && !colon && blanks && *value != '-')
        return (struct span){start, word_length(value, s->enclosing)};
    return (struct span){0};
}

/* "$PASSWORD" in a line only names one. */
static bool is_harmless(const struct scanner *s, const char *value, size_t length)
{
    SCOPED_ARENA(scratch);

    return is_switch(arena_strndup(&scratch, value, length)) ||
           (value[*value == '"'] == '$' && s->enclosing != '\'' && !leads_word(s));
}

static void note(struct arena *arena, struct strings *found, const char *value, size_t length)
{
    const bool is_quoted = length > 2 && strchr("'\"", *value) && value[length - 1] == *value;

    if (found && length)
        strings_include(arena, found,
                        is_quoted ? arena_strndup(arena, value + 1, length - 2)
                                  : arena_strndup(arena, value, length));
}

static const char *mask(struct arena *arena, const char *text, bool is_word, struct strings *found)
{
    SCOPED_BUFFER(masked);
    struct scanner s = {text, .is_word = is_word};

    while (text[s.at]) {
        const char *here = text + s.at;
        const size_t length = strspn(here, NAME_LETTERS);
        const struct span value = length ? value_after(&s, length) : (struct span){0};

        if (value.length && !is_harmless(&s, here + value.start, value.length)) {
            fprintf(masked.stream, "%.*s" SECRET_MASK, (int)value.start, here);
            note(arena, found, here + value.start, value.length);
            s.at += value.start + value.length;
            continue;
        }
        if (*here == s.enclosing)
            s.enclosing = '\0';
        else if (!s.enclosing && (*here == '\'' || *here == '"'))
            s.enclosing = *here;
        s.at += fwrite(here, 1, length ? length : 1, masked.stream);
    }
    buffer_end(&masked);
    return arena_strndup(arena, masked.bytes, masked.size);
}

const char *secrets_mask_line(struct arena *arena, const char *line, struct strings *found)
{
    return line ? mask(arena, line, false, found) : NULL;
}

bool secrets_mentioned(const char *text)
{
    SCOPED_ARENA(scratch);
    struct strings found = {0};

    for (const char *at = text; *(at += strcspn(at, NAME_LETTERS)); at += strspn(at, NAME_LETTERS))
        if (secret_is_named(arena_strndup(&scratch, at, strspn(at, NAME_LETTERS))))
            return true;
    secrets_mask_line(&scratch, text, &found);
    return found.count > 0;
}

/* The option's value is the next word. */
static bool announces_secret(const char *option, const char *value)
{
    return *option == '-' && !option[strspn(option, NAME_LETTERS)] && *value != '-' &&
           secret_is(option, value);
}

/* A shell's -c or -ec, or one of perfgroup's hooks. */
static bool announces_line(const char *option)
{
    const char *letters = after_prefix(option, "-");

    return (letters && !letters[strspn(letters, LETTERS)] && has_suffix(letters, "c")) ||
           is_among(option, "--setup --teardown");
}

struct strings secrets_mask_words(struct arena *arena, struct strings words, struct strings *found)
{
    struct strings masked = {0};

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.at[i];

        if (i > 0 && announces_secret(words.at[i - 1], word)) {
            note(arena, found, word, strlen(word));
            strings_add(arena, &masked, SECRET_MASK);
        } else {
            const bool is_line = i > 0 && announces_line(words.at[i - 1]);

            strings_add(arena, &masked, mask(arena, word, !is_line, found));
        }
    }
    return masked;
}

static bool stands_at(const char *text, const char *at, const char *secret)
{
    const char *rest = after_prefix(at, secret);

    return rest &&
           (rest - at >= SHORTEST_UNMISTAKABLE ||
            ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)*rest)));
}

static const char *mask_known(struct arena *arena, const char *text, struct strings known)
{
    SCOPED_BUFFER(masked);

    for (const char *at = text; *at;) {
        size_t longest = 0;

        for (size_t i = 0; i < known.count; i++)
            if (strlen(known.at[i]) > longest && stands_at(text, at, known.at[i]))
                longest = strlen(known.at[i]);
        if (longest)
            fputs(SECRET_MASK, masked.stream);
        else
            fputc(*at, masked.stream);
        at += longest ? longest : 1;
    }
    buffer_end(&masked);
    return arena_strndup(arena, masked.bytes, masked.size);
}

const char *secrets_mask_output(struct arena *arena, const char *text, struct strings known)
{
    return text ? secrets_mask_line(arena, mask_known(arena, text, known), NULL) : NULL;
}
