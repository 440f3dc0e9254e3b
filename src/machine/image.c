#include "machine/image.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"

static size_t padded(uint32_t size)
{
    return ((size_t)size + 3) & ~(size_t)3;
}

static struct build_id among_notes(const char *notes, size_t size)
{
    struct build_id id = {0};
    Elf64_Nhdr note;

    if (notes) {
        for (size_t at = 0; at + sizeof note <= size;
             at += padded(note.n_namesz) + padded(note.n_descsz)) {
            memcpy(&note, notes + at, sizeof note);
            at += sizeof note;
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
                note.n_descsz <= sizeof id.bytes && at + sizeof "GNU" + note.n_descsz <= size &&
                memcmp(notes + at, "GNU", sizeof "GNU") == 0) {
                id.size = (uint8_t)note.n_descsz;
                memcpy(id.bytes, notes + at + sizeof "GNU", id.size);
            }
        }
    }
    return id;
}

struct build_id file_build_id(const char *path)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct build_id id = {0};
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    char notes[4096];

    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return id;
    for (size_t i = 0; i < header.e_phnum && !id.size; i++) {
        const bool has_notes =
            pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) ==
                sizeof segment &&
            segment.p_type == PT_NOTE;
        const ssize_t got = has_notes ? pread(fd, notes, MIN(sizeof notes, segment.p_filesz),
                                              (off_t)segment.p_offset)
                                      : 0;

        if (got > 0)
            id = among_notes(notes, (size_t)got);
    }
    return id;
}

struct build_id kernel_build_id(void)
{
    SCOPED_ARENA(scratch);
    size_t size = 0;
    const char *notes = file_read(&scratch, "/sys/kernel/notes", 1 << 16, &size);

    return among_notes(notes, size);
}

uint64_t kernel_text_address(void)
{
    FILE *symbols = fopen("/proc/kallsyms", "re");
    uint64_t address = 0;
    char line[256];

    if (!symbols)
        return 0;
    /* It is among the first, and the whole list is slow to make. */
    for (int lines = 0; lines < 5000 && !address && fgets(line, sizeof line, symbols); lines++)
        address = has_suffix(line, " _text\n") ? strtoull(line, NULL, 16) : 0;
    fclose(symbols);
    return address;
}
