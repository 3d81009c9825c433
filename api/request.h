// A compile request that is still being put together, from a command line or from JSON.

#ifndef KILN_API_REQUEST_H
#define KILN_API_REQUEST_H

#include "core/base/vec.h"
#include "core/kiln.h"

typedef VEC(const char *) Strings;
typedef VEC(KilnSetting) Settings;

// Start one as `Request request = {.arena = arena}`. It keeps the strings that it is given, uncopied.
typedef struct Request {
    Arena *arena;
    Strings inputs, include_dirs;
    KilnLanguage language;
    KilnTarget target;
    VEC(KilnEntryPoint) entry_points;
    Settings defines, options;
} Request;

// Sets an option of core/options/options.def, or adds to it if it is a list.
void request_set(Request *request, const char *option, const char *value);
const char *request_get(const Request *request, const char *option); // the last value, or NULL
bool request_flag(const Request *request, const char *option);

// Defines a macro, in place of any earlier one of that name. A NULL value undefines it.
void request_define(Request *request, const char *name, const char *value);
// The same, from `NAME=VALUE`, or from `NAME`, which gets `implied`.
void request_define_text(Request *request, const char *text, const char *implied);

Request request_copy(Arena *arena, const Request *request); // shares only strings with the original
KilnRequest request_view(const Request *request);           // lasts until the request changes

bool target_is_text(KilnTarget target);

#endif
