// Interned types, and their sizes as OpenCL lays them out.

#include "core/kernel/llvm/module.h"

#include <string.h>

static void measure_depth(LlModule *module, LlType *type)
{
    type->depth = type->element ? type->element->depth + 1 : 0;
    for (uint32_t i = 0; i < type->member_count; i++)
        if (type->members[i]->depth >= type->depth)
            type->depth = type->members[i]->depth + 1;
    if (type->depth > LIMIT_NESTING)
        ll_fail(module, CODE_LIMIT, "types are nested more than %d deep", LIMIT_NESTING);
}

static LlType *add_type(LlModule *module, const LlType *shape)
{
    LlType *type = arena_copy(module->arena, shape, sizeof *shape);
    type->index = module->types.count;
    type->erased = NULL;
    type->null = type->undefined = NULL;
    type->size = type->alignment = 0;
    measure_depth(module, type);
    VEC_PUSH(module->arena, &module->types, type);
    return type;
}

LlType *ll_intern_type(LlModule *module, const LlType *shape)
{
    enum { FIXED_WORDS = 7, SMALL_KEY = 32 };
    size_t name_length = shape->name ? strlen(shape->name) : 0;
    size_t words = (size_t)FIXED_WORDS + shape->member_count + shape->number_count;
    size_t size = words * 4 + name_length;
    uint32_t small[SMALL_KEY];
    uint32_t *key = size <= sizeof small ? small : arena_alloc(module->arena, size);

    key[0] = shape->kind | (uint32_t)shape->packed << 8 | (uint32_t)shape->variadic << 9;
    key[1] = shape->bits + shape->space;
    key[2] = (uint32_t)shape->count;
    key[3] = (uint32_t)(shape->count >> 32);
    key[4] = shape->element ? shape->element->index + 1 : 0;
    key[5] = shape->member_count;
    key[6] = shape->number_count;
    for (uint32_t i = 0; i < shape->member_count; i++)
        key[FIXED_WORDS + i] = shape->members[i]->index;
    for (uint32_t i = 0; i < shape->number_count; i++)
        key[FIXED_WORDS + shape->member_count + i] = shape->numbers[i];
    if (name_length)
        memcpy(key + words, shape->name, name_length);

    MapValue *slot = bytes_map_insert(module->arena, &module->type_table, key, size);
    if (slot->pointer)
        return slot->pointer;
    LlType *type = add_type(module, shape);
    if (shape->member_count)
        type->members = arena_copy(module->arena, shape->members, shape->member_count * sizeof(LlType *));
    if (shape->number_count)
        type->numbers = arena_copy(module->arena, shape->numbers, shape->number_count * sizeof(uint32_t));
    slot->pointer = type;
    return type;
}

// Numbers and pointers are asked for at almost every instruction, so they have a quicker table.
static LlType *intern_small(LlModule *module, LlTypeKind kind, uint32_t number, LlType *element)
{
    uint64_t key = kind | (uint64_t)number << 4 | (uint64_t)(element ? element->index + 1 : 0) << 32;
    LlType *type = map_get_pointer(&module->simple_types, key);
    if (type)
        return type;
    bool pointer = kind == LL_TYPE_POINTER;
    LlType shape = {
        .kind = kind, .bits = pointer ? 0 : number, .space = pointer ? number : 0, .element = element};
    type = ll_intern_type(module, &shape);
    map_put_pointer(module->arena, &module->simple_types, key, type);
    return type;
}

LlType *ll_simple_type(LlModule *module, LlTypeKind kind, uint32_t bits)
{
    return intern_small(module, kind, bits, NULL);
}

LlType *ll_void(LlModule *module)
{
    return ll_simple_type(module, LL_TYPE_VOID, 0);
}

LlType *ll_integer(LlModule *module, uint32_t bits)
{
    if (bits == 0 || bits > LL_MAX_INTEGER_BITS)
        ll_fail(module, CODE_UNSUPPORTED, "integers of %u bits are not supported", bits);
    return ll_simple_type(module, LL_TYPE_INTEGER, bits);
}

LlType *ll_float(LlModule *module, uint32_t bits)
{
    if (bits != 16 && bits != 32 && bits != 64)
        ll_fail(module, CODE_KERNEL_INEXPRESSIBLE, "kernels have no floating-point type of %u bits", bits);
    return ll_simple_type(module, LL_TYPE_FLOAT, bits);
}

LlType *ll_pointer(LlModule *module, LlType *pointee, uint32_t space)
{
    if (space >> 24)
        ll_fail(module, CODE_KERNEL_INVALID, "address space %u is out of range", space);
    return intern_small(module, LL_TYPE_POINTER, space, pointee);
}

