// The second half of options_parse: what follows from the options that a request gave.

#ifndef KILN_OPTIONS_RESOLVE_H
#define KILN_OPTIONS_RESOLVE_H

#include "core/options/options.h"

// Returns NULL, or what is wrong.
const char *options_resolve(Arena *arena, const KilnRequest *request, Options *options);

// Reads a decimal number, and moves past it and the spaces after it.
bool options_read_number(const char **cursor, uint32_t *number);

enum { NEWEST_SPIRV_MINOR = 6 };

// Reads a profile or capability such as spirv_1_4.
bool options_spirv_minor(const char *name, uint32_t *minor);

// Returns NULL, or which extension or capability does not exist.
bool options_name_memory_model(const Options *options); // a capability asks for Vulkan's
const char *options_check_names(Arena *arena, const Options *options);

#endif
