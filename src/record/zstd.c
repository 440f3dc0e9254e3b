#include "record/zstd.h"

#include <zstd.h>

#include "base/arena.h"
#include "base/library.h"

#define FUNCTIONS(X)      \
    X(ZSTD_createDStream) \
    X(ZSTD_freeDStream) X(ZSTD_decompressStream) X(ZSTD_getErrorName) X(ZSTD_isError)

static struct {
    FUNCTIONS(LIBRARY_POINTER)
} lib;

bool zstd_unpack(struct zstd *zstd, struct zstd_step *step, struct error *err)
{
    static const struct library_symbol symbols[] = {FUNCTIONS(LIBRARY_SYMBOL)};
    ZSTD_inBuffer in = {step->in, step->in_size, 0};
    ZSTD_outBuffer out = {step->out, step->room, 0};

    if (!lib.ZSTD_isError &&
        !library_load("libzstd.so.1", "libzstd1", symbols, COUNT_OF(symbols), err))
        return false;
    if (!zstd->stream)
        zstd->stream = memory_checked(lib.ZSTD_createDStream());

    const size_t result = lib.ZSTD_decompressStream(zstd->stream, &out, &in);
    step->in += in.pos;
    step->in_size -= in.pos;
    step->made = out.pos;
    return !lib.ZSTD_isError(result) ||
           FAIL(err, STATUS_BAD_DATA, "%s", lib.ZSTD_getErrorName(result));
}

void zstd_close(struct zstd *zstd)
{
    if (zstd->stream)
        lib.ZSTD_freeDStream(zstd->stream);
    zstd->stream = NULL;
}
