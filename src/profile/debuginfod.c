#include "profile/debuginfod.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/library.h"
#include "base/text.h"

/* As in <elfutils/debuginfod.h>, which the build does not need. */
struct debuginfod_client;
typedef int finder(struct debuginfod_client *, const unsigned char *id, int id_size, char **path);

static struct {
    struct debuginfod_client *(*debuginfod_begin)(void);
    void (*debuginfod_end)(struct debuginfod_client *);
    finder *debuginfod_find_executable, *debuginfod_find_debuginfo;
} lib;

#define FUNCTIONS(X) \
    X(debuginfod_begin) X(debuginfod_end) X(debuginfod_find_executable) X(debuginfod_find_debuginfo)

bool debuginfod_allow(bool allowed, struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    const char *servers = getenv("DEBUGINFOD_URLS");

    if (!allowed) {
        unsetenv("DEBUGINFOD_URLS");
        return true;
    }
    if (!servers || !*servers)
        return FAIL(err, STATUS_USAGE,
                    "--debuginfod has no server to ask. Name one in DEBUGINFOD_URLS");
    return library_load("libdebuginfod.so.1", "libdebuginfod1", symbols, COUNT_OF(symbols), err);
}

const char *debuginfod_fetch(struct arena *arena, enum debuginfod_file file,
                             const struct build_id *id)
{
    finder *find =
        file == DEBUGINFOD_PROGRAM ? lib.debuginfod_find_executable : lib.debuginfod_find_debuginfo;
    struct debuginfod_client *client = memory_checked(lib.debuginfod_begin());
    char *path = NULL;
    const int fd = find(client, id->bytes, id->size, &path);
    const char *kept = fd >= 0 ? arena_strdup(arena, path) : NULL;

    if (fd >= 0)
        close(fd);
    free(path);
    lib.debuginfod_end(client);
    errno = fd < 0 ? -fd : 0;
    return kept;
}
