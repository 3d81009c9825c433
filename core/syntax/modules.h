// Finds a program's modules by following `import` and `__include` through preprocessed tokens, which
// needs no parser, and later parses their declarations.

#ifndef KILN_SYNTAX_MODULES_H
#define KILN_SYNTAX_MODULES_H

#include "core/syntax/ast.h"
#include "core/syntax/preprocess.h"

// A file that was preprocessed by itself: a module's first, or one that `__include` adds to it.
typedef struct ModuleFile {
    LoadedFile *file;
    PreprocessedFile tokens;
    uint32_t module;
} ModuleFile;

typedef struct Import {
    Loc loc; // where the module's name starts
    uint32_t from, module;
} Import;

typedef struct Modules {
    DeclVec decls;  // the inputs' come first
    Decl *unparsed; // those as the scan left them
    uint32_t input_count;
    VEC(ModuleFile) files;
    VEC(Import) imports; // ordered by `loc`
} Modules;

// Preprocesses the request's inputs, and with `follows_imports` all that they reach.
void modules_scan(Modules *modules, Sources *sources, WarningRules *rules, const KilnRequest *request,
                  bool follows_imports);

// Parsing again gives new trees, which know nothing of the checker.
void modules_parse(Compile *compile, Modules *modules);

#endif
