/* The gain of a search's answer is what the other workloads get done there. */
#pragma once

#include "analysis/track.h"

/* Finds the gains of each track in which a value holds, and sorts the tracks by them. */
void search_rank(struct arena *arena, struct search *search);
