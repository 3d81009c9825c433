// The text that the command writes around a compile: diagnostics, depfiles and C arrays.

#ifndef KILN_API_CLI_FORMAT_H
#define KILN_API_CLI_FORMAT_H

#include "api/cli/command.h"
#include "api/cli/workspace.h"
#include "api/outcome.h"
#include "core/base/text.h"

void format_diagnostics(Text *text, Workspace *workspace, const Outcome *outcome);

// A Makefile rule for each target.
void format_depfile(Text *text, const Strings *targets, const Strings *dependencies);

// `variable` becomes an identifier first.
void format_embedded(Text *text, Embedding embedding, const char *variable, KilnBytes bytes);

// Prints `kiln: KIND: MESSAGE` to standard error.
__attribute__((format(printf, 2, 3))) void complain(const char *kind, const char *format, ...);

#endif
