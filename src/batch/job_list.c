#include "batch/job_list.h"

#include <errno.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text_file.h"

enum {
    BLOCK_BYTES = 2 * JOB_MOST_BYTES
};

struct copier {
    const char *path;
    FILE *in, *out;
    uint64_t lines;
    struct error *err;
};

static bool too_long(const struct copier *c)
{
    return FAIL(c->err, STATUS_USAGE, "%s:%ju: a command is over %d bytes. Put it into a script",
                c->path, (uintmax_t)c->lines + 1, JOB_MOST_BYTES);
}

static bool copy_line(struct copier *c, const char *line, size_t length, bool is_ended)
{
    if (memchr(line, '\0', length))
        return FAIL(c->err, STATUS_USAGE, "%s: it is not a text file. Save it as UTF-8", c->path);
    if (length && line[length - 1] == '\r') {
        if (!is_ended && !c->lines && memchr(line, '\r', length - 1))
            return FAIL(c->err, STATUS_USAGE,
                        "%s: its lines end in CR alone, and would run as one command. Convert them "
                        "with: tr '\\r' '\\n'",
                        c->path);
        length--;
    }
    if (length > JOB_MOST_BYTES)
        return too_long(c);
    fwrite(line, 1, length, c->out);
    fputc('\n', c->out);
    return ++c->lines <= JOB_LIST_MOST_LINES ||
           FAIL(c->err, STATUS_USAGE, "%s: it has over %d lines. Split it", c->path,
                JOB_LIST_MOST_LINES);
}

static bool copy_block(struct copier *c, const char *bytes, size_t size)
{
    for (size_t start = 0; start < size;) {
        const char *end = memchr(bytes + start, '\n', size - start);
        const size_t length = end ? (size_t)(end - bytes) - start : size - start;

        if (!copy_line(c, bytes + start, length, end != NULL))
            return false;
        start += length + 1;
    }
    return true;
}

static bool copy(struct copier *c)
{
    SCOPED_ARENA(scratch);
    char *block = NEW_ARRAY(&scratch, char, BLOCK_BYTES);
    size_t size = fread(block, 1, BLOCK_BYTES, c->in);

    if (!text_file_check_start(c->path, block, size, c->err))
        return false;
    while (!feof(c->in) && !ferror(c->in)) {
        const char *end = memrchr(block, '\n', size);
        /* A whole block without the end of a line is refused as too long. */
        const size_t taken = end ? (size_t)(end - block) + 1 : size;

        if (!copy_block(c, block, taken))
            return false;
        memmove(block, block + taken, size -= taken);
        size += fread(block + size, 1, BLOCK_BYTES - size, c->in);
    }
    return copy_block(c, block, size);
}

bool job_list_open(const char *path, struct job_list *list, struct error *err)
{
    const bool piped = same(path, "-");
    struct copier c = {piped ? "standard input" : path, piped ? stdin : fopen(path, "re"),
                       .err = err};

    list->path = path;
    c.out = list->copy = c.in ? fdopen(file_unnamed(), "w+") : NULL;

    const bool copied = c.out && copy(&c);
    if (!c.out || ferror(c.in) || fflush(c.out) != 0 || ferror(c.out))
        list->trouble = errno;
    if (c.in && !piped)
        fclose(c.in);
    if (!job_list_check(list, err) || !copied)
        return false;
    for (job_list_rewind(list); job_list_next(list);)
        list->count++;
    job_list_rewind(list);
    return job_list_check(list, err) &&
           (list->count || FAIL(err, STATUS_USAGE,
                                "%s: it has no jobs. Write a shell command on each line", c.path));
}

/* Gives its length, or 0. A failure leaves part of a command, which must not be run. */
static size_t read_line(struct job_list *list)
{
    if (list->trouble)
        return 0;

    const ssize_t length = getline(&list->text, &list->room, list->copy);
    if (ferror(list->copy) || (length < 0 && !feof(list->copy)))
        list->trouble = errno;
    return list->trouble || length < 0 ? 0 : (size_t)length;
}

const char *job_list_next(struct job_list *list)
{
    for (size_t length; (length = read_line(list));) {
        const char *command = list->text;

        list->line++;
        list->text[length - 1] = '\0';
        /* Where files were joined, each may have brought its mark. */
        while (after_prefix(command, BYTE_ORDER_MARK))
            command += strlen(BYTE_ORDER_MARK);
        command += strspn(command, " \t");
        if (*command && *command != '#')
            return command;
    }
    return NULL;
}

void job_list_rewind(struct job_list *list)
{
    if (fseeko(list->copy, 0, SEEK_SET) != 0)
        list->trouble = errno;
    list->line = 0;
}

bool job_list_check(const struct job_list *list, struct error *err)
{
    return !list->trouble ||
           FAIL(err, STATUS_FAILED, "cannot read the jobs in '%s': %s. %s", list->path,
                strerror(list->trouble), errno_remedy(list->trouble, "Check the path"));
}

void job_list_close(struct job_list *list)
{
    if (list->copy)
        fclose(list->copy);
    free(list->text);
}
