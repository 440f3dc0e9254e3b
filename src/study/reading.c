#include "study/reading.h"

#include <sys/stat.h>

static bool take(void *results, const struct stored_record *stored, struct error *err)
{
    return !stored->record.study ||
           results_add(results, &stored->record, &stored->setting.host, err);
}

struct stored_reader results_reader(struct results *results)
{
    return (struct stored_reader){results->arena, &results->notes, results, take};
}

static bool check_readable_twice(struct strings paths, struct error *err)
{
    struct stat info;

    for (size_t i = 0; i < paths.count; i++)
        if (same(paths.at[i], "-") || stat(paths.at[i], &info) != 0 ||
            !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
            return FAIL(err, STATUS_USAGE,
                        "--redo has set aside some of these runs, so they must be read twice, and "
                        "'%s' cannot be. Give the folder, or a file",
                        paths.at[i]);
    return true;
}

bool results_read(struct strings paths, struct results *results, const struct stored_reader *reader,
                  struct error *err)
{
    const struct results empty = *results;

    for (uint32_t i = 0; i < paths.count; i++) {
        results->source = i;
        if (!stored_read(paths.at[i], reader, err))
            return false;
    }
    if (!results->stale)
        return true;

    const struct names redone = results->redone;
    *results = empty;
    results->redone = redone;
    return check_readable_twice(paths, err) && results_read(paths, results, reader, err);
}

bool folder_read(const char *folder, struct results *results, struct error *err)
{
    const struct stored_reader reader = results_reader(results);

    return results_read((struct strings){&folder, 1}, results, &reader, err);
}
