/* In place of `perfgroup profile` and `perfgroup top`, after configure --without-libdw. */
#include "cli/commands.h"
#include "profile/profile.h"

struct conclusion command_profile(IGNORED const struct command *command)
{
    struct error err;

    profile_available(&err);
    return conclusion_of(&err);
}

struct conclusion command_top(const struct command *command)
{
    return command_profile(command);
}
