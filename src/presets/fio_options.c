#include "presets/fio_options.h"

#include <math.h>
#include <sys/param.h>

#include "base/file.h"
#include "presets/lines.h"
#include "presets/options.h"

#define MOST_JOB_FILE_BYTES ((size_t)1024 * 1024)

/* Adds nothing for any other file, or for a section that `sections` leaves out. */
static void add_job_file(struct arena *arena, struct strings *options, const char *path,
                         struct strings sections)
{
    struct stat status;
    size_t size;
    const char *text = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                           ? file_read(arena, path, MOST_JOB_FILE_BYTES, &size)
                           : NULL;
    const struct strings lines = words_of(arena, text, "\r\n");
    bool is_used = false;

    for (size_t i = 0; i < lines.count; i++) {
        const char *line = strings_join(arena, words_of(arena, lines.at[i], " \t"), "");
        const char *name =
            *line == '[' ? arena_strndup(arena, line + 1, strcspn(line + 1, "]")) : NULL;
        const char *option = name ? arena_concat(arena, "name=", name)
                                  : arena_strndup(arena, line, strcspn(line, ";#"));

        if (name)
            is_used = !sections.count || same(name, "global") || strings_have(sections, name);
        if (is_used && *option && !same(option, "name=global"))
            strings_add(arena, options, arena_concat(arena, "--", option));
    }
}

struct strings fio_options(struct arena *arena, struct strings arguments, const char *dir)
{
    struct strings options = {0}, sections = {0};

    for (size_t i = 0; i < arguments.count; i++) {
        const char *section = after_prefix(arguments.at[i], "--section=");

        if (section || (i && same(arguments.at[i - 1], "--section")))
            strings_add(arena, &sections, section ? section : arguments.at[i]);
    }
    for (size_t i = 0; i < arguments.count; i++) {
        strings_add(arena, &options, arguments.at[i]);
        add_job_file(arena, &options, path_join(arena, dir, arguments.at[i]), sections);
    }
    return options;
}

/* There is only one job, or it stands only before their names. */
const char *fio_common_rate(struct strings options)
{
    const struct strings jobs =
        strings_after(options, lines_before_first(options, "^--name").count + 1);

    return lines_have(jobs, "^--name") && lines_have(jobs, "^--rate_iops")
               ? NULL
               : option_value(options, "rate_iops", 0, "");
}

/* Commas part the directions, and the last value holds for the rest. */
double fio_rate(const char *text, enum fio_direction direction)
{
    SCOPED_ARENA(scratch);

    if (!text || !*text || (direction == FIO_MIXED && strchr(text, ',')))
        return NAN;

    const struct strings rates = strings_split(&scratch, text, ',');
    return number_in(rates.at[MIN(direction, rates.count - 1)]);
}
