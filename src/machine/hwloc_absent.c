/* In place of hwloc.c, after configure --without-hwloc. */
#include "machine/hwloc.h"

#include "base/library.h"

bool topology_load(IGNORED struct arena *arena, IGNORED struct topology *topology,
                   struct error *err)
{
    return library_left_out("hwloc", "read the machine's topology", err);
}
