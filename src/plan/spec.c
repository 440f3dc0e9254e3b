#include "plan/spec.h"

static bool parse_spec(struct arena *arena, struct strings words, struct workload *workload,
                       struct error *err)
{
    if (words.count && words.at[0][0] == '@') {
        workload->dir = words.at[0] + 1;
        if (!*workload->dir)
            return FAIL(err, STATUS_USAGE, "'@' needs a directory right after it, like @data");
        words.at++;
        words.count--;
    }
    if (words.count >= 2 && same(words.at[words.count - 2], "<")) {
        workload->input = words.at[words.count - 1];
        words.count -= 2;
    }
    if (strings_have(words, "<"))
        return FAIL(err, STATUS_USAGE,
                    "'<' FILE must be its last two words. For a pipeline, or to pass '<' to the "
                    "command, use an experiment file (-f)");
    if (!words.count)
        return FAIL(err, STATUS_USAGE, "it has no command. Write -- [@DIR] COMMAND [ARG...]");
    for (size_t i = 0; i < words.count; i++)
        strings_add(arena, &workload->argv, words.at[i]);
    workload->written.dir = workload->dir;
    workload->written.input = workload->input;
    return true;
}

bool specs_parse(struct arena *arena, struct strings words, const char *separator,
                 struct plan *plan, struct error *err)
{
    for (size_t first = 0, end = 0; first < words.count; first = ++end) {
        struct workload workload = {0};

        while (end < words.count && !same(words.at[end], separator))
            end++;
        if (!parse_spec(arena, (struct strings){words.at + first, end - first}, &workload, err))
            return FAIL_WITHIN(err, "spec %zu", plan->count + 1);
        APPEND(arena, plan->workloads, plan->count, workload);
    }
    return true;
}
