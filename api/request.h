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
void request_set_each(Request *request, const char *option, const char *list, const char *separators);
const char *request_get(const Request *request, const char *option); // the last value, or NULL
bool request_flag(const Request *request, const char *option);

// Defines a macro from `NAME=VALUE`, or from `NAME`, which gets `implied`.
void request_define(Request *request, const char *text, const char *implied);
void request_settle_defines(Request *request); // keeps only the last of each name

Request request_copy(Arena *arena, const Request *request); // shares only strings with the original
KilnRequest request_view(const Request *request);           // lasts until the request changes

bool target_is_text(KilnTarget target);

#endif
