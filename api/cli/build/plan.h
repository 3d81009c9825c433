// `kiln build`: ShaderMake's command line and list of shaders, read into tasks.

#ifndef KILN_API_CLI_BUILD_PLAN_H
#define KILN_API_CLI_BUILD_PLAN_H

#include "api/cli/command.h"
#include "api/digest.h"

// The command line and the lines of the list share these flags, and a line's value wins.
typedef enum Setting {
    SET_PLATFORM,
    SET_CONFIG,
    SET_OUT,
    SET_BINARY,
    SET_HEADER,
    SET_BINARY_BLOB,
    SET_HEADER_BLOB,
    SET_COMPILER,
    SET_MODEL,
    SET_OPTIMIZATION,
    SET_COMPILER_OPTIONS,
    SET_AS_ERRORS,
    SET_DEBUG,
    SET_ROW_MAJOR,
    SET_HLSL_2021,
    SET_SLANG,
    SET_SLANG_HLSL,
    SET_INCLUDE,
    SET_DEFINE,
    SET_FORCE,
    SET_SOURCE_DIR,
    SET_RELAXED,
    SET_EXTENSION,
    SET_SERIAL,
    SET_JOBS,
    SET_FLATTEN,
    SET_CONTINUE,
    SET_VERBOSE,
    SET_IGNORE_CONFIG_DIR,
    SET_COMPACT,
    SET_MEMORY_LAYOUT,
    SET_VULKAN,
    SET_SPIRV_EXTENSION,
    SET_S_SHIFT,
    SET_T_SHIFT,
    SET_B_SHIFT,
    SET_U_SHIFT,
    SET_NO_SHIFTS,
    SET_HELP,
    SET_VERSION,
    SET_PROFILE,
    SET_ENTRY,
    SET_SUBDIRECTORY,
    SET_SUFFIX,
    SET_COUNT,
} Setting;

typedef struct BuildSettings {
    const char *given[SET_COUNT]; // the last value, or NULL
    Strings defines, include_dirs, compiler_options, relaxed_includes, spirv_extensions;
} BuildSettings;

typedef struct Shader Shader;

// One compile.
typedef struct Task {
    const char *line; // of the list, with its braces expanded
    uint32_t line_number;
    const char *name; // the output's path, less the extension
    const char *key;  // the line's defines, sorted
    Shader *shader;
    uint32_t position; // among the shader's permutations
    bool is_stale;
    KilnBytes code; // kept for the blob
    Strings reads;  // every path that the compile tried
    Digest fingerprint;
} Task;

// The permutations that go into one blob.
struct Shader {
    const char *name;
    VEC(Task *) tasks;
    uint32_t unfinished;
};

typedef struct Plan {
    Command command; // has the arena, and any error or answer
    BuildSettings settings;
    bool is_wgsl;
    const char *extension;
    VEC(Task *) tasks;
} Plan;

// These return false if the plan's command has an error or an answer.
bool plan_read_arguments(Plan *plan, const Strings *arguments);
bool plan_read_list(Plan *plan);

// Reads a line of the list. Returns its source file, or NULL after failing the command.
const char *plan_read_line(Command *command, const char *line, BuildSettings *settings);
bool plan_uses_slang(const Plan *plan);

// The dxc or slangc command line of a task, program first, and the request that it makes.
// Returns false after failing the command.
bool task_make_request(const Plan *plan, const Task *task, Command *command, Strings *arguments);

#endif
