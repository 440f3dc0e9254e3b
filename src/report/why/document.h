/* What `perfgroup why` says to people. */
#pragma once

#include "output/document.h"
#include "why/explanation.h"

struct document why_document(struct arena *arena, const struct why *why);
