/*
 * A victim whose slowdown is known, however busy the machine is: it only sleeps, and goes by the
 * clock. It is slowed while the process that PIDFILE names is not stopped.
 *
 *   victim PIDFILE LAG MS:SLOWDOWN:MB...
 *
 * Each phase takes MS alone, and writes MB megabytes for each of those. LAG is the time constant,
 * in milliseconds, with which the slowdown comes and goes.
 */
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

static void read_text(const char *path, char *text, size_t size)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = read(fd, text, size - 1);

    text[length > 0 ? length : 0] = '\0';
    close(fd);
}

static bool neighbour_runs(const char *pid_file)
{
    char text[128];

    read_text(pid_file, text, sizeof text);
    snprintf(text, sizeof text, "/proc/%ld/stat", strtol(text, NULL, 10));
    read_text(text, text, sizeof text);
    return *text && !strstr(text, ") T ");
}

static void write_bytes(int null, double count)
{
    static char bytes[1 << 24];

    for (size_t left = (size_t)count; left;) {
        const ssize_t written = write(null, bytes, left < sizeof bytes ? left : sizeof bytes);

        if (written <= 0)
            abort();
        left -= (size_t)written;
    }
}

int main(int argc, char **argv)
{
    const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const double lag_ms = argc > 2 ? strtod(argv[2], NULL) : 0;
    double exposure = 0;
    int64_t last_ns = clock_now();

    for (int i = 3; i < argc; i++) {
        char *next;
        double left_ms = strtod(argv[i], &next);
        const double slowdown = strtod(next + 1, &next);
        const double bytes_a_ms = 1e6 * strtod(next + 1, NULL);

        while (left_ms > 0) {
            clock_sleep(500 * MICROSECOND);

            const int64_t now_ns = clock_now();
            const double ms = (double)(now_ns - last_ns) / MILLISECOND;
            const double target = neighbour_runs(argv[1]);
            exposure = lag_ms > 0 ? target + (exposure - target) * exp(-ms / lag_ms) : target;

            const double done_ms = ms / (1 + (slowdown - 1) * exposure);
            write_bytes(null, done_ms * bytes_a_ms);
            left_ms -= done_ms;
            last_ns = now_ns;
        }
    }
    return 0;
}
