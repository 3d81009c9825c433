// Instructions that the source spells out: the prelude's __ir, Slang's spirv_asm and dxc's
// vk::ext_instruction.

#include "core/lower/context.h"

#include "core/spirv/grammar.h"

enum { FEW_IR_OPERANDS = 16 };

typedef struct Assembler {
    VEC(IrAssemblyItem) items;
    IrRefs operands;
} Assembler;

static IrRef lower_place_operand(Lowering *l, const Expr *expr)
{
    Place place = lower_place(l, expr);
    return place_for_reading(l, &place);
}

// A terminator gets a scope of its own, so that the expression around it can go on.
static IrRef terminate(Lowering *l, const IrRef *operands, uint32_t count)
{
    IrBuilder *b = &l->builder;
    IrRef block = b->block;
    ir_insert_at_end(b, ir_block(l->module, ir_scope(b), 0));
    IrRef terminator = ir_build(b, IR_TERMINATE, ir_type_void(l->module), operands + 1, count - 1);
    ir_inst(l->module, terminator)->bits = ir_inst(l->module, operands[0])->bits;
    ir_insert_at_end(b, block);
    return IR_NONE;
}

static IrRef array_length(Lowering *l, IrRef place, const IrType *type)
{
    const IrType *array = ir_type_of(l->module, place)->element;
    IrRef length = array->count_value;
    if (array->count || array->kind != IR_TYPE_ARRAY)
        length = ir_uint(l->module, array->count);
    else if (!length)
        length = IR_BUILD(&l->builder, IR_ARRAY_LENGTH, ir_type_scalar(l->module, SCALAR_U32), place);
    return ir_convert(&l->builder, length, type->scalar);
}

Place lower_ir_expression(Lowering *l, const Expr *expr)
{
    IrOp op = (IrOp)expr->index;
    IrRef few[FEW_IR_OPERANDS] = {0};
    IrRef *operands = expr->count <= FEW_IR_OPERANDS ? few : ARENA_ARRAY(l->arena, IrRef, expr->count);
    for (uint32_t i = 0; i < expr->count; i++) {
        const Expr *operand = expr->operands[i];
        if (operand)
            operands[i] =
                operand->kind == EXPR_PLACE ? lower_place_operand(l, operand) : lower_operand(l, operand);
    }
    const Type *type = lower_concrete(l, expr->type);
    const IrType *result = lower_type(l, type);
    if (expr->is_place)
        return place_in_memory(
            ir_build(&l->builder, op, ir_type_place(l->module, result), operands, expr->count), type);
    if (op == IR_BYTES_LOAD)
        lower_expose(l, result);
    if (op == IR_BITCAST)
        return place_of_value(lower_bit_cast(l, operands[0], result, IR_ORDER_ROW_MAJOR), type);
    if (op == IR_TERMINATE)
        return place_of_value(terminate(l, operands, expr->count), type);
    if (op == IR_ARRAY_LENGTH)
        return place_of_value(array_length(l, operands[0], result), type);
    if (op == IR_REQUIRE && operands[0] == ir_bool(l->module, true))
        return place_of_value(IR_NONE, type);
    return place_of_value(lower_instruction(l, op, result, operands, expr->count), type);
}

static void add_item(Lowering *l, Assembler *a, IrAssemblyItemKind kind, uint32_t number, const Name *name)
{
    VEC_PUSH(l->arena, &a->items, (IrAssemblyItem){kind, number, name, l->builder.loc});
}

static void add_operand(Lowering *l, Assembler *a, IrRef operand)
{
    add_item(l, a, IR_ASSEMBLY_OPERAND, a->operands.count, NULL);
    VEC_PUSH(l->arena, &a->operands, operand);
}

static void add_literal(Lowering *l, Assembler *a, IrRef value)
{
    const IrInst *inst = ir_inst(l->module, value);
    if (inst->op == IR_STRING) {
        add_item(l, a, IR_ASSEMBLY_STRING, 0, inst->name);
        return;
    }
    if (inst->op != IR_CONSTANT)
        lower_fail(l, 0, CODE_NOT_CONSTANT, "a literal operand of inline SPIR-V must be a constant");
    add_item(l, a, IR_ASSEMBLY_NUMBER, (uint32_t)inst->bits, NULL);
    if (scalar_bits(inst->type->scalar) == 64)
        add_item(l, a, IR_ASSEMBLY_NUMBER, (uint32_t)(inst->bits >> 32), NULL);
}

static IrRef finish(Lowering *l, const Assembler *a, const Type *type)
{
    IrAssembly *assembly = ARENA_NEW(l->arena, IrAssembly);
    *assembly = (IrAssembly){a->items.items, a->items.count};
    IrRef result =
        ir_build(&l->builder, IR_ASSEMBLY, lower_type(l, type), a->operands.items, a->operands.count);
    ir_inst(l->module, result)->assembly = assembly;
    return result;
}

static void add_word(Lowering *l, Assembler *a, const Name *word)
{
    if (name_is(word, "result"))
        add_item(l, a, IR_ASSEMBLY_RESULT, 0, NULL);
    else if (name_is(word, "glsl450"))
        add_item(l, a, IR_ASSEMBLY_SET, 0, name_of(l->compile->names, "GLSL.std.450"));
    else if (name_is(word, "debugPrintf"))
        add_item(l, a, IR_ASSEMBLY_SET, 0, name_of(l->compile->names, "NonSemantic.DebugPrintf"));
    else
        add_item(l, a, IR_ASSEMBLY_WORD, 0, word);
}

