#include "load/load.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"

/* The duty cycle's period: long beside a wake-up, and short beside any workload worth timing. */
#define PERIOD (10 * MILLISECOND)

enum {
    LINE_BYTES = 64,
    LINES_A_STEP = 4096,
    STREAMS = 4,
    LINES_AHEAD = 16
};

typedef uint64_t line __attribute__((vector_size(LINE_BYTES)));

struct link {
    size_t next, visits;
    char rest[LINE_BYTES - 2 * sizeof(size_t)];
};

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

/* Sattolo's shuffle gives one cycle through every line, in an order that no prefetcher guesses. */
static void tie_links(struct link *links, size_t count)
{
    uint64_t state = 1;

    for (size_t i = 0; i < count; i++)
        links[i].next = i;
    for (size_t i = count - 1; i > 0; i--) {
        const size_t other = (size_t)random_below(&state, i);
        const size_t next = links[i].next;

        links[i].next = links[other].next;
        links[other].next = next;
    }
}

bool load_prepare(struct load_state *load, struct load_spec spec, struct error *err)
{
    *load = (struct load_state){.spec = spec,
                                .lines = (size_t)spec.size_bytes / LINE_BYTES / STREAMS * STREAMS};
    if (spec.kind == LOAD_CPU)
        return true;

    void *memory = mmap(NULL, load->lines * LINE_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return FAIL(err, STATUS_FAILED, "cannot get the memory: %s. Lower --size", strerror(errno));
    /* The pressure is to be on the caches and the memory, and not on the TLB. */
    madvise(memory, load->lines * LINE_BYTES, MADV_HUGEPAGE);
    load->memory = memset(memory, 1, load->lines * LINE_BYTES);
    if (spec.kind == LOAD_CACHE)
        tie_links(memory, load->lines);
    return true;
}

void load_release(struct load_state *load)
{
    if (load->memory)
        munmap(load->memory, load->lines * LINE_BYTES);
}

static uint64_t chase(struct load_state *load, uint64_t most)
{
    struct link *links = load->memory;
    const uint64_t count = MIN(most, LINES_A_STEP);
    const bool writes = load->spec.writes;
    size_t at = load->position;

    for (uint64_t i = 0; i < count; i++) {
        if (writes)
            links[at].visits++;
        at = links[at].next;
    }
    load->position = at;
    return count;
}

/* One stream leaves the memory system idle between its pages; several keep it full. */
VECTORISED static void write_lines(line *lines, size_t stride, size_t count, uint64_t value)
{
    const line pattern = (line){0} + value;

    for (size_t i = 0; i < count; i++) {
        for (size_t s = 0; s < STREAMS; s++) {
            __builtin_prefetch(&lines[s * stride + MIN(i + LINES_AHEAD, count - 1)], 1);
            lines[s * stride + i] = pattern;
        }
    }
}

VECTORISED static uint64_t read_lines(const line *lines, size_t stride, size_t count)
{
    line sum = {0};
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        for (size_t s = 0; s < STREAMS; s++) {
            __builtin_prefetch(&lines[s * stride + MIN(i + LINES_AHEAD, count - 1)]);
            sum += lines[s * stride + i];
        }
    }
    for (size_t i = 0; i < LINE_BYTES / sizeof total; i++)
        total += sum[i];
    return total;
}

static uint64_t stream(struct load_state *load, uint64_t most_bytes)
{
    const size_t stride = load->lines / STREAMS;
    const size_t wanted = (size_t)MIN((most_bytes - 1) / LINE_BYTES / STREAMS + 1, LINES_A_STEP);
    const size_t count = MIN(wanted, stride - load->position);
    line *start = (line *)load->memory + load->position;

    if (load->spec.writes)
        write_lines(start, stride, count, ++load->checksum);
    else
        load->checksum += read_lines(start, stride, count);
    load->position = (load->position + count) % stride;
    return (uint64_t)count * STREAMS * LINE_BYTES;
}

static uint64_t compute(struct load_state *load, uint64_t most)
{
    const uint64_t count = MIN(most, 1 << 16);
    uint64_t value = load->checksum;

    for (uint64_t i = 0; i < count; i++)
        value = random_next(&value);
    load->checksum = value;
    return count;
}

/* A switchback sees these as progress without a PMU. The kernel counts them, and copies none. */
static void announce_step(int null)
{
    static char bytes[4096];

    (void)!write(null, bytes, sizeof bytes);
}

struct load_result load_run(struct load_state *load, const volatile sig_atomic_t *stop)
{
    static uint64_t (*const steps[])(struct load_state *, uint64_t) = {chase, stream, compute};
    const struct load_spec spec = load->spec;
    const uint64_t work = spec.work ? spec.work : UINT64_MAX;
    const int64_t shift_ns = (int64_t)(spec.intensity * PERIOD);
    const int64_t start_ns = clock_now();
    SCOPED_FD null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    struct load_result result = {0};

    while (!*stop && result.work < work &&
           (!spec.duration_ns || result.elapsed_ns < spec.duration_ns)) {
        const int64_t phase_ns = result.elapsed_ns % PERIOD;

        if (phase_ns < shift_ns) {
            result.work += steps[spec.kind](load, work - result.work);
            announce_step(null);
        } else {
            clock_sleep(PERIOD - phase_ns);
        }
        result.elapsed_ns = clock_now() - start_ns;
    }
    return result;
}
