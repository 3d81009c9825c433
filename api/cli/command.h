// What a namesake's command line asks for. A parser only fills a Command: it opens no file, reads no
// variable and prints nothing, because kilnd runs the same parsers on the `args` of a request.

#ifndef KILN_API_CLI_COMMAND_H
#define KILN_API_CLI_COMMAND_H

#include "api/request.h"

typedef enum Embedding {
    EMBED_NONE,
    EMBED_DXC_HEADER,
    EMBED_BUILD_HEADER,
    EMBED_TEXT,
    EMBED_U8,
    EMBED_U16,
    EMBED_U32,
    EMBED_U64,
} Embedding;

// The path `-` is standard input or output.
typedef struct Output {
    const char *path;
    Embedding embedding;  // as a C array, unless EMBED_NONE
    const char *variable; // the array's name
} Output;

typedef struct Job {
    Request request;
    VEC(Output) outputs;
    const char *reflection_path;
} Job;

typedef struct Command {
    Arena *arena;
    const char *program; // the name that it was called by, such as "llvm-spirv-19"
    bool is_served;      // the code goes into a reply, so a command without an output wants no listing
    bool is_piped;       // standard output is no terminal
    VEC(Job *) jobs;
    const char *depfile;
    const char *depfile_target;   // in place of the outputs' paths
    bool only_dependencies;       // write the depfile and nothing else
    bool list_includes;           // print each file read
    const char *diagnostics_path; // in place of standard error
    const char *answer;           // to --version or --help: printed, and nothing is compiled
    bool answer_on_stderr;
    const char *error;
    bool is_foreign; // the error is a target that Kiln lacks, which KILN_PASS_* may take over
} Command;

// Adds a job with an empty request.
Job *command_add_job(Command *command);
void job_add_output(Job *job, const char *path);

// Keeps the first error. Returns false.
__attribute__((format(printf, 2, 3))) bool command_fail(Command *command, const char *format, ...);

// `arguments` leaves out the program's name, and response files are already expanded.
void dxc_parse(Command *command, const Strings *arguments);
void slangc_parse(Command *command, const Strings *arguments);
void llvm_spirv_parse(Command *command, const Strings *arguments);

typedef struct Tool {
    const char *name;
    void (*parse)(Command *command, const Strings *arguments);
    const char *pass_variable; // names the program that takes foreign commands; or NULL
    int usage_status;          // the exit status for a wrong command line,
    int failure_status;        // and for a wrong source
} Tool;

// The tool that a subcommand or a symlink names, or NULL.
const Tool *tool_find(const char *name);

// A file of arguments as a string, less any byte-order mark. NULL if it is UTF-16 or not text.
const char *arguments_text(Arena *arena, KilnBytes file);

// Splits the text of a response file at white space, minding quotes.
void arguments_split(Arena *arena, const char *text, Strings *arguments);

// Replaces each `@FILE` with that file's arguments. Returns false after command_fail.
bool arguments_expand(Command *command, const KilnFiles *files, Strings *arguments);

#endif
