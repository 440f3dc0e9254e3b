/* Experiment files, as far as the plan. Nothing that they name is opened. */
#include "fuzz.h"

#include "base/utf8.h"
#include "config/request.h"
#include "perf/pmu.h"

static const char *digest(struct arena *arena, const struct experiment *experiment)
{
    struct strings parts = {0};

    for (size_t i = 0; i < experiment->uses.count; i++) {
        strings_add(arena, &parts, experiment->uses.at[i].option->name);
        strings_add(arena, &parts, experiment->uses.at[i].value);
    }
    for (size_t i = 0; i < experiment->count; i++) {
        const struct key_uses keys = experiment->drafts[i].keys;

        for (size_t k = 0; k < keys.count; k++)
            strings_add(arena, &parts, strings_join(arena, keys.at[k].values, "\1"));
    }
    return strings_join(arena, parts, "\2");
}

/* As Windows saves it, it means the same. */
static void require_portable(struct arena *arena, const char *text, const struct experiment *plain)
{
    const char *saved = arena_printf(arena, "\xef\xbb\xbf%s",
                                     strings_join(arena, strings_split(arena, text, '\n'), "\r\n"));
    struct experiment other = {0};
    struct error err;

    REQUIRE(experiment_parse(arena, "x.cfg", saved, strlen(saved), &other, &err));
    REQUIRE(same(digest(arena, plain), digest(arena, &other)));
}

void fuzz_experiment(struct arena *arena, const char *bytes, size_t size)
{
    static char *const environment[] = {NULL};
    struct pmus pmus = {.arena = arena, .root = pmu_fixture(arena)};
    struct invocation invocation = {size % 2 ? SCOPE_RUN : SCOPE_STUDY, environment, .specs = {0}};
    const struct experiment *experiment = &invocation.experiment;
    struct params params = {0};
    struct request request;
    struct error err = {0};

    if (!experiment_parse(arena, "x.cfg", bytes, size, &invocation.experiment, &err)) {
        REQUIRE(err.status == STATUS_USAGE && strstr(err.message, "x.cfg"));
        return;
    }
    if (strlen(bytes) == size && utf8_valid(bytes) && !strchr(bytes, '\r') && *bytes != '\xef')
        require_portable(arena, bytes, experiment);
    for (size_t i = 0; i < experiment->sweep_count; i++) {
        REQUIRE(experiment->sweeps[i].values.count > 0);
        strings_add(arena, &params.names, experiment->sweeps[i].name);
        strings_add(arena, &params.values, experiment->sweeps[i].values.at[0]);
    }
    REQUIRE(request_build(arena, &pmus, &invocation, params, &request, &err) ||
            is_refusal(&err, STATUS_USAGE));
}
