/*
 * The workloads' side of the benchmarks. They meet in a shared file, whose layout window.py knows.
 *
 *   probe start BOARD SLOT   stamps the top of main, and stays busy until the other has too
 *   probe ticker BOARD MOST  makes a page fault every 10 us, and publishes how many it has had
 *   probe first BOARD MIB    holds that much memory, and notes the ticker's count as its last act
 *   probe memset             prints the GB/s of a memset loop
 *   probe life BOARD         appends the times of its start and end
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define TICK (10 * MICROSECOND)

enum {
    MOST_LIVES = 500
};

struct board {
    _Atomic int64_t started_ns[2];
    _Atomic int64_t faults;         /* the ticker's, since its start-up */
    _Atomic int64_t faults_at_exit; /* the same, when the first ended */
    _Atomic int64_t lives;
    int64_t life_ns[MOST_LIVES][2];
};

static volatile char *map(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        abort();
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

static void spin_until(int64_t ns)
{
    while (clock_now() < ns)
        continue;
}

/* A run that ends by itself after `most` shows how many faults the start-up adds. */
static _Noreturn void tick(struct board *board, size_t page, int64_t most)
{
    volatile char *pool = map(page);

    for (int64_t count = 1, due_ns = clock_now();; count++) {
        pool[0] = 1;
        board->faults = count;
        if (count == most)
            _exit(0);
        madvise((void *)pool, page, MADV_DONTNEED);
        /* It never catches up after a pause: faults stand for the time that it really ran. */
        due_ns = clock_now() > due_ns + TICK ? clock_now() : due_ns + TICK;
        spin_until(due_ns);
    }
}

static _Noreturn void be_first(struct board *board, size_t page, size_t bytes)
{
    volatile char *held = map(bytes + page);

    for (size_t i = 0; i < bytes; i += page)
        held[i] = 1;
    while (!board->faults)
        continue;
    spin_until(clock_now() + 30 * MILLISECOND);
    board->faults_at_exit = 0;
    board->faults_at_exit = board->faults;
    _exit(0);
}

static int time_memset(void)
{
    enum {
        BYTES = 256 << 20
    };
    char *memory = (char *)map(BYTES);
    int passes = 0;

    madvise(memory, BYTES, MADV_HUGEPAGE);
    memset(memory, 1, BYTES);

    const int64_t start_ns = clock_now();
    for (; clock_now() < start_ns + 2 * SECOND; passes++)
        memset(memory, passes, BYTES);
    return printf("%f\n", (double)passes * BYTES / (double)(clock_now() - start_ns)) < 0;
}

int main(int argc, char **argv)
{
    const int64_t start_ns = clock_now();
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const int fd = argc > 2 ? open(argv[2], O_RDWR) : -1;
    struct board *board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    const size_t number = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;

    if (argc == 2 && same(argv[1], "memset"))
        return time_memset();
    if (board == MAP_FAILED)
        return 2;
    if (same(argv[1], "ticker"))
        tick(board, page, (int64_t)number);
    if (same(argv[1], "first"))
        be_first(board, page, number << 20);
    if (same(argv[1], "start")) {
        board->started_ns[number] = start_ns;
        while (!board->started_ns[!number])
            continue;
        return 0;
    }

    int64_t *life = board->life_ns[board->lives++ % MOST_LIVES];
    life[0] = start_ns;
    life[1] = clock_now();
    return 0;
}
