// The names that mean something before any declaration: numeric types, special forms and intrinsics.

#include "core/check/expression.h"

#include <string.h>

typedef struct ScalarName {
    char name[16];
    uint8_t scalar, flavor;
    uint8_t dialects;
    bool is_distinct; // overloads tell it from the type that it is stored as
} ScalarName;

enum { BOTH = DIALECTS_SLANG | DIALECTS_HLSL };

static const ScalarName scalar_names[] = {
    {"float", SCALAR_F32, FLAVOR_PLAIN, BOTH, false},
    {"int", SCALAR_I32, FLAVOR_PLAIN, BOTH, false},
    {"uint", SCALAR_U32, FLAVOR_PLAIN, BOTH, false},
    {"bool", SCALAR_BOOL, FLAVOR_PLAIN, BOTH, false},
    {"half", SCALAR_F32, FLAVOR_HALF, BOTH, false},
    {"double", SCALAR_F64, FLAVOR_PLAIN, BOTH, false},
    {"dword", SCALAR_U32, FLAVOR_PLAIN, BOTH, false},
    {"unsigned", SCALAR_U32, FLAVOR_PLAIN, BOTH, false},
    {"int8_t", SCALAR_I8, FLAVOR_PLAIN, DIALECTS_SLANG, false},
    {"uint8_t", SCALAR_U8, FLAVOR_PLAIN, DIALECTS_SLANG, false},
    {"int16_t", SCALAR_I16, FLAVOR_PLAIN, BOTH, false},
    {"uint16_t", SCALAR_U16, FLAVOR_PLAIN, BOTH, false},
    {"int32_t", SCALAR_I32, FLAVOR_PLAIN, BOTH, false},
    {"uint32_t", SCALAR_U32, FLAVOR_PLAIN, BOTH, false},
    {"int64_t", SCALAR_I64, FLAVOR_PLAIN, BOTH, false},
    {"uint64_t", SCALAR_U64, FLAVOR_PLAIN, BOTH, false},
    {"intptr_t", SCALAR_I64, FLAVOR_PLAIN, DIALECTS_SLANG, true},
    {"uintptr_t", SCALAR_U64, FLAVOR_PLAIN, DIALECTS_SLANG, true},
    {"ssize_t", SCALAR_I64, FLAVOR_PLAIN, DIALECTS_SLANG, false},
    {"size_t", SCALAR_U64, FLAVOR_PLAIN, DIALECTS_SLANG, false},
    {"usize_t", SCALAR_U64, FLAVOR_PLAIN, DIALECTS_SLANG, false},
    {"float16_t", SCALAR_F16, FLAVOR_PLAIN, BOTH, false},
    {"float32_t", SCALAR_F32, FLAVOR_PLAIN, BOTH, false},
    {"float64_t", SCALAR_F64, FLAVOR_PLAIN, BOTH, false},
    {"min16float", SCALAR_F32, FLAVOR_MINIMUM, BOTH, false},
    {"min10float", SCALAR_F32, FLAVOR_MINIMUM, BOTH, true},
    {"min16int", SCALAR_I32, FLAVOR_MINIMUM, BOTH, false},
    {"min12int", SCALAR_I32, FLAVOR_MINIMUM, BOTH, true},
    {"min16uint", SCALAR_U32, FLAVOR_MINIMUM, BOTH, false},
    {"int8_t4_packed", SCALAR_U32, FLAVOR_PACKED_SIGNED, BOTH, false},
    {"uint8_t4_packed", SCALAR_U32, FLAVOR_PACKED_UNSIGNED, BOTH, false},
};

static const Type *scalar_of_row(Checker *c, const ScalarName *row)
{
    Type type = {
        .kind = TYPE_SCALAR, .scalar = row->scalar, .flavor = row->flavor, .index = row->is_distinct};
    if (c->dialect->half_is_16_bit && (row->flavor == FLAVOR_HALF || row->flavor == FLAVOR_MINIMUM)) {
        type.scalar = row->scalar == SCALAR_F32   ? SCALAR_F16
                      : row->scalar == SCALAR_I32 ? SCALAR_I16
                                                  : SCALAR_U16;
        type.flavor = FLAVOR_PLAIN;
        type.index += 2 * (row->flavor == FLAVOR_MINIMUM && !c->dialect->is_slang);
    }
    return type.flavor || type.index ? type_intern(c, &type) : type_scalar(c, type.scalar);
}

static bool is_size(char digit)
{
    return digit >= '1' && digit <= '4';
}

// float, float3 and float3x4.
static const Type *numeric_type_named(Checker *c, const Name *name)
{
    uint32_t dialect = c->dialect->is_slang ? DIALECTS_SLANG : DIALECTS_HLSL;
    for (const ScalarName *row = scalar_names; row < scalar_names + COUNT_OF(scalar_names); row++) {
        if (row->name[0] != name->text[0] || !(row->dialects & dialect) ||
            strncmp(name->text, row->name, strlen(row->name)) != 0)
            continue;
        const char *size = name->text + strlen(row->name);
        if (!size[0])
            return scalar_of_row(c, row);
        if (is_size(size[0]) && !size[1])
            return type_vector(c, scalar_of_row(c, row), (uint32_t)(size[0] - '0'));
        if (is_size(size[0]) && size[1] == 'x' && is_size(size[2]) && !size[3])
            return type_matrix(c, scalar_of_row(c, row), type_value(c, size[0] - '0'),
                               type_value(c, size[2] - '0'));
    }
    if (name_is(name, "void"))
        return c->void_type;
    return name_is(name, "String") || name_is(name, "string") || name_is(name, "NativeString") ? c->string
                                                                                               : NULL;
}

const BuiltinName *builtin_name(Checker *c, const Name *name)
{
    static const BuiltinName nothing;
    const BuiltinName *known = map_get_pointer(&c->builtin_names, MAP_KEY(name));
    if (!known) {
        BuiltinName found = {.type = numeric_type_named(c, name)};
        if (!found.type) {
            found.type_form = type_form_find(name, c->dialect->is_slang);
            found.call_form = call_form_find(name, c->dialect->is_slang);
            found.intrinsics = prelude_intrinsics(name, &found.intrinsic_count);
        }
        bool exists = found.type || found.type_form || found.call_form || found.intrinsic_count;
        known = exists ? arena_copy(c->arena, &found, sizeof found) : &nothing;
        map_put_pointer(c->arena, &c->builtin_names, MAP_KEY(name), known);
    }
    return known == &nothing ? NULL : known;
}
