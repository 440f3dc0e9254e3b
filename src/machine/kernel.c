#include "machine/kernel.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"

static size_t padded(uint32_t size)
{
    return ((size_t)size + 3) & ~(size_t)3;
}

struct build_id kernel_build_id(void)
{
    SCOPED_ARENA(scratch);
    struct build_id id = {0};
    size_t size = 0;
    const char *notes = file_read(&scratch, "/sys/kernel/notes", 1 << 16, &size);
    Elf64_Nhdr note;

    for (size_t at = 0; notes && at + sizeof note <= size;
         at += padded(note.n_namesz) + padded(note.n_descsz)) {
        memcpy(&note, notes + at, sizeof note);
        at += sizeof note;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            note.n_descsz <= sizeof id.bytes && at + sizeof "GNU" + note.n_descsz <= size &&
            same(notes + at, "GNU")) {
            id.size = (uint8_t)note.n_descsz;
            memcpy(id.bytes, notes + at + sizeof "GNU", id.size);
        }
    }
    return id;
}

uint64_t kernel_text_address(void)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    uint64_t address = 0;
    char line[256];

    /* It is among the first, and the whole list is slow to make. */
    for (int lines = 0; symbols && lines < 5000 && !address && fgets(line, sizeof line, symbols);
         lines++)
        address = has_suffix(line, " _text\n") ? strtoull(line, NULL, 16) : 0;
    if (symbols)
        fclose(symbols);
    return address;
}
