// The module as a whole: what it exports, and which version, capabilities and extensions it needs.

#include "core/kernel/to_spirv/to_spirv.h"

#include "core/kernel/builtins/lower.h"
#include "core/kernel/legalize/legalize.h"
#include "core/kernel/to_spirv/emitter.h"
#include "core/options/options.h"

#include <string.h>

void kernel_require_version(Emitter *e, uint8_t version, const char *feature)
{
    if (version > e->b.version)
        ll_fail(e->module, CODE_KERNEL_EXTENSION, "%s needs SPIR-V 1.%d, and at most 1.%d is allowed",
                feature, version & 15, e->b.version & 15);
    if (version > e->version)
        e->version = version;
}

void kernel_require_extension(Emitter *e, const char *extension, const char *feature)
{
    if (!kernel_allows_extension(e->module, extension))
        ll_fail(e->module, CODE_KERNEL_EXTENSION, "%s needs the extension %s; allow it with --spirv-ext=+%s",
                feature, extension, extension);
    spirv_require_extension(&e->b, extension);
}

static bool is_provided(const Emitter *e, const SpirvEntry *entry)
{
    const char *extension = spirv_entry_extension(entry);
    return entry->version <= e->b.version || (extension && kernel_allows_extension(e->module, extension));
}

static void require_provider(Emitter *e, const SpirvEntry *entry, const char *feature)
{
    const char *extension = spirv_entry_extension(entry);
    if (extension && entry->version > e->b.version)
        kernel_require_extension(e, extension, feature);
    else if (entry->version != SPIRV_NEVER_CORE)
        kernel_require_version(e, entry->version, feature);
}

void kernel_require_capability(Emitter *e, SpvCapability capability, const char *feature)
{
    if (spirv_has_capability(&e->b, capability))
        return;
    require_provider(e, spirv_find(SPIRV_KIND_Capability, capability), feature);
    spirv_require_capability(&e->b, capability);
}

// Of the capabilities that would do, one that the module has, or else the first that a kernel may have.
static const SpirvEntry *capability_for(const Emitter *e, const SpirvEntry *entry)
{
    const SpirvEntry *chosen = NULL;
    for (uint32_t i = 0; i < entry->capability_count; i++) {
        SpvCapability capability = spirv_entry_capabilities(entry)[i];
        if (spirv_has_capability(&e->b, capability) || !chosen || chosen->value == SpvCapabilityShader)
            chosen = spirv_find(SPIRV_KIND_Capability, capability);
    }
    return chosen;
}

bool kernel_is_available(const Emitter *e, const SpirvEntry *entry)
{
    const SpirvEntry *capability = capability_for(e, entry);
    return is_provided(e, capability && capability->version != 0x10 ? capability : entry);
}

void kernel_require_entry(Emitter *e, const SpirvEntry *entry)
{
    const SpirvEntry *capability = capability_for(e, entry);
    if (capability)
        kernel_require_capability(e, capability->value, spirv_entry_name(entry));
    if (capability && capability->version != 0x10)
        return;
    require_provider(e, entry, spirv_entry_name(entry));
}

static void require_operand(void *context, const SpirvOperand *operand)
{
    if (operand->entry && (operand->entry->capability_count || operand->entry->version != 0x10))
        kernel_require_entry(context, operand->entry);
}

// Functions' instructions ask for themselves, where an error can still say which one it was.
static void require_declarations(Emitter *e)
{
    for (int section = SPIRV_SECTION_MEMORY_MODEL; section <= SPIRV_SECTION_GLOBALS; section++) {
        const WordVec *stream = &e->b.sections[section];
        for (uint32_t at = 0; at < stream->count; at += stream->items[at] >> 16) {
            const char *fault = spirv_visit_operands(stream->items + at, false, require_operand, e);
            if (fault)
                ll_fail(e->module, CODE_KERNEL_INVALID, "a type or metadata gives a bad %s: %s",
                        spirv_value_name(SPIRV_KIND_Opcode, stream->items[at] & 0xffff), fault);
        }
    }
}

