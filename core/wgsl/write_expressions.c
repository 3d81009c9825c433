// Prints expressions, with the parentheses that WGSL's grammar demands: it gives most pairs of operators no
// precedence at all.

#include "core/wgsl/writer.h"

typedef enum Level {
    LEVEL_PRIMARY,
    LEVEL_UNARY,
    LEVEL_PRODUCT,
    LEVEL_SUM,
    LEVEL_COMPARISON,
    LEVEL_SHIFT,
    LEVEL_AND,
    LEVEL_OR,
    LEVEL_BIT_AND,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
} Level;

// An operator, or with LEVEL_PRIMARY a function.
typedef struct Spelling {
    char text[19];
    uint8_t level;
} Spelling;

static const Spelling SPELLINGS[IR_OP_COUNT] = {
#define SPELL(op, text, level) [IR_##op] = {text, LEVEL_##level},
#include "core/wgsl/spellings.def"
#undef SPELL
};

static const Spelling LOGICAL_SPELLINGS[] = {{"!", LEVEL_UNARY}, {"&&", LEVEL_AND}, {"||", LEVEL_OR}};

static IrOp op_of(const IrInst *inst)
{
    return (IrOp)(inst->op == IR_SPECIALIZED ? inst->bits : inst->op);
}

static const Spelling *spelling_of(const IrInst *inst)
{
    IrOp op = op_of(inst);
    bool is_logical = op >= IR_NOT && op <= IR_OR && inst->type->scalar == SCALAR_BOOL &&
                      (op == IR_NOT || inst->type->kind == IR_TYPE_SCALAR);
    return is_logical ? &LOGICAL_SPELLINGS[op - IR_NOT] : &SPELLINGS[op];
}

static bool is_nested(const Writer *writer, IrRef ref)
{
    IrOp op = ir_op(writer->module, ref);
    return op == IR_COMPOSITE || op == IR_SPECIALIZED ||
           (writer_role(writer, ref) == ROLE_NESTED && op != IR_PARAMETER);
}

static bool is_pointer(const IrInst *inst)
{
    return inst->op == IR_PARAMETER && inst->type->kind == IR_TYPE_PLACE;
}

static Level level_of(const Writer *writer, IrRef ref)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    if (inst->op == IR_CONSTANT)
        return inst->bits >> (scalar_bits(inst->type->scalar) - 1) && inst->type->scalar != SCALAR_U32
                   ? LEVEL_UNARY
                   : LEVEL_PRIMARY;
    if (!is_nested(writer, ref))
        return is_pointer(inst) ? LEVEL_UNARY : LEVEL_PRIMARY;
    return inst->op == IR_LOAD ? level_of(writer, ir_operand(writer->module, ref, 0))
                               : spelling_of(inst)->level;
}

static bool needs_parentheses(Level outer, Level inner, bool is_left)
{
    if (outer <= LEVEL_UNARY || inner <= LEVEL_UNARY)
        return outer <= LEVEL_UNARY && inner != LEVEL_PRIMARY;
    if (inner == outer)
        return !is_left || outer == LEVEL_COMPARISON || outer == LEVEL_SHIFT;
    if (outer == LEVEL_AND || outer == LEVEL_OR)
        return inner > LEVEL_COMPARISON;
    return outer > LEVEL_COMPARISON || inner > outer;
}

static void write_enclosed(Writer *writer, IrRef ref, bool is_enclosed)
{
    write_text(writer, is_enclosed ? "(" : "");
    write_value(writer, ref);
    write_text(writer, is_enclosed ? ")" : "");
}

static void write_operand(Writer *writer, IrRef ref, Level outer, bool is_left)
{
    write_enclosed(writer, ref, needs_parentheses(outer, level_of(writer, ref), is_left));
}

static void write_argument(Writer *writer, IrRef ref, bool is_last)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    if (is_pointer(inst)) {
        write_name(writer, ref);
    } else if (inst->type->kind == IR_TYPE_PLACE) {
        write_text(writer, "&");
        write_value(writer, ref);
    } else if (is_last) {
        write_value(writer, ref);
    } else { // `f(a < b, c > d)` would read as a template
        Level level = level_of(writer, ref);
        write_enclosed(writer, ref,
                       level == LEVEL_AND || level == LEVEL_OR ||
                           (level == LEVEL_COMPARISON && op_of(inst) == IR_LESS));
    }
}

static void write_arguments(Writer *writer, const IrRef *arguments, uint32_t count)
{
    write_text(writer, "(");
    for (uint32_t i = 0; i < count; i++) {
        write_text(writer, i ? ", " : "");
        write_argument(writer, arguments[i], i + 1 == count);
    }
    write_text(writer, ")");
}

static void write_binary(Writer *writer, const Spelling *spelling, IrRef left, IrRef right)
{
    write_operand(writer, left, spelling->level, true);
    write_text(writer, " ");
    write_text(writer, spelling->text);
    write_text(writer, " ");
    write_operand(writer, right, spelling->level, false);
}

static void write_member(Writer *writer, IrRef whole, IrRef index)
{
    const IrType *type = ir_type_of(writer->module, whole);
    type = type->kind == IR_TYPE_PLACE ? type->element : type;
    write_operand(writer, whole, LEVEL_PRIMARY, true);
    int64_t position;
    bool is_known = ir_as_integer(writer->module, index, &position);
    if (type->kind == IR_TYPE_STRUCT) {
        write_text(writer, ".");
        write_member_name(writer, type, (uint32_t)position);
    } else if (type->kind == IR_TYPE_VECTOR && is_known) {
        text_append(&writer->text, (char[]){'.', "xyzw"[position]}, 2);
    } else {
        write_text(writer, "[");
        if (is_known)
            text_add_unsigned(&writer->text, (uint64_t)position);
        else
            write_value(writer, index);
        write_text(writer, "]");
    }
}

