// Writes variables, pointers, loads and stores, atomics and barriers.

#include "core/spirv/emitter.h"

void emit_aliasing(Emitter *e, SpirvId variable, const IrType *content)
{
    content = ir_type_without_arrays(content);
    if (content->kind == IR_TYPE_ADDRESS)
        spirv_decorate(e->b, variable, SPIRV_WORDS(SpvDecorationAliasedPointer));
}

void emit_local(Emitter *e, IrRef local)
{
    const IrInst *inst = ir_inst(e->module, local);
    SpirvId type = emit_type(e, inst->type);
    e->b->code = &e->variables;
    SpirvId id = spirv_op(e->b, SpvOpVariable, type, SPIRV_WORDS(SpvStorageClassFunction));
    e->b->code = e->code;
    e->values[local].id = id;
    emit_name(e, id, inst->name);
    emit_aliasing(e, id, inst->type->element);
}

void emit_non_uniform(Emitter *e, SpirvId id)
{
    if (!map_get(&e->non_uniform, id))
        spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationNonUniform));
    map_put(e->arena, &e->non_uniform, id, true);
}

static SpvCapability non_uniform_capability(const IrGlobal *global, const IrType *descriptor)
{
    if (global->space != IR_SPACE_HANDLE)
        return global->space == IR_SPACE_UNIFORM ? SpvCapabilityUniformBufferArrayNonUniformIndexing
                                                 : SpvCapabilityStorageBufferArrayNonUniformIndexing;
    bool is_storage = descriptor->kind == IR_TYPE_IMAGE && descriptor->access != IR_ACCESS_READ;
    if (descriptor->dimension == IR_DIM_SUBPASS)
        return SpvCapabilityInputAttachmentArrayNonUniformIndexing;
    if (descriptor->dimension == IR_DIM_BUFFER)
        return is_storage ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                          : SpvCapabilityUniformTexelBufferArrayNonUniformIndexing;
    return is_storage ? SpvCapabilityStorageImageArrayNonUniformIndexing
                      : SpvCapabilitySampledImageArrayNonUniformIndexing;
}

// Adds the root of a chain of accesses, then its indices.
static void add_chain(Emitter *e, IrRef place, WordVec *words)
{
    IrModule *m = e->module;
    if (ir_op(m, place) != IR_ACCESS || emit_is_heap_element(e, place)) {
        VEC_PUSH(e->arena, words, emit_value(e, place));
        return;
    }
    IrRef base = ir_operand(m, place, 0), index = ir_operand(m, place, 1);
    add_chain(e, base, words);
    int64_t literal;
    bool is_literal = ir_as_integer(m, index, &literal) && literal >= 0 && literal <= INT32_MAX;
    VEC_PUSH(e->arena, words,
             is_literal ? spirv_constant_uint(e->b, (uint32_t)literal) : emit_value(e, index));
    const IrInst *root = ir_inst(m, base);
    if (ir_inst(m, index)->flags & IR_FLAG_NON_UNIFORM && root->op == IR_GLOBAL &&
        root->global->descriptor_rank)
        spirv_require_capability(e->b, non_uniform_capability(root->global, ir_type_of(m, place)->element));
}

SpirvId emit_access(Emitter *e, IrRef access)
{
    if (emit_is_heap_element(e, access))
        return emit_heap_element(e, access);
    const IrInst *inst = ir_inst(e->module, access);
    SpirvId type = spirv_type_pointer(e->b, emit_storage_class(e, access), emit_type(e, inst->type->element));
    uint32_t storage[8];
    WordVec words = {storage, 0, COUNT_OF(storage)};
    add_chain(e, access, &words);
    SpirvId id = spirv_op(e->b, SpvOpAccessChain, type, words.items, words.count);
    if (inst->flags & IR_FLAG_NON_UNIFORM)
        emit_non_uniform(e, id);
    return id;
}

SpirvId emit_device_scope(Emitter *e)
{
    return spirv_constant_uint(e->b, e->target.vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice);
}

static bool root_has_decoration(const Emitter *e, IrRef place, SpvDecoration decoration)
{
    const IrInst *root = ir_inst(e->module, ir_place_root(e->module, place));
    return root->op == IR_GLOBAL && emit_has_decoration(root->global, decoration);
}

bool emit_is_coherent(const Emitter *e, IrRef place)
{
    return e->target.vulkan_memory_model && root_has_decoration(e, place, SpvDecorationCoherent);
}

