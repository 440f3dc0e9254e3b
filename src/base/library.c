#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *soname, const char *package, const struct library_symbol *symbols,
                  size_t count, struct error *err)
{
    void *library = dlopen(soname, RTLD_LAZY);
    size_t found = 0;

    for (; library && found < count; found++) {
        void *address = dlsym(library, symbols[found].name);

        if (!address)
            break;
        memcpy(symbols[found].pointer, &address, sizeof address);
    }
    return found == count ||
           FAIL(err, STATUS_FAILED, "cannot load %s. Install the package %s", dlerror(), package);
}

bool library_left_out(const char *name, const char *purpose, struct error *err)
{
    return FAIL(err, STATUS_FAILED,
                "this perfgroup was built --without-%s, so it cannot %s. Use a full build", name,
                purpose);
}
