#include "report/html.h"

#include "base/utf8.h"

const char *html_escaped(struct arena *arena, const char *text)
{
    const char *printable = utf8_printable(arena, text);
    char *escaped = NEW_ARRAY(arena, char, sizeof "&#39;" * strlen(printable) + 1);
    char *end = escaped;

    for (; *printable; printable++) {
        if (strchr("&<>\"'", *printable))
            end += snprintf(end, sizeof "&#39;", "&#%d;", *printable);
        else
            *end++ = *printable;
    }
    return escaped;
}

void html_element(FILE *out, const char *tag, const char *text)
{
    SCOPED_ARENA(scratch);

    fprintf(out, "<%s>%s</%.*s>\n", tag, html_escaped(&scratch, text), (int)strcspn(tag, " "), tag);
}

void html_begin(FILE *out, const char *title)
{
    fputs(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
        "'unsafe-inline'\">\n"
        "<style>\n"
        "body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: "
        "62rem;\n"
        "       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }\n"
        "h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }\n"
        "figure { margin: 1.5rem 0 } svg { max-width: 100%; height: auto }\n"
        "figcaption { color: #555; font-size: 14px; max-width: 46rem }\n"
        "table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1rem 0 }\n"
        "th, td { padding: .15rem .7rem; text-align: left; border-bottom: 1px solid #eee; "
        "vertical-align: top }\n"
        "summary { cursor: pointer } pre { background: #f6f6f6; padding: .7rem; overflow-x: auto "
        "}\n"
        ".warning { border-left: 4px solid #e69f00; background: #fff8e8; padding: .3rem .8rem }\n"
        "</style>\n",
        out);
    html_element(out, "title", title);
    html_element(out, "h1", title);
}

void html_end(FILE *out)
{
    fputs("</html>\n", out);
}

void html_row(FILE *out, const char *cell_tag, ...)
{
    va_list cells;

    va_start(cells, cell_tag);
    fputs("<tr>", out);
    for (const char *cell; (cell = va_arg(cells, const char *));)
        html_element(out, cell_tag, cell);
    fputs("</tr>\n", out);
    va_end(cells);
}

void html_figure(FILE *out, struct buffer *chart, const char *file_name, const char *caption)
{
    SCOPED_ARENA(scratch);

    buffer_end(chart);
    fprintf(
        out,
        "<figure>\n%s<figcaption>%s <a download=\"%s\" href=\"data:image/svg+xml;charset=utf-8,",
        chart->bytes, html_escaped(&scratch, caption), file_name);
    for (const unsigned char *c = (const unsigned char *)chart->bytes; *c; c++) {
        if (*c < ' ' || *c > '~' || strchr("\"#%&<>", *c))
            fprintf(out, "%%%02X", *c);
        else
            fputc(*c, out);
    }
    fputs("\">Save as SVG</a></figcaption>\n</figure>\n", out);
}

void html_warnings(FILE *out, struct warnings warnings)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < warnings.count; i++)
        html_element(out, "p class=\"warning\"", warning_line(&scratch, warnings.at[i]));
}

static void fact(FILE *out, const char *label, const char *value)
{
    html_row(out, "td", label, value && *value ? value : "not known", NULL);
}

static const char *switch_word(enum tristate state)
{
    return state == STATE_UNKNOWN ? NULL : state == STATE_ON ? "on" : "off";
}

static void print_host(FILE *out, const struct host *host, const char *names)
{
    SCOPED_ARENA(scratch);

    fputs("<table>\n", out);
    fact(out, "Host", names);
    fact(out, "CPU", host->cpu);
    fact(out, "Online CPUs", cpuset_format(&scratch, host->online));
    fact(out, "Isolated CPUs",
         host->isolated.count ? cpuset_format(&scratch, host->isolated) : "none");
    fact(out, "SMT", switch_word(host->smt));
    fact(out, "Turbo", switch_word(host->turbo));
    fact(out, "Governor", host->governor);
    fact(out, "Virtualisation", host->virtualization);
    fact(out, "PMU", host->pmu ? host->pmu : "none");
    fact(out, "NMI watchdog", switch_word(host->nmi_watchdog));
    fact(out, "perf_event_paranoid",
         host->paranoid == PARANOID_UNKNOWN ? NULL : arena_printf(&scratch, "%d", host->paranoid));
    fact(out, "Kernel", host->kernel);
    fact(out, "perfgroup", host->version);
    fputs("</table>\n", out);
}

void html_hosts(FILE *out, struct host_list hosts)
{
    SCOPED_ARENA(scratch);

    for (size_t i = 0; i < hosts.count; i++)
        print_host(out, &hosts.at[i].host, strings_join(&scratch, hosts.at[i].names, ", "));
}
