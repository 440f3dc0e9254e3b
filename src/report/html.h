/* The frame of a page that needs nothing else: no script, no font, no network. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/warning.h"
#include "machine/host.h"

/* Any bytes, as text or as an attribute's value, in HTML or XML. */
const char *html_escaped(struct arena *arena, const char *text);

void html_begin(FILE *out, const char *title);
void html_end(FILE *out);

/* <tag>text</tag>; `tag` may have attributes. */
void html_element(FILE *out, const char *tag, const char *text);

/* A row of cells, up to a NULL. */
void html_row(FILE *out, const char *cell_tag, ...) __attribute__((sentinel));

/* The SVG in `chart`, with a link that saves it as a file of its own. */
void html_figure(FILE *out, struct buffer *chart, const char *file_name, const char *caption);

void html_warnings(FILE *out, struct warnings warnings);
void html_hosts(FILE *out, struct host_list hosts);
