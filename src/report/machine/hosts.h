/* The machines that results come from. */
#pragma once

#include "machine/host.h"
#include "output/document.h"

/* A table for each description. */
void hosts_describe(struct document *document, struct host_list hosts);
