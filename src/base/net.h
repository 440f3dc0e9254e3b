/* TCP, for recordings that go to another machine. Both give a descriptor, or -1. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* "HOST:PORT". */
int net_connect(const char *address, struct error *err);

/* Waits for one connection on "[ADDRESS:]PORT"; by default on loopback. */
int net_accept(const char *address, struct error *err);

/* Whether a connection to this port of 127.0.0.1 or ::1 is accepted. */
bool net_loopback_answers(uint16_t port);
