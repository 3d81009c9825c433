// The macros that slangc and dxc define, and those of the request.

#include "core/syntax/preprocessor.h"

#include <string.h>

// The release of dxc whose behaviour Kiln follows.
enum { DXC_MAJOR = 1, DXC_MINOR = 9, DXC_RELEASE = 2607, DXC_COMMITS = 5000 };

typedef struct StageMacro {
    char name[30];
    uint8_t number;
    uint8_t stage; // a KilnStage
} StageMacro;

enum { DXC_LIBRARY_STAGE = 6 };

static const StageMacro stage_macros[] = {
    {"__SHADER_STAGE_PIXEL", 0, KILN_STAGE_FRAGMENT},
    {"__SHADER_STAGE_VERTEX", 1, KILN_STAGE_VERTEX},
    {"__SHADER_STAGE_GEOMETRY", 2, KILN_STAGE_GEOMETRY},
    {"__SHADER_STAGE_HULL", 3, KILN_STAGE_HULL},
    {"__SHADER_STAGE_DOMAIN", 4, KILN_STAGE_DOMAIN},
    {"__SHADER_STAGE_COMPUTE", 5, KILN_STAGE_COMPUTE},
    {"__SHADER_STAGE_LIBRARY", DXC_LIBRARY_STAGE, KILN_STAGE_AUTO},
    {"__SHADER_STAGE_MESH", 13, KILN_STAGE_MESH},
    {"__SHADER_STAGE_AMPLIFICATION", 14, KILN_STAGE_AMPLIFICATION},
};

static Macro *new_macro(Preprocessor *preprocessor, const char *name, MacroKind kind)
{
    Macro *macro = ARENA_NEW(preprocessor->compile->arena, Macro);
    *macro = (Macro){.name = name_of(preprocessor->compile->names, name), .kind = (uint8_t)kind};
    return macro;
}

static Macro *number_macro(Preprocessor *preprocessor, const char *name, uint32_t number)
{
    Compile *compile = preprocessor->compile;
    char digits[16];
    Text text = {.arena = compile->arena, .bytes = digits, .capacity = sizeof digits};
    text_add_unsigned(&text, number);
    Token body = {.kind = TOKEN_NUMBER, .text = name_intern(compile->names, text.bytes, text.length)};
    Macro *macro = new_macro(preprocessor, name, MACRO_OBJECT);
    macro->body = arena_copy(compile->arena, &body, sizeof body);
    macro->body_count = 1;
    return macro;
}

static void predefine(Preprocessor *preprocessor, Macro *macro)
{
    VEC_PUSH(preprocessor->compile->arena, &preprocessor->predefined, macro);
}

static void predefine_number(Preprocessor *preprocessor, const char *name, uint32_t number)
{
    predefine(preprocessor, number_macro(preprocessor, name, number));
}

static void predefine_dxc_macros(Preprocessor *preprocessor, const Options *options)
{
    uint32_t target_stage = DXC_LIBRARY_STAGE;
    for (const StageMacro *row = stage_macros; row < stage_macros + COUNT_OF(stage_macros); row++) {
        predefine_number(preprocessor, row->name, row->number);
        if (row->stage == options->profile_stage && !options->is_library)
            target_stage = row->number;
    }
    predefine_number(preprocessor, "__SHADER_TARGET_STAGE", target_stage);
    predefine_number(preprocessor, "__SHADER_TARGET_MAJOR", options->shader_model_major);
    predefine_number(preprocessor, "__SHADER_TARGET_MINOR", options->shader_model_minor);
    predefine_number(preprocessor, "__hlsl_dx_compiler", 1);
    predefine_number(preprocessor, "__HLSL_VERSION", options->hlsl_year);
    predefine_number(preprocessor, "__DXC_VERSION_MAJOR", DXC_MAJOR);
    predefine_number(preprocessor, "__DXC_VERSION_MINOR", DXC_MINOR);
    predefine_number(preprocessor, "__DXC_VERSION_RELEASE", DXC_RELEASE);
    predefine_number(preprocessor, "__DXC_VERSION_COMMITS", DXC_COMMITS);
    if (options->spirv_macros) {
        predefine_number(preprocessor, "__spirv__", 1);
        predefine_number(preprocessor, "__SPIRV_MAJOR_VERSION__", options->spirv_version >> 16);
        predefine_number(preprocessor, "__SPIRV_MINOR_VERSION__", options->spirv_version >> 8 & 0xff);
    }
    if (options->enable_16bit_types)
        predefine_number(preprocessor, "__HLSL_ENABLE_16_BIT", 1);
}

// Each is lexed as a file of its own, on one line, so no value can reach past its own macro.
static void predefine_requested(Preprocessor *preprocessor, const KilnSetting *define)
{
    Compile *compile = preprocessor->compile;
    Text line = {.arena = compile->arena};
    text_add(&line, define->name);
    text_add_char(&line, ' ');
    text_add(&line, define->value ? define->value : "1");
    for (size_t i = 0; i < line.length; i++)
        if (line.bytes[i] == '\n' || line.bytes[i] == '\r')
            line.bytes[i] = ' ';
    preprocessor->lexer =
        lexer_start(compile, source_add(compile, "<defines>", text_string(&line), (uint32_t)line.length));
    preprocessor->lexer.in_directive = true;
    Macro *macro = macro_parse(preprocessor);
    if (macro) {
        macro->position = 0;
        predefine(preprocessor, macro);
    }
}

void predefine_macros(Preprocessor *preprocessor, const KilnRequest *request)
{
    predefine(preprocessor, new_macro(preprocessor, "__FILE__", MACRO_FILE));
    predefine(preprocessor, new_macro(preprocessor, "__LINE__", MACRO_LINE));
    predefine(preprocessor, new_macro(preprocessor, "__COUNTER__", MACRO_COUNTER));
    predefine(preprocessor, new_macro(preprocessor, "_Pragma", MACRO_PRAGMA));
    predefine_number(preprocessor, "__KILN__", 1);
    if (preprocessor->compile->dialect->is_slang) {
        predefine_number(preprocessor, "__SLANG_COMPILER__", 1);
        predefine_number(preprocessor, "__HLSL_VERSION", 2018);
    } else {
        predefine_dxc_macros(preprocessor, preprocessor->compile->options);
    }
    for (size_t i = 0; i < request->define_count; i++)
        predefine_requested(preprocessor, &request->defines[i]);
}

// slangc tells a file which language its extension stands for.
void predefine_file_macros(Preprocessor *preprocessor, const char *path)
{
    if (!preprocessor->compile->dialect->is_slang)
        return;
    const char *extension = strrchr(path, '.');
    bool is_hlsl = extension && !strcmp(extension, ".hlsl");
    Macro *macros[] = {number_macro(preprocessor, "__SLANG__", !is_hlsl),
                       number_macro(preprocessor, "__HLSL__", is_hlsl)};
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (!macro_find(preprocessor, macros[i]->name))
            macro_define(preprocessor, macros[i]);
}
