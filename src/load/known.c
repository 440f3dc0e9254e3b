#include "load/known.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define LOOP "1: dec %0; jnz 1b"
#elif defined(__aarch64__)
#define LOOP "1: subs %0, %0, #1; b.ne 1b"
#else
#define LOOP ""
#endif

bool known_loop_exists(void)
{
    return sizeof LOOP > 1;
}

bool known_work_do(struct known_work work, struct error *err)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return FAIL(err, STATUS_FAILED, "cannot map a page: %s. Free some memory", strerror(errno));
    if (work.turns)
        __asm__ volatile(LOOP : "+r"(work.turns) : : "cc");
    /* One page over and over: the kernel cannot serve several with one fault. */
    for (; work.pages; work.pages--) {
        *memory = 1;
        madvise((void *)memory, page, MADV_DONTNEED);
    }
    munmap((void *)memory, page);
    return true;
}
