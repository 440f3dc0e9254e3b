#include "output/format.h"

#include <strings.h>

static const char *const names[] = {NULL,   "table",     "classic",  "json",   "csv",
                                    "html", "runs",      "markdown", "latex",  "svg",
                                    "pdf",  "benchstat", "systemd",  "docker", "kubernetes"};

struct strings format_names(struct arena *arena, unsigned offered)
{
    struct strings list = {0};

    for (enum format format = FORMAT_TABLE; format < COUNT_OF(names); format++)
        if (offered & FORMAT_BIT(format))
            strings_add(arena, &list, names[format]);
    return list;
}

bool format_parse(const char *name, unsigned offered, enum format *format, struct error *err)
{
    SCOPED_ARENA(scratch);
    const struct strings known = format_names(&scratch, offered);

    for (*format = FORMAT_TABLE; *format < COUNT_OF(names); ++*format)
        if (offered & FORMAT_BIT(*format) && strcasecmp(name, names[*format]) == 0)
            return true;
    return FAIL(err, STATUS_USAGE, "'%s' is not a format here.%s Give one of: %s", name,
                strings_suggest(&scratch, known, name), strings_join(&scratch, known, ", "));
}

enum format format_of_path(const char *path, unsigned offered)
{
    static const struct {
        const char *suffix;
        enum format format;
    } suffixes[] = {{".json", FORMAT_JSON},   {".jsonl", FORMAT_JSON}, {".ndjson", FORMAT_JSON},
                    {".csv", FORMAT_CSV},     {".html", FORMAT_HTML},  {".htm", FORMAT_HTML},
                    {".md", FORMAT_MARKDOWN}, {".tex", FORMAT_LATEX},  {".svg", FORMAT_SVG},
                    {".pdf", FORMAT_PDF}};
    const char *suffix = path ? strrchr(path, '.') : NULL;

    if (suffix)
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (strcasecmp(suffix, suffixes[i].suffix) == 0 &&
                offered & FORMAT_BIT(suffixes[i].format))
                return suffixes[i].format;
    return FORMAT_DEFAULT;
}
