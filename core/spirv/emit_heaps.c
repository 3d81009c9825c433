// SPV_EXT_descriptor_heap. Layout describes a heap as one array of descriptors for each type that is taken
// from it. In SPIR-V those are all views of one untyped variable.

#include "core/spirv/emitter.h"

bool emit_is_heap(const Emitter *e, IrRef place)
{
    const IrInst *inst = ir_inst(e->module, place);
    return inst->op == IR_GLOBAL && (inst->global->builtin == SpvBuiltInResourceHeapEXT ||
                                     inst->global->builtin == SpvBuiltInSamplerHeapEXT);
}

static SpirvId untyped_pointer(Emitter *e)
{
    return spirv_type(e->b, SpvOpTypeUntypedPointerKHR, SPIRV_WORDS(SpvStorageClassUniformConstant));
}

SpirvId emit_heap(Emitter *e, IrRef heap)
{
    const IrGlobal *global = ir_inst(e->module, heap)->global;
    SpirvId *id = &e->heaps[global->builtin == SpvBuiltInSamplerHeapEXT];
    if (!*id) {
        *id = spirv_global(e->b, SpvOpUntypedVariableKHR, untyped_pointer(e),
                           SPIRV_WORDS(SpvStorageClassUniformConstant));
        spirv_decorate(e->b, *id, SPIRV_WORDS(SpvDecorationBuiltIn, (uint32_t)global->builtin));
        emit_name(e, *id, global->name);
    }
    return *id;
}

// The heap holds an acceleration structure as its address.
static SpirvId descriptor_type(Emitter *e, IrRef element)
{
    const IrType *type = ir_type_of(e->module, element)->element;
    if (type->combined)
        report_fatal(e->compile, e->loc, CODE_UNSUPPORTED,
                     "a combined image and sampler from an SPV_EXT_descriptor_heap heap is not supported; "
                     "take each by a handle of its own");
    if (type->kind == IR_TYPE_STRUCT)
        return spirv_type(e->b, SpvOpTypeBufferEXT, SPIRV_WORDS(emit_storage_class(e, element)));
    return type->kind == IR_TYPE_ACCELERATION_STRUCTURE ? emit_scalar_type(e, SCALAR_U64, 1)
                                                        : emit_type(e, type);
}

static SpirvId descriptor_array(Emitter *e, IrRef element)
{
    SpirvId descriptor = descriptor_type(e, element), array = (SpirvId)map_get(&e->heap_arrays, descriptor);
    if (array)
        return array;
    IrTypeKind kind = ir_type_of(e->module, element)->element->kind;
    uint32_t stride =
        kind == IR_TYPE_SAMPLER ? e->options->sampler_heap_stride : e->options->resource_heap_stride;
    if (!stride && kind == IR_TYPE_ACCELERATION_STRUCTURE)
        stride = sizeof(uint64_t);
    SpirvId size = stride ? 0
                          : spirv_constant(e->b, SpvOpConstantSizeOfEXT, emit_scalar_type(e, SCALAR_U32, 1),
                                           &descriptor, 1);
    array = spirv_global(e->b, SpvOpTypeRuntimeArray, 0, &descriptor, 1);
    if (stride)
        spirv_decorate(e->b, array, SPIRV_WORDS(SpvDecorationArrayStride, stride));
    else
        spirv_emit(e->b, SPIRV_SECTION_ANNOTATIONS, SpvOpDecorateId,
                   SPIRV_WORDS(array, SpvDecorationArrayStrideIdEXT, size));
    map_put(e->arena, &e->heap_arrays, descriptor, array);
    return array;
}

SpirvId emit_heap_element(Emitter *e, IrRef element)
{
    const SpirvId *operands = emit_operands(e, element, 0);
    SpirvId array = descriptor_array(e, element);
    SpirvId slot = spirv_op(e->b, SpvOpUntypedAccessChainKHR, untyped_pointer(e),
                            SPIRV_WORDS(array, operands[0], operands[1]));
    const IrType *type = ir_type_of(e->module, element)->element;
    if (type->kind != IR_TYPE_STRUCT)
        return slot;
    SpirvId pointer = spirv_type_pointer(e->b, emit_storage_class(e, element), emit_type(e, type));
    return spirv_op(e->b, SpvOpBufferPointerEXT, pointer, &slot, 1);
}

SpirvId emit_heap_load(Emitter *e, IrRef load)
{
    IrRef element = ir_operand(e->module, load, 0);
    SpirvId slot = emit_value(e, element),
            value = spirv_op(e->b, SpvOpLoad, descriptor_type(e, element), &slot, 1);
    const IrType *type = ir_type_of(e->module, load);
    if (type->kind != IR_TYPE_ACCELERATION_STRUCTURE)
        return value;
    return spirv_op(e->b, SpvOpConvertUToAccelerationStructureKHR, emit_type(e, type), &value, 1);
}

bool emit_is_heap_element(const Emitter *e, IrRef place)
{
    return ir_op(e->module, place) == IR_ACCESS && emit_is_heap(e, ir_operand(e->module, place, 0));
}
