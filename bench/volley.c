/* Two threads that wake each other, once in so many nanoseconds: volley NS. It runs until killed.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"

static int there[2], back[2];

static void *answer(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1;)
        if (write(back[1], &byte, 1) != 1)
            break;
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    char byte = 0;

    if (argc != 2 || pipe(there) != 0 || pipe(back) != 0 ||
        pthread_create(&thread, NULL, answer, NULL) != 0)
        return 1;

    const int64_t pace_ns = strtoll(argv[1], NULL, 10);
    for (int64_t due_ns = clock_now();; due_ns += pace_ns) {
        while (clock_now() < due_ns)
            continue;
        if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
            return 1;
    }
}