static void write_swizzle(Writer *writer, const IrInst *inst)
{
    write_operand(writer, inst->operands[0], LEVEL_PRIMARY, true);
    write_text(writer, ".");
    for (uint32_t i = 0; i < inst->type->count; i++)
        text_add_char(&writer->text, "xyzw"[inst->bits >> 8 * i & 3]);
}

// Between i32 and u32 a conversion keeps the bits.
static void write_bitcast(Writer *writer, const IrInst *inst)
{
    bool converts = scalar_is_integer(inst->type->scalar) &&
                    scalar_is_integer(ir_type_of(writer->module, inst->operands[0])->scalar);
    write_text(writer, converts ? "" : "bitcast<");
    write_type(writer, inst->type);
    write_text(writer, converts ? "" : ">");
    write_arguments(writer, inst->operands, 1);
}

static void write_spelled(Writer *writer, const IrInst *inst)
{
    const Spelling *spelling = spelling_of(inst);
    if (!*spelling->text)
        report_internal(writer->module->compile, inst->loc, "'%s' reached the WGSL writer",
                        ir_op_name(op_of(inst)));
    if (spelling->level > LEVEL_UNARY) {
        bool is_swapped = inst->op == IR_MATRIX_MULTIPLY; // an HLSL row is a WGSL column
        write_binary(writer, spelling, inst->operands[is_swapped], inst->operands[!is_swapped]);
        return;
    }
    write_text(writer, spelling->text);
    if (spelling->level == LEVEL_UNARY)
        write_operand(writer, inst->operands[0], LEVEL_UNARY, true);
    else
        write_arguments(writer, inst->operands, inst->count);
    write_text(writer, inst->op == IR_FREXP_FRACTION   ? ".fract"
                       : inst->op == IR_FREXP_EXPONENT ? ".exp"
                                                       : "");
}

void write_definition(Writer *writer, IrRef ref)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    const IrRef *operands = ir_operands(writer->module, ref);
    switch (op_of(inst)) {
    case IR_LOAD:
    case IR_DETACH: write_value(writer, operands[0]); break;
    case IR_ACCESS:
    case IR_EXTRACT: write_member(writer, operands[0], operands[1]); break;
    case IR_SHUFFLE: write_swizzle(writer, inst); break;
    case IR_BITCAST: write_bitcast(writer, inst); break;
    case IR_COMPOSITE:
    case IR_CONSTRUCT:
    case IR_CONVERT:
        write_type(writer, inst->type);
        write_arguments(writer, operands, wgsl_is_splat(writer->module, ref) ? 1 : inst->count);
        break;
    case IR_SELECT:
        write_text(writer, "select");
        write_arguments(writer, (IrRef[]){operands[2], operands[1], operands[0]}, 3);
        break;
    case IR_CALL:
        write_name(writer, operands[0]);
        write_arguments(writer, operands + 1, inst->count - 1);
        break;
    case IR_NATIVE:
        write_text(writer, inst->name->text);
        write_arguments(writer, operands, inst->count);
        break;
    default: write_spelled(writer, inst); break;
    }
}

void write_value(Writer *writer, IrRef ref)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    if (inst->op == IR_CONSTANT || inst->op == IR_ZERO || inst->op == IR_UNDEFINED) {
        write_constant(writer, ref);
    } else if (is_nested(writer, ref)) {
        write_definition(writer, ref);
    } else {
        write_text(writer, is_pointer(inst) ? "*" : "");
        write_name(writer, ref);
    }
}

void write_negated(Writer *writer, IrRef condition)
{
    static const uint8_t opposites[] = {IR_NOT_EQUAL, IR_EQUAL,      IR_GREATER_EQUAL,
                                        IR_GREATER,   IR_LESS_EQUAL, IR_LESS};
    IrModule *module = writer->module;
    IrOp op = is_nested(writer, condition) ? ir_op(module, condition) : IR_INVALID;
    IrRef left = ir_operand(module, condition, 0);
    if (op == IR_NOT) {
        write_value(writer, left);
    } else if (op >= IR_EQUAL && op <= IR_GREATER_EQUAL &&
               !scalar_is_float(ir_type_of(module, left)->scalar)) {
        write_binary(writer, &SPELLINGS[opposites[op - IR_EQUAL]], left, ir_operand(module, condition, 1));
    } else {
        write_text(writer, "!");
        write_operand(writer, condition, LEVEL_UNARY, true);
    }
}

// Whether a value is `place OP something`.
static bool updates(const Writer *writer, IrRef value, IrRef place)
{
    IrOp op = ir_op(writer->module, value);
    if (!is_nested(writer, value) || op < IR_ADD || op > IR_REMAINDER)
        return false;
    IrRef left = ir_operand(writer->module, value, 0);
    return is_nested(writer, left) && ir_op(writer->module, left) == IR_LOAD &&
           ir_operand(writer->module, left, 0) == place;
}

void write_assignment(Writer *writer, IrRef store)
{
    IrRef place = ir_operand(writer->module, store, 0);
    IrRef value = ir_operand(writer->module, store, 1);
    write_value(writer, place);
    write_text(writer, " ");
    if (updates(writer, value, place)) {
        write_text(writer, SPELLINGS[ir_op(writer->module, value)].text);
        value = ir_operand(writer->module, value, 1);
    }
    write_text(writer, "= ");
    write_value(writer, value);
}
