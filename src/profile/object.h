/* A program, a library or the kernel, and the places in it that samples fall on. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "base/warning.h"
#include "profile/function.h"
#include "record/perfdata_fields.h"

/* Why a place has no name. */
enum cause {
    CAUSE_NONE,
    CAUSE_NO_MAPPING,
    CAUSE_NO_FILE,
    CAUSE_OTHER_BUILD,
    CAUSE_NO_SYMBOL,
    CAUSE_NO_JIT_MAP,
    CAUSE_KERNEL_HIDDEN,
    CAUSES
};

struct frame {
    const struct function *function;
    const char *file; /* NULL without debug information */
    uint32_t line;
};

struct site {
    struct object *object;
    uint64_t address; /* at link time */
    struct function *function;
    enum cause cause;
    struct frame *frames; /* see site_frames */
    size_t depth;
};

/* Set the first two, and the paths if there are any. */
struct objects {
    struct arena *arena;
    struct perfdata_index *index; /* of the recording */
    const char *sysroot, *kallsyms;
    bool fetches; /* from debuginfod */
    bool jit_checked;
    struct warnings warnings;
    struct object *all;
    struct map by_path; /* the latest of each */
    struct map sites;
};

struct object {
    struct objects *owner;
    struct object *next;
    const char *path; /* as recorded */
    const char *name;
    struct build_id mapped_id;  /* that its mapping gave */
    struct build_id build_id;   /* once it is loaded: that, or else the one that is listed */
    struct object *other_build; /* an earlier one with this path, or NULL */
    bool loaded;
    enum cause cause;
    struct function unnamed;
    struct functions functions;
    struct functions ranges; /* all that can be unwound, with no names */
    struct map inlined;      /* functions, by name */
    struct map declared;     /* the same, by their entries in DWARF */
    struct jit_map *jit;     /* if `path` lists code that was made while the program ran */
    bool frames_checked;

    const char *file; /* where it was found */
    int memory;       /* that holds the vDSO, or -1 */
    struct Dwfl *dwfl;
    struct Dwfl_Module *module;
    uint64_t kernel_text; /* the address of _text among `functions` */
};

struct object *object_for(struct objects *objects, const char *path, struct build_id build_id);
/* For a process's code that has no file, by address. `parents` is what it forked with, or NULL. */
struct object *object_for_jit(struct objects *objects, uint32_t pid, const struct object *parents);
void objects_close(struct objects *objects);

/* `offset` is in its file; in the kernel, from _text. */
struct site *object_site(struct object *object, uint64_t offset);

/* The link-time address of an offset in its file. False if the file is not to be had. */
bool object_address(struct object *object, uint64_t offset, uint64_t *address);

/*
 * Sets the site's frames, innermost first: one for each level of inlining, and then its function.
 */
void site_frames(struct site *site);

/* "in code without a symbol", and the remedy if there is one. */
const char *cause_name(enum cause cause);
