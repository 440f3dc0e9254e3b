/* libFuzzer's entry. The variable FUZZ_TARGET names the target. */
#include <dlfcn.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_target *target;
    SCOPED_ARENA(arena);

    if (!target)
        *(void **)&target = dlsym(NULL, arena_printf(&arena, "fuzz_%s", getenv("FUZZ_TARGET")));
    REQUIRE(target != NULL);
    target(&arena, arena_strndup(&arena, (const char *)data, size), size);
    return 0;
}