// The source wants a variable to load from, and the IR gives only the value.
static IrRef builtin_variable(Lowering *l, const AssemblyItem *item)
{
    const Name *name = item->syntax->name;
    const SpirvEntry *builtin = spirv_find_name(SPIRV_KIND_BuiltIn, name->text, name->length);
    if (!builtin)
        lower_fail(l, 0, CODE_BAD_INLINE_SPIRV, "SPIR-V has no built-in variable '%s'", name->text);
    const IrType *type = lower_type(l, lower_concrete(l, item->type));
    IrRef local = ir_local(&l->builder, type, NULL);
    ir_store(&l->builder, local, IR_BUILD(&l->builder, IR_BUILTIN, type, ir_uint(l->module, builtin->value)));
    return local;
}

static void add_source_item(Lowering *l, Assembler *a, const AssemblyItem *item)
{
    const Node *syntax = item->syntax;
    switch (syntax->item) {
    case ASSEMBLY_OPCODE: add_item(l, a, IR_ASSEMBLY_OPCODE, (uint32_t)syntax->integer, syntax->name); break;
    case ASSEMBLY_NUMBER: add_item(l, a, IR_ASSEMBLY_NUMBER, (uint32_t)syntax->integer, NULL); break;
    case ASSEMBLY_WORD: add_word(l, a, syntax->name); break;
    case ASSEMBLY_OR: add_item(l, a, IR_ASSEMBLY_OR, 0, NULL); break;
    case ASSEMBLY_STRING: add_item(l, a, IR_ASSEMBLY_STRING, 0, syntax->name); break;
    case ASSEMBLY_ID: add_item(l, a, IR_ASSEMBLY_ID, 0, syntax->name); break;
    case ASSEMBLY_VALUE: add_operand(l, a, lower_operand(l, item->value)); break;
    case ASSEMBLY_IMMEDIATE: add_literal(l, a, lower_operand(l, item->value)); break;
    case ASSEMBLY_PLACE: add_operand(l, a, lower_place_operand(l, item->value)); break;
    case ASSEMBLY_TYPE:
        add_operand(l, a, ir_type_operand(l->module, lower_type(l, lower_concrete(l, item->type))));
        break;
    case ASSEMBLY_BUILTIN: add_operand(l, a, builtin_variable(l, item)); break;
    }
}

IrRef lower_assembly(Lowering *l, const Expr *expr)
{
    Assembler a = {0};
    Loc loc = l->builder.loc;
    VEC_EACH (item, &expr->assembly) {
        if (!l->frame->in_prelude)
            l->builder.loc = item->syntax->loc;
        add_source_item(l, &a, item);
    }
    l->builder.loc = loc;
    return finish(l, &a, lower_concrete(l, expr->type));
}

static void add_requirements(Lowering *l, Assembler *a, const Annotation *annotations)
{
    for (const Annotation *each = annotations; each; each = each->next) {
        if (each->count && name_is(each->name, "vk::ext_capability")) {
            add_item(l, a, IR_ASSEMBLY_OPCODE, SpvOpCapability, NULL);
            add_item(l, a, IR_ASSEMBLY_NUMBER, (uint32_t)each->values[0].integer, NULL);
        } else if (each->count && name_is(each->name, "vk::ext_extension")) {
            add_item(l, a, IR_ASSEMBLY_OPCODE, SpvOpExtension, NULL);
            add_item(l, a, IR_ASSEMBLY_STRING, 0, each->values[0].text);
        }
    }
}

static void add_argument(Lowering *l, Assembler *a, Ref function, const Parameter *parameter,
                         const Expr *operand)
{
    const Annotation *annotations =
        parameter->decl ? check_annotations(l->checker, (Ref){parameter->decl, function.arguments, 0}) : NULL;
    if (annotation_find(annotations, "vk::ext_literal"))
        add_literal(l, a, lower_operand(l, operand));
    else if (annotation_find(annotations, "vk::ext_reference"))
        add_operand(l, a, lower_place_operand(l, operand));
    else
        add_operand(l, a, lower_operand(l, operand));
}

IrRef lower_extended_instruction(Lowering *l, const Expr *call, Ref function, const Annotation *instruction)
{
    const Signature *signature = check_signature(l->checker, function);
    uint32_t opcode = (uint32_t)instruction->values[0].integer;
    const Name *set = instruction->count > 1 ? instruction->values[1].text : NULL;
    if (set && set->length == 0)
        set = NULL;

    Assembler a = {0};
    add_requirements(l, &a, check_annotations(l->checker, function));
    add_item(l, &a, IR_ASSEMBLY_OPCODE, set ? SpvOpExtInst : opcode, NULL);
    if (set || signature->result->kind != TYPE_VOID) {
        add_operand(l, &a, ir_type_operand(l->module, lower_type(l, signature->result)));
        add_item(l, &a, IR_ASSEMBLY_RESULT, 0, NULL);
    }
    if (set) {
        add_item(l, &a, IR_ASSEMBLY_SET, 0, set);
        add_item(l, &a, IR_ASSEMBLY_NUMBER, opcode, NULL);
    }
    for (uint32_t i = 0; i < signature->count; i++)
        add_argument(l, &a, function, &signature->parameters[i], call->operands[i]);
    return finish(l, &a, signature->result);
}
