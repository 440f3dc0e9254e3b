/* Files and folders of stored records. */
#pragma once

#include "record/record.h"

#define STORED_MOST_BYTES ((size_t)64 << 20) /* of one record */
#define STORED_MOST_VALUES 10000000

struct stored_record {
    struct record record;
    struct setting setting;
    const char *text;   /* as it stands in the file, on one line */
    const json_t *json; /* the same, parsed */
};

/* What `take` gets is gone when it returns. Its failure ends the reading. */
struct stored_reader {
    struct arena *arena; /* for the notes */
    struct warnings *notes;
    void *context;
    bool (*take)(void *context, const struct stored_record *stored, struct error *err);
};

/*
 * `path` is a file, "-", or a folder, of which the *.jsonl files are read. A torn end adds a note.
 */
bool stored_read(const char *path, const struct stored_reader *reader, struct error *err);

/* One record, from memory. */
bool stored_read_text(const char *text, const struct stored_reader *reader, struct error *err);
