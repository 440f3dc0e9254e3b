/* Text within HTML or SVG. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

/* Any bytes, as text or as an attribute's value. */
const char *html_escaped(struct arena *arena, const char *text);

/* <tag>text</tag>; `tag` may have attributes. */
void html_element(FILE *out, const char *tag, const char *text);
