/* In place of this folder, after configure --without-libdw. No profile is ever made. */
#include <stdlib.h>

#include "base/library.h"
#include "profile/views.h"

bool profile_available(struct error *err)
{
    return library_left_out("libdw", "turn samples into profiles", err);
}

struct profile *profile_new(IGNORED const char *name, IGNORED struct profile_options options,
                            struct error *err)
{
    profile_available(err);
    return NULL;
}

void profile_free(IGNORED struct profile *profile)
{
}

bool profile_read(IGNORED struct profile *profile, IGNORED int fd, IGNORED struct error *err)
{
    abort();
}

struct gains gains_between(IGNORED struct arena *arena, IGNORED const struct channel *before,
                           IGNORED double before_factor, IGNORED const struct channel *after,
                           IGNORED double after_factor)
{
    abort();
}
