/* Text for people: styles, wrapped paragraphs and aligned tables, all within 80 columns. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "output/document.h"

enum {
    PAGE_WIDTH = 80,
    PAGE_MOST_WARNINGS = 20
};

#define DRY_RUN_NOTICE "This is a dry run: nothing was opened or started.\n"

struct page {
    FILE *out;
    bool colour;
};

/* Whether a terminal's user wants colour. */
bool page_colour_wanted(void);

/* `text` is printable. */
void page_put(struct page page, enum style style, const char *text);

/* Any bytes, wrapped. The lines after the first are indented as far as `lead` is wide. */
void page_paragraph(struct page page, enum style style, const char *lead, const char *text);

void page_warnings(struct page page, struct warnings warnings);

/* Labels on the left, and columns that break into further panels where the page ends. */
void page_table(struct page page, const struct table *table);

/* Without its figures. */
void page_document(struct page page, const struct document *document);
