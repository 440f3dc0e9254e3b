#include "cli/stored_options.h"

#include "base/file.h"
#include "output/destination.h"
#include "output/print.h"
#include "study/folder.h"
#include "study/reading.h"

error_t option_checked(bool ok, const struct argp_state *state, const char *name,
                       const struct error *err)
{
    if (!ok)
        argp_failure(state, STATUS_USAGE, 0, "--%s: %s", name, err->message);
    return 0;
}

error_t stored_option(int key, const char *value, const struct argp_state *state,
                      struct stored_request *request)
{
    struct error err;

    if (key == KEY_FORMAT)
        return option_checked(format_parse(value, request->offered, &request->format, &err), state,
                              "format", &err);
    if (key == ARGP_KEY_ARG)
        strings_add(request->arena, &request->paths, value);
    else if (key == 'o')
        request->output = value;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

bool stored_request_check(struct stored_request *request, const char *figure, struct error *err)
{
    struct stat output;
    struct stat input;

    for (size_t i = 0; !destination_is_stdout(request->output) && i < request->paths.count; i++)
        if (folder_owns(request->paths.at[i], request->output) ||
            (stat(request->paths.at[i], &input) == 0 && stat(request->output, &output) == 0 &&
             same_file(&input, &output)))
            return FAIL(err, STATUS_USAGE,
                        "'%s' is among the results that are read. Choose another path",
                        request->output);
    return print_settle_format(&request->format, request->offered, request->output, figure, err);
}

bool study_load(struct results *results, const char *path, struct error *err)
{
    return folder_read(path, results, err) &&
           (results->study.plan || results->command ||
            FAIL(err, STATUS_BAD_DATA,
                 "'%s' holds no runs of a study. Give a results folder, or its runs.jsonl", path));
}
