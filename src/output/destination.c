#include "output/destination.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/utf8.h"

bool destination_is_stdout(const char *path)
{
    return !path || same(path, "-") || same(path, "/dev/stdout");
}

struct page destination_page(const struct buffer *buffer, const char *path)
{
    return (struct page){buffer->stream, destination_is_stdout(path) && isatty(STDOUT_FILENO) &&
                                             page_colour_wanted()};
}

bool destination_write(struct buffer *buffer, const char *path, struct error *err)
{
    const bool standard = destination_is_stdout(path);
    buffer_end(buffer);

    const bool ok = standard ? fd_write_all(STDOUT_FILENO, buffer->bytes, buffer->size)
                             : file_replace(path, buffer->bytes, buffer->size);
    return ok || FAIL(err, STATUS_FAILED, "cannot write to %s: %s. %s",
                      standard ? "standard output" : path, strerror(errno),
                      errno_remedy(errno, "Choose another place"));
}

static bool holds_results(const char *path)
{

    SCOPED_ARENA(scratch);
    struct stat info;
    size_t size;

    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || !info.st_size)
        return false;

    const char *text = file_read(&scratch, path, (size_t)64 << 20, &size);
    const char *second_line = text ? strchr(text, '\n') : NULL;
    if (!second_line)
        return true;
    if (after_prefix(text, "{\"schema\":1,\"type\":\"plan\""))
        return second_line[1];
    return !after_prefix(second_line, "\nplan,0,0,") && !strstr(text, "\n" DRY_RUN_NOTICE);
}

bool destination_write_plan(struct buffer *buffer, const char *path, struct error *err)
{
    SCOPED_ARENA(scratch);
    struct warnings warnings = {0};

    if (!destination_write(buffer, NULL, err))
        return false;
    if (destination_is_stdout(path))
        return true;
    if (!holds_results(path))
        return destination_write(buffer, path, err);
    warnings_add(&scratch, &warnings, WARN_IDLE_OPTION,
                 "'%s' may hold results, so a dry run leaves it as it is", path);
    destination_warn(warnings);
    return true;
}

void destination_warn(struct warnings warnings)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < warnings.count; i++)
        fprintf(stderr, "perfgroup: warning: %s\n",
                utf8_printable(&scratch, warning_line(&scratch, warnings.at[i])));
}

void destination_check_suffix(const char *path, const char *written)
{
    static const char *const suffixes[] = {
        ".bz2",  ".csv",  ".db",  ".doc",    ".docx",  ".eps", ".gif",  ".gz",      ".htm",
        ".html", ".jpeg", ".jpg", ".json",   ".jsonl", ".md",  ".ods",  ".parquet", ".pdf",
        ".png",  ".ps",   ".rst", ".sqlite", ".svg",   ".tex", ".toml", ".tsv",     ".xls",
        ".xlsx", ".xml",  ".xz",  ".yaml",   ".yml",   ".zip", ".zst"};
    SCOPED_ARENA(scratch);
    const char *suffix = path ? strrchr(path, '.') : NULL;
    struct warnings warnings = {0};

    if (suffix)
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (strcasecmp(suffix, suffixes[i]) == 0 && !(written && same(written, suffixes[i])))
                warnings_add(
                    &scratch, &warnings, WARN_FORMAT_LACKING,
                    "'%s' gets %s: this command writes no %s. Its --help lists what it does write",
                    path, written ? written + 1 : "plain text", suffixes[i] + 1);
    destination_warn(warnings);
}
