// Chooses WGSL identifiers: the user's own, wherever they are legal and free.

#include "core/wgsl/namer.h"

#include <ctype.h>
#include <string.h>

#define SCOPE_MODULE UINT32_MAX

// Each word has a space on both sides.
static const char RESERVED[] =
    " alias break case const const_assert continue continuing default diagnostic discard else enable f16 "
    "false "
    "fn for if let loop override requires return struct switch true var while NULL Self abstract active "
    "alignas alignof as asm asm_fragment async attribute auto await become binding_array cast catch class "
    "co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast "
    "consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast "
    "enum explicit export extends extern external fallthrough filter final finally friend from fxgroup "
    "get goto groupshared highp impl implements import inline instanceof interface layout lowp macro "
    "macro_rules match mediump meta mod module move mut mutable namespace new nil noexcept noinline "
    "nointerpolation non_coherent noncoherent noperspective null nullptr of operator package packoffset "
    "partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm "
    "static static_assert static_cast std subroutine super target template this thread_local throw trait "
    "try type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual "
    "volatile wgsl where with writeonly yield ";

// What the writer may print, and a declaration would hide.
static const char PREDECLARED[] =
    " array atomic bool f32 i32 u32 ptr sampler sampler_comparison function private workgroup uniform "
    "storage read write read_write abs acos acosh all any arrayLength asin asinh atan atan2 atanh "
    "atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr "
    "atomicStore atomicSub atomicXor bitcast ceil clamp cos cosh countOneBits cross degrees determinant "
    "distance dot dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine exp exp2 extractBits faceForward "
    "firstLeadingBit firstTrailingBit floor fma fract frexp fwidth fwidthCoarse fwidthFine insertBits "
    "inverseSqrt ldexp length log log2 max min mix normalize pack2x16float pack2x16snorm pack2x16unorm "
    "pack4x8snorm pack4x8unorm pow quadBroadcast quadSwapDiagonal quadSwapX quadSwapY radians reflect "
    "refract reverseBits round saturate select sign sin sinh smoothstep sqrt step storageBarrier "
    "subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupBallot subgroupBroadcastFirst subgroupElect "
    "subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupMax "
    "subgroupMin subgroupMul subgroupOr subgroupShuffle subgroupXor tan tanh textureBarrier "
    "textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers textureNumLevels "
    "textureNumSamples textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel "
    "textureSampleGrad textureSampleLevel textureStore transpose trunc unpack2x16float unpack2x16snorm "
    "unpack2x16unorm unpack4x8snorm unpack4x8unorm workgroupBarrier workgroupUniformLoad texture_1d "
    "texture_2d texture_2d_array texture_3d texture_cube texture_cube_array texture_multisampled_2d "
    "texture_depth_2d texture_depth_2d_array texture_depth_cube texture_depth_cube_array "
    "texture_depth_multisampled_2d texture_storage_1d texture_storage_2d texture_storage_2d_array "
    "texture_storage_3d vec2 vec2f vec2h vec2i vec2u vec3 vec3f vec3h vec3i vec3u vec4 vec4f vec4h vec4i "
    "vec4u mat2x2f mat2x2h mat2x3f mat2x3h mat2x4f mat2x4h mat3x2f mat3x2h mat3x3f mat3x3h mat3x4f "
    "mat3x4h mat4x2f mat4x2h mat4x3f mat4x3h mat4x4f mat4x4h ";

static bool is_listed(const char *words, const Name *name)
{
    char spaced[40] = " ";
    if (name->length + 3 > sizeof spaced)
        return false;
    memcpy(spaced + 1, name->text, name->length);
    spaced[name->length + 1] = ' ';
    return strstr(words, spaced) != NULL;
}

// Other characters become one underscore, and none may lead.
static const Name *spell(Namer *namer, const Name *wanted, const char *fallback)
{
    Text text = {.arena = namer->compile->arena};
    bool has_gap = false;
    for (uint32_t i = 0; wanted && i < wanted->length; i++) {
        unsigned char character = (unsigned char)wanted->text[i];
        bool is_legal = isalnum(character) ||
                        (character == '_' && (text.length || isalpha((unsigned char)wanted->text[i + 1])));
        if (is_legal && (text.length ? has_gap : isdigit(character)))
            text_add_char(&text, '_');
        if (is_legal)
            text_add_char(&text, (char)character);
        has_gap = !is_legal;
    }
    return name_of(namer->compile->names, text.length ? text_string(&text) : fallback);
}

static bool is_free(const Namer *namer, const Name *name, uint32_t scope)
{
    uint64_t owner = map_get(&namer->owners, MAP_KEY(name));
    return !owner || (scope != SCOPE_MODULE && owner != SCOPE_MODULE && owner != scope);
}

static const Name *claim(Namer *namer, const Name *base, uint32_t scope, bool may_hide)
{
    Arena *arena = namer->compile->arena;
    const Name *name = base;
    if (!is_free(namer, name, scope) || is_listed(RESERVED, name) ||
        (!may_hide && is_listed(PREDECLARED, name))) {
        uint64_t last = map_get(&namer->suffixes, MAP_KEY(base));
        uint32_t number = last >> 32 == scope ? (uint32_t)last : 0;
        do {
            Text text = {.arena = arena};
            text_append(&text, base->text, base->length);
            text_add_char(&text, '_');
            text_add_unsigned(&text, ++number);
            name = name_intern(namer->compile->names, text.bytes, text.length);
        } while (!is_free(namer, name, scope));
        map_put(arena, &namer->suffixes, MAP_KEY(base), (uint64_t)scope << 32 | number);
    }
    map_put(arena, &namer->owners, MAP_KEY(name), scope);
    return name;
}

void namer_open_scope(Namer *namer)
{
    namer->scope++;
}

const Name *namer_global(Namer *namer, const Name *wanted, const char *fallback)
{
    return claim(namer, spell(namer, wanted, fallback), SCOPE_MODULE, false);
}

const Name *namer_local(Namer *namer, const Name *wanted, const char *fallback)
{
    return claim(namer, spell(namer, wanted, fallback), namer->scope, false);
}

const Name *namer_member(Namer *namer, const Name *wanted)
{
    return claim(namer, spell(namer, wanted, "member"), namer->scope, true);
}