static uint32_t physical_alignment(Emitter *e, IrRef place)
{
    const IrType *type = ir_type_of(e->module, place)->element;
    uint32_t natural = type->kind <= IR_TYPE_MATRIX ? scalar_bits(type->scalar) / 8 : sizeof(uint64_t);
    if (natural <= 2)
        spirv_require_capability(e->b, natural == 1 ? SpvCapabilityStorageBuffer8BitAccess
                                                    : SpvCapabilityStorageBuffer16BitAccess);
    int64_t stated = 0;
    if (ir_op(e->module, place) == IR_DEREFERENCE && ir_operand(e->module, place, 1))
        ir_as_integer(e->module, ir_operand(e->module, place, 1), &stated);
    return stated > natural ? (uint32_t)stated : natural;
}

// Writes a load's or store's memory operands, at most three, and returns how many.
static uint32_t memory_operands(Emitter *e, IrRef place, SpvMemoryAccessMask publish, uint32_t *words)
{
    SpvStorageClass storage = emit_storage_class(e, place);
    uint32_t count = 1;
    words[0] = 0;
    if (storage == SpvStorageClassPhysicalStorageBuffer) {
        words[0] |= SpvMemoryAccessAlignedMask;
        words[count++] = physical_alignment(e, place);
    }
    if (e->target.vulkan_memory_model && storage != SpvStorageClassUniformConstant) {
        if (root_has_decoration(e, place, SpvDecorationVolatile))
            words[0] |= SpvMemoryAccessVolatileMask;
        if (storage == SpvStorageClassWorkgroup || emit_is_coherent(e, place)) {
            words[0] |= publish | SpvMemoryAccessNonPrivatePointerMask;
            words[count++] = storage == SpvStorageClassWorkgroup
                                 ? spirv_constant_uint(e->b, SpvScopeWorkgroup)
                                 : emit_device_scope(e);
        }
    }
    return words[0] ? count : 0;
}

static SpirvId emit_load(Emitter *e, IrRef ref)
{
    if (emit_is_heap_element(e, ir_operand(e->module, ref, 0)))
        return emit_heap_load(e, ref);
    uint32_t words[4] = {emit_operand(e, ref, 0)};
    uint32_t count =
        memory_operands(e, ir_operand(e->module, ref, 0), SpvMemoryAccessMakePointerVisibleMask, words + 1);
    return spirv_op(e->b, SpvOpLoad, emit_type(e, ir_type_of(e->module, ref)), words, 1 + count);
}

static void emit_store(Emitter *e, IrRef ref)
{
    uint32_t words[5] = {emit_operand(e, ref, 0)};
    words[1] = emit_operand(e, ref, 1);
    uint32_t count =
        memory_operands(e, ir_operand(e->module, ref, 0), SpvMemoryAccessMakePointerAvailableMask, words + 2);
    spirv_statement(e->b, SpvOpStore, words, 2 + count);
}

static SpirvId emit_address_of(Emitter *e, IrRef ref)
{
    IrRef place = ir_operand(e->module, ref, 0);
    if (emit_storage_class(e, place) != SpvStorageClassPhysicalStorageBuffer)
        report_fatal(e->compile, e->loc, CODE_SPIRV_OPERAND,
                     "in Vulkan, only memory behind a pointer has an address");
    SpirvId pointer = emit_value(e, place), type = emit_type(e, ir_type_of(e->module, ref));
    SpirvId pointee = emit_type(e, ir_type_of(e->module, place)->element);
    if (type == spirv_type_pointer(e->b, SpvStorageClassPhysicalStorageBuffer, pointee))
        return pointer;
    return spirv_op(e->b, SpvOpBitcast, type, &pointer, 1);
}

static SpirvId emit_array_length(Emitter *e, IrRef ref)
{
    IrRef array = ir_operand(e->module, ref, 0);
    int64_t member;
    if (ir_op(e->module, array) != IR_ACCESS ||
        !ir_as_integer(e->module, ir_operand(e->module, array, 1), &member))
        report_fatal(e->compile, e->loc, CODE_SPIRV_OPERAND,
                     "the length of this array is not known in Vulkan");
    SpirvId block = emit_operand(e, array, 0);
    return spirv_op(e->b, SpvOpArrayLength, emit_scalar_type(e, SCALAR_U32, 1),
                    SPIRV_WORDS(block, (uint32_t)member));
}

