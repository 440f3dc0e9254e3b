/* A program, a library or the kernel, and the places in it that samples fall on. */
#pragma once

#include "base/names.h"
#include "base/pairs.h"
#include "base/text.h"
#include "base/warning.h"
#include "machine/image.h"

/* Why a place has no name. */
enum cause {
    CAUSE_NONE,
    CAUSE_NO_MAPPING,
    CAUSE_NO_FILE,
    CAUSE_OTHER_BUILD,
    CAUSE_NO_SYMBOL,
    CAUSE_KERNEL_HIDDEN,
    CAUSES
};

struct function {
    const char *name;
    const struct object *object;
    uint64_t start, end; /* link-time addresses; 0 if it is inlined, or stands for the unnamed */
    const char *file;    /* of the first place in it that was looked up */
    bool demangled;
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

/* Set `arena`, and the two paths if there are any. */
struct objects {
    struct arena *arena;
    const char *sysroot, *kallsyms;
    struct warnings warnings;
    struct object *all;
    struct pairs sites;
};

struct object {
    struct objects *owner;
    struct object *next;
    const char *path; /* as recorded */
    const char *name;
    struct build_id build_id;
    bool loaded;
    enum cause cause;
    struct function unnamed;
    struct function *functions; /* by address */
    size_t count;
    struct names inlined;

    const char *file; /* where it was found */
    int memory;       /* that holds the vDSO, or -1 */
    struct Dwfl *dwfl;
    struct Dwfl_Module *module;
    uint64_t kernel_text; /* the address of _text among `functions` */
};

struct object *object_for(struct objects *objects, const char *path, struct build_id build_id);
void objects_close(struct objects *objects);

/* `offset` is in its file; in the kernel, from _text. */
struct site *object_site(struct object *object, uint64_t offset);

/* The link-time address of an offset in its file. False if the file is not to be had. */
bool object_address(struct object *object, uint64_t offset, uint64_t *address);

/*
 * Sets the site's frames, innermost first: one for each level of inlining, and then its function.
 */
void site_frames(struct site *site);

const char *cause_name(enum cause cause);
