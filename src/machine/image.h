/* What identifies a program, or the running kernel, as far as this user may see it. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/arena.h"

struct build_id {
    uint8_t size; /* 0 if it is not known */
    uint8_t bytes[20];
};

/* perf pads short ones with zeros. */
static inline bool build_ids_agree(const struct build_id *a, const struct build_id *b)
{
    return a->size && b->size && memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

struct build_id file_build_id(const char *path);
struct build_id kernel_build_id(void);

/* The address of _text, or 0. */
uint64_t kernel_text_address(void);