LlType *ll_vector(LlModule *module, LlType *element, uint64_t count)
{
    if (count == 0 || count > LL_MAX_VECTOR_LENGTH || !(element->bits || ll_is_pointer(element)))
        ll_fail(module, CODE_KERNEL_INVALID, "a vector holds from 1 to %d numbers or pointers",
                LL_MAX_VECTOR_LENGTH);
    return ll_intern_type(module, &(LlType){.kind = LL_TYPE_VECTOR, .element = element, .count = count});
}

LlType *ll_array(LlModule *module, LlType *element, uint64_t count)
{
    return ll_intern_type(module, &(LlType){.kind = LL_TYPE_ARRAY, .element = element, .count = count});
}

LlType *ll_struct(LlModule *module, LlType **members, uint32_t count)
{
    return ll_intern_type(module,
                          &(LlType){.kind = LL_TYPE_STRUCT, .members = members, .member_count = count});
}

LlType *ll_function_type(LlModule *module, LlType *result, LlType **parameters, uint32_t count)
{
    LlType shape = {
        .kind = LL_TYPE_FUNCTION, .element = result, .members = parameters, .member_count = count};
    return ll_intern_type(module, &shape);
}

LlType *ll_new_struct(LlModule *module, const char *name)
{
    return add_type(module, &(LlType){.kind = LL_TYPE_STRUCT, .name = name, .opaque = true});
}

LlType *ll_with_scalar(LlModule *module, const LlType *shape, LlType *scalar)
{
    return shape->kind == LL_TYPE_VECTOR ? ll_vector(module, scalar, shape->count) : scalar;
}

LlType *ll_erase(LlModule *module, LlType *type)
{
    if (type->erased)
        return type->erased;
    if (type->name)
        return type->erased = type;

    compile_enter(module->compile, 0);
    LlType shape = *type;
    shape.element = type->element && !ll_is_pointer(type) ? ll_erase(module, type->element) : NULL;
    shape.members = ARENA_ARRAY(module->arena, LlType *, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        shape.members[i] = ll_erase(module, type->members[i]);
    compile_leave(module->compile);
    return type->erased = ll_intern_type(module, &shape);
}

bool ll_same_type(LlModule *module, LlType *a, LlType *b)
{
    return a == b || ll_erase(module, a) == ll_erase(module, b);
}

uint64_t ll_member_count(const LlType *type)
{
    return type->kind == LL_TYPE_STRUCT ? type->member_count : type->count;
}

LlType *ll_member_type(const LlType *type, uint64_t index)
{
    if (index >= ll_member_count(type))
        return NULL;
    return type->kind == LL_TYPE_STRUCT ? type->members[index] : type->element;
}

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static uint32_t power_of_two_above(uint64_t size)
{
    uint32_t power = 1;
    while (power < size)
        power *= 2;
    return power;
}

static void lay_out_struct(LlModule *module, LlType *type)
{
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < type->member_count; i++) {
        uint32_t member = ll_alignment_of(module, type->members[i]);
        if (!type->packed && member > alignment)
            alignment = member;
    }
    type->size = round_up(ll_offset_of(module, type, type->member_count), alignment);
    type->alignment = alignment;
}

static void lay_out(LlModule *module, LlType *type)
{
    compile_enter(module->compile, 0); // which also stops at a struct that holds itself
    if (type->kind == LL_TYPE_STRUCT) {
        lay_out_struct(module, type);
    } else if (type->kind == LL_TYPE_ARRAY) {
        type->size = ll_size_of(module, type->element) * type->count;
        type->alignment = type->element->alignment;
    } else {
        uint64_t bits = ll_scalar(type)->bits ? ll_scalar(type)->bits : module->pointer_bits;
        type->size = power_of_two_above((bits * ll_lanes(type) + 7) / 8);
        type->alignment = type->kind == LL_TYPE_INTEGER && type->size > 8 ? 8 : (uint32_t)type->size;
    }
    measure_depth(module, type); // a named struct has its members by now
    compile_leave(module->compile);
}

uint64_t ll_size_of(LlModule *module, LlType *type)
{
    if (!type->alignment)
        lay_out(module, type);
    return type->size;
}

uint32_t ll_alignment_of(LlModule *module, LlType *type)
{
    if (!type->alignment)
        lay_out(module, type);
    return type->alignment;
}

uint64_t ll_offset_of(LlModule *module, LlType *type, uint32_t member)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i <= member && i < type->member_count; i++) {
        if (!type->packed)
            offset = round_up(offset, ll_alignment_of(module, type->members[i]));
        if (i < member)
            offset += ll_size_of(module, type->members[i]);
    }
    return offset;
}
