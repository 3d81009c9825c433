// The subcommands of `kiln`. Each returns the exit status.

#ifndef KILN_API_CLI_RUN_H
#define KILN_API_CLI_RUN_H

#include "api/cli/command.h"

// `arguments` ends with NULL, and the slot before its first item may be overwritten.
int run_tool(Arena *arena, const Tool *tool, const char *program, char **arguments, bool prints_request);
int run_build(Arena *arena, char **arguments, bool prints_request);
int run_stats(Arena *arena, char **arguments);

// Prints the request of each job on a line, with its files, so that it can be posted as it is.
int print_requests(const Command *command);

// Reads arguments as the caller gave them, and response files from the disk.
bool arguments_read(Command *command, char **given, Strings *arguments);

#endif
