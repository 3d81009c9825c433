// The names of SPIR-V's extensions and of Slang's capabilities. A misspelt one must not pass for one
// that has no effect.

#include "core/options/resolve.h"

#include "core/spirv/grammar.h"

#include <string.h>

// The first words of the capabilities that are not SPIR-V's. They describe other targets, or the needs of
// Slang's library, and only mem_model changes what Kiln writes.
static const char families[] =
    " DX GL GLSL METAL abort all amplification any anyhit appendstructuredbuffer atomic atomicfloat "
    "breakpoint bufferreference byteaddressbuffer c compute consumestructuredbuffer cooperative cpp cuda "
    "descriptor dispatch domain dxil fragmentprocessing fragmentshaderbarycentric fragmentshaderinterlock "
    "getattributeatvertex glsl helper hlsl image implicit llvm mem memorybarrier meshshading metal "
    "metallib motionblur node nonuniformqualifier nvapi optix pack printf quad raygen rayquery raytracing "
    "raytracingstages ser shader shaderclock shaderinvocationgroup shadermemorycontrol slangvm sm "
    "structuredbuffer subgroup subpass tensor textualTarget texture texturefootprint "
    "texturefootprintclamp wgsl ";

// Those that follow no rule.
static const char others[] =
    " spirv spvAbort spvBFloat16KHR spvMaximalReconvergenceKHR spvShaderInvocationReorderMotionEXT "
    "spvShaderInvocationReorderMotionNV vk_mem_model ";

static bool has_word(const char *list, const char *word, size_t length)
{
    for (; list[1]; list = strchr(list + 1, ' '))
        if (strcspn(list + 1, " ") == length && memcmp(list + 1, word, length) == 0)
            return true;
    return false;
}

bool options_spirv_minor(const char *name, uint32_t *minor)
{
    *minor = NEWEST_SPIRV_MINOR;
    if (strncmp(name, "spirv_1_", 8) != 0 && strncmp(name, "SPIRV_1_", 8) != 0)
        return strcmp(name, "spirv_latest") == 0;
    name += 8;
    return options_read_number(&name, minor) && !*name && *minor <= NEWEST_SPIRV_MINOR;
}

static bool is_capability(const char *name)
{
    return options_spirv_minor(name, &(uint32_t){0}) || kiln_stage_from_name(name) ||
           has_word(others, name, strlen(name)) || has_word(families, name, strcspn(name, "_0123456789")) ||
           (strncmp(name, "spv", 3) == 0 &&
            spirv_find_name(SPIRV_KIND_Capability, name + 3, strlen(name + 3))) ||
           spirv_knows_extension(name);
}

bool options_name_memory_model(const Options *options)
{
    static const char names[] =
        " vk_mem_model mem_model spvVulkanMemoryModelKHR SPV_KHR_vulkan_memory_model ";
    VEC_EACH (name, &options->capabilities)
        if (has_word(names, *name, strlen(*name)))
            return true;
    return false;
}

const char *options_check_names(Arena *arena, const Options *options)
{
    VEC_EACH (name, &options->extensions)
        if (strcmp(*name, "KHR") != 0 && !spirv_knows_extension(*name))
            return arena_printf(arena, "unknown SPIR-V extension '%s'", *name);
    VEC_EACH (name, &options->capabilities)
        if (!is_capability(*name))
            return arena_printf(arena, "unknown capability '%s'", *name);
    return NULL;
}
