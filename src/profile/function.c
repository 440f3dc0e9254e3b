#include "profile/function.h"

#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
#include <stdlib.h>

#include "base/sorted.h"
#include "base/text.h"

static size_t underscores(const struct function *function)
{
    return strspn(function->name, "_");
}

/* Of several names for one function, the plainest comes first. */
static int by_address(const void *left, const void *right)
{
    const struct function *a = left;
    const struct function *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if ((a->end == a->start) != (b->end == b->start))
        return a->end == a->start ? 1 : -1;
    return underscores(a) != underscores(b) ? (underscores(a) < underscores(b) ? -1 : 1)
                                            : strcmp(a->name, b->name);
}

void functions_sort(struct functions *functions)
{
    size_t kept = 0;

    if (functions->count)
        qsort(functions->at, functions->count, sizeof *functions->at, by_address);
    for (size_t i = 0; i < functions->count; i++)
        if (!kept || functions->at[i].start != functions->at[kept - 1].start)
            functions->at[kept++] = functions->at[i];
    functions->count = kept;
}

struct function *functions_find(struct functions functions, uint64_t address)
{
    const size_t before = COUNT_UP_TO(functions.at, functions.count, start, address);

    return before && address < functions.at[before - 1].end ? &functions.at[before - 1] : NULL;
}

char *symbol_demangled(const char *name)
{
    return after_prefix(name, "_Z") || after_prefix(name, "_R")
               ? cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI)
               : NULL;
}

/* A symbol's version goes too. */
void function_demangle(struct arena *arena, struct function *function)
{
    if (function->demangled)
        return;

    const char *bare = arena_strndup(arena, function->name, strcspn(function->name, "@"));
    char *plain = symbol_demangled(bare);
    function->name = plain ? arena_strdup(arena, plain) : bare;
    function->demangled = true;
    free(plain);
}
