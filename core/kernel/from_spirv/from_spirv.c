// The outline of the module: names, decorations, global variables and the functions' signatures.

#include "core/kernel/from_spirv/from_spirv.h"

#include "core/kernel/from_spirv/lifter.h"
#include "core/kernel/legalize/legalize.h"

#include <string.h>

void lift_reject(Lifter *l, const char *format, ...)
{
    Text message = {.arena = l->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    ll_fail(l->module, CODE_KERNEL_INVALID, "%s %s", spirv_value_name(SPIRV_KIND_Opcode, l->at->op),
            text_string(&message));
}

void lift_move_to(Lifter *l, const SpirvInstruction *instruction)
{
    l->at = instruction;
    l->module->position = instruction->offset;
}

Slot *lift_slot(Lifter *l, uint32_t id)
{
    spirv_definition(l->spirv, l->at, id);
    return &l->slots[id];
}

uint32_t lift_word(Lifter *l, uint32_t index)
{
    return spirv_operand(l->spirv, l->at, index);
}

LlValue *lift_operand(Lifter *l, uint32_t index)
{
    return lift_value(l, lift_word(l, index));
}

const SpirvInstruction *lift_decoration(Lifter *l, uint32_t id, SpvDecoration decoration)
{
    for (const Note *note = id ? l->slots[id].notes : NULL; note; note = note->next) {
        const SpirvInstruction *each = note->instruction;
        if ((each->op == SpvOpDecorate || each->op == SpvOpDecorateId) && each->operands[1] == decoration)
            return each;
    }
    return NULL;
}

uint32_t lift_decoration_word(Lifter *l, uint32_t id, SpvDecoration decoration, uint32_t otherwise)
{
    const SpirvInstruction *found = lift_decoration(l, id, decoration);
    return found ? spirv_operand(l->spirv, found, 2) : otherwise;
}

uint8_t lift_alignment(Lifter *l, uint32_t id)
{
    uint32_t by_id = lift_decoration_word(l, id, SpvDecorationAlignmentId, 0);
    return ll_encode_alignment(by_id ? (uint32_t)lift_number(l, by_id)
                                     : lift_decoration_word(l, id, SpvDecorationAlignment, 0));
}

static void add_note(Lifter *l, uint32_t id, const SpirvInstruction *instruction)
{
    Note *note = ARENA_NEW(l->arena, Note);
    *note = (Note){instruction, lift_slot(l, id)->notes};
    l->slots[id].notes = note;
}

static void apply_group(Lifter *l)
{
    enum { LARGEST_GROUP = 64 };
    const Note *group = lift_slot(l, lift_word(l, 0))->notes;
    for (uint32_t i = 1; i < l->at->operand_count; i++) {
        uint32_t count = 0;
        for (const Note *note = group; note; note = note->next) {
            if (++count > LARGEST_GROUP)
                lift_reject(l, "applies more than %d decorations", LARGEST_GROUP);
            add_note(l, lift_word(l, i), note->instruction);
        }
    }
}

static void set_target(Lifter *l)
{
    static const char vectors[] =
        "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
    LlModule *module = l->module;
    module->pointer_bits = lift_word(l, 0) == SpvAddressingModelPhysical64 ? 64 : 32;
    module->triple = module->pointer_bits == 64 ? "spir64-unknown-unknown" : "spir-unknown-unknown";
    module->data_layout =
        arena_printf(l->arena, "e-%s%s", module->pointer_bits == 64 ? "" : "p:32:32-", vectors);
}

static void read_annotation(Lifter *l)
{
    uint32_t index = 1;
    switch (l->at->op) {
    case SpvOpMemoryModel: set_target(l); break;
    case SpvOpName:
        lift_slot(l, lift_word(l, 0))->name = spirv_operand_string(l->spirv, l->at, &index);
        break;
    case SpvOpGroupDecorate: apply_group(l); break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: add_note(l, lift_word(l, 0), l->at); break;
    case SpvOpEntryPoint:
        if (lift_word(l, 0) != SpvExecutionModelKernel)
            ll_fail(l->module, CODE_KERNEL_INEXPRESSIBLE,
                    "this is a %s shader, and only kernels become LLVM IR",
                    spirv_value_name(SPIRV_KIND_ExecutionModel, lift_word(l, 0)));
        add_note(l, lift_word(l, 1), l->at);
        break;
    default: break;
    }
    if (l->at->op == SpvOpName && !*l->slots[lift_word(l, 0)].name)
        l->slots[lift_word(l, 0)].name = NULL;
}

static const SpirvInstruction *entry_point_of(Lifter *l, uint32_t id)
{
    for (const Note *note = l->slots[id].notes; note; note = note->next)
        if (note->instruction->op == SpvOpEntryPoint)
            return note->instruction;
    return NULL;
}

// Names are handed out in this order, so that one which a linker needs is never the one to give way.
typedef enum Rank { RANK_KERNEL, RANK_LINKED, RANK_INTERNAL, RANK_COUNT } Rank;

static void declare_global(Lifter *l, Rank rank)
{
    uint32_t id = l->at->result, index = 2;
    const SpirvInstruction *entry = entry_point_of(l, id),
                           *linkage = lift_decoration(l, id, SpvDecorationLinkageAttributes);
    if (rank != (entry ? RANK_KERNEL : linkage ? RANK_LINKED : RANK_INTERNAL))
        return;
    const char *name = rank == RANK_INTERNAL
                           ? l->slots[id].name
                           : spirv_operand_string(l->spirv, entry ? entry : linkage, &index);
    if (!name || !*name || (rank == RANK_INTERNAL && builtin_after(name, "llvm.")))
        name = arena_printf(l->arena, "unnamed.%u", id);

    bool taken = ll_find_global(l->module, name);
    LlGlobal *global = ll_new_global(l->module, ll_unused_name(l->module, name));
    uint32_t kind = rank == RANK_LINKED ? spirv_operand(l->spirv, linkage, index) : SpvLinkageTypeExport;
    global->linkage = kind == SpvLinkageTypeLinkOnceODR ? LL_LINK_ONCE : LL_EXTERNAL;
    if (rank == RANK_INTERNAL || (taken && kind != SpvLinkageTypeImport))
        global->linkage = LL_INTERNAL;
    global->convention = entry ? LL_SPIR_KERNEL : builtin_after(name, "llvm.") ? LL_C_CALL : LL_SPIR_FUNC;
    l->slots[id].value = &global->value;
}

static bool is_variable(const SpirvInstruction *instruction)
{
    return instruction->op == SpvOpVariable || instruction->op == SpvOpUntypedVariableKHR;
}

static void declare_globals(Lifter *l)
{
    for (Rank rank = RANK_KERNEL; rank < RANK_COUNT; rank++) {
        bool in_functions = false;
        VEC_EACH (each, &l->spirv->instructions) {
            in_functions |= each->op == SpvOpFunction;
            if (each->op != SpvOpFunction && (in_functions || !is_variable(each)))
                continue;
            lift_move_to(l, each);
            if (is_variable(each) && lift_decoration(l, each->result, SpvDecorationBuiltIn))
                l->slots[each->result].builtin = each->result;
            else
                declare_global(l, rank);
        }
    }
}

static void define_signature(Lifter *l, LlGlobal *global)
{
    if (l->at->op == SpvOpFunction) {
        LlType *type = lift_type(l, lift_word(l, 1));
        if (type->kind != LL_TYPE_FUNCTION)
            lift_reject(l, "needs a function type");
        ll_define_function(l->module, global, type);
        return;
    }
    LlType *content = lift_variable_content(l);
    uint32_t space = lift_address_space(l, lift_word(l, 0));
    ll_define_variable(l->module, global, content, space);
    global->convention = LL_C_CALL;
    global->constant = space == LL_CONSTANT_SPACE || lift_decoration(l, l->at->result, SpvDecorationConstant);
    global->value.alignment = lift_alignment(l, l->at->result);
}

LlType *lift_variable_content(Lifter *l)
{
    LlType *type = l->at->op == SpvOpVariable ? lift_type(l, l->at->type) : NULL;
    if (type && !ll_is_pointer(type))
        lift_reject(l, "needs a pointer type");
    return type ? type->element : lift_type(l, lift_word(l, 1));
}

LlValue *lift_variable_initializer(Lifter *l)
{
    uint32_t index = l->at->op == SpvOpVariable ? 1 : 2;
    return index < l->at->operand_count ? lift_operand(l, index) : NULL;
}

static bool is_expressible(const LlValue *constant, Map *seen, Arena *arena)
{
    if (!constant->operand_count || map_get(seen, MAP_KEY(constant)))
        return true;
    map_put(arena, seen, MAP_KEY(constant), 1);
    for (uint32_t i = 0; i < constant->operand_count; i++)
        if (!is_expressible(constant->operands[i], seen, arena))
            return false;
    return constant->op == LL_AGGREGATE || lift_is_llvm_expression(constant);
}

static void define_initializer(Lifter *l, LlGlobal *variable)
{
    const SpirvInstruction *linkage = lift_decoration(l, l->at->result, SpvDecorationLinkageAttributes);
    if (linkage && linkage->operands[linkage->operand_count - 1] == SpvLinkageTypeImport)
        return;
    variable->initializer = lift_variable_initializer(l);
    if (!variable->initializer)
        variable->initializer =
            (variable->value.type->space == LL_LOCAL ? ll_undefined : ll_null)(l->module, variable->content);
    if (l->has_expressions && !is_expressible(variable->initializer, &(Map){0}, l->arena))
        ll_fail(l->module, CODE_KERNEL_INEXPRESSIBLE, "LLVM has no constant for the initializer of '%s'",
                variable->value.name);
}

static void follow_constant_address(Lifter *l, const SpirvInstruction *constant)
{
    lift_move_to(l, constant);
    SpirvInstruction inner = lift_inner_operation(l);
    l->at = &inner;
    lift_follows_builtin(l);
    l->at = constant;
}

static LlGlobal *global_at(Lifter *l, const SpirvInstruction *instruction)
{
    LlValue *value = instruction->op == SpvOpFunction || is_variable(instruction)
                         ? l->slots[instruction->result].value
                         : NULL;
    if (value)
        lift_move_to(l, instruction);
    return ll_as_global(value);
}

static void read_outline(Lifter *l, const void *bytes, size_t size)
{
    LlModule *module = l->module;
    l->spirv = spirv_read(module->compile, bytes, size);
    l->slots = ARENA_ARRAY(l->arena, Slot, l->spirv->bound);
    VEC_EACH (each, &l->spirv->instructions) {
        lift_move_to(l, each);
        read_annotation(l);
    }
    if (!module->triple)
        ll_fail(module, CODE_KERNEL_INVALID, "the module has no OpMemoryModel");
}

void kernel_list_spec_constants(LlModule *module, const void *bytes, size_t size, Text *out)
{
    Lifter lifter = {.module = module, .arena = module->arena, .b = {.module = module}}, *l = &lifter;
    read_outline(l, bytes, size);
    Text lines = {.arena = l->arena};
    uint32_t count = 0;
    VEC_EACH (each, &l->spirv->instructions) {
        const SpirvInstruction *id = lift_decoration(l, each->result, SpvDecorationSpecId);
        if (!id || each->op < SpvOpSpecConstantTrue || each->op > SpvOpSpecConstant)
            continue;
        lift_move_to(l, each);
        LlType *type = lift_type(l, each->type);
        text_printf(&lines, "Spec const id = %u, size in bytes = %u, type = %c%u\n", id->operands[2],
                    (type->bits + 7) / 8, ll_is_real(type) ? 'f' : 'i', type->bits);
        count++;
    }
    text_printf(out, "Number of scalar specialization constants in the module = %u\n%s", count,
                text_string(&lines));
}

void kernel_from_spirv(LlModule *module, const void *bytes, size_t size)
{
    Lifter lifter = {.module = module, .arena = module->arena, .b = {.module = module}}, *l = &lifter;
    read_outline(l, bytes, size);
    lift_check_specializations(l);

    declare_globals(l);
    const SpirvInstruction *first = l->spirv->instructions.items, *end = first + l->spirv->instructions.count;
    for (const SpirvInstruction *each = first; each < end; each++)
        if (global_at(l, each))
            define_signature(l, global_at(l, each));
    for (const SpirvInstruction *each = first; each < end; each++) {
        LlGlobal *global = global_at(l, each);
        if (global && each->op == SpvOpFunction) {
            lift_function(l, global);
            each = l->at;
        } else if (global) {
            define_initializer(l, global);
        } else if (each->op == SpvOpSpecConstantOp) {
            follow_constant_address(l, each);
        }
    }
    lift_module_metadata(l);

    ll_verify(module);
    for (uint32_t i = 0; l->has_expressions && i < module->functions.count; i++)
        if (module->functions.items[i]->blocks.count)
            legalize_expressions(module, module->functions.items[i]);
}
