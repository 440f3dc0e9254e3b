#include "perf/native.h"

/* After <linux/perf_event.h>, or libpfm4 brings its own older copy. */
#include <perfmon/pfmlib_perf_event.h>

#include "base/library.h"
#include "base/text.h"

#define FUNCTIONS(X)             \
    X(pfm_initialize)            \
    X(pfm_strerror)              \
    X(pfm_get_os_event_encoding) \
    X(pfm_get_pmu_info)          \
    X(pfm_get_event_info)        \
    X(pfm_get_event_attr_info)   \
    X(pfm_get_event_next)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;

static bool load(struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};

    if (!library_load("libpfm.so.4", "libpfm4", symbols, COUNT_OF(symbols), err))
        return false;

    const int result = lib.pfm_initialize();
    return result == PFM_SUCCESS ||
           FAIL(err, STATUS_FAILED, "libpfm4 does not start: %s. Use generic or raw events",
                lib.pfm_strerror(result));
}

static bool describe(int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof *info};
    return lib.pfm_get_event_info(index, PFM_OS_PERF_EVENT, info) == PFM_SUCCESS;
}

enum native_result native_find(const char *name, struct event *event, struct error *err)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    pfm_event_info_t info;

    if (!load(err))
        return NATIVE_FAILED;

    const int result =
        lib.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL)
        return NATIVE_UNKNOWN;
    if (result != PFM_SUCCESS) {
        error_set(err, STATUS_USAGE, "libpfm4 refuses '%s': %s. 'perfgroup list' shows its forms",
                  name, lib.pfm_strerror(result));
        return NATIVE_FAILED;
    }
    /* It takes any word that starts with r and a hex digit, "read" too, for a raw event. */
    if (!describe(request.idx, &info) || info.pmu == PFM_PMU_PERF_EVENT_RAW)
        return NATIVE_UNKNOWN;
    if (attr.exclude_user && attr.exclude_kernel) {
        error_set(err, STATUS_USAGE,
                  "'%s' leaves out both user and kernel mode. Choose with :u or :k", name);
        return NATIVE_FAILED;
    }

    *event = event_make(name, attr.type, attr.config);
    event->attr.config1 = attr.config1;
    event->attr.config2 = attr.config2;
    event->attr.exclude_user = attr.exclude_user;
    event->attr.exclude_kernel = attr.exclude_kernel;
    event->modes_given = attr.exclude_user || attr.exclude_kernel;
    event->attr.exclude_hv = event->modes_given;
    return NATIVE_FOUND;
}

static void list_event(struct arena *arena, const char *pmu, const pfm_event_info_t *event,
                       struct listing *listing)
{
    const size_t before = listing->count;

    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};

        if (lib.pfm_get_event_attr_info(event->idx, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;

        const char *name = arena_printf(arena, "%s:%s", event->name, mask.name);
        APPEND(arena, listing->at, listing->count,
               {arena_printf(arena, "%s::%s", pmu, name), name, "native", mask.desc});
    }
    if (listing->count == before)
        APPEND(
            arena, listing->at, listing->count,
            {arena_printf(arena, "%s::%s", pmu, event->name), event->name, "native", event->desc});
}

void native_list(struct arena *arena, struct listing *listing)
{
    struct error unused;

    if (!load(&unused))
        return;
    /* The library may be newer than its header, and know more PMUs. */
    for (int id = PFM_PMU_NONE; id < 4 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        pfm_event_info_t event;

        if (lib.pfm_get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        for (int index = pmu.first_event; index != -1; index = lib.pfm_get_event_next(index))
            if (describe(index, &event))
                list_event(arena, pmu.name, &event, listing);
    }
}
