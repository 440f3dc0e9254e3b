/*
 * A target for each parser. It takes any bytes, and aborts if a property does not hold. libFuzzer
 * drives them in `make fuzz`, and tests/unit/properties.c does from a fixed seed.
 */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

/* A NUL follows the bytes. The arena is freed after the call. */
typedef void fuzz_target(struct arena *arena, const char *bytes, size_t size);

fuzz_target fuzz_cpumap, fuzz_events, fuzz_experiment, fuzz_output, fuzz_perfdata, fuzz_results,
    fuzz_specs;

static inline void require(bool holds, const char *property, const char *file, int line)
{
    if (holds)
        return;
    dprintf(STDOUT_FILENO, "# %s:%d: not true: %s\n", file, line, property);
    abort();
}

#define REQUIRE(property) require(property, #property, __FILE__, __LINE__)

/* A refusal has a documented status, and a message. */
static inline bool is_refusal(const struct error *err, enum status usual)
{
    return (err->status == usual || err->status == STATUS_FAILED) && err->message[0];
}

static inline int file_holding(const char *bytes, size_t size)
{
    const int fd = memfd_create("input", MFD_CLOEXEC);

    REQUIRE(fd_write_all(fd, bytes, size) && lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}

/* The sysfs tree of the unit tests, with hybrid cores and socket-wide PMUs. */
static inline const char *pmu_fixture(struct arena *arena)
{
    return path_join(arena, getenv("top_srcdir"), "tests/data/pmus");
}
