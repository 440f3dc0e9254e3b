/* TCP, for recordings that go to another machine. Both give a descriptor, or -1. */
#pragma once

#include "base/error.h"

/* "HOST:PORT". */
int net_connect(const char *address, struct error *err);

/* Waits for one connection on "[ADDRESS:]PORT"; by default on loopback. */
int net_accept(const char *address, struct error *err);
