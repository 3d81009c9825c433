// The table of system values.

#include "core/layout/semantics.h"

#include "core/spirv/grammar.h"

#include <strings.h>

enum {
    VS = STAGE_BIT(VERTEX),
    HS = STAGE_BIT(HULL),
    DS = STAGE_BIT(DOMAIN),
    GS = STAGE_BIT(GEOMETRY),
    PS = STAGE_BIT(FRAGMENT),
    MS = STAGE_BIT(MESH),
    AS = STAGE_BIT(AMPLIFICATION),
    GROUPS = STAGE_BIT(COMPUTE) | MS | AS,
    HITS = STAGE_BIT(INTERSECTION) | STAGE_BIT(ANY_HIT) | STAGE_BIT(CLOSEST_HIT),
    VERTEX_IN = HS | DS | GS,
    VERTEX_OUT = VS | HS | DS | GS | MS,
    ANY = 0xFFFF,

    VERTEX = SYSTEM_PER_VERTEX,
    PASSES = SYSTEM_PASSES,
    VANISHES = SYSTEM_VANISHES,
    PACKED = SYSTEM_PACKED | SYSTEM_PER_VERTEX | SYSTEM_PASSES,
    WGSL = SYSTEM_IN_WGSL,
    SLANG = SYSTEM_SLANG_ONLY,
    ATTRIBUTE = SYSTEM_BY_ATTRIBUTE,
};

#define ROW(name, builtin, scalar, width, array_count, inputs, outputs, flags, mode)                         \
    {                                                                                                        \
        name, SpvBuiltIn##builtin, SCALAR_##scalar, width, array_count, flags, inputs, outputs, mode         \
    }

