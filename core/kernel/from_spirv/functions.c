// Functions: parameters, blocks, memory, calls, and reads of builtin variables.

#include "core/kernel/from_spirv/lifter.h"
#include "core/kernel/legalize/legalize.h"
#include "core/options/options.h"

#include <string.h>

static LlValue *block_operand(Lifter *l, uint32_t index)
{
    const Slot *slot = lift_slot(l, lift_word(l, index));
    if (slot->owner != l->b.function || !slot->value || slot->value->op != LL_BLOCK)
        lift_reject(l, "needs a label of its own function");
    return slot->value;
}

static uint64_t edge_key(const LlValue *from, const LlValue *to)
{
    return (uint64_t)from->id << 32 | to->id;
}

// LLVM's phis have an entry for each edge, so the edges are counted.
static LlValue *branch_target(Lifter *l, uint32_t index)
{
    LlValue *target = block_operand(l, index);
    uint64_t key = edge_key(&l->b.block->value, target);
    map_put(l->arena, &l->edges, key, map_get(&l->edges, key) + 1);
    return target;
}

static void lift_switch(Lifter *l)
{
    LlValueVec operands = {0};
    VEC_PUSH(l->arena, &operands, lift_operand(l, 0));
    VEC_PUSH(l->arena, &operands, branch_target(l, 1));
    LlType *type = operands.items[0]->type;
    for (uint32_t i = 2; i < l->at->operand_count;) {
        uint64_t bits = lift_word(l, i++);
        bits |= type->bits > 32 ? (uint64_t)lift_word(l, i++) << 32 : 0;
        VEC_PUSH(l->arena, &operands, ll_number(l->module, type, bits));
        VEC_PUSH(l->arena, &operands, branch_target(l, i++));
    }
    ll_build(&l->b, LL_SWITCH, NULL, operands.items, operands.count);
}

static void finish_phi(Lifter *l, const PendingPhi *pending)
{
    LlValueVec operands = {0};
    lift_move_to(l, pending->instruction);
    for (uint32_t i = 0; i < l->at->operand_count; i += 2) {
        LlValue *from = block_operand(l, i + 1);
        l->b.block = ll_as_block(from);
        l->b.before = l->b.block->last;
        LlValue *value = lift_operand(l, i);
        for (uint64_t edges = map_get(&l->edges, edge_key(from, &pending->block->value)); edges; edges--) {
            VEC_PUSH(l->arena, &operands, value);
            VEC_PUSH(l->arena, &operands, from);
        }
    }
    pending->phi->operands = operands.items;
    pending->phi->operand_count = operands.count;
}

// Applies the memory operands that start at `*index`, which moves past them.
static LlValue *with_memory_operands(Lifter *l, LlValue *access, uint32_t *index)
{
    uint32_t mask = *index < l->at->operand_count ? lift_word(l, (*index)++) : 0;
    access->flags |= mask & SpvMemoryAccessVolatileMask ? LL_VOLATILE : 0;
    if (mask & SpvMemoryAccessAlignedMask)
        access->alignment = ll_encode_alignment(lift_word(l, (*index)++));
    if (mask & SpvMemoryAccessNontemporalMask) {
        LlMeta *node = ll_new_meta(l->module, LL_META_NODE);
        ll_add_meta_value(l->module, node, ll_int32(l->module, 1));
        ll_attach(l->module, &access->attachments, "nontemporal", node);
    }
    return access;
}

static void lift_copy(Lifter *l)
{
    LlModule *module = l->module;
    bool sized = l->at->op == SpvOpCopyMemorySized;
    LlType *byte = ll_integer(module, 8);
    LlValue *target = lift_operand(l, 0), *in[4] = {ll_view(&l->b, target, byte)}, access = {0};
    in[1] = ll_view(&l->b, lift_operand(l, 1), byte);
    in[2] = sized ? ll_resize(&l->b, lift_operand(l, 2), builtin_size_type(module), false)
                  : ll_number(module, builtin_size_type(module), ll_size_of(module, target->type->element));
    uint32_t index = 2 + sized;
    with_memory_operands(l, with_memory_operands(l, &access, &index), &index);
    in[3] = ll_number(module, ll_integer(module, 1), (access.flags & LL_VOLATILE) != 0);

    const char *pointee = module->compile->options->llvm_version <= LL_LAST_TYPED_VERSION ? "i8" : "";
    const char *name = arena_printf(l->arena, "llvm.memcpy.p%u%s.p%u%s.i%u", in[0]->type->space, pointee,
                                    in[1]->type->space, pointee, module->pointer_bits);
    ll_call_named(&l->b, name, ll_void(module), in, 4);
}

