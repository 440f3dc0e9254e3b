#include "base/names.h"

#include "base/hash.h"
#include "base/text.h"

struct name_entry {
    const char *name;
    size_t number;
    void *thing;
};

static struct name_entry *place(const struct names *names, const char *name)
{
    for (size_t i = (size_t)hash_text(HASH_START, name);; i++) {
        struct name_entry *entry = &names->entries[i & (names->capacity - 1)];

        if (!entry->name || same(entry->name, name))
            return entry;
    }
}

static void enlarge(struct arena *arena, struct names *names)
{
    const struct names old = *names;

    names->capacity = old.capacity ? 2 * old.capacity : 8;
    names->entries = NEW_ARRAY(arena, struct name_entry, names->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name)
            *place(names, old.entries[i].name) = old.entries[i];
}

static struct name_entry *entry_for(struct arena *arena, struct names *names, const char *name)
{
    struct name_entry *entry = names->capacity ? place(names, name) : NULL;

    if (entry && entry->name)
        return entry;
    if (2 * names->count >= names->capacity)
        enlarge(arena, names);
    entry = place(names, name);
    entry->name = arena_strdup(arena, name);
    names->count++;
    return entry;
}

size_t *names_entry(struct arena *arena, struct names *names, const char *name)
{
    return &entry_for(arena, names, name)->number;
}

void **names_thing(struct arena *arena, struct names *names, const char *name)
{
    return &entry_for(arena, names, name)->thing;
}

size_t names_find(const struct names *names, const char *name)
{
    return names->capacity ? place(names, name)->number : 0;
}
