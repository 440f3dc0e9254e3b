/* For each limit of a search: its measure against the parameter, with the limit and the answer. */
#pragma once

#include "report/study/canvas.h"

void draw_search(const struct canvas *canvas);
