// SPIR-V's types as LLVM's.

#include "core/kernel/from_spirv/lifter.h"
#include "core/options/options.h"

#include <string.h>

uint32_t lift_address_space(Lifter *l, uint32_t storage_class)
{
    enum { DEVICE_ONLY = 5, HOST_ONLY = 6 };
    switch (storage_class) {
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction: return LL_PRIVATE;
    case SpvStorageClassInput:
    case SpvStorageClassCrossWorkgroup: return LL_GLOBAL_SPACE;
    case SpvStorageClassUniformConstant: return LL_CONSTANT_SPACE;
    case SpvStorageClassWorkgroup: return LL_LOCAL;
    case SpvStorageClassGeneric: return LL_GENERIC;
    case SpvStorageClassDeviceOnlyINTEL: return DEVICE_ONLY;
    case SpvStorageClassHostOnlyINTEL: return HOST_ONLY;
    default:
        ll_fail(l->module, CODE_KERNEL_INEXPRESSIBLE, "LLVM has no address space for the storage class %s",
                spirv_value_name(SPIRV_KIND_StorageClass, storage_class));
    }
}

// A name that a handle would be mistaken for gets a prefix.
static LlType *new_struct(Lifter *l, const char *name)
{
    if (handle_struct_named(l->module, name))
        name = arena_printf(l->arena, "struct.%s", name);
    if (bytes_map_insert(l->arena, &l->type_names, name, strlen(name))->number++)
        return new_struct(l, arena_printf(l->arena, "%s.%u", name, l->at->result));
    return ll_new_struct(l->module, name);
}

static LlType **lift_types(Lifter *l, uint32_t first)
{
    LlType **types = ARENA_ARRAY(l->arena, LlType *, l->at->operand_count - first);
    for (uint32_t i = first; i < l->at->operand_count; i++)
        types[i - first] = lift_type(l, lift_word(l, i));
    return types;
}

// The struct exists before its members, which may point back to it.
static LlType *lift_struct(Lifter *l)
{
    Slot *slot = &l->slots[l->at->result];
    LlType *type = slot->type = new_struct(l, slot->name ? slot->name : "structtype");
    type->packed = lift_decoration(l, l->at->result, SpvDecorationCPacked);
    type->opaque = false;
    type->members = lift_types(l, 0);
    type->member_count = l->at->operand_count;
    return type;
}

static LlType *lift_handle(Lifter *l)
{
    Handle handle = {.op = l->at->op};
    bool matrix = handle.op == SpvOpTypeCooperativeMatrixKHR;
    uint32_t next = 0;
    if (handle.op == SpvOpTypeSampledImage) {
        if (!handle_describe(l->module, lift_type(l, lift_word(l, next++)), &handle) ||
            handle.op != SpvOpTypeImage)
            lift_reject(l, "needs an image type");
        handle.op = SpvOpTypeSampledImage;
    } else if (handle.op == SpvOpTypeImage || matrix) {
        handle.element = lift_type(l, lift_word(l, next++));
    }
    for (; next < l->at->operand_count; next++)
        handle.numbers[handle.number_count++] =
            matrix ? (uint32_t)lift_number(l, lift_word(l, next)) : lift_word(l, next);
    if (handle.op == SpvOpTypeImage)
        handle.number_count = IMAGE_FIELDS;

    // The libraries of OpenCL's runtimes take handles as pointers.
    if (l->module->compile->options->llvm_version >= LL_FIRST_TARGET_TYPE_VERSION &&
        (matrix || !builtin_wants_opencl(l->module)))
        return handle_target_type(l->module, &handle);
    return ll_pointer(l->module, handle_struct(l->module, &handle, builtin_wants_opencl(l->module)),
                      handle_address_space(&handle));
}

static LlType *lift_pointer(Lifter *l)
{
    LlType *pointee = l->at->op == SpvOpTypePointer ? lift_type(l, lift_word(l, 1)) : NULL;
    if (!pointee || pointee->kind == LL_TYPE_VOID)
        pointee = ll_integer(l->module, 8);
    return ll_pointer(l->module, pointee, lift_address_space(l, lift_word(l, 0)));
}

static LlType *lift_float(Lifter *l)
{
    if (l->at->operand_count == 1)
        return ll_float(l->module, lift_word(l, 0));
    if (lift_word(l, 1) != 0)
        ll_fail(l->module, CODE_UNSUPPORTED, "8-bit floats (SPV_EXT_float8) are not supported");
    return ll_simple_type(l->module, LL_TYPE_BFLOAT, 16);
}

static LlType *new_type(Lifter *l)
{
    LlModule *module = l->module;
    uint32_t index = 0;
    switch (l->at->op) {
    case SpvOpTypeVoid: return ll_void(module);
    case SpvOpTypeBool: return ll_integer(module, 1);
    case SpvOpTypeInt:
        if (lift_word(l, 0) > 64)
            ll_fail(module, CODE_UNSUPPORTED, "integers of %u bits are not supported", lift_word(l, 0));
        return ll_integer(module, lift_word(l, 0));
    case SpvOpTypeFloat: return lift_float(l);
    case SpvOpTypeVector: return ll_vector(module, lift_type(l, lift_word(l, 0)), lift_word(l, 1));
    case SpvOpTypeVectorIdEXT:
    case SpvOpTypeArray: {
        LlType *element = lift_type(l, lift_word(l, 0));
        return (l->at->op == SpvOpTypeArray ? ll_array : ll_vector)(module, element,
                                                                    lift_number(l, lift_word(l, 1)));
    }
    case SpvOpTypeRuntimeArray: return ll_array(module, lift_type(l, lift_word(l, 0)), 0);
    case SpvOpTypeStruct: return lift_struct(l);
    case SpvOpTypeOpaque: {
        const char *name = spirv_operand_string(l->spirv, l->at, &index);
        return new_struct(l, *name ? name : "opaque");
    }
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR: return lift_pointer(l);
    case SpvOpTypeFunction: {
        LlType *result = lift_type(l, lift_word(l, 0));
        return ll_function_type(module, result, lift_types(l, 1), l->at->operand_count - 1);
    }
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage:
    case SpvOpTypeSampler:
    case SpvOpTypeEvent:
    case SpvOpTypeDeviceEvent:
    case SpvOpTypeQueue:
    case SpvOpTypeReserveId:
    case SpvOpTypePipe:
    case SpvOpTypePipeStorage:
    case SpvOpTypeCooperativeMatrixKHR: return lift_handle(l);
    default:
        ll_fail(module, CODE_UNSUPPORTED, "%s is not supported as a type",
                spirv_value_name(SPIRV_KIND_Opcode, l->at->op));
    }
}

LlType *lift_type(Lifter *l, uint32_t id)
{
    Slot *slot = lift_slot(l, id);
    if (slot->type)
        return slot->type;
    const SpirvInstruction *user = l->at;
    compile_enter(l->module->compile, 0);
    lift_move_to(l, spirv_definition(l->spirv, user, id));
    slot->type = new_type(l);
    lift_move_to(l, user);
    compile_leave(l->module->compile);
    return slot->type;
}
