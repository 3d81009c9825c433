// Operations that SPIR-V lacks. Its booleans are not numbers and have no bits in memory, it compares no
// pointers, and a type that is about to be widened must first stop being treated as its bytes.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/builtins/table.h"

uint32_t legalize_integer_bits(uint32_t bits)
{
    uint32_t legal = 8;
    while (legal < bits)
        legal *= 2;
    return bits == 1 ? 1 : legal;
}

uint32_t legalize_lanes(const LlModule *module, uint32_t lanes)
{
    if (lanes <= 4 || lanes == 8 || lanes >= 16 || kernel_allows_extension(module, "SPV_EXT_long_vector"))
        return lanes;
    return lanes < 8 ? 8 : 16;
}

// Whether a value's bits are not those of a SPIR-V value.
static bool is_irregular(const LlModule *module, LlType *type)
{
    uint32_t bits = ll_scalar(type)->bits;
    return bits && (bits == 1 || bits > 64 || legalize_integer_bits(bits) != bits ||
                    legalize_lanes(module, ll_lanes(type)) != ll_lanes(type));
}

static LlType *with_bits(LlBuilder *b, const LlType *shape, uint32_t bits)
{
    return ll_with_scalar(b->module, shape, ll_integer(b->module, bits));
}

static LlValue *boolean_to_number(LlBuilder *b, LlValue *boolean, LlType *type, bool is_signed)
{
    LlModule *module = b->module;
    uint64_t ones = is_signed ? UINT64_MAX : 0;
    LlValue *truth = ll_splat(b, ll_wide_number(module, ll_scalar(type), ones | 1, ones), type);
    return ll_select(b, boolean, truth, ll_null(module, type));
}

// Like ll_resize, but what it builds is legal for booleans.
static LlValue *resize(LlBuilder *b, LlValue *value, LlType *type, bool is_signed)
{
    if (value->type == type)
        return value;
    if (ll_is_bool(value->type))
        return boolean_to_number(b, value, type, is_signed);
    return ll_is_bool(type) ? ll_is_nonzero(b, ll_binary_number(b, LL_AND, value, 1))
                            : ll_resize(b, value, type, is_signed);
}

static LlValue *lane_of(LlBuilder *b, LlValue *value, uint32_t lane)
{
    return value->type->kind == LL_TYPE_VECTOR ? ll_extract(b, value, lane) : value;
}

static LlValue *from_lanes(LlBuilder *b, LlType *type, LlValue **lanes)
{
    return type->kind == LL_TYPE_VECTOR ? ll_compose(b, type, lanes, ll_lanes(type)) : lanes[0];
}

// Little-endian runs of equal width, cut into runs of another. Bits past the end are zeros.
static LlValue **regroup(LlBuilder *b, LlValue **parts, uint32_t part_count, LlType *scalar, uint32_t count)
{
    LlModule *module = b->module;
    uint64_t from = parts[0]->type->bits, to = scalar->bits;
    LlType *integer = ll_integer(module, scalar->bits);
    LlValue **results = ARENA_ARRAY(module->arena, LlValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint64_t bit = i * to; bit < (i + 1) * to && bit / from < part_count; bit += from - bit % from) {
            LlValue *piece = ll_cast(b, LL_BITCAST, parts[bit / from], ll_integer(module, (uint32_t)from));
            if (bit % from)
                piece = ll_binary_number(b, LL_LSHR, piece, bit % from);
            piece = resize(b, piece, integer, false);
            results[i] =
                results[i] ? ll_binary(b, LL_OR, results[i], ll_binary_number(b, LL_SHL, piece, bit - i * to))
                           : piece;
        }
        results[i] = ll_cast(b, LL_BITCAST, results[i], scalar);
    }
    return results;
}

static LlValue **regroup_value(LlBuilder *b, LlValue *value, LlType *scalar, uint32_t count)
{
    LlValue **lanes = ARENA_ARRAY(b->module->arena, LlValue *, ll_lanes(value->type));
    for (uint32_t i = 0; i < ll_lanes(value->type); i++)
        lanes[i] = lane_of(b, value, i);
    return regroup(b, lanes, ll_lanes(value->type), scalar, count);
}

