#include "report/machine/events.h"

#include "base/utf8.h"
#include "perf/generic.h"
#include "record/json.h"

enum {
    NAME_WIDTH = 27
};

static void print_entry(struct page page, const char *name, enum style style,
                        const char *conclusion, const char *description)
{
    SCOPED_ARENA(scratch);
    const bool fits = utf8_width(name) < NAME_WIDTH;

    if (!fits)
        page_paragraph(page, STYLE_PLAIN, "  ", name);
    page_paragraph(page, style,
                   arena_printf(&scratch, "  %-*s%s", NAME_WIDTH, fits ? name : "", conclusion),
                   description);
}

static const char *conclusion_of(struct arena *arena, const struct catalog_entry *entry,
                                 struct strings *reasons)
{
    size_t number = 0;

    if (!entry->reason)
        return arena_printf(arena, "%-4s%-4s", same(entry->modes, "u") ? "user" : "yes",
                            entry->tried ? "" : "?");
    strings_include(arena, reasons, entry->reason);
    while (!same(reasons->at[number], entry->reason))
        number++;
    return arena_printf(arena, "%-8s", arena_printf(arena, "no [%zu]", number + 1));
}

void events_print_table(struct page page, struct catalog catalog, bool whole)
{
    SCOPED_ARENA(scratch);
    struct strings reasons = {0};
    bool user_only = false;
    bool untried = false;

    for (size_t i = 0; i < catalog.count; i++) {
        const struct catalog_entry *entry = &catalog.at[i];
        const struct listed_event *event = &entry->event;

        if (!i || !same(event->kind, catalog.at[i - 1].event.kind)) {
            page_put(page, STYLE_BOLD,
                     arena_printf(&scratch, "%s%-*s%s", i ? "\n" : "", NAME_WIDTH + 2, event->kind,
                                  "counts"));
            fputc('\n', page.out);
        }
        print_entry(page, event->name, entry->reason ? STYLE_DIM : STYLE_PLAIN,
                    conclusion_of(&scratch, entry, &reasons), event->description);
        user_only |= !entry->reason && same(entry->modes, "u");
        untried |= !entry->tried;
    }
    fputc('\n', page.out);
    for (size_t i = 0; i < reasons.count; i++)
        page_paragraph(page, STYLE_PLAIN, arena_printf(&scratch, "[%zu] ", i + 1), reasons.at[i]);
    if (user_only)
        fputs("user: this user may count it in user mode only.\n", page.out);
    if (untried)
        fputs("?: judged by another tracepoint. A narrower pattern tries each.\n", page.out);
    if (whole)
        fputs("'perfgroup list tracepoint' shows the kernel's tracepoints.\n", page.out);
}

void events_print_json(FILE *out, struct catalog catalog)
{
    SCOPED_EMITTER(json);

    json_begin(&json, "list");
    emit_array(&json, "events");
    for (size_t i = 0; i < catalog.count; i++) {
        const struct catalog_entry *entry = &catalog.at[i];

        emit_object(&json, NULL);
        emit_text(&json, "name", entry->event.name);
        emit_text(&json, "alias", entry->event.alias);
        emit_text(&json, "kind", entry->event.kind);
        emit_text(&json, "description", entry->event.description);
        emit_bool(&json, "available", !entry->reason);
        emit_text(&json, "status", entry->reason ? count_status_name(entry->status) : "available");
        emit_text(&json, "modes", entry->modes);
        emit_text(&json, "reason", entry->reason);
        emit_bool(&json, "tried", entry->tried);
        emit_end(&json);
    }
    emit_end(&json);
    json_print(out, &json);
}

void events_print_names(FILE *out, struct catalog catalog)
{
    for (size_t i = 0; i < catalog.count; i++)
        fprintf(out, "%s\n", catalog.at[i].event.name);
}

void events_print_classic(struct page page)
{
    SCOPED_ARENA(scratch);
    struct listing listing = {0};

    classic_list(&scratch, &listing);
    fputs("Classic spellings, which count in user mode:\n", page.out);
    for (size_t i = 0; i < listing.count; i++)
        print_entry(page, listing.at[i].name, STYLE_PLAIN, "", listing.at[i].description);
    fputs("\nAll that 'perf stat -e' takes works too: see 'perfgroup list'.\n", page.out);
}
