// The C preprocessor, with the directives and predefined macros of slangc and dxc.

#ifndef KILN_SYNTAX_PREPROCESS_H
#define KILN_SYNTAX_PREPROCESS_H

#include "core/options/options.h"
#include "core/syntax/sources.h"
#include "core/syntax/warning_rules.h"

typedef struct Preprocessor Preprocessor;

typedef struct PreprocessedFile {
    Loc first, end;       // the token at `end` is TOKEN_END
    SlangVersion version; // from `#language`, or else the options
} PreprocessedFile;

// One serves all the files of a compile. `rules` receives their `#pragma warning`s.
Preprocessor *preprocessor_new(Sources *sources, WarningRules *rules, const KilnRequest *request);

// Appends a file's tokens to the compile's. Every file starts from the same macros.
PreprocessedFile preprocess_file(Preprocessor *preprocessor, LoadedFile *file);

// Writes tokens as source text that preprocesses to the same tokens.
void preprocess_print(Compile *compile, PreprocessedFile file, bool line_markers, Text *output);

#endif