static void emit_source(Emitter *e)
{
    const LlAttachment *named = e->module->named_metadata;
    const LlMeta *source = ll_meta_operand(ll_attached(named, "spirv.Source"), 0);
    const LlMeta *opencl = ll_meta_operand(ll_attached(named, "opencl.ocl.version"), 0);
    uint32_t language = ll_meta_number(source, 0), version = ll_meta_number(source, 1);
    if (!source && opencl) {
        language = SpvSourceLanguageOpenCL_C;
        version = ll_meta_number(opencl, 0) * 100000 + ll_meta_number(opencl, 1) * 1000;
    }
    spirv_emit(&e->b, SPIRV_SECTION_SOURCES, SpvOpSource, SPIRV_WORDS(language, version));
}

static void emit_exported_variable(Emitter *e, LlGlobal *variable)
{
    const char *name = variable->value.name ? variable->value.name : "";
    const SpirvEntry *builtin = builtin_variable_named(name);
    e->module->position = variable->value.position;
    if (builtin_after(name, "llvm.global_"))
        ll_fail(e->module, CODE_UNSUPPORTED, "%s is not supported", name);
    if (builtin)
        kernel_emit_value(e, &builtin_input(e->module, builtin->value, variable->content)->value);
    else if (variable->linkage != LL_INTERNAL && !builtin_after(name, "llvm.") &&
             variable->value.type->space != LL_PRIVATE)
        kernel_emit_value(e, &variable->value);
}

// What is internal, or only declared, is written when something names it.
static void emit_definitions(Emitter *e)
{
    LlModule *module = e->module;
    VEC_EACH (variable, &module->variables)
        (*variable)->value.id = 0;
    VEC_EACH (function, &module->functions)
        (*function)->value.id = 0;

    for (uint32_t i = 0; i < module->variables.count; i++)
        emit_exported_variable(e, module->variables.items[i]);
    VEC_EACH (function, &module->functions)
        if ((*function)->blocks.count &&
            ((*function)->linkage != LL_INTERNAL || (*function)->convention == LL_SPIR_KERNEL))
            kernel_emit_value(e, &(*function)->value);
    for (uint32_t i = 0; i < e->functions.count; i++)
        kernel_emit_function(e, e->functions.items[i]);
}

// A triple such as spirv64v1.2 asks for exactly that version.
static void apply_triple_version(Emitter *e)
{
    const char *triple = e->module->triple, *version = triple ? strstr(triple, "v1.") : NULL;
    if (!version || version[3] < '0' || version[3] > '6')
        return;
    kernel_require_version(e, (uint8_t)(0x10 + version[3] - '0'), "the target triple");
    e->b.version = e->version;
}

WordVec kernel_to_spirv(LlModule *module)
{
    Emitter emitter = {.module = module, .arena = module->arena, .version = 0x10}, *e = &emitter;
    spirv_builder_init(&e->b, module->compile,
                       (uint8_t)(0x10 | (module->compile->options->spirv_version >> 8 & 15)));
    apply_triple_version(e);
    spirv_require_capability(&e->b, SpvCapabilityAddresses);
    spirv_require_capability(&e->b, SpvCapabilityLinkage);
    spirv_require_capability(&e->b, SpvCapabilityKernel);
    e->opencl = spirv_import(&e->b, "OpenCL.std");
    SpvAddressingModel addressing =
        module->pointer_bits == 64 ? SpvAddressingModelPhysical64 : SpvAddressingModelPhysical32;
    spirv_emit(&e->b, SPIRV_SECTION_MEMORY_MODEL, SpvOpMemoryModel,
               SPIRV_WORDS(addressing, SpvMemoryModelOpenCL));
    emit_source(e);
    kernel_emit_units(e);

    emit_definitions(e);
    require_declarations(e); // first, since an entry point's form depends on the version
    kernel_emit_entry_points(e);
    e->b.version = e->version;
    return spirv_finish(&e->b);
}
