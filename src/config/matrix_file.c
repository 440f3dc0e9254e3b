#include "config/matrix_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/map.h"
#include "base/text_file.h"
#include "config/csv.h"

#define LEAST_SLOWDOWN 1e-6
#define GREATEST_SLOWDOWN 1e6

enum column {
    VICTIM,
    AGGRESSOR,
    SLOWDOWN,
    PREDICTED, /* these are in what `place` itself writes */
    LOW,
    HIGH,
    DOUBTS,
    COLUMNS
};

enum {
    MOST_TITLE_ROWS = 100
};

static const char *const titles[COLUMNS] = {"victim", "aggressor", "slowdown", "predicted",
                                            "low",    "high",      "doubts"};

struct entry {
    struct pair place;
    struct matrix_cell cell;
    size_t line;
};

struct file {
    struct arena *arena;
    struct matrix *matrix;
    struct csv_reader reader;
    size_t positions[COLUMNS], width; /* the first are from 1 */
    bool has_twins;                   /* two columns with one title */
    struct map entries;
    struct map spellings; /* of each name, by its lower case */
    struct error *err;
};

static bool take_header(struct file *f, struct strings fields)
{
    memset(f->positions, 0, sizeof f->positions);
    f->width = fields.count;
    f->has_twins = false;
    for (size_t i = 0; i < fields.count; i++) {
        for (enum column c = 0; c < COLUMNS; c++) {
            if (strcasecmp(fields.at[i], titles[c]) != 0)
                continue;
            f->has_twins |= f->positions[c] != 0;
            f->positions[c] = i + 1;
        }
    }
    return f->positions[VICTIM] && f->positions[AGGRESSOR] && f->positions[SLOWDOWN];
}

/* The header tells the separator. Rows above it are titles. */
static bool find_header(struct file *f, const char *text)
{
    SCOPED_ARENA(scratch);
    struct strings fields;

    for (const char *separator = ",;\t|"; *separator; separator++) {
        f->reader = (struct csv_reader){text, *separator, .next_line = 1};
        for (int row = 0; row < MOST_TITLE_ROWS && csv_read(&scratch, &f->reader, &fields); row++)
            if (take_header(f, fields))
                return true;
    }
    return false;
}

static const char *field_of(const struct file *f, struct strings fields, enum column column)
{
    return f->positions[column] && f->positions[column] <= fields.count
               ? fields.at[f->positions[column] - 1]
               : "";
}

static bool read_slowdown(const struct file *f, struct arena *arena, const char *text,
                          double *slowdown)
{
    static const char *const blanks[] = {"", "-", "na", "n/a", "#n/a", "nan", "null"};
    char *number = arena_strdup(arena, text);
    char *comma = strchr(number, ',');
    char *end;

    *slowdown = 0;
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (strcasecmp(text, blanks[i]) == 0)
            return true;
    if (comma)
        *comma = '.';
    *slowdown = strtod(number, &end);
    return (!*end && !strpbrk(number, "xX") && *slowdown >= LEAST_SLOWDOWN &&
            *slowdown <= GREATEST_SLOWDOWN) ||
           FAIL(f->err, STATUS_BAD_DATA,
                "'%s' is no slowdown. Give the time in the pair over the time alone, like 1.25, or "
                "leave it empty",
                text);
}

/* Other tools may mean something else by these columns, so what is no interval is passed over. */
static void read_interval(const struct file *f, struct arena *arena, struct strings fields,
                          struct estimate *slowdown)
{
    if (!read_slowdown(f, arena, field_of(f, fields, LOW), &slowdown->low) ||
        !read_slowdown(f, arena, field_of(f, fields, HIGH), &slowdown->high) ||
        slowdown->low <= 0 || slowdown->low > slowdown->value || slowdown->high < slowdown->value)
        slowdown->low = slowdown->high = NAN;
}

