#include "record/stored.h"

#include <errno.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/text_file.h"
#include "record/parse.h"

struct source {
    FILE *in;
    char block[64 * 1024];
    char *next, *end;    /* what is left of it */
    struct buffer *text; /* the record that is being read */
    size_t line;         /* that was read last */
    size_t first_line;   /* of the record */
    bool ended;          /* by a newline */
};

static bool malformed(struct error *err)
{
    return FAIL(err, STATUS_BAD_DATA,
                "it is not JSON, or too deep or wide for a record. Give what --format json wrote, "
                "or remove this line");
}

/* The limit on values bounds the memory. A count that is beyond jansson's integers is read as a
 * real. */
static json_t *load(const char *text)
{
    json_error_t problem;
    size_t commas = 0;

    for (const char *at = text; (at = strchr(at, ',')); at++)
        if (++commas > STORED_MOST_VALUES)
            return NULL;

    json_t *json = json_loads(text, JSON_DECODE_ANY, &problem);
    if (!json && json_error_code(&problem) == json_error_out_of_memory)
        memory_checked(NULL);
    return json || json_error_code(&problem) != json_error_numeric_overflow
               ? json
               : json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
}

static bool take_text(const char *text, const struct stored_reader *reader, bool *is_json,
                      struct error *err)
{
    SCOPED_ARENA(scratch);
    json_auto_t *json = load(text);
    struct stored_record stored = {.text = text, .json = json};

    *is_json = json != NULL;
    if (!json)
        return malformed(err);
    return !record_is_measurement(json) ||
           (record_parse(&scratch, json, &stored.record, &stored.setting, err) &&
            reader->take(reader->context, &stored, err));
}

bool stored_read_text(const char *text, const struct stored_reader *reader, struct error *err)
{
    bool is_json;

    return take_text(text, reader, &is_json, err);
}

static bool has_more(struct source *source)
{
    if (source->next == source->end) {
        source->next = source->block;
        source->end = source->block + fread(source->block, 1, sizeof source->block, source->in);
    }
    return source->next < source->end && (size_t)ftell(source->text->stream) <= STORED_MOST_BYTES;
}

/* Appends a line without its end, up to the limit. Returns its first character, or EOF. */
static int append_line(struct source *source)
{
    const int first = has_more(source) ? (unsigned char)*source->next : EOF;

    for (source->ended = false; !source->ended && has_more(source);) {
        char *newline = memchr(source->next, '\n', (size_t)(source->end - source->next));
        char *end = newline ? newline : source->end;

        /* A NUL would hide the rest of the line, so it becomes another byte that JSON forbids. */
        for (char *nul = source->next; (nul = memchr(nul, '\0', (size_t)(end - nul)));)
            *nul = '\1';
        fwrite(source->next, 1, (size_t)(end - source->next), source->text->stream);
        source->ended = newline != NULL;
        source->next = end + source->ended;
    }
    source->line += first != EOF;
    return first;
}

/*
 * One line; or, as jq prints them, the lines from a lone '{' to the next '}' in the first column.
 */
static const char *next_text(struct source *source)
{
    struct buffer *text = source->text;

    buffer_clear(text);
    if (append_line(source) == EOF)
        return NULL;
    source->first_line = source->line;
    buffer_end(text);
    if (text->size && text->size <= 2 && text->bytes[0] == '{')
        for (int first = ' '; first != '}' && first != EOF;)
            first = append_line(source);
    fputc('\0', text->stream);
    buffer_end(text);
    return after_prefix(text->bytes, BYTE_ORDER_MARK) ? text->bytes + strlen(BYTE_ORDER_MARK)
                                                      : text->bytes;
}

static bool read_stream(const char *path, FILE *in, const struct stored_reader *reader,
                        struct error *err)
{
    SCOPED_BUFFER(buffer);
    struct source source = {.in = in, .text = &buffer};

    if (has_more(&source) &&
        !text_file_check_start(path, source.next, (size_t)(source.end - source.next), err))
        return false;
    for (const char *text; (text = next_text(&source));) {
        bool is_json;

        if (buffer.size > STORED_MOST_BYTES)
            return FAIL(err, STATUS_BAD_DATA,
                        "%s:%zu: a record is longer than %zu MiB. Give what --format json wrote",
                        path, source.first_line, STORED_MOST_BYTES >> 20);
        if (!text[strspn(text, " \t\r")] || take_text(text, reader, &is_json, err))
            continue;
        if (is_json || source.ended || (text[0] != '{' && source.first_line == 1))
            return FAIL_WITHIN(err, "%s:%zu", path, source.first_line);
        warnings_add(reader->arena, reader->notes, WARN_TORN,
                     "%s:%zu: the last line is torn, and is left out", path, source.first_line);
    }
    return !ferror(in) || FAIL(err, STATUS_FAILED, "cannot read '%s': %s. %s", path,
                               strerror(errno), errno_remedy(errno, "Check the path"));
}

static bool read_file(const char *path, const struct stored_reader *reader, struct error *err)
{
    FILE *in = fopen(same(path, "-") ? "/dev/stdin" : path, "re");

    if (!in)
        return FAIL(err, STATUS_FAILED, "cannot read '%s': %s. %s", path, strerror(errno),
                    errno_remedy(errno, "Check the path"));

    const bool ok = read_stream(path, in, reader, err);
    fclose(in);
    return ok;
}

bool stored_read(const char *path, const struct stored_reader *reader, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct stat info;

    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return read_file(path, reader, err);

    errno = 0;

    const struct strings names = file_list(&scratch, "%s", path);
    if (!names.count && errno)
        return FAIL(err, STATUS_FAILED, "cannot read '%s': %s. %s", path, strerror(errno),
                    errno_remedy(errno, "Check the path"));
    for (size_t i = 0; i < names.count; i++)
        if (has_suffix(names.at[i], ".jsonl") &&
            !read_file(path_join(&scratch, path, names.at[i]), reader, err))
            return false;
    return true;
}
