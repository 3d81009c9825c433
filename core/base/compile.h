// What every stage of one compile shares: its memory, options, sources and diagnostics.

#ifndef KILN_BASE_COMPILE_H
#define KILN_BASE_COMPILE_H

#include "core/base/map.h"
#include "core/base/name.h"
#include "core/base/text.h"
#include "core/base/vec.h"

#include <setjmp.h>

// A place in the program: an index into Compile.tokens, or 0 for none. Naming tokens instead
// of bytes lets sources that preprocess alike share one cached set of diagnostics.
typedef uint32_t Loc;

// A byte of some source file. Each file has a range of its own; 0 is none.
typedef uint32_t SourcePosition;

typedef struct Token {
    uint8_t kind;  // a TokenKind
    uint8_t flags; // TokenFlags
    uint16_t width;
    SourcePosition position; // for a macro's own tokens, where the macro was used
    const Name *text;        // the spelling of an identifier, number or string
} Token;

typedef struct SourceNumbering {
    const char *path;
    uint32_t line;
} SourceNumbering;

typedef struct SourceFile {
    const char *path;
    const char *text; // UTF-8 or legacy bytes, ended by a NUL
    uint32_t size;
    SourcePosition start;
    WordVec line_starts;             // filled on first use
    WordVec renumbered_lines;        // the true number of each line that follows a `#line`,
    VEC(SourceNumbering) numberings; // and what the directive calls it
} SourceFile;

typedef struct SourceLine {
    const SourceFile *file; // NULL when the place is unknown
    const char *path;       // as `#line` has it
    uint32_t line, column;  // from 1
} SourceLine;

typedef enum Severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct Diagnostic {
    Severity severity;
    uint16_t code;
    Loc loc;                 // either this,
    SourcePosition position; // or this, or neither
    const char *message;
    const char *hint; // printed beside the caret
} Diagnostic;

enum { LIMIT_NESTING = 1000, LIMIT_INCLUDE_DEPTH = 200, LIMIT_TOKENS = 20000000, LIMIT_INSTANTIATION = 256 };
enum { LIMIT_ERRORS = 200, LIMIT_WARNINGS = 10000 };

// Each area numbers its diagnostics in a codes.h of its own, and a released code never changes.
//   0001-0099 limits and requests   0100-0199 lexer, preprocessor   0200-0299 parser
//   0300-0599 checker               0600-0699 lowering              0700-0799 layout
//   0800-0849 passes                0850-0899 SPIR-V                0900-0999 WGSL
//   1000-1099 kernels
enum { CODE_INTERNAL = 1, CODE_LIMIT = 2, CODE_OUT_OF_MEMORY = 3, CODE_UNSUPPORTED = 4, CODE_REQUEST = 5 };

typedef struct Options Options;
typedef struct Dialect Dialect;

typedef struct Compile {
    Arena *arena;
    Arena *trees; // for the syntax and checked trees, which end with lowering
    NameTable *names;
    const Options *options;
    const Dialect *dialect;
    VEC(SourceFile *) files;
    VEC(Token) tokens;  // every module's, then those of the prelude that were needed
    Loc prelude_start;  // the first token that is not the user's
    Map template_names; // of the user's templates, in whichever scope
    VEC(Diagnostic) diagnostics;
    uint32_t error_count;
    Map reported;        // finds repeats
    bool report_dropped; // the latest one was a repeat
    uint32_t nesting;
    jmp_buf *boundary;
} Compile;

// Registers a file's text, which must outlive the compile.
SourceFile *source_add(Compile *compile, const char *path, const char *text, uint32_t size);
SourceLine source_locate(Compile *compile, SourcePosition position);
SourceLine source_locate_token(Compile *compile, Loc loc);

// Applies a `#line`. A NULL path keeps the current one; SOURCE_TRUE_LINE undoes all renumbering.
#define SOURCE_TRUE_LINE UINT32_MAX
void source_renumber(Compile *compile, SourcePosition directive_end, const char *path, uint32_t line);

#define KILN_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// A report that repeats an earlier one is dropped, with its notes.
KILN_PRINTF(4) void report_error(Compile *compile, Loc loc, uint16_t code, const char *format, ...);
KILN_PRINTF(4) void report_warning(Compile *compile, Loc loc, uint16_t code, const char *format, ...);
KILN_PRINTF(3) void report_note(Compile *compile, Loc loc, const char *format, ...);
KILN_PRINTF(2) void report_hint(Compile *compile, const char *format, ...); // for the latest report
KILN_PRINTF(5)
void report_at(Compile *compile, Severity severity, SourcePosition position, uint16_t code,
               const char *format, ...);

// These end the compile: they unwind to the boundary.
KILN_PRINTF(4) _Noreturn void report_fatal(Compile *compile, Loc loc, uint16_t code, const char *format, ...);
KILN_PRINTF(3) _Noreturn void report_internal(Compile *compile, Loc loc, const char *format, ...);
_Noreturn void compile_stop(Compile *compile);

// Brackets a level of recursion that the input controls, and stops the compile past LIMIT_NESTING.
void compile_enter(Compile *compile, Loc loc);
static inline void compile_leave(Compile *compile)
{
    compile->nesting--;
}

#endif
