// The insides of core/kiln.h's session and scan.

#ifndef KILN_DRIVER_DRIVER_H
#define KILN_DRIVER_DRIVER_H

#include "core/base/dialect.h"
#include "core/syntax/modules.h"

struct KilnSession {
    size_t memory_limit;
    NameTable names;
    Kept kept;
    bool has_keywords;
    bool is_warm;        // it has compiled before, so it is likely to again
    uint32_t scan_count; // not yet freed
};

struct KilnScan {
    KilnSession *session;
    const KilnRequest *request;
    Arena arena, trees;
    Options options;
    Dialect dialect;
    Compile compile;

    Sources sources;
    Modules modules;
    WarningRules warning_rules;
    struct IrModule *module;
    bool is_lowered;          // or checked, if that is all that is asked
    const LoadedFile *kernel; // the input, if it is LLVM IR or SPIR-V

    uint32_t published_count; // how many of the compile's diagnostics `diagnostics` accounts for
    VEC(KilnDiagnostic) diagnostics;
    KilnDiagnostic out_of_memory;
    KilnDiagnostic *borrowed; // the one that kiln_scan_place is placing
    KilnScanResult scan_result;
    KilnResult result;
};

// Runs a step under the compile's boundary.
void driver_try(KilnScan *scan, void (*step)(KilnScan *));

// The same, and then brings the status and diagnostics of `result` up to date.
void driver_run(KilnScan *scan, void (*step)(KilnScan *));

// Converts the diagnostics that are new, applying the options and pragmas that govern warnings.
void driver_publish_diagnostics(KilnScan *scan);

WarningAction driver_warning_action(const KilnScan *scan, const Diagnostic *warning);

#endif
