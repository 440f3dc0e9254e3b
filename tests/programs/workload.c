/*
 * A workload of known behaviour. Its arguments are steps, which it takes in order.
 *
 *   faults:N   touch N new pages           spin:MS    use that much CPU time
 *   hold:MIB   keep that much memory       sleep:MS
 *   loop:N     N instructions (arm64)      say:TEXT   print a line
 *   touch:FILE create it                   await:FILE wait until it exists
 *   exit:N                                 raise:N    send itself the signal
 *   term       wait for SIGTERM            pause      wait for ever
 *   storm      fork children for ever      exec       run the rest as a command
 *   threads:N  the rest, in each of N threads; forks:N likewise in processes
 *   deaf       ignore SIGTERM              daemon     leave one behind, in its own session
 *   daemon:N   likewise, and it forks and exits N times before it rests
 *   fifo:N     become a real-time task
 *   leave      the rest in a new thread, while the first thread exits
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_THREADS = 64
};

static void *take_steps(void *argument);

static void touch_pages(size_t count, bool keep)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        abort();
    madvise((void *)memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        memory[i * page] = 1;
    if (!keep)
        munmap((void *)memory, count * page);
}

static int64_t cpu_time(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * SECOND + used.tv_nsec;
}

static void spin(int64_t ns)
{
    for (const int64_t end = cpu_time() + ns; cpu_time() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static void loop(uint64_t instructions)
{
    uint64_t turns = instructions / 2;

#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    while (turns--)
        __asm__ volatile("");
#endif
}

static void await_term(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigwaitinfo(&set, NULL);
}

static void in_threads(size_t count, char **rest)
{
    pthread_t threads[MOST_THREADS];

    for (size_t i = 0; i < count && i < MOST_THREADS; i++)
        if (pthread_create(&threads[i], NULL, take_steps, rest) != 0)
            abort();
    for (size_t i = 0; i < count && i < MOST_THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* True in the children. */
static bool in_processes(size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fork() == 0)
            return true;
    while (wait(NULL) > 0)
        continue;
    return false;
}

static void leave_daemon(size_t forks)
{
    if (fork() != 0)
        return;
    setsid();
    for (size_t i = 0; i < forks; i++)
        if (fork() != 0)
            _exit(0);
    for (;;)
        pause();
}

static bool take_plain_step(const char *step, const char *value, size_t number)
{
    if (after_prefix(step, "faults:"))
        touch_pages(number, false);
    else if (after_prefix(step, "hold:"))
        touch_pages((number << 20) / (size_t)sysconf(_SC_PAGESIZE), true);
    else if (after_prefix(step, "spin:"))
        spin((int64_t)number * MILLISECOND);
    else if (after_prefix(step, "sleep:"))
        clock_sleep((int64_t)number * MILLISECOND);
    else if (after_prefix(step, "loop:"))
        loop(number);
    else if (after_prefix(step, "say:"))
        dprintf(STDOUT_FILENO, "%s\n", value);
    else if (after_prefix(step, "touch:"))
        close(creat(value, 0666));
    else if (after_prefix(step, "await:"))
        while (access(value, F_OK) != 0)
            clock_sleep(2 * MILLISECOND);
    else if (after_prefix(step, "exit:"))
        exit((int)number);
    else if (after_prefix(step, "raise:"))
        raise((int)number);
    else if (same(step, "daemon"))
        leave_daemon(1);
    else if (after_prefix(step, "daemon:"))
        leave_daemon(number);
    else if (same(step, "deaf"))
        signal(SIGTERM, SIG_IGN);
    else if (after_prefix(step, "fifo:"))
        sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){(int)number});
    else if (same(step, "term"))
        await_term();
    else if (same(step, "pause"))
        for (;;)
            pause();
    else if (same(step, "storm"))
        for (;;) {
            if (in_processes(4))
                _exit(0);
        }
    else
        return false;
    return true;
}

static void *take_steps(void *argument)
{
    for (char **step = argument; *step; step++) {
        const char *colon = strchr(*step, ':');
        const char *value = colon ? colon + 1 : "";
        const size_t number = strtoull(value, NULL, 10);
        pthread_t heir;

        if (after_prefix(*step, "threads:")) {
            in_threads(number, step + 1);
            break;
        }
        if (after_prefix(*step, "forks:")) {
            if (!in_processes(number))
                break;
        } else if (same(*step, "leave")) {
            pthread_create(&heir, NULL, take_steps, step + 1);
            pthread_exit(NULL);
        } else if (same(*step, "exec")) {
            execvp(step[1], step + 1);
            abort();
        } else if (!take_plain_step(*step, value, number)) {
            fprintf(stderr, "workload: unknown step '%s'\n", *step);
            exit(2);
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    sigset_t term;

    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    for (int i = 1; i < argc; i++)
        if (same(argv[i], "term"))
            sigprocmask(SIG_BLOCK, &term, NULL);
    take_steps(argv + 1);
    return 0;
}