// A memory access becomes one for each lane, or for each byte if the lanes are irregular too.
static LlValue *split_access(LlBuilder *b, LlValue *access, LlType *type)
{
    LlModule *module = b->module;
    bool load = access->op == LL_LOAD;
    LlType *unit = is_irregular(module, ll_scalar(type)) ? ll_integer(module, 8) : ll_scalar(type);
    uint32_t count = (ll_scalar(type)->bits * ll_lanes(type) + unit->bits - 1) / unit->bits;
    LlValue **parts = load ? ARENA_ARRAY(module->arena, LlValue *, count)
                           : regroup_value(b, access->operands[0], unit, count);
    for (uint32_t i = 0; i < count; i++) {
        LlValue *pointer = access->operands[!load];
        if (i)
            pointer = ll_address(b, unit, LL_LIST(pointer, ll_int32(module, i)));
        parts[i] = load ? ll_load(b, unit, pointer) : ll_store(b, parts[i], pointer);
        parts[i]->flags |= access->flags & LL_VOLATILE;
        parts[i]->alignment = 1;
    }
    return load ? from_lanes(b, type, regroup(b, parts, count, ll_scalar(type), ll_lanes(type))) : access;
}

static LlValue *lower_boolean_arithmetic(LlBuilder *b, LlValue *value)
{
    switch (value->op) {
    case LL_ADD:
    case LL_SUB: return ll_binary(b, LL_XOR, value->operands[0], value->operands[1]);
    case LL_MUL: return ll_binary(b, LL_AND, value->operands[0], value->operands[1]);
    case LL_UREM:
    case LL_SREM: return ll_null(b->module, value->type);
    default: return value->op >= LL_AND ? NULL : value->operands[0]; // only one right operand is defined
    }
}

static LlValue *lower_cast(LlBuilder *b, LlValue *cast)
{
    LlValue *value = cast->operands[0];
    LlType *type = cast->type;
    if (cast->op == LL_BITCAST) {
        if (value->type == type && !ll_is_pointer(type))
            return value;
        if (!is_irregular(b->module, value->type) && !is_irregular(b->module, type))
            return NULL;
        return from_lanes(b, type, regroup_value(b, value, ll_scalar(type), ll_lanes(type)));
    }
    if (cast->op == LL_ADDRSPACECAST && value->op == LL_NULL && type->space != LL_GENERIC &&
        value->type->space != LL_GENERIC)
        return ll_null(b->module, type);
    if (ll_is_bool(value->type) && !ll_is_integer(type))
        cast->operands[0] = resize(b, value, with_bits(b, value->type, 32), cast->op == LL_SITOFP);
    else if (ll_is_bool(value->type))
        return boolean_to_number(b, value, type, cast->op == LL_SEXT);
    else if (ll_is_bool(type))
        return resize(b, cast->op == LL_TRUNC ? value : ll_cast(b, cast->op, value, with_bits(b, type, 32)),
                      type, false);
    return NULL;
}

static void compare_as_integers(LlBuilder *b, LlValue *compare)
{
    LlType *type = compare->operands[0]->type;
    for (int i = 0; i < 2; i++) {
        LlValue **operand = &compare->operands[i];
        if (ll_is_pointer(ll_scalar(type)))
            *operand = ll_cast(b, LL_PTRTOINT, *operand, with_bits(b, type, b->module->pointer_bits));
        else if (ll_is_bool(type) && compare->detail > LL_NE)
            *operand = resize(b, *operand, with_bits(b, type, 32), compare->detail >= LL_SGT);
    }
}

static bool has_empty_array(const LlType *type)
{
    if (type->kind == LL_TYPE_ARRAY)
        return type->count == 0 || has_empty_array(type->element);
    // Such an array is a struct's flexible end, or else marks a place in it.
    for (uint32_t i = 0; type->kind == LL_TYPE_STRUCT && i < type->member_count; i++)
        if (type->members[i]->kind == LL_TYPE_ARRAY && type->members[i]->count == 0)
            return true;
    return type->kind == LL_TYPE_STRUCT && type->member_count &&
           has_empty_array(type->members[type->member_count - 1]);
}

// SPIR-V's arrays are never empty, so where LLVM's are, its offsets would be wrong.
static LlValue *lower_address(LlBuilder *b, LlValue *address)
{
    LlModule *module = b->module;
    LlType *type = address->element;
    bool in_bytes = has_empty_array(type);
    for (uint32_t i = 1; i < address->operand_count; i++) {
        LlValue **index = &address->operands[i];
        if (ll_is_bool((*index)->type))
            *index = resize(b, *index, ll_integer(module, 32), true);
        in_bytes |= i > 1 && type->kind == LL_TYPE_VECTOR && type->count == 1;
        if (i > 1)
            type = type->kind == LL_TYPE_STRUCT ? type->members[(*index)->bits] : type->element;
    }
    if (address->operand_count == 1)
        return address->operands[0];
    if (!in_bytes)
        return NULL;
    return ll_address(b, ll_integer(module, 8),
                      LL_LIST(address->operands[0], legalize_byte_offset(b, address)));
}

