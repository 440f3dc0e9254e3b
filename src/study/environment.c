#include "study/environment.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/secrets.h"
#include "base/shell.h"

/* What shells, terminals, logins and batch systems set anew each time. */
static const char of_session[] =
    "_ SHLVL PWD OLDPWD PS[0-9] LINES COLUMNS TERM TERM_* COLORTERM LS_COLORS NO_COLOR DISPLAY "
    "WINDOW WINDOWID XAUTHORITY STY TMUX TMUX_* SSH_* GPG_* SUDO_* XDG_SESSION_* DBUS_* VSCODE_* "
    "INVOCATION_ID JOURNAL_STREAM HOSTNAME ENVIRONMENT TMPDIR SLURM_* SLURMD_* SBATCH_* SRUN_* "
    "PARALLEL_SEQ PARALLEL_PID PARALLEL_JOBSLOT PARALLEL_TMP PARALLEL_SSH* PERFGROUP_*";

/* What the C library and common runtimes read, although no command names it. */
static const char of_runtimes[] =
    "LD_* GLIBC_TUNABLES MALLOC_* LANG LC_ALL LC_COLLATE LC_CTYPE OMP_* GOMP_* KMP_* *_NUM_THREADS "
    "*JAVA_*OPTIONS NODE_OPTIONS PYTHONPATH PYTHONOPTIMIZE GOMAXPROCS GOGC GOMEMLIMIT MAKEFLAGS "
    "XZ_OPT XZ_DEFAULTS ZSTD_*";

enum {
    LONGEST_SCRIPT = 1 << 20
};

static bool matches_any(const char *name, const char *patterns)
{
    SCOPED_ARENA(scratch);
    const struct strings list = strings_split(&scratch, patterns, ' ');

    for (size_t i = 0; i < list.count; i++)
        if (fnmatch(list.at[i], name, 0) == 0)
            return true;
    return false;
}

struct params environment_fingerprints(struct arena *arena, char *const *environment)
{
    struct params all = {0};

    for (; *environment; environment++) {
        const char *name = arena_strndup(arena, *environment, strcspn(*environment, "="));
        const uint64_t hash = hash_text(HASH_START, secrets_mask_line(arena, *environment, NULL));

        if (!name[strspn(name, PARAMETER_LETTERS)] && !secret_is_named(name) &&
            !matches_any(name, of_session) && !strings_have(all.names, name))
            params_add(arena, &all, name, hash_format(arena, hash));
    }
    return all;
}

static bool is_name_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
    if (!text || !*name)
        return false;
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_name_letter(at[-1])) && !is_name_letter(at[strlen(name)]))
            return true;
    return false;
}

/* Of a binary, that is no more than its first few bytes. */
static bool script_mentions(const struct workload *workload, const char *name)
{
    SCOPED_ARENA(scratch);
    const struct strings paths = programs_of(&scratch, workload);
    size_t size;

    for (size_t i = 0; i < paths.count; i++) {
        const char *text = file_read(&scratch, paths.at[i], LONGEST_SCRIPT, &size);

        if (text && strlen(text) == size && mentions(text, name))
            return true;
    }
    return false;
}

static bool reads(const struct workload *workload, const char *name)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < workload->env.count; i++)
        if (after_prefix(workload->env.at[i], arena_concat(&scratch, name, "=")))
            return false;
    return matches_any(name, of_runtimes) ||
           mentions(strings_join(&scratch, workload->argv, " "), name) ||
           mentions(workload->prepare, name) || script_mentions(workload, name);
}

/* `*is_read` if only workloads read it that are being done again. */
static bool check_readers(const struct design *design, const char *name, bool *is_read,
                          struct error *err)
{
    SCOPED_ARENA(scratch);

    for (const struct point *p = design->points; p < design->points + design->point_count; p++) {
        FOR_EACH_WORKLOAD (w, p->pool) {
            if (!workload_is_child(w) || !reads(w, name))
                continue;
            *is_read = true;
            if (!strings_have(design->options.redo, w->name))
                return FAIL(err, STATUS_USAGE,
                            "the environment variable %s, which '%s' inherits, has changed since "
                            "the study in '%s' began. Restore it, add --redo %s, or choose a new "
                            "folder",
                            name, w->name, design->options.folder, shell_quoted(&scratch, w->name));
        }
    }
    return true;
}

static const char *value_of(struct params variables, const char *name)
{
    const char *value = params_find(variables, name);

    return value ? value : "";
}

bool environment_join(struct arena *arena, struct design *design, struct params stored,
                      struct error *err)
{
    const struct params present = design->environment;
    struct strings names = {0};

    for (size_t i = 0; i < stored.names.count; i++)
        strings_include(arena, &names, stored.names.at[i]);
    for (size_t i = 0; i < present.names.count; i++)
        strings_include(arena, &names, present.names.at[i]);
    strings_sort(names);
    design->environment = (struct params){0};
    for (size_t i = 0; i < names.count; i++) {
        const char *before = value_of(stored, names.at[i]);
        const char *now = value_of(present, names.at[i]);
        bool is_read = false;

        if (!same(before, now) && !check_readers(design, names.at[i], &is_read, err))
            return false;
        if (!same(before, now) && !is_read)
            strings_add(arena, &design->changed_variables, names.at[i]);
        if (*(is_read ? now : before))
            params_add(arena, &design->environment, names.at[i], is_read ? now : before);
    }
    if (design->changed_variables.count)
        warnings_add(arena, &design->notes, WARN_ENVIRONMENT_DIFFERS,
                     "the study went on with other inherited environment variables (%s), so those "
                     "rounds count as a repetition of it",
                     strings_join(arena, design->changed_variables, ", "));
    return true;
}
