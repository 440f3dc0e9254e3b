/* In place of `perfgroup profile` and `perfgroup top`, after configure --without-libdw. */
#include "cli/commands.h"
#include "profile/profile.h"

struct verdict command_profile(IGNORED const struct launchpad *pad)
{
    struct error err;

    profile_available(&err);
    return verdict_of(&err);
}

struct verdict command_top(const struct launchpad *pad)
{
    return command_profile(pad);
}
