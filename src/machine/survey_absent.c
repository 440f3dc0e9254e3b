/* In place of survey.c, after configure --without-hwloc. */
#include "machine/survey.h"

#include "base/library.h"

bool survey_machine(IGNORED struct arena *arena, IGNORED struct topology *topology,
                    struct error *err)
{
    return library_left_out("hwloc", "read the machine's topology", err);
}
