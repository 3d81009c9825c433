// llvm-spirv's command line.

#include "api/cli/flags.h"

#include <stdlib.h>
#include <string.h>

enum { OLDEST_LLVM = 15, NEWEST_LLVM = 22 };

enum {
    DO_OUTPUT = FLAG_ACTIONS,
    DO_REVERSE,
    DO_DISASSEMBLE,
    DO_EXTENSIONS,
    DO_INTRINSICS,
    DO_SPECIALIZE,
    DO_VERSION,
    DO_HELP,
};

// As in all of LLVM's tools, a flag may start with one dash or two.
static const Flag flags[] = {
    ACTION("-o", FORM_SEPARATE, DO_OUTPUT),
    ACTION("-r", FORM_ALONE, DO_REVERSE),
    ACTION("-spirv-tools-dis", FORM_ALONE, DO_DISASSEMBLE),
    ACTION("-spirv-ext", FORM_SEPARATE, DO_EXTENSIONS),
    ACTION("-spirv-allow-unknown-intrinsics", FORM_JOINED, DO_INTRINSICS),
    ACTION("-spec-const", FORM_SEPARATE, DO_SPECIALIZE),
    ACTION("-version", FORM_ALONE, DO_VERSION),
    ACTION("-help", FORM_ALONE, DO_HELP),
    ACTION("-h", FORM_ALONE, DO_HELP),
    SETS("-spirv-max-version", FORM_SEPARATE, "spirv_max_version"),
    SETS("-spirv-target-env", FORM_SEPARATE, "kernel_builtins"),
    SETS("-spirv-builtin-format", FORM_SEPARATE, "builtin_format"),
    SETS("-spirv-fp-contract", FORM_SEPARATE, "fp_contract"),
    SETS("-spirv-debug-info-version", FORM_SEPARATE, "kernel_debug_set"),
    SWITCH("-spec-const-info", "list_spec_constants"),
    SWITCH("-spirv-gen-kernel-arg-name-md", "kernel_arg_names"),

    // These are defaults, ask for checks, or concern variables, which Kiln does not describe.
    INERT("-spirv-allow-extra-diexpressions", FORM_ALONE),
    INERT("-spirv-lower-const-expr", FORM_ALONE),
    INERT("-spirv-replace-fmuladd-with-ocl-mad", FORM_ALONE),
    INERT("-spirv-verify-regularize-passes", FORM_ALONE),
    INERT("-spirv-debug", FORM_ALONE),

    REFUSED("-s", FORM_ALONE),
    REFUSED("-spirv-text", FORM_ALONE),
    REFUSED("-to-text", FORM_ALONE),
    REFUSED("-to-binary", FORM_ALONE),

    REFUSED("-spirv-print-report", FORM_ALONE),
    REFUSED("-spirv-preserve-auxdata", FORM_ALONE),
    REFUSED("-spirv-mem2reg", FORM_JOINED),
    REFUSED("-spirv-ext-inst", FORM_SEPARATE),
    REFUSED("-spirv-emit-function-ptr-addr-space", FORM_ALONE),
    REFUSED("-preserve-ocl-kernel-arg-type-metadata-through-string", FORM_ALONE),
};

static const char usage[] = "usage: kiln llvm-spirv [flags] [KERNEL.bc | KERNEL.ll] [-o KERNEL.spv]\n"
                            "       kiln llvm-spirv -r [flags] [KERNEL.spv] [-o KERNEL.bc | KERNEL.ll]\n";

typedef struct Parser {
    Command *command;
    Request *request;
    const char *input, *output;
    bool reverse, disassemble;
} Parser;

// From the program's name, as in llvm-spirv-19.
static int llvm_version(Command *command)
{
    const char *suffix = strstr(command->program, "llvm-spirv-");
    if (!suffix)
        return NEWEST_LLVM;
    char *end;
    suffix += strlen("llvm-spirv-");
    long version = strtol(suffix, &end, 10);
    if (version >= OLDEST_LLVM && version <= NEWEST_LLVM && (*end == 0 || *end == '.'))
        return (int)version;
    command_fail(command, "the LLVM version must be from %d to %d, not '%s'", OLDEST_LLVM, NEWEST_LLVM,
                 suffix);
    return NEWEST_LLVM;
}

static void apply(Parser *p, const FlagReader *reader, int action, const char *value)
{
    Command *command = p->command;
    switch (action) {
    case FLAGS_INPUT:
        if (p->input)
            command_fail(command, "llvm-spirv takes one input, not both '%s' and '%s'", p->input, value);
        p->input = value;
        break;
    case DO_OUTPUT: p->output = value; break;
    case DO_REVERSE: p->reverse = true; break;
    case DO_DISASSEMBLE: p->disassemble = true; break;
    case DO_EXTENSIONS: request_set_each(p->request, "spirv_ext", value, ","); break;
    case DO_SPECIALIZE: request_set_each(p->request, "spec_constants", value, " "); break;
    case DO_INTRINSICS:
        request_set_each(p->request, "allow_unknown_intrinsics", value[0] && value[1] ? value + 1 : "llvm.",
                         ",");
        break;
    case DO_HELP: command->answer = flags_help(reader, usage); break;
    default:
        command->answer = arena_printf(command->arena, "Kiln %s, as llvm-spirv:\n  LLVM version %d.1.0\n",
                                       KILN_VERSION, llvm_version(command));
    }
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

static void choose_output(Parser *p, Job *job)
{
    const char *input = p->input ? p->input : "-", *output = p->output;
    bool lists = request_flag(p->request, "list_spec_constants");
    p->reverse |= lists;
    if (lists || (!output && strcmp(input, "-") == 0))
        output = "-";
    else if (!output)
        output = arena_printf(p->command->arena, "%.*s%s", (int)(extension_of(input) - input), input,
                              p->reverse       ? ".bc"
                              : p->disassemble ? ".spvasm"
                                               : ".spv");
    VEC_PUSH(p->command->arena, &p->request->inputs, input);
    job_add_output(job, output);

    p->request->language = p->reverse ? KILN_LANGUAGE_SPIRV : KILN_LANGUAGE_LLVM;
    if (p->reverse)
        p->request->target =
            lists || strcmp(extension_of(output), ".ll") == 0 ? KILN_TARGET_LLVM : KILN_TARGET_LLVM_BITCODE;
    else
        p->request->target = p->disassemble ? KILN_TARGET_SPIRV_ASM : KILN_TARGET_SPIRV;
}

void llvm_spirv_parse(Command *command, const Strings *arguments)
{
    Strings plain = {0};
    VEC_EACH (each, arguments) {
        bool is_value = each > arguments->items && strcmp(each[-1], "-o") == 0;
        VEC_PUSH(command->arena, &plain, *each + (!is_value && strncmp(*each, "--", 2) == 0 && (*each)[2]));
    }
    Job *job = command_add_job(command);
    Parser parser = {.command = command, .request = &job->request};
    FlagReader reader = {.command = command,
                         .request = &job->request,
                         .flags = flags,
                         .flag_count = COUNT_OF(flags),
                         .arguments = &plain};
    const char *value;
    for (int action; (action = flags_next(&reader, &value)) != FLAGS_END;)
        apply(&parser, &reader, action, value);

    choose_output(&parser, job);
    int version = llvm_version(command);
    if (parser.reverse) // SPIR-V is the same for every version, and so shares one entry in a cache
        request_set(&job->request, "llvm_version", arena_printf(command->arena, "%d", version));
}
