// Carries out a namesake's command line: compiles each job, here or on a server, then writes the files.

#include "api/cli/run.h"

#include "api/cli/format.h"
#include "api/cli/remote.h"
#include "api/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Run {
    const Command *command;
    Arena *arena;
    Workspace workspace;
    KilnSession *session;
    Remote *remote;
    VEC(KilnScan *) scans;
    Text messages;
    const char *last_messages; // jobs that share a source would repeat its warnings
} Run;

static bool read_response_file(void *arena, const char *path, KilnBytes *contents)
{
    return file_read(arena, path, contents);
}

bool arguments_read(Command *command, char **given, Strings *arguments)
{
    for (; *given; given++)
        VEC_PUSH(command->arena, arguments, *given);
    return arguments_expand(command, &(KilnFiles){read_response_file, command->arena}, arguments);
}

static bool write_bytes(const char *path, KilnBytes bytes)
{
    if (strcmp(path, "-") == 0 ? file_write_descriptor(STDOUT_FILENO, bytes) : file_write(path, bytes))
        return true;
    complain("error", "cannot write '%s': %s", path, strerror(errno));
    return false;
}

static bool write_text(const char *path, const Text *text)
{
    return write_bytes(path, (KilnBytes){text->bytes, text->length});
}

// One layout, whether the JSON came from this process or through a server's reply.
static bool write_reflection(Run *run, const char *path, const char *reflection)
{
    enum { SHORTEST_EXACT_DIGITS = 15 };
    Text text = {.arena = run->arena};
    json_t *value = json_loads(reflection, JSON_ALLOW_NUL, NULL);
    if (value)
        json_append(&text, value, JSON_INDENT(4) | JSON_REAL_PRECISION(SHORTEST_EXACT_DIGITS));
    text_add(&text, value ? "\n" : reflection);
    json_decref(value);
    return write_text(path, &text);
}

static bool write_outputs(Run *run, const Job *job, const Outcome *outcome)
{
    for (uint32_t i = 0; i < job->outputs.count; i++) {
        const Output *output = &job->outputs.items[i];
        Text text = {.arena = run->arena};
        if (output->embedding)
            format_embedded(&text, output->embedding, output->variable, outcome->output);
        if (!(output->embedding ? write_text(output->path, &text)
                                : write_bytes(output->path, outcome->output)))
            return false;
    }
    return !job->reflection_path || !outcome->reflection ||
           write_reflection(run, job->reflection_path, outcome->reflection);
}

static bool write_dependencies(Run *run, const Outcome *outcomes)
{
    const Command *command = run->command;
    Strings targets = {0}, dependencies = {0};
    BytesMap seen = {0};
    for (uint32_t i = 0; i < command->jobs.count; i++) {
        VEC_EACH (output, &command->jobs.items[i]->outputs)
            VEC_PUSH(run->arena, &targets, output->path);
        for (uint32_t j = 0; j < outcomes[i].dependencies.count; j++) {
            const char *path = workspace_caller_path(&run->workspace, outcomes[i].dependencies.items[j]);
            if (!bytes_map_insert(run->arena, &seen, path, strlen(path))->number++)
                VEC_PUSH(run->arena, &dependencies, path);
        }
    }
    for (uint32_t i = 1; i < dependencies.count && command->list_includes; i++)
        fprintf(stderr, "; Opening file [%s]\n", dependencies.items[i]);
    if (command->depfile_target || !targets.count) {
        targets.count = 0;
        VEC_PUSH(run->arena, &targets, command->depfile_target ? command->depfile_target : "-");
    }
    Text text = {.arena = run->arena};
    format_depfile(&text, &targets, &dependencies);
    return !command->depfile || write_text(command->depfile, &text);
}

static KilnScan *scan_job(Run *run, const Job *job, Request *request)
{
    *request = workspace_adopt(&run->workspace, &job->request);
    KilnRequest *view = ARENA_NEW(run->arena, KilnRequest);
    KilnFiles *files = ARENA_NEW(run->arena, KilnFiles);
    *view = request_view(request);
    *files = workspace_files(&run->workspace);
    KilnScan *scan = run->session ? kiln_scan(run->session, view, files) : NULL;
    if (scan)
        VEC_PUSH(run->arena, &run->scans, scan);
    return scan;
}

static Outcome compile_job(Run *run, const Job *job)
{
    Request request;
    KilnScan *scan = scan_job(run, job, &request);
    Outcome outcome;
    if (run->workspace.unreadable)
        return outcome_failure(run->arena, KILN_BAD_REQUEST, run->workspace.unreadable);
    // After a failed scan, or for preprocessed text, the work is done already.
    bool travels = run->remote && scan && kiln_scan_result(scan)->ok &&
                   request.target != KILN_TARGET_PREPROCESSED && !request_flag(&request, "dump_ir");
    if (travels && remote_compile(run->remote, &run->workspace, &request, kiln_scan_result(scan), &outcome))
        return outcome;
    return outcome_finish(run->arena, scan);
}

static void note_diagnostics(Run *run, const Outcome *outcome)
{
    if (!outcome->diagnostics.count)
        return;
    Text text = {.arena = run->arena};
    format_diagnostics(&text, &run->workspace, outcome);
    if (!run->last_messages || strcmp(run->last_messages, text_string(&text)) != 0)
        text_add(&run->messages, text_string(&text));
    run->last_messages = text_string(&text);
}