// clang-format off
static const SystemValue system_values[] = {
    //  semantic                     builtin                type        inputs            outputs            flags
    ROW("SV_Position",               Position,              F32, 4, 0,  VERTEX_IN | PS,   VERTEX_OUT,        VERTEX | PASSES | WGSL, 0),
    ROW("SV_DispatchThreadID",       GlobalInvocationId,    U32, 3, 0,  GROUPS,           0,                 WGSL, 0),
    ROW("SV_GroupID",                WorkgroupId,           U32, 3, 0,  GROUPS,           0,                 WGSL, 0),
    ROW("SV_GroupThreadID",          LocalInvocationId,     U32, 3, 0,  GROUPS,           0,                 WGSL, 0),
    ROW("SV_GroupIndex",             LocalInvocationIndex,  U32, 1, 0,  GROUPS,           0,                 WGSL, 0),
    ROW("SV_VertexID",               VertexIndex,           U32, 1, 0,  VS,               0,                 WGSL, 0),
    ROW("SV_InstanceID",             InstanceIndex,         U32, 1, 0,  VS,               0,                 PASSES | WGSL, 0),
    ROW("SV_VulkanVertexID",         VertexIndex,           U32, 1, 0,  VS,               0,                 SLANG | WGSL, 0),
    ROW("SV_VulkanInstanceID",       InstanceIndex,         U32, 1, 0,  VS,               0,                 SLANG | WGSL, 0),
    ROW("SV_StartVertexLocation",    BaseVertex,            U32, 1, 0,  VS,               0,                 0, 0),
    ROW("SV_StartInstanceLocation",  BaseInstance,          U32, 1, 0,  VS,               0,                 0, 0),
    ROW("SV_ClipDistance",           ClipDistance,          F32, 1, 1,  VERTEX_IN | PS,   VERTEX_OUT,        PACKED | WGSL, 0),
    ROW("SV_CullDistance",           CullDistance,          F32, 1, 1,  VERTEX_IN | PS,   VERTEX_OUT,        PACKED, 0),
    ROW("SV_Depth",                  FragDepth,             F32, 1, 0,  0,                PS,                WGSL, 0),
    ROW("SV_DepthGreaterEqual",      FragDepth,             F32, 1, 0,  0,                PS,                WGSL, SpvExecutionModeDepthGreater),
    ROW("SV_DepthLessEqual",         FragDepth,             F32, 1, 0,  0,                PS,                WGSL, SpvExecutionModeDepthLess),
    ROW("SV_StencilRef",             FragStencilRefEXT,     U32, 1, 0,  0,                PS,                0, SpvExecutionModeStencilRefReplacingEXT),
    ROW("SV_IsFrontFace",            FrontFacing,           BOOL, 1, 0, PS,               0,                 PASSES | WGSL, 0),
    ROW("SV_SampleIndex",            SampleId,              U32, 1, 0,  PS,               0,                 WGSL, 0),
    ROW("SV_Coverage",               SampleMask,            U32, 1, 1,  PS,               PS,                WGSL, 0),
    ROW("SV_InnerCoverage",          FullyCoveredEXT,       BOOL, 1, 0, PS,               0,                 0, 0),
    ROW("SV_Barycentrics",           BaryCoordKHR,          F32, 3, 0,  PS,               0,                 0, 0),
    ROW("SV_PrimitiveID",            PrimitiveId,           U32, 1, 0,  VERTEX_IN | PS | HITS, GS | MS,      0, 0),
    ROW("SV_OutputControlPointID",   InvocationId,          U32, 1, 0,  HS,               0,                 0, 0),
    ROW("SV_GSInstanceID",           InvocationId,          U32, 1, 0,  GS,               0,                 0, 0),
    ROW("SV_DomainLocation",         TessCoord,             F32, 3, 0,  DS,               0,                 0, 0),
    ROW("SV_TessFactor",             TessLevelOuter,        F32, 1, 4,  DS,               HS,                0, 0),
    ROW("SV_InsideTessFactor",       TessLevelInner,        F32, 1, 2,  DS,               HS,                0, 0),
    ROW("SV_RenderTargetArrayIndex", Layer,                 U32, 1, 0,  PS,               VS | DS | GS | MS, PASSES, 0),
    ROW("SV_ViewportArrayIndex",     ViewportIndex,         U32, 1, 0,  PS,               VS | DS | GS | MS, PASSES, 0),
    ROW("SV_ViewID",                 ViewIndex,             U32, 1, 0,  VS | VERTEX_IN | PS | MS, 0,         0, 0),
    ROW("SV_ShadingRate",            PrimitiveShadingRateKHR, U32, 1, 0, PS,              VS | GS | MS,      PASSES, 0),
    ROW("SV_CullPrimitive",          CullPrimitiveEXT,      BOOL, 1, 0, 0,                MS,                VANISHES, 0),
    ROW("SV_PointSize",              PointSize,             F32, 1, 0,  VERTEX_IN,        VERTEX_OUT,        SLANG | VERTEX | VANISHES, 0),
    ROW("SV_PointCoord",             PointCoord,            F32, 2, 0,  PS,               0,                 SLANG, 0),
    ROW("SV_DrawIndex",              DrawIndex,             U32, 1, 0,  VS | MS | AS,     0,                 SLANG, 0),
    ROW("SV_DeviceIndex",            DeviceIndex,           U32, 1, 0,  ANY,              0,                 SLANG, 0),
    ROW("SV_FragSize",               FragSizeEXT,           U32, 2, 0,  PS,               0,                 SLANG, 0),
    ROW("SV_FragInvocationCount",    FragInvocationCountEXT, U32, 1, 0, PS,               0,                 SLANG, 0),
    ROW("SV_VulkanSamplePosition",   SamplePosition,        F32, 2, 0,  PS,               0,                 SLANG, 0),
    ROW("SV_WaveLaneCount",          SubgroupSize,          U32, 1, 0,  ANY,              0,                 SLANG | WGSL, 0),
    ROW("SV_WaveLaneIndex",          SubgroupLocalInvocationId, U32, 1, 0, ANY,           0,                 SLANG | WGSL, 0),

    ROW("PointSize",                 PointSize,             F32, 1, 0,  VERTEX_IN,        VERTEX_OUT,        ATTRIBUTE | VERTEX | VANISHES, 0),
    ROW("HelperInvocation",          HelperInvocation,      BOOL, 1, 0, PS,               0,                 ATTRIBUTE, 0),
    ROW("BaseVertex",                BaseVertex,            U32, 1, 0,  VS,               0,                 ATTRIBUTE, 0),
    ROW("BaseInstance",              BaseInstance,          U32, 1, 0,  VS,               0,                 ATTRIBUTE, 0),
    ROW("DrawIndex",                 DrawIndex,             U32, 1, 0,  VS | MS | AS,     0,                 ATTRIBUTE, 0),
    ROW("DeviceIndex",               DeviceIndex,           U32, 1, 0,  ANY,              0,                 ATTRIBUTE, 0),
    ROW("ViewportMaskNV",            ViewportMaskNV,        I32, 1, 1,  0,                VS | DS | GS | MS, ATTRIBUTE, 0),

    // A mesh shader's `indices`, by the number of vertices in a primitive.
    ROW("indices1",                  PrimitivePointIndicesEXT,    U32, 1, 0, 0,           MS,                ATTRIBUTE, 0),
    ROW("indices2",                  PrimitiveLineIndicesEXT,     U32, 2, 0, 0,           MS,                ATTRIBUTE, 0),
    ROW("indices3",                  PrimitiveTriangleIndicesEXT, U32, 3, 0, 0,           MS,                ATTRIBUTE, 0),
};
// clang-format on

const SystemValue *system_value_find(const char *name, bool by_attribute)
{
    for (const SystemValue *row = system_values; row < system_values + COUNT_OF(system_values); row++) {
        if (by_attribute == ((row->flags & SYSTEM_BY_ATTRIBUTE) != 0) && !strcasecmp(row->name, name))
            return row;
    }
    return NULL;
}

const SystemValue *system_value_of_builtin(uint32_t builtin)
{
    for (const SystemValue *row = system_values; row < system_values + COUNT_OF(system_values); row++) {
        if (row->builtin == builtin)
            return row;
    }
    return NULL;
}
