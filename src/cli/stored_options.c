#include "cli/stored_options.h"

#include "base/file.h"
#include "output/destination.h"
#include "output/print.h"
#include "study/folder.h"
#include "study/reading.h"

static bool check_output(const struct stored_request *request, struct error *err)
{
    struct stat output;
    struct stat input;

    if (destination_is_stdout(request->output))
        return true;
    for (size_t i = 0; i < request->paths.count; i++)
        if (folder_owns(request->paths.at[i], request->output) ||
            (stat(request->paths.at[i], &input) == 0 && stat(request->output, &output) == 0 &&
             same_file(&input, &output)))
            return FAIL(err, STATUS_USAGE,
                        "'%s' is among the results that are read. Choose another path",
                        request->output);
    return true;
}

bool stored_request_read(const struct command *command, const struct syntax *syntax,
                         struct stored_request *request, struct error *err)
{
    struct arguments arguments;

    request->arena = command->arena;
    if (!arguments_read(command, syntax, request, &arguments, err))
        return false;
    request->paths = arguments.operands;
    request->format_given = request->format != FORMAT_DEFAULT;
    return check_output(request, err) &&
           print_settle_format(&request->format, syntax->formats, request->output,
                               request->excerpt.figure, err);
}

bool study_load(struct results *results, const char *path, struct error *err)
{
    return folder_read(path, results, err) &&
           (results->study.plan ||
            FAIL(err, STATUS_BAD_DATA,
                 "'%s' holds no runs of a study. Give a results folder, or its runs.jsonl", path));
}
