/* Waiting for services, and for background workloads, before the others start. */
#pragma once

#include "run/state/run.h"

/* Fails if something already answers on its port. */
bool readiness_check_port(const struct workload *workload, struct error *err);

/* Whether one that has been started shows all its signs. It may run a command. */
bool readiness_test(struct run *run, struct member *member);

/* "print 'up'", "answer on port 80": the first sign that is lacking. */
const char *readiness_lack(struct arena *arena, const struct member *member);
