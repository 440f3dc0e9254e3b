/*
 * A program of known shape. Each function makes a known number of page faults, so that a profile of
 * those is exact:
 *
 *   main -> left -> shared: 300      main -> recurse (5 deep) -> leaf: 200
 *   main -> right -> shared: 100     main -> outer -> middle -> inner (both inlined): 150
 *   main -> demo::work(int): 50, in a forked child
 *
 * `shape clock` spins in the vDSO and in a library that it loads. `shape victim FILE` has two
 * functions, of which one takes three times as long while FILE is locked.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define APART __attribute__((noinline, used))
#define INLINED __attribute__((always_inline)) inline
/* NOLINTBEGIN(bugprone-macro-parentheses): a function would show in the profile */
#define TOUCH(count)                                    \
    for (int touched = 0; touched < (count); touched++) \
    *(memory += page) = 1

/* NOLINTEND(bugprone-macro-parentheses) */

static volatile char *volatile memory;
static long page;

/* A leaf gets a frame only if it needs one. */
#define KEEP_FRAME __asm__ volatile("" : : "r"(__builtin_frame_address(0)))
#ifdef NO_FRAMES
#undef KEEP_FRAME
#define KEEP_FRAME
#endif

APART static void shared(int count)
{
    KEEP_FRAME;
    TOUCH(count);
}

APART static void left(void)
{
    shared(300);
}

APART static void right(void)
{
    shared(100);
}

APART static void leaf(void)
{
    KEEP_FRAME;
    TOUCH(200);
}

APART static void recurse(int depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        leaf();
}

INLINED static void inner(void)
{
    TOUCH(150);
}

INLINED static void middle(void)
{
    inner();
}

APART static void outer(void)
{
    KEEP_FRAME;
    middle();
}

APART static void work(int count) __asm__("_ZN4demo4workEi");

static void work(int count)
{
    KEEP_FRAME;
    TOUCH(count);
}

APART static void steady(void)
{
    for (volatile int i = 0; i < 20000000; i++)
        continue;
}

APART static void touchy(int times)
{
    for (volatile int i = 0; i < 20000000 * times; i++)
        continue;
}

static int spin_in_libraries(void)
{
    double (*cosine)(double);
    volatile double sum = 0;

    *(void **)&cosine = dlsym(dlopen("libm.so.6", RTLD_NOW), "cos");
    for (int i = 0; i < 2000000; i++)
        sum = cosine(sum) + (double)(clock_now() & 1);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 2 && same(argv[1], "clock"))
        return spin_in_libraries();
    if (argc == 3) {
        steady();
        touchy(flock(open(argv[2], O_RDONLY), LOCK_SH | LOCK_NB) == 0 ? 1 : 12);
        return 0;
    }
    page = sysconf(_SC_PAGESIZE);
    memory =
        mmap(NULL, 1000 * (size_t)page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, 1000 * (size_t)page, MADV_NOHUGEPAGE);
    memory += page;
    left();
    right();
    recurse(5);
    outer();
    if (fork() == 0) {
        memory += page;
        work(50);
    }
    wait(NULL);
    return 0;
}
