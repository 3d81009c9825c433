// The names of stages, languages and targets, as requests and command lines spell them.

#include "core/base/arena.h"
#include "core/kiln.h"

#include <string.h>

static const struct {
    char name[16], alias[24], profile[4];
} stages[] = {
    [KILN_STAGE_AUTO] = {"auto", "", ""},
    [KILN_STAGE_VERTEX] = {"vertex", "", "vs_"},
    [KILN_STAGE_HULL] = {"hull", "tesscontrol", "hs_"},
    [KILN_STAGE_DOMAIN] = {"domain", "tesseval", "ds_"},
    [KILN_STAGE_GEOMETRY] = {"geometry", "", "gs_"},
    [KILN_STAGE_FRAGMENT] = {"fragment", "pixel", "ps_"},
    [KILN_STAGE_COMPUTE] = {"compute", "", "cs_"},
    [KILN_STAGE_AMPLIFICATION] = {"amplification", "task", "as_"},
    [KILN_STAGE_MESH] = {"mesh", "", "ms_"},
    [KILN_STAGE_RAY_GENERATION] = {"raygeneration", "", ""},
    [KILN_STAGE_INTERSECTION] = {"intersection", "", ""},
    [KILN_STAGE_ANY_HIT] = {"anyhit", "", ""},
    [KILN_STAGE_CLOSEST_HIT] = {"closesthit", "", ""},
    [KILN_STAGE_MISS] = {"miss", "", ""},
    [KILN_STAGE_CALLABLE] = {"callable", "", ""},
};

static const char languages[][8] = {"auto", "slang", "hlsl", "llvm", "spirv"};
static const char targets[][16] = {"spirv",        "spirv-asm",    "wgsl", "llvm",
                                   "llvm-bitcode", "preprocessed", "none"};

static const struct {
    char extension[8];
    KilnLanguage language;
} extensions[] = {
    {".slang", KILN_LANGUAGE_SLANG}, {".hlsl", KILN_LANGUAGE_HLSL}, {".hlsli", KILN_LANGUAGE_HLSL},
    {".fx", KILN_LANGUAGE_HLSL},     {".ll", KILN_LANGUAGE_LLVM},   {".bc", KILN_LANGUAGE_LLVM},
    {".spv", KILN_LANGUAGE_SPIRV},
};

const char *kiln_stage_name(KilnStage stage)
{
    return stages[stage].name;
}

KilnStage kiln_stage_from_name(const char *name)
{
    for (size_t i = 1; i < COUNT_OF(stages) && *name; i++)
        if (strcmp(name, stages[i].name) == 0 || strcmp(name, stages[i].alias) == 0)
            return (KilnStage)i;
    return KILN_STAGE_AUTO;
}

KilnStage kiln_stage_from_profile(const char *profile)
{
    for (size_t i = 1; i < COUNT_OF(stages) && *profile; i++)
        if (strncmp(profile, stages[i].profile, 3) == 0)
            return (KilnStage)i;
    return KILN_STAGE_AUTO;
}

const char *kiln_language_name(KilnLanguage language)
{
    return languages[language];
}

KilnLanguage kiln_language_from_name(const char *name)
{
    for (size_t i = 1; i < COUNT_OF(languages); i++)
        if (strcmp(name, languages[i]) == 0)
            return (KilnLanguage)i;
    return KILN_LANGUAGE_AUTO;
}

KilnLanguage kiln_language_from_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (strcmp(extension, extensions[i].extension) == 0)
            return extensions[i].language;
    return KILN_LANGUAGE_AUTO;
}

const char *kiln_target_name(KilnTarget target)
{
    return targets[target];
}

bool kiln_target_from_name(const char *name, KilnTarget *target)
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i]) == 0) {
            *target = (KilnTarget)i;
            return true;
        }
    }
    return false;
}
