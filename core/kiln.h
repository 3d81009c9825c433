// Kiln's compiler, as a library. A compile has two steps:
//
//     KilnScan *scan = kiln_scan(session, &request, &files);  // preprocess, follow imports
//     const KilnResult *result = kiln_finish(scan);           // everything else
//     kiln_scan_free(scan);
//
// Sources come only through KilnFiles. The same request and files give the same bytes on every
// machine, whatever the session has compiled before. A session serves one thread at a time.

#ifndef KILN_H
#define KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_VERSION "0.1.0"

typedef struct KilnSession KilnSession;
typedef struct KilnScan KilnScan;

typedef struct KilnBytes {
    const void *data;
    size_t size;
} KilnBytes;

typedef enum KilnLanguage {
    KILN_LANGUAGE_AUTO, // from the first input's extension
    KILN_LANGUAGE_SLANG,
    KILN_LANGUAGE_HLSL,
    KILN_LANGUAGE_LLVM,
    KILN_LANGUAGE_SPIRV,
} KilnLanguage;

typedef enum KilnTarget {
    KILN_TARGET_SPIRV,
    KILN_TARGET_SPIRV_ASM,
    KILN_TARGET_WGSL,
    KILN_TARGET_LLVM,
    KILN_TARGET_LLVM_BITCODE,
    KILN_TARGET_PREPROCESSED,
    KILN_TARGET_NONE, // check, and write nothing
} KilnTarget;

typedef enum KilnStage {
    KILN_STAGE_AUTO, // from the function's [shader] attribute
    KILN_STAGE_VERTEX,
    KILN_STAGE_HULL,
    KILN_STAGE_DOMAIN,
    KILN_STAGE_GEOMETRY,
    KILN_STAGE_FRAGMENT,
    KILN_STAGE_COMPUTE,
    KILN_STAGE_AMPLIFICATION,
    KILN_STAGE_MESH,
    KILN_STAGE_RAY_GENERATION,
    KILN_STAGE_INTERSECTION,
    KILN_STAGE_ANY_HIT,
    KILN_STAGE_CLOSEST_HIT,
    KILN_STAGE_MISS,
    KILN_STAGE_CALLABLE,
} KilnStage;

const char *kiln_stage_name(KilnStage stage);
KilnStage kiln_stage_from_name(const char *name);       // KILN_STAGE_AUTO if it names none
KilnStage kiln_stage_from_profile(const char *profile); // such as "ps_6_0"
const char *kiln_language_name(KilnLanguage language);
KilnLanguage kiln_language_from_name(const char *name); // KILN_LANGUAGE_AUTO if it names none
KilnLanguage kiln_language_from_path(const char *path);
const char *kiln_target_name(KilnTarget target);
bool kiln_target_from_name(const char *name, KilnTarget *target);

typedef struct KilnEntryPoint {
    const char *name;
    KilnStage stage;
    const char *const *specializations; // the function's generic arguments, as source text
    size_t specialization_count;
} KilnEntryPoint;

// A macro, or an option as kiln_options describes it. A list option may be given many times.
typedef struct KilnSetting {
    const char *name;
    const char *value;
} KilnSetting;

typedef struct KilnRequest {
    const char *const *inputs;
    size_t input_count;
    KilnLanguage language;
    KilnTarget target;
    const KilnEntryPoint *entry_points; // with none, every function that has a [shader] attribute
    size_t entry_point_count;
    const KilnSetting *defines;
    size_t define_count;
    const char *const *include_dirs;
    size_t include_dir_count;
    const KilnSetting *options;
    size_t option_count;
} KilnRequest;

// How a KilnSetting spells an option's value.
typedef enum KilnOptionKind {
    KILN_OPTION_FLAG,   // "true" or "false"
    KILN_OPTION_NUMBER, // in decimal
    KILN_OPTION_CHOICE, // one of `choices`
    KILN_OPTION_STRING,
    KILN_OPTION_LIST,    // each setting adds an item; for the other kinds, the last setting wins
    KILN_OPTION_BINDING, // "BINDING SET"
} KilnOptionKind;

typedef struct KilnOption {
    const char *name;
    KilnOptionKind kind;
    uint32_t initial, maximum; // of a flag or a number
    const char *choices;       // "a|b|c", the default first
    const char *help;
} KilnOption;

const KilnOption *kiln_options(size_t *count);
const KilnOption *kiln_option_find(const char *name); // or NULL

// The request's language, target, entry points and options as one string, for cache keys: the order of
// settings and the spelling out of defaults do not change it. If they are wrong, `valid` becomes false and
// the string says why. The caller frees it. NULL if memory is short.
char *kiln_request_canonical(const KilnRequest *request, bool *valid);

typedef struct KilnFiles {
    // Returns false if there is no such file. The bytes must last until the scan is freed. A path has
    // forward slashes, and no `.` or `..` that could be resolved.
    bool (*read)(void *context, const char *path, KilnBytes *contents);
    void *context;
} KilnFiles;

typedef enum KilnSeverity { KILN_NOTE, KILN_WARNING, KILN_ERROR } KilnSeverity;

typedef struct KilnDiagnostic {
    KilnSeverity severity;
    char code[8]; // "E0204", or empty for a note
    const char *message;
    const char *hint;        // or NULL
    const char *file;        // or NULL
    uint32_t line, column;   // from 1, or 0
    uint32_t width;          // in bytes
    const char *source_line; // or NULL
    uint32_t token;          // for kiln_scan_place, or 0
} KilnDiagnostic;

typedef struct KilnScanResult {
    bool ok;
    const char *const *files; // those read, inputs first
    size_t file_count;
    const char *const *missing; // the look-ups that found nothing
    size_t missing_count;
    const KilnDiagnostic *diagnostics;
    size_t diagnostic_count;
} KilnScanResult;

typedef enum KilnStatus {
    KILN_OK,
    KILN_FAILED,         // the source is wrong; this is as repeatable as a success
    KILN_BAD_REQUEST,    // an option or entry of the request is wrong
    KILN_OUT_OF_MEMORY,  // past the session's limit
    KILN_INTERNAL_ERROR, // Kiln's own fault
} KilnStatus;

typedef struct KilnResult {
    KilnStatus status;
    KilnBytes output;
    bool validated;
    const char *reflection;            // JSON, if the option asked for it
    const KilnDiagnostic *diagnostics; // the scan's come first
    size_t diagnostic_count;
} KilnResult;

// A digest of the compiler's sources and of what it links, in hexadecimal.
const char *kiln_build_id(void);

// `memory_limit` bounds each compile, in bytes; 0 is no limit. NULL if memory is short.
KilnSession *kiln_session_new(size_t memory_limit);
void kiln_session_free(KilnSession *session);

// The request must last until the scan is freed. NULL only if memory is short.
KilnScan *kiln_scan(KilnSession *session, const KilnRequest *request, const KilnFiles *files);
const KilnScanResult *kiln_scan_result(const KilnScan *scan);

// A digest of the preprocessed program. Two scans with equal keys, targets, entry points and options
// finish alike. Returns false when there is none: the scan failed, or the output holds positions.
bool kiln_scan_token_key(KilnScan *scan, uint8_t key[32]);

// Gives a diagnostic from another scan with the same token key this scan's file, line and source text.
void kiln_scan_place(KilnScan *scan, KilnDiagnostic *diagnostic);

// Call it once, after a failed scan too. The result lasts until the scan is freed.
const KilnResult *kiln_finish(KilnScan *scan);
void kiln_scan_free(KilnScan *scan);

#ifdef __cplusplus
}
#endif

#endif
