/* The descriptors by which a workload's exit is noticed before SIGCHLD, or without it. */
#pragma once

#include "run/state/run.h"

/* Watches for the end of one thread of it. Without that, SIGCHLD has to do. Sets errno. */
bool exit_signs_watch(struct run *run, struct member *member, pid_t tid);
void exit_signs_unwatch(struct run *run, struct member *member);

/* For a process that is no child of perfgroup's. */
bool exit_signs_attach(struct run *run, struct member *member, struct error *err);

/* When its `pidfd` can be read: whether that process has ended. */
bool exit_signs_confirm(const struct member *member);

void exit_signs_close(struct run *run, struct member *member);