// A vector of one lane is a scalar in SPIR-V, which cannot be shuffled.
static LlValue *lower_shuffle(LlBuilder *b, LlValue *shuffle)
{
    uint32_t from = ll_lanes(shuffle->operands[0]->type), count = ll_lanes(shuffle->type);
    if (from > 1 && count > 1)
        return NULL;
    LlValue **lanes = ARENA_ARRAY(b->module->arena, LlValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)ll_constant_member(b->module, shuffle->operands[2], i)->bits;
        lanes[i] = ll_extract(b, shuffle->operands[index / from], index % from);
    }
    return from_lanes(b, shuffle->type, lanes);
}

static LlValue *lower_switch(LlBuilder *b, LlValue *value)
{
    if (!ll_is_bool(value->operands[0]->type))
        return NULL;
    LlType *word = ll_integer(b->module, 32);
    value->operands[0] = resize(b, value->operands[0], word, false);
    for (uint32_t i = 2; i < value->operand_count; i += 2)
        value->operands[i] = ll_resize(b, value->operands[i], word, false);
    return NULL;
}

// SPIR-V's locals are all in private memory, and their sizes are constants.
static LlValue *lower_local(LlBuilder *b, LlValue *local)
{
    const LlValue *count = local->operand_count ? local->operands[0] : NULL;
    if (count && count->op != LL_NUMBER && (count->op != LL_SPIRV || count->spirv != SpvOpSpecConstant)) {
        LlType *type = ll_pointer(b->module, local->element, LL_PRIVATE);
        return ll_convert_pointer(b, ll_spirv(b, SpvOpVariableLengthArrayINTEL, type, local->operands, 1),
                                  local->type);
    }
    if (local->type->space != LL_GENERIC)
        return NULL;
    LlValue *moved = ll_from_shape(b->module, local, local->operands, local->operand_count);
    moved->type = ll_pointer(b->module, local->element, LL_PRIVATE);
    ll_insert(b->block, local, moved);
    return ll_convert_pointer(b, moved, local->type);
}

// SPIR-V has no poison, but a consumer would make some of these promises.
static LlValue *lower_freeze(LlBuilder *b, LlValue *value)
{
    if (value->op < LL_SPIRV)
        value->flags &= ~(uint32_t)(LL_NO_SIGNED_WRAP | LL_NO_UNSIGNED_WRAP | LL_FAST_MATH | LL_IN_BOUNDS);
    return value->op == LL_UNDEFINED ? ll_null(b->module, value->type) : value;
}

static LlValue *lower(LlBuilder *b, LlValue *value, void *context)
{
    (void)context;
    LlValue **in = value->operands;
    if (ll_class(value) == LL_CLASS_INTEGER)
        return ll_is_bool(value->type) ? lower_boolean_arithmetic(b, value) : NULL;
    if (ll_class(value) == LL_CLASS_CAST)
        return lower_cast(b, value);
    switch (value->op) {
    case LL_LOAD: return is_irregular(b->module, value->type) ? split_access(b, value, value->type) : NULL;
    case LL_STORE: return is_irregular(b->module, in[0]->type) ? split_access(b, value, in[0]->type) : NULL;
    case LL_GETELEMENTPTR: return lower_address(b, value);
    case LL_SHUFFLEVECTOR: return lower_shuffle(b, value);
    case LL_ALLOCA: return lower_local(b, value);
    case LL_SWITCH: return lower_switch(b, value);
    case LL_FREEZE: return lower_freeze(b, in[0]);
    case LL_ICMP: compare_as_integers(b, value); return NULL;
    case LL_FCMP:
        return value->detail == LL_FALSE || value->detail == LL_TRUE
                   ? ll_number(b->module, value->type, value->detail == LL_TRUE)
                   : NULL;
    case LL_SELECT:
        if (ll_lanes(value->type) > 1)
            in[0] = ll_splat(b, in[0], value->type);
        return NULL;
    default: return NULL;
    }
}

void legalize_operations(LlModule *module, LlGlobal *function)
{
    ll_rewrite(module, function, lower, NULL);
}
