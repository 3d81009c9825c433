// The tools that Kiln stands in for, and what their command lines share.

#include "api/cli/command.h"

#include "core/base/text.h"

#include <string.h>

enum { RESPONSE_FILE_DEPTH = 16, RESPONSE_FILE_BYTES = 4 << 20, LEAST_CHARGE = 1 << 10 };

static const Tool tools[] = {
    {"dxc", dxc_parse, "KILN_PASS_DXC", 1, 5},
    {"slangc", slangc_parse, "KILN_PASS_SLANGC", 1, 255},
    {"llvm-spirv", llvm_spirv_parse, NULL, 1, 255},
};

const Tool *tool_find(const char *name)
{
    for (const Tool *tool = tools; tool < tools + COUNT_OF(tools); tool++) {
        size_t length = strlen(tool->name);
        if (strncmp(name, tool->name, length) != 0)
            continue;
        const char *rest = name + length;
        if (!*rest || (rest[0] == '-' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789.")]))
            return tool;
    }
    return NULL;
}

Job *command_add_job(Command *command)
{
    Job *job = ARENA_NEW(command->arena, Job);
    job->request.arena = command->arena;
    VEC_PUSH(command->arena, &command->jobs, job);
    return job;
}

void job_add_output(Job *job, const char *path)
{
    VEC_PUSH(job->request.arena, &job->outputs, (Output){.path = path});
}

bool command_fail(Command *command, const char *format, ...)
{
    if (command->error)
        return false;
    Text text = {.arena = command->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    command->error = text_string(&text);
    return false;
}

// A backslash escapes only a double quote, so that Windows paths stay whole.
void arguments_split(Arena *arena, const char *text, Strings *arguments)
{
    static const char spaces[] = " \t\r\n";
    while (*(text += strspn(text, spaces))) {
        if (*text == '#') {
            text += strcspn(text, "\n");
            continue;
        }
        Text word = {.arena = arena};
        for (char quote = 0; *text && (quote || !strchr(spaces, *text)); text++) {
            if (text[0] == '\\' && text[1] == '"')
                text_add_char(&word, *++text);
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || (*text == '\'' && !word.length)))
                quote = *text;
            else
                text_add_char(&word, *text);
        }
        VEC_PUSH(arena, arguments, text_string(&word));
    }
}

// A file counts against the budget each time that it is named, since a few that name each other can stand
// for billions of arguments.
static bool expand(Command *command, const KilnFiles *files, const Strings *arguments, Strings *expanded,
                   int depth, size_t *budget)
{
    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (argument[0] != '@') {
            VEC_PUSH(command->arena, expanded, argument);
            continue;
        }
        KilnBytes bytes;
        if (depth == RESPONSE_FILE_DEPTH)
            return command_fail(command, "the response file '%s' nests past the limit of %d", argument + 1,
                                RESPONSE_FILE_DEPTH);
        if (!files->read(files->context, argument + 1, &bytes))
            return command_fail(command, "cannot read the response file '%s'", argument + 1);
        size_t charge = bytes.size > LEAST_CHARGE ? bytes.size : LEAST_CHARGE;
        if (charge > *budget)
            return command_fail(command,
                                "with '%s', the response files are past the limit of 4 MiB or 4,096 files",
                                argument + 1);
        *budget -= charge;
        const char *text = arguments_text(command->arena, bytes);
        if (!text)
            return command_fail(command, "the response file '%s' is not UTF-8 text", argument + 1);
        Strings inner = {0};
        arguments_split(command->arena, text, &inner);
        if (!expand(command, files, &inner, expanded, depth + 1, budget))
            return false;
    }
    return true;
}

const char *arguments_text(Arena *arena, KilnBytes file)
{
    if (file.size && memchr(file.data, 0, file.size))
        return NULL;
    const char *text = arena_string(arena, file.data, file.size);
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}

bool arguments_expand(Command *command, const KilnFiles *files, Strings *arguments)
{
    Strings expanded = {0};
    bool ok = expand(command, files, arguments, &expanded, 0, &(size_t){RESPONSE_FILE_BYTES});
    *arguments = expanded;
    return ok;
}