static LlValue *builtin_global(Lifter *l, uint32_t variable, LlType *type)
{
    const char *name = builtin_variable_name(l->module, variable);
    LlGlobal *global = ll_find_global(l->module, name);
    if (!global) {
        ll_define_variable(l->module, global = ll_new_global(l->module, name), type, LL_GLOBAL_SPACE);
        global->constant = true;
    }
    return ll_load(&l->b, type, ll_view(&l->b, &global->value, type));
}

static LlValue *read_builtin_lanes(Lifter *l, uint32_t variable, LlType *whole, LlValue *lane)
{
    LlBuilder *b = &l->b;
    bool as_global = !builtin_wants_opencl(l->module) &&
                     l->module->compile->options->builtin_format == BUILTIN_FORMAT_GLOBAL;
    if (as_global || !builtin_variable_has_lanes(variable, whole)) {
        LlValue *value =
            as_global ? builtin_global(l, variable, whole) : builtin_raise_variable(b, variable, whole, NULL);
        return lane ? ll_build(b, LL_EXTRACTELEMENT, NULL, LL_LIST(value, lane)) : value;
    }
    if (lane)
        return builtin_raise_variable(b, variable, whole, lane);
    LlValue *value = ll_undefined(l->module, whole);
    for (uint32_t i = 0; i < ll_lanes(whole); i++)
        value = ll_inject(b, value, builtin_raise_variable(b, variable, whole, ll_int32(l->module, i)), i);
    return value;
}

static LlValue *read_builtin(Lifter *l, const Slot *place, LlType *type)
{
    const SpirvInstruction *load = l->at;
    l->at = spirv_find_definition(l->spirv, place->builtin);
    LlType *whole = lift_variable_content(l);
    l->at = load;

    LlValue *lane = NULL, *offset = place->offset;
    uint64_t stride = ll_size_of(l->module, ll_scalar(whole));
    if (whole->kind == LL_TYPE_VECTOR && type->kind != LL_TYPE_VECTOR)
        lane = offset && offset->op != LL_NUMBER
                   ? ll_binary_number(&l->b, LL_UDIV, offset, stride)
                   : ll_int32(l->module, offset ? (uint32_t)(offset->bits / stride) : 0);
    LlValue *value =
        read_builtin_lanes(l, lift_decoration_word(l, place->builtin, SpvDecorationBuiltIn, 0), whole, lane);
    if (value->type->kind == LL_TYPE_VECTOR && value->type->count != type->count)
        value = ll_shuffle(&l->b, value, 0, ll_lanes(type));
    return value->type == type ? value : ll_resize(&l->b, value, type, false);
}

// Casts and indexing of a builtin variable's address only move the place that a load will read.
bool lift_follows_builtin(Lifter *l)
{
    SpvOp op = l->at->op;
    bool address = lift_is_address(op);
    if (!address && op != SpvOpBitcast && op != SpvOpPtrCastToGeneric && op != SpvOpCopyObject)
        return false;
    uint32_t base_id = lift_word(l, address ? lift_base_index(op) : 0);
    const Slot *base = lift_slot(l, base_id);
    if (!base->builtin)
        return false;

    Slot *result = &l->slots[l->at->result];
    result->builtin = base->builtin;
    result->offset = base->offset;
    result->owner = l->b.function;
    if (base->owner && base->owner != l->b.function)
        lift_reject(l, "uses a value of another function");
    LlValue *stand_in =
        address ? ll_undefined(l->module, lift_type(l, spirv_find_definition(l->spirv, base_id)->type))
                : NULL;
    LlValue *detached = address ? lift_address(l, &(LlBuilder){.module = l->module}, stand_in) : NULL;
    LlValue *step = detached ? legalize_byte_offset(&l->b, detached) : NULL;
    if (step && base->offset && step->op == LL_NUMBER && base->offset->op == LL_NUMBER)
        result->offset = ll_number(l->module, step->type, base->offset->bits + step->bits);
    else if (step)
        result->offset = base->offset ? ll_binary(&l->b, LL_ADD, base->offset, step) : step;
    return true;
}

