#include "run/process/start_gate.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* How long the punctual wait for one that has lost its CPU, or its life. */
#define LONGEST_MEETING (20 * MILLISECOND)

struct gate {
    size_t bytes;
    _Atomic uint32_t releases; /* the futex */
    _Atomic uint32_t missing;  /* of those that meet */
    atomic_bool releasing;
    struct gate_slot slots[];
};

struct gate *gate_build(size_t slots)
{
    const size_t bytes = sizeof(struct gate) + slots * sizeof(struct gate_slot);
    struct gate *gate =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (gate == MAP_FAILED)
        return NULL;
    gate->bytes = bytes;
    return gate;
}

void gate_remove(struct gate *gate)
{
    if (gate)
        munmap(gate, gate->bytes);
}

struct gate_slot *gate_slot(struct gate *gate, size_t index)
{
    return &gate->slots[index];
}

void gate_admit(struct gate *gate, struct gate_slot *slot, bool meets)
{
    gate->releasing = true;
    gate->missing += meets;
    slot->meets = meets;
    slot->open = true;
}

void gate_release(struct gate *gate)
{
    gate->releases++;
    syscall(SYS_futex, &gate->releases, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
    gate->releasing = false;
}

void gate_wait(struct gate *gate, struct gate_slot *slot)
{
    for (uint32_t seen = gate->releases; !slot->open; seen = gate->releases)
        syscall(SYS_futex, &gate->releases, FUTEX_WAIT, seen, NULL, NULL, 0);

    /* This child may have taken the CPU from the supervisor, which has others to see to. */
    const int64_t deadline = clock_now() + LONGEST_MEETING;
    while (gate->releasing && clock_now() < deadline)
        sched_yield();
    if (!slot->meets)
        return;

    /* CPUs wake from idle at different speeds. Once all are running, they set off together. */
    gate->missing--;
    while (gate->missing && clock_now() < deadline)
        continue;
}
