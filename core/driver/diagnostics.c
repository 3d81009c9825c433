// Turns the compile's diagnostics into the public ones, with their files, lines and source text.

#include "core/driver/driver.h"

#include <stdio.h>
#include <string.h>

// A longer line is generated, and quoting it for each diagnostic would help nobody.
enum { LONGEST_QUOTED_LINE = 2000 };

static void place_at(KilnScan *scan, KilnDiagnostic *diagnostic, SourcePosition position, uint32_t width)
{
    SourceLine place = source_locate(&scan->compile, position);
    if (!place.file)
        return;
    diagnostic->file = place.path;
    diagnostic->line = place.line;
    diagnostic->column = place.column;
    diagnostic->width = width ? width : 1;
    const char *line = place.file->text + (position - place.file->start) - (place.column - 1);
    size_t length = 0;
    while (length <= LONGEST_QUOTED_LINE && line[length] && line[length] != '\n' && line[length] != '\r')
        length++;
    diagnostic->source_line = length <= LONGEST_QUOTED_LINE ? arena_string(&scan->arena, line, length) : NULL;
}

static void place_at_token(KilnScan *scan, KilnDiagnostic *diagnostic, Loc loc)
{
    if (loc && loc < scan->compile.tokens.count)
        place_at(scan, diagnostic, scan->compile.tokens.items[loc].position,
                 scan->compile.tokens.items[loc].width);
}

static void place_borrowed(KilnScan *scan)
{
    place_at_token(scan, scan->borrowed, scan->borrowed->token);
}

void kiln_scan_place(KilnScan *scan, KilnDiagnostic *diagnostic)
{
    scan->borrowed = diagnostic;
    driver_run(scan, place_borrowed);
}

static KilnStatus status_after(KilnStatus status, uint16_t error_code)
{
    switch (error_code) {
    case CODE_INTERNAL: return KILN_INTERNAL_ERROR;
    case CODE_REQUEST: return KILN_BAD_REQUEST;
    default: return status == KILN_OK ? KILN_FAILED : status;
    }
}

static void publish(KilnScan *scan, const Diagnostic *diagnostic, KilnSeverity severity)
{
    KilnDiagnostic published = {
        .severity = severity, .message = diagnostic->message, .hint = diagnostic->hint};
    if (severity != KILN_NOTE)
        snprintf(published.code, sizeof published.code, "%c%04u",
                 diagnostic->severity == SEVERITY_ERROR ? 'E' : 'W', (unsigned)diagnostic->code);
    if (severity == KILN_ERROR)
        scan->result.status = status_after(scan->result.status, diagnostic->code);
    if (diagnostic->loc)
        place_at_token(scan, &published, diagnostic->loc);
    else
        place_at(scan, &published, diagnostic->position, 1);
    // The prelude's tokens are not among those that another scan has.
    published.token = diagnostic->loc < scan->compile.prelude_start ? diagnostic->loc : 0;
    VEC_PUSH(&scan->arena, &scan->diagnostics, published);
}

void driver_publish_diagnostics(KilnScan *scan)
{
    WarningAction action = WARNING_DEFAULT; // a note shares the fate of what it follows
    for (; scan->published_count < scan->compile.diagnostics.count; scan->published_count++) {
        const Diagnostic *diagnostic = &scan->compile.diagnostics.items[scan->published_count];
        if (diagnostic->severity != SEVERITY_NOTE)
            action = diagnostic->severity == SEVERITY_ERROR ? WARNING_IS_ERROR
                                                            : driver_warning_action(scan, diagnostic);
        if (action == WARNING_DISABLED)
            continue;
        publish(scan, diagnostic,
                diagnostic->severity == SEVERITY_NOTE ? KILN_NOTE
                : action == WARNING_IS_ERROR          ? KILN_ERROR
                                                      : KILN_WARNING);
    }
}
