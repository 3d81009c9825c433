// Line information. Consumers keep an OpLine only inside a scope, so each compilation unit and
// function is described too; variables and types are not.

#include "core/kernel/to_spirv/emitter.h"
#include "core/options/options.h"

#include <string.h>

// Both instruction sets number these alike.
enum {
    DEBUG_UNIT = 1,
    DEBUG_SIGNATURE = 8,
    DEBUG_FUNCTION = 20,
    DEBUG_SCOPE = 23,
    DEBUG_SOURCE = 35,
    DEBUG_DEFINITION = 101
};
enum { DEBUG_FORMAT_VERSION = 0x10000, DWARF_VERSION = 4, DEBUG_IS_DEFINITION = 8 };

static bool is_non_semantic(const Emitter *e)
{
    return e->module->compile->options->kernel_debug_set == KERNEL_DEBUG_NON_SEMANTIC;
}

static uint32_t literal(Emitter *e, uint32_t number)
{
    return is_non_semantic(e) ? spirv_constant_uint(&e->b, number) : number;
}

static SpirvId describe(Emitter *e, SpirvSection section, uint32_t instruction, const uint32_t *words,
                        uint32_t count)
{
    SpirvId type = kernel_emit_type(e, ll_void(e->module));
    WordVec *code = e->b.code;
    e->b.code = &e->b.sections[section];
    SpirvId id = spirv_extended_op(&e->b, e->debug_set, instruction, type, words, count);
    e->b.code = code;
    return id;
}

static SpirvId file_name(Emitter *e, const LlMeta *file)
{
    const char *name = ll_meta_string(file, 0), *directory = ll_meta_string(file, 1);
    SpirvId id = (SpirvId)map_get(&e->files, MAP_KEY(file));
    if (id)
        return id;
    if (!name)
        name = "";
    else if (directory && *directory && *name != '/')
        name = arena_printf(e->arena, "%s/%s", directory, name);
    map_put(e->arena, &e->files, MAP_KEY(file), id = spirv_string(&e->b, name, strlen(name)));
    return id;
}

static SpirvId source_of(Emitter *e, const LlMeta *scope)
{
    SpirvId name = file_name(e, ll_meta_operand(scope, 0)), id = (SpirvId)map_get(&e->sources, name);
    if (!id)
        map_put(e->arena, &e->sources, name, id = describe(e, SPIRV_SECTION_GLOBALS, DEBUG_SOURCE, &name, 1));
    return id;
}

void kernel_emit_units(Emitter *e)
{
    const LlMeta *units = ll_attached(e->module->named_metadata, "llvm.dbg.cu");
    if (!units || !units->operands.count)
        return;
    if (is_non_semantic(e) && e->b.version < 0x16)
        kernel_require_extension(e, "SPV_KHR_non_semantic_info", "this form of debug information");
    else if (is_non_semantic(e))
        kernel_require_version(e, 0x16, "this form of debug information");
    e->debug_set =
        spirv_import(&e->b, is_non_semantic(e) ? "NonSemantic.Shader.DebugInfo.100" : "OpenCL.DebugInfo.100");

    // Functions all belong to the first.
    VEC_EACH (unit, &units->operands) {
        uint32_t words[4] = {literal(e, DEBUG_FORMAT_VERSION)};
        words[1] = literal(e, DWARF_VERSION);
        words[2] = source_of(e, *unit);
        words[3] = literal(e, SpvSourceLanguageOpenCL_C);
        SpirvId id = describe(e, SPIRV_SECTION_GLOBALS, DEBUG_UNIT, words, 4);
        e->unit = e->unit ? e->unit : id;
    }
}

void kernel_emit_routine(Emitter *e, const LlGlobal *function)
{
    const LlMeta *routine = ll_attached(function->value.attachments, "dbg");
    e->routine = 0;
    if (!routine || !e->unit)
        return;
    uint32_t no_flags = literal(e, 0);
    if (!e->signature)
        e->signature = describe(e, SPIRV_SECTION_GLOBALS, DEBUG_SIGNATURE,
                                SPIRV_WORDS(no_flags, kernel_emit_type(e, ll_void(e->module))));
    const char *text = function->value.name ? function->value.name : "";
    SpirvId name = spirv_string(&e->b, text, strlen(text)), source = source_of(e, routine);
    uint32_t line = literal(e, routine->line), flags = literal(e, DEBUG_IS_DEFINITION);
    const uint32_t words[] = {name,    e->signature, source, line, no_flags,
                              e->unit, name,         flags,  line, function->value.id};
    e->routine =
        describe(e, SPIRV_SECTION_GLOBALS, DEBUG_FUNCTION, words, COUNT_OF(words) - is_non_semantic(e));
    if (is_non_semantic(e))
        describe(e, SPIRV_SECTION_FUNCTIONS, DEBUG_DEFINITION, SPIRV_WORDS(e->routine, function->value.id));
}

// A scope and a line both end with their block.
void kernel_emit_line(Emitter *e, const LlValue *instruction)
{
    const LlMeta *location = ll_attached(instruction->attachments, "dbg");
    if (location && location->kind != LL_META_LOCATION)
        location = NULL;
    if (location && e->routine && !e->in_scope && instruction->op != LL_PHI) {
        describe(e, SPIRV_SECTION_FUNCTIONS, DEBUG_SCOPE, &e->routine, 1);
        e->in_scope = true;
    }
    if (location && location != e->location) {
        SpirvId file = file_name(e, ll_meta_operand(ll_meta_operand(location, 0), 0));
        spirv_statement(&e->b, SpvOpLine, SPIRV_WORDS(file, location->line, location->column));
    } else if (!location && e->location) {
        spirv_statement(&e->b, SpvOpNoLine, NULL, 0);
    }
    e->location = location;
}
