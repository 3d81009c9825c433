// The verifier. It walks each function in order, and keeps the set of values that are in scope.

#include "core/ir/verify.h"

#include "core/ir/builder.h"
#include "core/ir/text.h"

typedef struct Verifier {
    IrModule *module;
    const char *after;
    const IrFunction *function;
    IrTable visible;    // values in scope, constructs that are open, and listed globals and functions
    IrTable open_block; // of each open construct, counted from 1
    IrRef current;
} Verifier;

static void require(Verifier *v, bool condition, const char *problem)
{
    if (condition)
        return;
    Text text = {.arena = v->module->arena};
    ir_print_line(&text, v->module, v->current);
    report_internal(v->module->compile, ir_inst(v->module, v->current)->loc, "after %s, in '%s': %s: %s",
                    v->after, v->function->name ? v->function->name->text : "", problem, text_string(&text));
}

static const IrType *operand_type(Verifier *v, uint32_t index)
{
    IrRef operand = ir_operand(v->module, v->current, index);
    require(v, operand, "an operand is missing");
    return ir_type_of(v->module, operand);
}

static bool is_flat(const IrType *type)
{
    return type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR;
}

static bool is_integer(const IrType *type)
{
    return type->kind == IR_TYPE_SCALAR && scalar_is_integer(type->scalar);
}

// Matches operands from `index` on with a run of parameters or results. Returns the index after them.
static uint32_t check_arguments(Verifier *v, uint32_t index, IrRef receiver, IrOp op)
{
    for (; ir_op(v->module, receiver) == op; receiver = ir_inst(v->module, receiver)->next)
        require(v, operand_type(v, index++) == ir_type_of(v->module, receiver),
                "an argument has the wrong type");
    return index;
}

static void check_all_arguments(Verifier *v, uint32_t index, IrRef receiver, IrOp op)
{
    require(v, check_arguments(v, index, receiver, op) == ir_inst(v->module, v->current)->count,
            "too many arguments");
}

static IrRef first_of(Verifier *v, IrRef construct, uint32_t block)
{
    return ir_inst(v->module, ir_block(v->module, construct, block))->first;
}

static void check_leaving(Verifier *v, IrRef target)
{
    for (IrRef at = ir_owner(v->module, v->current); at && ir_op(v->module, at) != IR_FUNCTION;
         at = ir_owner(v->module, at)) {
        require(v, ir_op(v->module, at) != IR_LOOP || ir_table_get(&v->open_block, at) == 1,
                "only repeat may leave a continuing block");
        if (at == target)
            return;
    }
}

static void check_jump(Verifier *v, IrOp op)
{
    IrModule *module = v->module;
    IrRef target = ir_operand(module, v->current, 0);
    uint32_t open = ir_table_get(&v->open_block, target);
    require(v, open, "the target does not enclose the jump");
    bool direct = ir_owner(module, v->current) == target;
    if (op == IR_EXIT) {
        check_leaving(v, target);
        check_all_arguments(v, 1, ir_inst(module, target)->next, IR_RESULT);
    } else if (op == IR_FALLTHROUGH) {
        require(v, ir_op(module, target) == IR_SWITCH && direct && open < ir_block_count(module, target),
                "there is no case to fall into");
        check_all_arguments(v, 1, first_of(v, target, open), IR_PARAMETER);
    } else {
        require(v, ir_op(module, target) == IR_LOOP, "the target is not a loop");
        if (op == IR_CONTINUE)
            check_leaving(v, target);
        else
            require(v, direct && open == 2, "repeat must end the continuing block");
        check_all_arguments(v, 1, first_of(v, target, op == IR_CONTINUE), IR_PARAMETER);
    }
}

static void check_switch(Verifier *v, const IrInst *inst)
{
    require(v, is_integer(operand_type(v, 0)), "the selector is not an integer");
    uint32_t index = 1 + (uint32_t)inst->bits;
    uint32_t defaults = 0;
    for (uint32_t i = 0; i < inst->bits; i++) {
        const IrInst *block = ir_inst(v->module, ir_block(v->module, v->current, i));
        defaults += (block->flags & IR_FLAG_DEFAULT) != 0;
        for (uint32_t j = 0; j < block->count; j++)
            require(v, ir_op(v->module, block->operands[j]) == IR_CONSTANT,
                    "a case's value is not a constant");
        index = check_arguments(v, index, block->first, IR_PARAMETER);
    }
    require(v, index == inst->count, "too many arguments");
    require(v, defaults == 1 || (!defaults && ir_op(v->module, inst->next) != IR_RESULT),
            "a switch with results needs one default");
}

