// The `kiln` command: picks a subcommand by its first argument, or by the name of the link that started it.

#include "api/cli/format.h"
#include "api/cli/run.h"
#include "core/base/path.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: kiln [--print-request] SUBCOMMAND [ARGUMENTS]\n"
    "\n"
    "  slangc       compile Slang to SPIR-V or WGSL, with slangc's flags\n"
    "  dxc          compile HLSL to SPIR-V or WGSL, with dxc's flags\n"
    "  llvm-spirv   translate LLVM IR to SPIR-V and back, with llvm-spirv's flags\n"
    "  build        compile a list of shaders, with ShaderMake's flags\n"
    "  stats        show a server's hit rate and the time that it saved\n"
    "\n"
    "Each takes --help. A link to kiln named slangc, dxc, llvm-spirv or ShaderMake acts as that subcommand.\n"
    "--print-request prints the JSON request for a command line, and compiles nothing.\n"
    "\n"
    "  KILN_SERVER, KILN_TOKEN   compile on this kilnd\n"
    "  KILN_FALLBACK=never       fail if the server does, instead of compiling here\n"
    "  KILN_TIMEOUT              seconds to wait for the server (60)\n"
    "  KILN_BASE_DIR             the directory that paths in the output are relative to\n"
    "  KILN_PASS_DXC, KILN_PASS_SLANGC   a program to run for targets that Kiln lacks\n";

static int run_subcommand(Arena *arena, char **arguments)
{
    bool prints_request = *arguments && strcmp(*arguments, "--print-request") == 0;
    arguments += prints_request;
    if (!*arguments) {
        fputs(usage, stderr);
        return 2;
    }
    const char *name = path_file_name(*arguments++);
    const Tool *tool = tool_find(name);
    if (tool)
        return run_tool(arena, tool, name, arguments, prints_request);
    if (strcmp(name, "build") == 0 || strcmp(name, "ShaderMake") == 0)
        return run_build(arena, arguments, prints_request);
    if (strcmp(name, "stats") == 0)
        return run_stats(arena, arguments);
    if (strcmp(name, "--version") == 0)
        return printf("kiln %s (build %s)\n", KILN_VERSION, kiln_build_id()) < 0;
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0)
        return fputs(usage, stdout) < 0;
    complain("error", "unknown subcommand '%s'; try kiln --help", name);
    return 2;
}

int main(int count, char **arguments)
{
    if (count < 1)
        return 2;
    const char *name = path_file_name(arguments[0]);
    bool is_link = tool_find(name) || strcmp(name, "ShaderMake") == 0;
    Arena arena = {0};
    int status = run_subcommand(&arena, is_link ? arguments : arguments + 1);
    arena_free(&arena);
    return status;
}