static LlValue *lift_load(Lifter *l, LlType *type)
{
    const Slot *place = lift_slot(l, lift_word(l, 0));
    if (place->builtin && (!place->owner || place->owner == l->b.function))
        return read_builtin(l, place, type);
    return with_memory_operands(l, ll_load(&l->b, type, ll_view(&l->b, lift_operand(l, 0), type)),
                                &(uint32_t){1});
}

static void lift_store(Lifter *l)
{
    LlValue *value = lift_operand(l, 1);
    with_memory_operands(l, ll_store(&l->b, value, ll_view(&l->b, lift_operand(l, 0), value->type)),
                         &(uint32_t){2});
}

static LlValue *lift_local(Lifter *l)
{
    LlType *content = lift_variable_content(l);
    LlValue *local = ll_build(&l->b, LL_ALLOCA, ll_pointer(l->module, content, LL_PRIVATE), NULL, 0);
    local->element = content;
    local->alignment = lift_alignment(l, l->at->result);
    local->name = l->slots[l->at->result].name;
    LlValue *initializer = lift_variable_initializer(l);
    if (initializer)
        ll_store(&l->b, initializer, local);
    return local;
}

static LlValue *lift_varying_local(Lifter *l, LlType *type)
{
    if (!ll_is_pointer(type) || type->space != LL_PRIVATE)
        lift_reject(l, "needs a pointer to private memory");
    LlValue *local = ll_build(&l->b, LL_ALLOCA, type, LL_LIST(lift_operand(l, 0)));
    local->element = type->element;
    local->alignment = lift_alignment(l, l->at->result);
    return local;
}

static LlValue *lift_call(Lifter *l)
{
    LlValue *callee = lift_operand(l, 0);
    uint32_t count = l->at->operand_count - 1;
    if (callee->op != LL_FUNCTION || ll_as_global(callee)->content->member_count != count)
        lift_reject(l, "needs a function, and one argument for each parameter");
    LlValue **arguments = ARENA_ARRAY(l->arena, LlValue *, count);
    for (uint32_t i = 0; i < count; i++) {
        LlType *type = ll_as_global(callee)->content->members[i];
        arguments[i] = lift_operand(l, i + 1);
        if (ll_is_pointer(type) && ll_is_pointer(arguments[i]->type))
            arguments[i] = ll_convert_pointer(&l->b, arguments[i], type);
    }
    return ll_call(&l->b, ll_as_global(callee), arguments, count);
}

// Debug information and other instructions that mean nothing are left out.
static bool is_without_meaning(Lifter *l)
{
    uint32_t index = 0;
    const SpirvInstruction *import = spirv_definition(l->spirv, l->at, lift_word(l, 0));
    const char *set = import->op == SpvOpExtInstImport ? spirv_operand_string(l->spirv, import, &index) : "";
    if (builtin_after(set, "NonSemantic.") || strstr(set, "DebugInfo") || strcmp(set, "SPIRV.debug") == 0)
        return true;
    if (strcmp(set, "OpenCL.std") != 0 || l->at->op != SpvOpExtInst)
        ll_fail(l->module, CODE_UNSUPPORTED, "the instruction set '%s' is not supported", set);
    return false;
}