static const IrType *indexed_type(Verifier *v, const IrType *composite)
{
    require(v, is_integer(operand_type(v, 1)), "the index is not an integer");
    if (composite->kind != IR_TYPE_STRUCT) {
        require(v, composite->kind >= IR_TYPE_VECTOR && composite->kind <= IR_TYPE_ARRAY, "not a composite");
        return composite->element;
    }
    int64_t index;
    require(v,
            ir_as_integer(v->module, ir_operand(v->module, v->current, 1), &index) && index >= 0 &&
                index < composite->count,
            "no such field");
    return composite->fields[index].type;
}

static const IrType *content_type(Verifier *v)
{
    require(v, operand_type(v, 0)->kind == IR_TYPE_PLACE, "not a place");
    return operand_type(v, 0)->element;
}

static void check_construct(Verifier *v, const IrInst *inst)
{
    uint32_t members = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrType *type = operand_type(v, i);
        bool in_vector = inst->type->kind == IR_TYPE_VECTOR;
        require(v, members < inst->type->count, "too many members");
        require(v,
                in_vector ? is_flat(type) && type->scalar == inst->type->scalar
                          : type == ir_type_member(v->module, inst->type, i),
                "a member has the wrong type");
        members += in_vector ? ir_type_width(type) : 1;
    }
    require(v, members == inst->type->count, "the wrong number of members");
}

static void check_each(Verifier *v, const IrInst *inst)
{
    IrOp op = inst->op;
    const IrType *first = operand_type(v, 0);
    require(v, is_flat(inst->type), "the result is not a scalar or vector");
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrType *type = operand_type(v, i);
        bool is_count = op == IR_SHIFT_LEFT || op == IR_SHIFT_RIGHT || op == IR_LDEXP;
        require(v, is_flat(type) && ir_type_width(type) == ir_type_width(inst->type),
                "operands differ in shape");
        require(v, type == first || (is_count && scalar_is_integer(type->scalar)), "operands differ in type");
    }
    if ((op >= IR_EQUAL && op <= IR_GREATER_EQUAL) || op == IR_IS_NAN || op == IR_IS_INFINITE)
        require(v, inst->type->scalar == SCALAR_BOOL, "the result is not a bool");
    else if (op != IR_CONVERT && op != IR_FREXP_EXPONENT)
        require(v, inst->type == first, "the result has the wrong type");
}

static void check_select(Verifier *v, const IrInst *inst)
{
    const IrType *condition = operand_type(v, 0);
    require(v, is_flat(condition) && condition->scalar == SCALAR_BOOL, "the condition is not a bool");
    require(v, condition->kind == IR_TYPE_SCALAR || condition->count == ir_type_width(inst->type),
            "the condition has the wrong width");
    require(v, operand_type(v, 1) == inst->type && operand_type(v, 2) == inst->type,
            "the choices differ in type");
}

static void check_call(Verifier *v, const IrInst *inst)
{
    const IrInst *callee = ir_inst(v->module, ir_operand(v->module, v->current, 0));
    require(v, callee->op == IR_FUNCTION, "not a function");
    require(v, inst->type == callee->function->result, "the result has the wrong type");
    check_all_arguments(v, 1, ir_inst(v->module, callee->function->body)->first, IR_PARAMETER);
}

static bool types_agree(Verifier *v, const IrInst *inst)
{
    switch (inst->op) {
    case IR_IF: return operand_type(v, 0) == ir_type_scalar(v->module, SCALAR_BOOL);
    case IR_LOCAL: return inst->type->kind == IR_TYPE_PLACE;
    case IR_LOAD: return inst->type == content_type(v);
    case IR_STORE: return operand_type(v, 1) == content_type(v);
    case IR_ACCESS: return inst->type == ir_type_place(v->module, indexed_type(v, content_type(v)));
    case IR_EXTRACT: return inst->type == indexed_type(v, operand_type(v, 0));
    case IR_INSERT:
        return inst->type == operand_type(v, 0) && operand_type(v, 2) == indexed_type(v, inst->type);
    case IR_SHUFFLE:
        return inst->type->kind == IR_TYPE_VECTOR && operand_type(v, 0)->kind == IR_TYPE_VECTOR &&
               operand_type(v, 0)->element == operand_type(v, 1)->element;
    case IR_DOT: return operand_type(v, 0) == operand_type(v, 1) && inst->type == operand_type(v, 0)->element;
    case IR_RETURN:
        check_leaving(v, IR_NONE);
        return ir_type_of(v->module, ir_operand(v->module, v->current, 0)) == v->function->result;
    default: return true;
    }
}

