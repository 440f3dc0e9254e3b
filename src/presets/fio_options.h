/* What fio was told to do, which its text report leaves out. */
#pragma once

#include "base/text.h"

enum fio_direction {
    FIO_READ,
    FIO_WRITE,
    FIO_TRIM,
    FIO_MIXED, /* the sum of the others */
    FIO_DIRECTIONS
};

/* Its arguments, each followed by the lines of the job file that it may name, as options. */
struct strings fio_options(struct arena *arena, struct strings arguments, const char *dir);

/* The value of rate_iops, if all jobs have the same; or NULL. */
const char *fio_common_rate(struct strings options);

/* What such a value asks of one direction, or NaN. `text` may be NULL. */
double fio_rate(const char *text, enum fio_direction direction);
