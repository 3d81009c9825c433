// Collects diagnostics, and unwinds a compile that cannot go on.

#include "core/base/compile.h"

#include <stdlib.h>
#include <string.h>

// Entries of `reported` are checked against the list, because a stage that tries something may truncate it.
static bool report_repeats(Compile *compile, const Diagnostic *report)
{
    uint64_t key = hash_bytes(report->message, strlen(report->message)) ^
                   ((uint64_t)report->loc << 32 | report->position);
    uint64_t number = map_get(&compile->reported, key);
    if (number && number <= compile->diagnostics.count) {
        const Diagnostic *earlier = &compile->diagnostics.items[number - 1];
        if (earlier->loc == report->loc && earlier->position == report->position &&
            earlier->severity == report->severity && !strcmp(earlier->message, report->message))
            return true;
    }
    map_put(compile->arena, &compile->reported, key, compile->diagnostics.count + 1);
    return false;
}

static const char *report_format(Compile *compile, const char *format, va_list arguments)
{
    Text text = {.arena = compile->arena};
    text_vprintf(&text, format, arguments);
    return text_string(&text);
}

static void report_add(Compile *compile, Diagnostic report, const char *format, va_list arguments)
{
    report.message = report_format(compile, format, arguments);
    if (report.severity != SEVERITY_NOTE)
        compile->report_dropped =
            report_repeats(compile, &report) ||
            (report.severity == SEVERITY_WARNING && compile->diagnostics.count >= LIMIT_WARNINGS);
    if (compile->report_dropped)
        return;
    bool is_one_too_many = report.severity == SEVERITY_ERROR && ++compile->error_count > LIMIT_ERRORS;
    if (is_one_too_many && report.code > CODE_OUT_OF_MEMORY)
        report = (Diagnostic){SEVERITY_ERROR, CODE_LIMIT, .message = "too many errors; stopping here"};
    VEC_PUSH(compile->arena, &compile->diagnostics, report);
    if (is_one_too_many)
        compile_stop(compile);
}

// The body of a function whose last named parameter is `format`.
#define REPORT(...)                                                                                          \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        report_add(compile, (Diagnostic){__VA_ARGS__}, format, arguments);                                   \
        va_end(arguments);                                                                                   \
    } while (0)

void report_error(Compile *compile, Loc loc, uint16_t code, const char *format, ...)
{
    REPORT(.severity = SEVERITY_ERROR, .code = code, .loc = loc);
}

void report_warning(Compile *compile, Loc loc, uint16_t code, const char *format, ...)
{
    REPORT(.severity = SEVERITY_WARNING, .code = code, .loc = loc);
}

void report_note(Compile *compile, Loc loc, const char *format, ...)
{
    REPORT(.severity = SEVERITY_NOTE, .loc = loc);
}

void report_at(Compile *compile, Severity severity, SourcePosition position, uint16_t code,
               const char *format, ...)
{
    REPORT(.severity = severity, .code = code, .position = position);
}

void report_hint(Compile *compile, const char *format, ...)
{
    if (compile->report_dropped || !compile->diagnostics.count)
        return;
    va_list arguments;
    va_start(arguments, format);
    VEC_LAST(&compile->diagnostics).hint = report_format(compile, format, arguments);
    va_end(arguments);
}

void report_fatal(Compile *compile, Loc loc, uint16_t code, const char *format, ...)
{
    REPORT(.severity = SEVERITY_ERROR, .code = code, .loc = loc);
    compile_stop(compile);
}

void report_internal(Compile *compile, Loc loc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = report_format(compile, format, arguments);
    va_end(arguments);
    report_fatal(compile, loc, CODE_INTERNAL, "internal compiler error: %s", cause);
}

void compile_stop(Compile *compile)
{
    if (!compile->boundary)
        abort();
    longjmp(*compile->boundary, 1);
}

void compile_enter(Compile *compile, Loc loc)
{
    if (++compile->nesting > LIMIT_NESTING)
        report_fatal(compile, loc, CODE_LIMIT, "nesting is deeper than the limit of %d", LIMIT_NESTING);
}