static bool read_name(struct file *f, struct arena *arena, const char *name, size_t *position)
{
    char *lower = arena_strdup(arena, name);

    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);

    size_t *first = map_number(f->arena, &f->spellings, text_key(lower));
    *position = matrix_position(f->arena, f->matrix, name);
    *first = *first ? *first : *position + 1;
    if (!*name)
        return FAIL(f->err, STATUS_BAD_DATA,
                    "a victim or an aggressor is missing. Name both, or remove this line");
    if (*first != *position + 1)
        return FAIL(f->err, STATUS_BAD_DATA,
                    "'%s' and '%s' differ only in their case. Spell them alike, or rename one",
                    name, f->matrix->names.at[*first - 1]);
    return *position < MATRIX_MOST_NAMES ||
           FAIL(f->err, STATUS_BAD_DATA,
                "there are over %d workloads. Place them in smaller groups", MATRIX_MOST_NAMES);
}

static bool read_row(struct file *f, struct arena *arena, struct strings fields,
                     struct entry *entry)
{
    if (f->reader.unclosed)
        return FAIL(f->err, STATUS_BAD_DATA, "a quote is never closed. Close or remove it");
    if (fields.count > f->width)
        return FAIL(f->err, STATUS_BAD_DATA,
                    "it has more fields than the header. Write a decimal point in place of a "
                    "comma, and put a name with '%c' in quotes",
                    f->reader.separator);
    if (!read_name(f, arena, field_of(f, fields, VICTIM), &entry->place.a) ||
        !read_name(f, arena, field_of(f, fields, AGGRESSOR), &entry->place.b) ||
        !read_slowdown(f, arena, field_of(f, fields, SLOWDOWN), &entry->cell.slowdown.value))
        return false;
    read_interval(f, arena, fields, &entry->cell.slowdown);
    entry->cell.doubts = doubts_parse(field_of(f, fields, DOUBTS));
    if (strcasecmp(field_of(f, fields, PREDICTED), "true") == 0)
        entry->cell = (struct matrix_cell){0};

    void **earlier = map_pointer(f->arena, &f->entries, NUMBER_KEY(entry->place.a, entry->place.b));
    if (*earlier)
        return FAIL(f->err, STATUS_BAD_DATA,
                    "the cell of '%s' beside '%s' is repeated from line %zu. Keep one",
                    field_of(f, fields, VICTIM), field_of(f, fields, AGGRESSOR),
                    ((const struct entry *)*earlier)->line);
    *earlier = entry;
    return true;
}

static bool read_rows(struct file *f, const char *path)
{
    for (;;) {
        SCOPED_ARENA(scratch);
        struct strings fields;

        if (!csv_read(&scratch, &f->reader, &fields))
            return true;
        /* A comment; or the header again, where files were joined. */
        if ((fields.count == 1 && **fields.at == '#') ||
            strcasecmp(field_of(f, fields, SLOWDOWN), titles[SLOWDOWN]) == 0)
            continue;

        struct entry *entry = NEW(f->arena, struct entry);
        entry->line = f->reader.line;
        if (!read_row(f, &scratch, fields, entry))
            return FAIL_WITHIN(f->err, "%s:%zu", path, entry->line);
    }
}

bool matrix_parse(struct arena *arena, const char *path, const char *bytes, size_t size,
                  struct matrix *matrix, struct error *err)
{
    const char *text = text_file_contents(arena, path, bytes, size, err);
    struct file f = {arena, matrix, .err = err};

    *matrix = (struct matrix){0};
    err->status = STATUS_BAD_DATA;
    if (!text)
        return false;
    if (!find_header(&f, text))
        return FAIL(err, STATUS_BAD_DATA,
                    "'%s' has no header with victim, aggressor and slowdown. Give a CSV with those "
                    "columns and a row for each cell, or a study's folder",
                    path);
    if (f.has_twins)
        return FAIL(err, STATUS_BAD_DATA, "%s:%zu: two columns have the same title. Keep one", path,
                    f.reader.line);
    if (!read_rows(&f, path))
        return false;
    matrix_make_cells(arena, matrix);
    for (size_t i = 0; i < matrix->names.count * matrix->names.count; i++) {
        const struct entry *entry = map_find_pointer(
            &f.entries, NUMBER_KEY(i / matrix->names.count, i % matrix->names.count));

        if (entry)
            matrix->cells[i] = entry->cell;
    }
    return true;
}
