/* Helper threads, for input and output that may block. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "base/error.h"

/* The thread never has real-time priority. It blocks every signal. */
bool thread_start(pthread_t *thread, void *(*function)(void *), void *argument, struct error *err);

/* False if it still runs after that time. */
bool thread_join_within(pthread_t thread, int64_t ns);