static void check_operands(Verifier *v, const IrInst *inst)
{
    bool is_jump = inst->op >= IR_EXIT && inst->op <= IR_FALLTHROUGH;
    for (uint32_t i = is_jump; i < inst->count; i++) {
        IrRef operand = ir_operand(v->module, v->current, i);
        IrOp op = ir_op(v->module, operand);
        if (op == IR_BLOCK)
            require(v, ir_inst(v->module, operand)->parent == v->current,
                    "a block belongs to another construct");
        else if (op == IR_GLOBAL || op == IR_FUNCTION || (operand && !(ir_op_traits(op) & IR_TRAIT_MODULE)))
            require(v, ir_table_get(&v->visible, operand), "an operand is out of scope");
    }
}

static void check_instruction(Verifier *v, const IrInst *inst)
{
    IrOp previous = ir_op(v->module, inst->previous);
    uint32_t traits = ir_op_traits(inst->op);
    require(v, !(traits & IR_TRAIT_MODULE) && inst->op != IR_BLOCK, "this cannot stand in a block");
    require(v, !inst->next || !(traits & IR_TRAIT_TERMINATOR), "code follows a terminator");
    check_operands(v, inst);
    require(v, types_agree(v, inst), "the types do not agree");
    if (traits & IR_TRAIT_EACH)
        check_each(v, inst);
    switch (inst->op) {
    case IR_PARAMETER:
        require(v, !inst->previous || previous == IR_PARAMETER, "a parameter comes late");
        break;
    case IR_RESULT:
        require(v, previous == IR_RESULT || ir_op_traits(previous) & IR_TRAIT_CONSTRUCT,
                "a result follows no construct");
        break;
    case IR_LOOP: check_all_arguments(v, 2, first_of(v, v->current, 0), IR_PARAMETER); break;
    case IR_SWITCH: check_switch(v, inst); break;
    case IR_EXIT:
    case IR_CONTINUE:
    case IR_REPEAT:
    case IR_FALLTHROUGH: check_jump(v, inst->op); break;
    case IR_CALL: check_call(v, inst); break;
    case IR_CONSTRUCT: check_construct(v, inst); break;
    case IR_SELECT: check_select(v, inst); break;
    default: break;
    }
}

static void show_parameters(Verifier *v, IrRef block, bool visible)
{
    for (IrRef at = ir_inst(v->module, block)->first; ir_op(v->module, at) == IR_PARAMETER;
         at = ir_inst(v->module, at)->next)
        ir_table_set(&v->visible, at, visible);
}

static void check_block(Verifier *v, IrRef block);

static void check_blocks(Verifier *v, IrRef construct)
{
    for (uint32_t i = 0; i < ir_block_count(v->module, construct); i++) {
        bool continuing = ir_op(v->module, construct) == IR_LOOP && i == 1;
        ir_table_set(&v->open_block, construct, i + 1);
        if (continuing)
            show_parameters(v, ir_block(v->module, construct, 0), true);
        check_block(v, ir_block(v->module, construct, i));
        if (continuing)
            show_parameters(v, ir_block(v->module, construct, 0), false);
    }
    ir_table_set(&v->open_block, construct, 0);
}

static void check_block(Verifier *v, IrRef block)
{
    IrModule *module = v->module;
    IrRef previous = IR_NONE;
    IR_EACH (each, module, block) {
        const IrInst *inst = ir_inst(module, each);
        v->current = each;
        require(v, inst->parent == block && inst->previous == previous, "the links are broken");
        check_instruction(v, inst);
        if (ir_op_traits(inst->op) & IR_TRAIT_CONSTRUCT)
            check_blocks(v, each);
        else
            ir_table_set(&v->visible, each, true);
        previous = each;
    }
    v->current = previous ? previous : ir_inst(module, block)->parent;
    require(v, ir_inst(module, block)->last == previous && ir_block_is_ended(module, block),
            "a block has no terminator");
    IR_EACH (each, module, block)
        ir_table_set(&v->visible, each, false);
}

void ir_verify(IrModule *module, const char *after)
{
    Verifier v = {
        .module = module, .after = after, .visible = {.module = module}, .open_block = {.module = module}};
    VEC_EACH (global, &module->globals)
        ir_table_set(&v.visible, *global, true);
    VEC_EACH (function, &module->functions)
        ir_table_set(&v.visible, *function, true);
    VEC_EACH (function, &module->functions) {
        v.function = ir_inst(module, *function)->function;
        if (!v.function->derivative_of)
            check_block(&v, v.function->body);
    }
    ir_table_release(&v.visible);
    ir_table_release(&v.open_block);
}
