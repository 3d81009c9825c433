// A module's capabilities and extensions: those asked for, and those that its instructions need.

#include "core/spirv/builder.h"

#include <string.h>

enum { CAPABILITY_IMPLIED = 1, CAPABILITY_DECLARED };

bool spirv_has_extension(const SpirvBuilder *b, const char *name)
{
    for (uint32_t i = 0; i < b->extensions.count; i++)
        if (strcmp(b->extensions.items[i], name) == 0)
            return true;
    return false;
}

void spirv_require_extension(SpirvBuilder *b, const char *name)
{
    if (spirv_has_extension(b, name))
        return;
    VEC_PUSH(b->arena, &b->extensions, arena_string(b->arena, name, strlen(name)));
}

static void require_version(SpirvBuilder *b, const SpirvEntry *entry)
{
    if (entry->version != SPIRV_NEVER_CORE && entry->version > b->needed_version) {
        b->needed_version = entry->version;
        b->needed_by = spirv_entry_name(entry);
    }
}

static void require_availability(SpirvBuilder *b, const SpirvEntry *entry)
{
    const char *extension = spirv_entry_extension(entry);
    if (!extension)
        require_version(b, entry);
    else if (entry->version > b->version)
        spirv_require_extension(b, extension);
}

static void imply_capabilities(SpirvBuilder *b, const SpirvEntry *entry)
{
    for (uint32_t i = 0; i < entry->capability_count; i++) {
        SpvCapability implied = spirv_entry_capabilities(entry)[i];
        if (spirv_has_capability(b, implied))
            continue;
        map_put(b->arena, &b->capabilities, implied, CAPABILITY_IMPLIED);
        imply_capabilities(b, spirv_find(SPIRV_KIND_Capability, implied));
    }
}

bool spirv_has_capability(const SpirvBuilder *b, SpvCapability capability)
{
    return map_get(&b->capabilities, capability) != 0;
}

void spirv_require_capability(SpirvBuilder *b, SpvCapability capability)
{
    if (map_get(&b->capabilities, capability) == CAPABILITY_DECLARED)
        return;
    map_put(b->arena, &b->capabilities, capability, CAPABILITY_DECLARED);
    spirv_emit(b, SPIRV_SECTION_CAPABILITIES, SpvOpCapability, SPIRV_WORDS(capability));
    const SpirvEntry *entry = spirv_find(SPIRV_KIND_Capability, capability);
    if (entry) {
        require_availability(b, entry);
        imply_capabilities(b, entry);
    }
}

typedef struct Survey {
    SpirvBuilder *b;
    bool has_choices; // the instruction in hand has an enumerant or a mask, or a string that one could follow
} Survey;

static void require_operand(void *context, const SpirvOperand *operand)
{
    Survey *survey = context;
    SpirvBuilder *b = survey->b;
    const SpirvEntry *entry = operand->entry;
    survey->has_choices |= operand->index && (entry || operand->kind == SPIRV_KIND_LiteralString ||
                                              spirv_kind_category(operand->kind) == SPIRV_CATEGORY_MASK);
    if (!entry)
        return;
    // What has a capability is provided by that capability's extension.
    if (entry->capability_count == 0) {
        require_availability(b, entry);
        return;
    }
    const uint16_t *choices = spirv_entry_capabilities(entry);
    for (uint32_t i = 0; i < entry->capability_count; i++)
        if (spirv_has_capability(b, choices[i])) {
            // A capability of the first version, such as Shader, says nothing of later additions.
            if (spirv_find(SPIRV_KIND_Capability, choices[i])->version == 0x10)
                require_availability(b, entry);
            return;
        }
    // A kernel has declared Kernel, and a shader may not.
    spirv_require_capability(b, choices[choices[0] == SpvCapabilityKernel && entry->capability_count > 1]);
}

// An instruction without choices needs what the last one with its opcode and length did.
void spirv_derive_requirements(SpirvBuilder *b)
{
    uint32_t settled[251] = {0};
    for (int section = SPIRV_SECTION_MEMORY_MODEL; section < SPIRV_SECTION_COUNT; section++) {
        const WordVec *stream = &b->sections[section];
        for (uint32_t at = 0; at < stream->count; at += stream->items[at] >> 16) {
            uint32_t head = stream->items[at], *known = &settled[head % COUNT_OF(settled)];
            if (*known == head)
                continue;
            Survey survey = {b, false};
            spirv_visit_operands(stream->items + at, false, require_operand, &survey);
            *known = survey.has_choices ? *known : head;
        }
    }
}