static void require_atomic_capability(Emitter *e, SpvOp op, const IrType *type)
{
    static const uint16_t float_capabilities[][2] = {
        {SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat16MinMaxEXT},
        {SpvCapabilityAtomicFloat32AddEXT, SpvCapabilityAtomicFloat32MinMaxEXT},
        {SpvCapabilityAtomicFloat64AddEXT, SpvCapabilityAtomicFloat64MinMaxEXT},
    };
    if (type->kind == IR_TYPE_VECTOR)
        spirv_require_capability(e->b, SpvCapabilityAtomicFloat16VectorNV);
    else if (scalar_is_integer(type->scalar) && scalar_bits(type->scalar) == 64)
        spirv_require_capability(e->b, SpvCapabilityInt64Atomics);
    else if (op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
        spirv_require_capability(e->b,
                                 float_capabilities[type->scalar - SCALAR_F16][op != SpvOpAtomicFAddEXT]);
    if (op == SpvOpAtomicFAddEXT)
        spirv_require_extension(e->b, "SPV_EXT_shader_atomic_float_add");
}

static SpirvId emit_atomic(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    IrRef place = ir_operand(e->module, ref, 0);
    const IrType *type = ir_type_of(e->module, place)->element;
    SpvStorageClass storage = emit_storage_class(e, place);
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
        report_fatal(e->compile, e->loc, CODE_SPIRV_OPERAND,
                     "an atomic operation needs a buffer, an image or groupshared memory");
    SpvOp op = emit_form(e, (IrOp)inst->op, type->scalar);
    require_atomic_capability(e, op, type);
    const SpirvId *operands = emit_operands(e, ref, 0);
    SpirvId scope = storage == SpvStorageClassWorkgroup ? spirv_constant_uint(e->b, SpvScopeWorkgroup)
                                                        : emit_device_scope(e);
    SpirvId relaxed = spirv_constant_uint(e->b, SpvMemorySemanticsMaskNone);
    uint32_t words[] = {operands[0], scope, relaxed, inst->count > 1 ? operands[1] : 0};
    if (op == SpvOpAtomicStore) {
        spirv_statement(e->b, op, words, 4);
        return 0;
    }
    if (op == SpvOpAtomicCompareExchange)
        return spirv_op(e->b, op, emit_type(e, type),
                        SPIRV_WORDS(operands[0], scope, relaxed, relaxed, operands[2], operands[1]));
    return spirv_op(e->b, op, emit_type(e, type), words, 2 + inst->count);
}

static void emit_barrier(Emitter *e, IrRef ref)
{
    int64_t kind = 0;
    ir_as_integer(e->module, ir_operand(e->module, ref, 0), &kind);
    uint32_t semantics = 0;
    if (kind & IR_BARRIER_GROUP_MEMORY)
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (kind & IR_BARRIER_DEVICE_MEMORY)
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask |
                     SpvMemorySemanticsImageMemoryMask;
    SpirvId workgroup = spirv_constant_uint(e->b, SpvScopeWorkgroup);
    SpirvId scope = kind & IR_BARRIER_DEVICE_MEMORY ? emit_device_scope(e)
                    : semantics                     ? workgroup
                                                    : spirv_constant_uint(e->b, SpvScopeInvocation);
    if (kind & IR_BARRIER_SYNCHRONIZE)
        spirv_statement(e->b, SpvOpControlBarrier,
                        SPIRV_WORDS(workgroup, scope, spirv_constant_uint(e->b, semantics)));
    else if (semantics)
        spirv_statement(e->b, SpvOpMemoryBarrier, SPIRV_WORDS(scope, spirv_constant_uint(e->b, semantics)));
}

SpirvId emit_memory_instruction(Emitter *e, IrRef ref)
{
    switch (ir_op(e->module, ref)) {
    case IR_LOAD: return emit_load(e, ref);
    case IR_STORE: emit_store(e, ref); return 0;
    case IR_DEREFERENCE: return emit_operand(e, ref, 0);
    case IR_ADDRESS_OF: return emit_address_of(e, ref);
    case IR_ARRAY_LENGTH: return emit_array_length(e, ref);
    case IR_BARRIER: emit_barrier(e, ref); return 0;
    default: return emit_atomic(e, ref);
    }
}