// Nothing is written until every job has compiled.
static int compile_and_write(Run *run, const Tool *tool)
{
    const Command *command = run->command;
    Outcome *outcomes = ARENA_ARRAY(run->arena, Outcome, command->jobs.count);
    KilnStatus status = KILN_OK;
    for (uint32_t i = 0; i < command->jobs.count && status == KILN_OK; i++) {
        outcomes[i] = compile_job(run, command->jobs.items[i]);
        note_diagnostics(run, &outcomes[i]);
        status = outcomes[i].status;
    }
    bool ok = !command->diagnostics_path || write_text(command->diagnostics_path, &run->messages);
    if (!command->diagnostics_path || !ok)
        file_write_descriptor(STDERR_FILENO, (KilnBytes){run->messages.bytes, run->messages.length});
    if (status != KILN_OK)
        return status == KILN_BAD_REQUEST ? tool->usage_status : tool->failure_status;
    if (command->depfile || command->list_includes)
        ok = ok && write_dependencies(run, outcomes);
    for (uint32_t i = 0; i < command->jobs.count && !command->only_dependencies; i++)
        ok = ok && write_outputs(run, command->jobs.items[i], &outcomes[i]);
    return ok ? 0 : tool->failure_status;
}

static int print_jobs(Run *run)
{
    Text text = {.arena = run->arena};
    for (uint32_t i = 0; i < run->command->jobs.count; i++) {
        Request request;
        KilnScan *scan = scan_job(run, run->command->jobs.items[i], &request);
        const KilnScanResult *scanned = scan ? kiln_scan_result(scan) : NULL;
        if (!scanned || !scanned->file_count) {
            Outcome outcome = outcome_finish(run->arena, scan);
            note_diagnostics(run, &outcome);
            fputs(text_string(&run->messages), stderr);
            return 1;
        }
        json_t *object = json_from_request(&request), *files = json_object();
        bool is_utf8 = json_can_carry(&request);
        for (size_t j = 0; j < scanned->file_count; j++) {
            json_t *file = json_object();
            json_put_bytes(file, workspace_file(&run->workspace, scanned->files[j])->contents, true);
            is_utf8 &= json_object_set_new(files, scanned->files[j], file) == 0;
        }
        json_object_set_new(object, "files", files);
        json_append(&text, object, 0);
        text_add_char(&text, '\n');
        json_decref(object);
        if (!is_utf8) {
            complain("error", "an argument or a path is not UTF-8, as a request's must be");
            return 1;
        }
    }
    return write_text("-", &text) ? 0 : 1;
}

static Run run_begin(const Command *command)
{
    Arena *arena = command->arena;
    return (Run){command,
                 arena,
                 {.arena = arena},
                 kiln_session_new(0),
                 remote_open(arena),
                 .messages = {.arena = arena}};
}

static int run_end(Run *run, int status)
{
    VEC_EACH (scan, &run->scans)
        kiln_scan_free(*scan);
    if (run->session)
        kiln_session_free(run->session);
    remote_close(run->remote);
    return status;
}

int print_requests(const Command *command)
{
    Run run = run_begin(command);
    return run_end(&run, print_jobs(&run));
}

static int refuse(const Command *command, const Tool *tool, char **arguments)
{
    bool can_pass = command->is_foreign && tool->pass_variable;
    char *program = can_pass ? getenv(tool->pass_variable) : NULL;
    if (program && *program) {
        // If the variable names a link to Kiln itself, the second run must refuse.
        char *copy = arena_string(command->arena, program, strlen(program));
        unsetenv(tool->pass_variable);
        arguments[-1] = copy;
        execvp(copy, arguments - 1);
        complain("error", "cannot run %s='%s': %s", tool->pass_variable, copy, strerror(errno));
        return tool->usage_status;
    }
    complain("error", "%s", command->error);
    if (can_pass)
        complain("note", "set %s to a program that takes such commands", tool->pass_variable);
    return tool->usage_status;
}

// The variables that a namesake reads become flags, ahead of the caller's own.
static void read_environment(Command *command, const Tool *tool, Strings *arguments)
{
    const char *validation = getenv("SLANG_RUN_SPIRV_VALIDATION"),
               *llvm_version = getenv("KILN_LLVM_VERSION");
    if (tool->parse == slangc_parse && validation && strcmp(validation, "1") == 0)
        VEC_PUSH(command->arena, arguments, "-validate-spirv");
    if (llvm_version && *llvm_version && strcmp(command->program, "llvm-spirv") == 0)
        command->program = arena_printf(command->arena, "llvm-spirv-%s", llvm_version);
}

int run_tool(Arena *arena, const Tool *tool, const char *program, char **given, bool prints_request)
{
    Command command = {
        .arena = arena, .program = program, .is_served = prints_request, .is_piped = !isatty(STDOUT_FILENO)};
    Strings arguments = {0};
    read_environment(&command, tool, &arguments);
    if (arguments_read(&command, given, &arguments))
        tool->parse(&command, &arguments);
    if (command.answer)
        return fputs(command.answer, command.answer_on_stderr ? stderr : stdout) < 0;
    if (command.error)
        return refuse(&command, tool, given);
    if (prints_request)
        return print_requests(&command);
    Run run = run_begin(&command);
    return run_end(&run, compile_and_write(&run, tool));
}
