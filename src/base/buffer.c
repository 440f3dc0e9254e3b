#include "base/buffer.h"

#include <stdio_ext.h>
#include <stdlib.h>

#include "base/arena.h"

void buffer_begin(struct buffer *buffer)
{
    *buffer = (struct buffer){0};
    buffer->stream = memory_checked(open_memstream(&buffer->bytes, &buffer->size));
    __fsetlocking(buffer->stream, FSETLOCKING_BYCALLER);
}

void buffer_end(struct buffer *buffer)
{
    if (fflush(buffer->stream) != 0 || ferror(buffer->stream))
        memory_checked(NULL);
}

void buffer_clear(struct buffer *buffer)
{
    rewind(buffer->stream);
}

void buffer_free(struct buffer *buffer)
{
    fclose(buffer->stream);
    free(buffer->bytes);
}
