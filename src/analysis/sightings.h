/* The blocks in which a switchback saw one workload, and how much of its run each stands for. */
#pragma once

#include "record/record.h"

struct sighting {
    size_t block;       /* its position in the record */
    double slowdown;    /* between its two periods; it may be 0, infinite or NaN */
    double pace;        /* the progress in a nanosecond of both */
    double work_before; /* the progress in all the run until then */
    /* What it stands for: at first its own progress, and its own periods with their washouts. */
    double work, alone_ns, mixed_ns;
};

struct sightings {
    struct sighting *at; /* in the order of time */
    size_t count;
};

struct sighting sighting_in(const struct switchback_record *switchback, size_t position,
                            size_t workload);

/*
 * So that its phase keeps its weight, a block that is left out hands its work and its time to at
 * most `reach` others on each side. There is at least one other.
 */
void sightings_stand_in(struct sightings all, const struct sighting *absent, size_t reach);

/* The same for the work with which the workload first finished, if no whole block has that. */
void sightings_add_tail(struct sightings all, const struct record *record, size_t workload);

/* A run that ends within a completion has seen its first part once more than the rest. */
void sightings_even_out(struct sightings all, double work, double of_completion);
