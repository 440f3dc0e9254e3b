#include "run/state/instrument.h"

struct mounted {
    void *state; /* NULL until it is first wanted */
    bool is_open, started, stopped;
};

struct instruments {
    const struct instrument *const *all;
    size_t count;
    struct mounted *mounted; /* for each member, each instrument */
};

struct instruments *instruments_for(struct run *run, const struct instrument *const *all)
{
    struct instruments *instruments = NEW(&run->arena, struct instruments);

    instruments->all = all;
    while (all[instruments->count])
        instruments->count++;
    instruments->mounted =
        NEW_ARRAY(&run->arena, struct mounted, run->plan->count * instruments->count);
    return instruments;
}

static struct mounted *mounted_on(const struct run *run, const struct member *member)
{
    return &run->instruments->mounted[member->index * run->instruments->count];
}

bool instruments_open(struct run *run, struct member *member, struct error *err)
{
    struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++) {
        if ((*i)->is_wanted && !(*i)->is_wanted(run, member))
            continue;
        *m = (struct mounted){m->state ? m->state
                                       : arena_alloc(&run->arena, 1, (*i)->state_size + 1),
                              .is_open = true};
        if ((*i)->open && !(*i)->open((struct probe){run, member, m->state}, err))
            return false;
    }
    return true;
}

void instruments_start(struct run *run, struct member *member, int64_t at_ns)
{
    struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++) {
        if (m->is_open && !m->started && (*i)->start)
            (*i)->start((struct probe){run, member, m->state}, at_ns);
        m->started = true;
    }
}

void instruments_stop(struct run *run, struct member *member)
{
    struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++) {
        if (m->is_open && !m->stopped && (*i)->stop)
            (*i)->stop((struct probe){run, member, m->state}, member->meter.read_ns);
        m->stopped = true;
    }
}

void instruments_read(struct run *run, struct member *member)
{
    const struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++)
        if (m->is_open && (*i)->read)
            (*i)->read((struct probe){run, member, m->state});
}

void instruments_complete(struct run *run, struct member *member)
{
    const struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++)
        if (m->is_open && (*i)->complete)
            (*i)->complete((struct probe){run, member, m->state});
}

void instruments_close(struct run *run, struct member *member)
{
    struct mounted *m = mounted_on(run, member);

    for (size_t i = run->instruments->count; i--; m[i].is_open = false)
        if (m[i].is_open && run->instruments->all[i]->close)
            run->instruments->all[i]->close((struct probe){run, member, m[i].state});
}

void instruments_forget(struct run *run, struct member *member)
{
    const struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++)
        if (m->state)
            memset(m->state, 0, (*i)->state_size);
}

void instruments_report(struct run *run, struct member *member, struct arena *arena,
                        struct workload_record *w, struct warnings *warnings)
{
    const struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++)
        if (m->state && (*i)->report)
            (*i)->report((struct probe){run, member, m->state}, arena, w, warnings);
}

void instruments_report_stretch(struct run *run, struct member *member, struct arena *arena,
                                struct workload_record *w)
{
    const struct mounted *m = mounted_on(run, member);

    for (const struct instrument *const *i = run->instruments->all; *i; i++, m++)
        if (m->state && (*i)->report_stretch)
            (*i)->report_stretch((struct probe){run, member, m->state}, arena, w);
}