static LlValue *lift_result(Lifter *l, LlType *type)
{
    switch (l->at->op) {
    case SpvOpLoad: return lift_load(l, type);
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR: return lift_local(l);
    case SpvOpVariableLengthArrayINTEL: return lift_varying_local(l, type);
    case SpvOpSaveMemoryINTEL:
        return ll_call_named(&l->b, "llvm.stacksave",
                             ll_pointer(l->module, ll_integer(l->module, 8), LL_PRIVATE), NULL, 0);
    case SpvOpFunctionCall: return lift_call(l);
    case SpvOpUndef:
    case SpvOpPoisonKHR: return ll_undefined(l->module, type);
    case SpvOpExtInstWithForwardRefsKHR:
    case SpvOpExtInst: return is_without_meaning(l) ? NULL : lift_builtin(l, type);
    case SpvOpPhi:
        VEC_PUSH(l->arena, &l->phis, (PendingPhi){ll_build(&l->b, LL_PHI, type, NULL, 0), l->b.block, l->at});
        return VEC_LAST(&l->phis).phi;
    default: break;
    }
    if (lift_follows_builtin(l))
        return NULL;
    LlValue *value = lift_operation(l, type);
    return value ? value : lift_builtin(l, type);
}

static void lift_definition(Lifter *l)
{
    if (!l->at->type)
        lift_reject(l, "cannot be inside a function");
    LlType *type = lift_type(l, l->at->type);
    LlValue *value = lift_result(l, type);
    if (value && ll_is_pointer(type) && ll_is_pointer(value->type))
        value = ll_convert_pointer(&l->b, value, type);
    if (value && value->type != type)
        lift_reject(l, "does not give the type that it states");
    l->slots[l->at->result].value = type->kind == LL_TYPE_VOID ? NULL : value;
    l->slots[l->at->result].owner = l->b.function;
}

static void lift_statement(Lifter *l)
{
    LlBuilder *b = &l->b;
    switch (l->at->op) {
    case SpvOpStore: lift_store(l); break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: lift_copy(l); break;
    case SpvOpBranch: ll_build(b, LL_BR, NULL, LL_LIST(branch_target(l, 0))); break;
    case SpvOpBranchConditional:
        ll_build(b, LL_BR, NULL, LL_LIST(lift_operand(l, 0), branch_target(l, 1), branch_target(l, 2)));
        break;
    case SpvOpRestoreMemoryINTEL:
        ll_call_named(b, "llvm.stackrestore", ll_void(l->module),
                      LL_LIST(ll_view(b, lift_operand(l, 0), ll_integer(l->module, 8))));
        break;
    case SpvOpSwitch: lift_switch(l); break;
    case SpvOpReturn: ll_build(b, LL_RET, NULL, NULL, 0); break;
    case SpvOpReturnValue: ll_build(b, LL_RET, NULL, LL_LIST(lift_operand(l, 0))); break;
    case SpvOpAbortKHR: ll_call_named(b, "llvm.trap", ll_void(l->module), NULL, 0); // fall through
    case SpvOpUnreachable: ll_build(b, LL_UNREACHABLE, NULL, NULL, 0); break;
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
    case SpvOpLoopControlINTEL:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
    case SpvOpAssumeTrueKHR: break;
    default: lift_builtin(l, ll_void(l->module));
    }
}

// LLVM's attributes are listed in SPIR-V's order. It refuses those that do not suit the type.
static uint32_t parameter_attributes(Lifter *l, uint32_t id, const LlType *type)
{
    const uint32_t extensions = LL_HAS(ZERO_EXTEND) | LL_HAS(SIGN_EXTEND);
    uint32_t bits = 0;
    for (const Note *note = l->slots[id].notes; note; note = note->next) {
        const SpirvInstruction *each = note->instruction;
        if (each->op == SpvOpDecorate && each->operands[1] == SpvDecorationFuncParamAttr &&
            each->operands[2] <= LL_ATTRIBUTE_READ_NONE)
            bits |= 1U << each->operands[2];
    }
    return type->kind == LL_TYPE_INTEGER ? bits & extensions : ll_is_pointer(type) ? bits & ~extensions : 0;
}

static void lift_parameter(Lifter *l, LlGlobal *function, uint32_t index)
{
    uint32_t id = l->at->result;
    if (index >= function->content->member_count || function->blocks.count)
        lift_reject(l, "is not in its function's type");
    LlValue *argument = l->slots[id].value = &function->arguments[index];
    l->slots[id].owner = function;
    argument->name = l->slots[id].name;
    argument->flags = parameter_attributes(l, id, argument->type);
    argument->element = argument->type->element;
    argument->alignment = ll_is_pointer(argument->type) ? lift_alignment(l, id) : 0;
}

