#include "config/csv.h"

/* Spreadsheets pad with a space that does not break, too. */
static size_t blank_at(const struct csv_reader *reader, const char *text)
{
    return *text == ' ' || (*text == '\t' && reader->separator != '\t') ? 1
           : after_prefix(text, "\u00a0")                               ? 2
                                                                        : 0;
}

static const char *read_quoted(struct arena *arena, struct csv_reader *reader)
{
    const char *start = reader->next + 1;
    const char *end = start;

    for (; *end && (*end != '"' || end[1] == '"'); end += 1 + (*end == '"'))
        reader->next_line += *end == '\n';
    reader->unclosed = !*end;
    reader->next = end + (*end == '"');

    char *field = NEW_ARRAY(arena, char, (size_t)(end - start) + 1);
    for (char *to = field; start < end; start += 1 + (*start == '"'))
        *to++ = *start;
    return field;
}

static const char *read_field(struct arena *arena, struct csv_reader *reader)
{
    const char ends[] = {reader->separator, '\n', '\0'};

    while (blank_at(reader, reader->next))
        reader->next += blank_at(reader, reader->next);

    const char *quoted = *reader->next == '"' ? read_quoted(arena, reader) : "";
    const char *start = reader->next;
    size_t length = 0;
    reader->next += strcspn(start, ends);
    for (const char *c = start; c < reader->next;
         c += blank_at(reader, c) ? blank_at(reader, c) : 1)
        length = blank_at(reader, c) ? length : (size_t)(c - start) + 1;
    return arena_concat(arena, quoted, arena_strndup(arena, start, length));
}

bool csv_read(struct arena *arena, struct csv_reader *reader, struct strings *fields)
{
    for (size_t filled = 0; *reader->next;) {
        *fields = (struct strings){0};
        reader->line = reader->next_line++;
        do {
            strings_add(arena, fields, read_field(arena, reader));
            filled = *fields->at[fields->count - 1] ? fields->count : filled;
        } while (*reader->next && *reader->next++ != '\n');
        fields->count = filled;
        if (filled)
            return true;
    }
    return false;
}
