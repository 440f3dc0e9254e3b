#include "profile/unwind.h"

#include "profile/libdw.h"

/* For each register in DWARF's numbering, its bit in perf's. */
#if defined(__x86_64__)
static const uint8_t register_bits[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8};
enum {
    STACK_BIT = 7,
    ADDRESS_BIT = 8,
    SIGNS_ADDRESSES = false
};
#else
static const uint8_t register_bits[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
enum {
    STACK_BIT = 31,
    ADDRESS_BIT = 32,
    SIGNS_ADDRESSES = true
};
#endif

static uint64_t register_of(const struct perf_record *sample, unsigned bit)
{
    const uint64_t mask = sample->stream->attr.sample_regs_user;

    return mask >> bit & 1
               ? sample->registers[__builtin_popcountll(mask & ((UINT64_C(1) << bit) - 1))]
               : 0;
}

/*
 * On arm64 a saved return address carries a signature, in the bits above the address space. That
 * ends above the stack and the mappings.
 */
static uint64_t address_mask(const struct space *space, const struct perf_record *sample)
{
    uint64_t mask = SIGNS_ADDRESSES ? register_of(sample, STACK_BIT) : UINT64_MAX;

    if (SIGNS_ADDRESSES)
        for (size_t i = 0; i < space->count; i++)
            mask |= space->mappings[i].start;
    return UINT64_MAX >> __builtin_clzll(mask | 1);
}

static pid_t next_thread(IGNORED Dwfl *dwfl, void *unwinder, void **thread)
{
    const bool first = !*thread;

    *thread = unwinder;
    return first;
}

static bool read_memory(IGNORED Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unwinder)
{
    const struct perf_record *sample = ((const struct unwinder *)unwinder)->sample;
    const uint64_t offset = address - register_of(sample, STACK_BIT);

    if (offset >= sample->stack_bytes || sample->stack_bytes - offset < sizeof *word)
        return false;
    memcpy(word, sample->stack + offset, sizeof *word);
    *word &= ((const struct unwinder *)unwinder)->address_mask;
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *unwinder)
{
    const struct perf_record *sample = ((const struct unwinder *)unwinder)->sample;
    Dwarf_Word values[COUNT_OF(register_bits)];

    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = register_of(sample, register_bits[i]) &
                    ((const struct unwinder *)unwinder)->address_mask;
    libdw.dwfl_thread_state_register_pc(thread, register_of(sample, ADDRESS_BIT));
    return libdw.dwfl_thread_state_registers(thread, 0, COUNT_OF(values), values);
}

static Dwfl *session_for(struct unwinder *unwinder, const struct objects *objects,
                         const struct space *space)
{
    static const Dwfl_Thread_Callbacks callbacks = {.next_thread = next_thread,
                                                    .memory_read = read_memory,
                                                    .set_initial_registers = set_registers};

    for (size_t i = 0; i < COUNT_OF(unwinder->sessions); i++)
        if (unwinder->sessions[i].mappings == space->mappings &&
            unwinder->sessions[i].count == space->count)
            return unwinder->sessions[i].dwfl;

    struct unwind_session *session =
        &unwinder->sessions[unwinder->oldest++ % COUNT_OF(unwinder->sessions)];
    libdw.dwfl_end(session->dwfl);
    *session =
        (struct unwind_session){space->mappings, space->count, libdw_begin(objects->sysroot)};
    for (const struct mapping *m = space->mappings; m < space->mappings + space->count; m++) {
        uint64_t linked;

        if (object_address(m->object, m->offset, &linked))
            libdw.dwfl_report_elf(session->dwfl, m->object->name, m->object->file, -1,
                                  m->start - linked, true);
    }
    libdw.dwfl_report_end(session->dwfl, NULL, NULL);
    libdw.dwfl_attach_state(session->dwfl, NULL, 1, &callbacks, unwinder);
    return session->dwfl;
}

struct walk {
    uint64_t *addresses;
    size_t count, most;
};

static int take_frame(Dwfl_Frame *frame, void *argument)
{
    struct walk *walk = argument;
    Dwarf_Addr address;
    bool interrupted = !walk->count;

    if (!libdw.dwfl_frame_pc(frame, &address, &interrupted) || !address)
        return DWARF_CB_ABORT;
    walk->addresses[walk->count++] = address - !interrupted;
    return walk->count < walk->most ? DWARF_CB_OK : DWARF_CB_ABORT;
}

size_t unwind(struct unwinder *unwinder, const struct objects *objects, const struct space *space,
              const struct perf_record *sample, uint64_t *addresses, size_t most)
{
    struct walk walk = {addresses, 0, most};

    unwinder->sample = sample;
    unwinder->address_mask = address_mask(space, sample);
    if (space->count)
        libdw.dwfl_getthread_frames(session_for(unwinder, objects, space), 1, take_frame, &walk);
    addresses[0] = walk.count ? addresses[0] : register_of(sample, ADDRESS_BIT);
    return walk.count ? walk.count : 1;
}

void unwinder_close(struct unwinder *unwinder)
{
    for (size_t i = 0; i < COUNT_OF(unwinder->sessions); i++)
        if (unwinder->sessions[i].dwfl)
            libdw.dwfl_end(unwinder->sessions[i].dwfl);
}
