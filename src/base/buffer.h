/* A stream that writes to memory. */
#pragma once

#include <stdio.h>

struct buffer {
    FILE *stream;
    char *bytes; /* valid after buffer_end, and until buffer_free */
    size_t size;
};

void buffer_begin(struct buffer *buffer);
void buffer_end(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#define SCOPED_BUFFER(name)                                   \
    __attribute__((cleanup(buffer_free))) struct buffer name; \
    buffer_begin(&(name))