// Returns the function's last instruction.
static const SpirvInstruction *declare_locals(Lifter *l, LlGlobal *function)
{
    const SpirvInstruction *end = l->spirv->instructions.items + l->spirv->instructions.count;
    uint32_t parameters = 0;
    for (const SpirvInstruction *each = l->at + 1; each < end && each->op != SpvOpFunction; each++) {
        lift_move_to(l, each);
        if (each->op == SpvOpFunctionEnd)
            return each;
        if (each->op == SpvOpFunctionParameter)
            lift_parameter(l, function, parameters++);
        if (each->op != SpvOpLabel)
            continue;
        LlBlock *block = ll_new_block(l->module);
        block->value.id = each->result;
        block->value.name = l->slots[each->result].name;
        l->slots[each->result].value = &block->value;
        l->slots[each->result].owner = function;
        VEC_PUSH(l->arena, &function->blocks, block);
    }
    lift_reject(l, "is in a function that does not end");
}

static void lift_instruction(Lifter *l)
{
    switch (l->at->op) {
    case SpvOpLabel: l->b.block = ll_as_block(l->slots[l->at->result].value); break;
    case SpvOpLine:
        if (l->b.function->blocks.count)
            l->b.location = lift_location(l, lift_word(l, 0), lift_word(l, 1), lift_word(l, 2));
        break;
    case SpvOpNoLine: l->b.location = NULL; break;
    case SpvOpNop:
    case SpvOpFunctionParameter: break;
    default:
        if (!l->b.block && !(l->at->op == SpvOpExtInst && is_without_meaning(l)))
            lift_reject(l, "is outside any block");
        if (l->at->result)
            lift_definition(l);
        else
            lift_statement(l);
        if (l->b.block && l->b.block->last && ll_class(l->b.block->last) == LL_CLASS_EXIT)
            l->b.location = NULL;
    }
}

// In a function that has lines, LLVM wants one on every call.
static void locate_calls(Lifter *l, const LlGlobal *function)
{
    LlMeta *unknown = lift_location(l, 0, 0, 0)->node;
    VEC_EACH (block, &function->blocks)
        for (LlValue *each = (*block)->first; each; each = each->next)
            if (each->op == LL_CALL && !ll_attached(each->attachments, "dbg"))
                ll_attach(l->module, &each->attachments, "dbg", unknown);
}

static uint32_t function_attributes(uint32_t control)
{
    if (control & SpvFunctionControlOptNoneEXTMask)
        return LL_HAS(NO_OPTIMIZE) | LL_HAS(NO_INLINE);
    return control & SpvFunctionControlDontInlineMask ? LL_HAS(NO_INLINE)
           : control & SpvFunctionControlInlineMask   ? LL_HAS(ALWAYS_INLINE)
                                                      : 0;
}

void lift_function(Lifter *l, LlGlobal *function)
{
    const SpirvInstruction *first = l->at;
    function->attributes |= function_attributes(lift_word(l, 0)) | LL_HAS(NO_UNWIND) | LL_HAS(CONVERGENT);
    function->result_attributes = parameter_attributes(l, first->result, function->content->element) &
                                  (LL_HAS(ZERO_EXTEND) | LL_HAS(SIGN_EXTEND) | LL_HAS(NO_ALIAS));
    l->b = (LlBuilder){.module = l->module, .function = function};
    l->phis.count = 0;
    l->routine = NULL;

    const SpirvInstruction *last = declare_locals(l, function);
    for (const SpirvInstruction *each = first + 1; each < last; each++) {
        lift_move_to(l, each);
        lift_instruction(l);
    }
    VEC_EACH (phi, &l->phis)
        finish_phi(l, phi);
    if (l->routine)
        locate_calls(l, function);

    l->b = (LlBuilder){.module = l->module};
    lift_move_to(l, first);
    if (!function->blocks.count)
        function->linkage = LL_EXTERNAL;
    else if (function->convention == LL_SPIR_KERNEL)
        lift_kernel_metadata(l, function, first->result);
    lift_move_to(l, last);
}
