#include "report/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

bool destination_is_stdout(const char *path)
{
    return !path || same(path, "-") || same(path, "/dev/stdout");
}

struct page destination_page(const struct buffer *buffer, const char *path)
{
    return (struct page){buffer->stream, destination_is_stdout(path) && isatty(STDOUT_FILENO) &&
                                             page_colour_wanted()};
}

bool destination_write(struct buffer *buffer, const char *path, struct error *err)
{
    const bool standard = destination_is_stdout(path);
    const int fd =
        standard ? STDOUT_FILENO : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    buffer_end(buffer);

    bool ok = fd >= 0 && fd_write_all(fd, buffer->bytes, buffer->size);
    if (fd >= 0 && !standard)
        ok &= close(fd) == 0;
    return ok || FAIL(err, STATUS_FAILED, "cannot write to %s: %s. %s",
                      standard ? "standard output" : path, strerror(errno),
                      errno_remedy(errno, "Choose another place"));
}
