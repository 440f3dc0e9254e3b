/* Reads the records of a file, and writes each again from what was understood of it. */
#include <stdio.h>

#include "record/json.h"
#include "record/stored.h"

static bool take(IGNORED void *context, const struct stored_record *stored,
                 IGNORED struct error *err)
{
    SCOPED_EMITTER(json);

    json_of_record(&json, &stored->record, &stored->setting);
    return fputs(json.bytes, stdout) >= 0;
}

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    struct error err = {0};

    if (argc == 2 &&
        stored_read(argv[1], &(struct stored_reader){&arena, &(struct warnings){0}, NULL, take},
                    &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
