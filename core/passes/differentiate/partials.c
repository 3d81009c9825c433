// The derivatives of arithmetic. One function serves both modes, since most Jacobians here are
// diagonal or symmetric, and so are their own transposes.

#include "core/ir/real.h"
#include "core/passes/differentiate/differentiate.h"

#include <string.h>

typedef struct Partials {
    uint16_t op;
    char by[3][16];
} Partials;

static const Partials rows[] = {
#define PARTIALS(op, x, y, z) {IR_##op, {x, y, z}},
#include "core/passes/differentiate/partials.def"
#undef PARTIALS
};

static const Partials *find_row(IrOp op)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].op == op)
            return &rows[i];
    return NULL;
}

bool partials_know(IrOp op)
{
    return find_row(op) || op == IR_CONVERT || op == IR_LDEXP || (op >= IR_DOT && op <= IR_NORMALIZE) ||
           op == IR_MATRIX_MULTIPLY || op == IR_TRANSPOSE;
}

static IrRef formula_leaf(IrModule *module, const Operation *operation, char symbol)
{
    const IrType *type = ir_type_of(module, operation->result);
    switch (symbol) {
    case 'x':
    case 'y':
    case 'z': return operation->operands[symbol - 'x'];
    case 'r': return operation->result;
    case 'e': return ir_number(module, type, 1e-7);
    case 'l': return ir_number(module, type, REAL_LN2);
    case 'd': return ir_number(module, type, REAL_PI / 180);
    default: return ir_number(module, type, symbol - '0');
    }
}

static IrRef build_formula(IrBuilder *b, const Operation *operation, const char *formula)
{
    enum { BINARY_COUNT = 7 };
    static const char symbols[] = "+-*/<MP~QLSCHKGT";
    static const uint16_t ops[] = {IR_ADD,  IR_SUBTRACT, IR_MULTIPLY, IR_DIVIDE, IR_LESS, IR_MAX,
                                   IR_POW,  IR_NEGATE,   IR_SQRT,     IR_LOG,    IR_SIN,  IR_COS,
                                   IR_SINH, IR_COSH,     IR_SIGN,     IR_TRUNC};
    Scalar scalar = ir_type_of(b->module, operation->result)->scalar;
    IrRef stack[16] = {0};
    uint32_t top = 0;
    for (; *formula; formula++) {
        const char *symbol = strchr(symbols, *formula);
        if (!symbol) {
            stack[++top] = formula_leaf(b->module, operation, *formula);
        } else if (symbol - symbols >= BINARY_COUNT) {
            stack[top] = ir_unary(b, ops[symbol - symbols], stack[top]);
        } else if (top--) {
            stack[top] =
                ir_convert(b, ir_binary(b, ops[symbol - symbols], stack[top], stack[top + 1]), scalar);
        }
    }
    return stack[top];
}

static IrRef scale(IrBuilder *b, IrOp op, IrRef vector, IrRef scalar)
{
    return ir_binary(b, op, vector, ir_splat(b, scalar, ir_type_width(ir_type_of(b->module, vector))));
}

// For a function from a vector to a scalar.
static IrRef apply_gradient(IrBuilder *b, IrRef gradient, IrRef seed, IrDerivative mode)
{
    return mode == IR_DERIVATIVE_FORWARD ? ir_binary(b, IR_DOT, gradient, seed)
                                         : scale(b, IR_MULTIPLY, gradient, seed);
}

// The gradient of a length, taken as zero at the origin.
static IrRef direction(IrBuilder *b, IrRef vector, IrRef length)
{
    const IrType *type = ir_type_of(b->module, length);
    IrRef is_zero = ir_binary(b, IR_EQUAL, length, ir_zero(b->module, type));
    return scale(b, IR_DIVIDE, vector, ir_select(b, is_zero, ir_number(b->module, type, 1), length));
}

static IrRef outer_product(IrBuilder *b, const IrType *type, IrRef column, IrRef row)
{
    IrRef products[4];
    for (uint32_t i = 0; i < type->count; i++)
        products[i] = scale(b, IR_MULTIPLY, row, ir_extract(b, column, i));
    return ir_build(b, IR_CONSTRUCT, type, products, type->count);
}

static IrRef transpose_product(IrBuilder *b, const Operation *operation, uint32_t operand, IrRef seed)
{
    const IrType *type = ir_type_of(b->module, operation->operands[operand]);
    IrRef other = operation->operands[!operand];
    if (ir_type_of(b->module, other)->kind == IR_TYPE_VECTOR)
        return operand ? outer_product(b, type, other, seed) : outer_product(b, type, seed, other);
    if (type->kind == IR_TYPE_VECTOR)
        return operand ? ir_binary(b, IR_MATRIX_MULTIPLY, seed, other)
                       : ir_binary(b, IR_MATRIX_MULTIPLY, other, seed);
    other = ir_unary(b, IR_TRANSPOSE, other);
    return operand ? ir_binary(b, IR_MATRIX_MULTIPLY, other, seed)
                   : ir_binary(b, IR_MATRIX_MULTIPLY, seed, other);
}

static IrRef apply_normalize(IrBuilder *b, const Operation *operation, IrRef seed)
{
    IrRef along = scale(b, IR_MULTIPLY, operation->result, ir_binary(b, IR_DOT, operation->result, seed));
    return scale(b, IR_DIVIDE, ir_binary(b, IR_SUBTRACT, seed, along),
                 ir_unary(b, IR_LENGTH, operation->operands[0]));
}

IrRef partials_apply(IrBuilder *b, const Operation *operation, uint32_t operand, IrRef seed,
                     IrDerivative mode)
{
    bool forward = mode == IR_DERIVATIVE_FORWARD;
    IrRef self = operation->operands[operand];
    IrRef other = operation->operands[!operand];
    IrOp op = operation->op;
    switch (op) {
    case IR_CONVERT:
        return ir_convert(b, seed, ir_type_of(b->module, forward ? operation->result : self)->scalar);
    case IR_LDEXP: return ir_binary(b, IR_LDEXP, seed, other);
    case IR_TRANSPOSE: return ir_unary(b, IR_TRANSPOSE, seed);
    case IR_DOT: return apply_gradient(b, other, seed, mode);
    case IR_LENGTH: return apply_gradient(b, direction(b, self, operation->result), seed, mode);
    case IR_DISTANCE:
        return apply_gradient(b, direction(b, ir_binary(b, IR_SUBTRACT, self, other), operation->result),
                              seed, mode);
    case IR_NORMALIZE: return apply_normalize(b, operation, seed);
    case IR_CROSS:
        return forward == (operand == 0) ? ir_binary(b, op, seed, other) : ir_binary(b, op, other, seed);
    case IR_MATRIX_MULTIPLY:
        if (!forward)
            return transpose_product(b, operation, operand, seed);
        return operand ? ir_binary(b, op, other, seed) : ir_binary(b, op, seed, other);
    default: return ir_binary(b, IR_MULTIPLY, seed, build_formula(b, operation, find_row(op)->by[operand]));
    }
}

static IrRef expand_smoothstep(IrBuilder *b, const IrRef *operands)
{
    Operation operation = {.operands = {operands[0], operands[1], operands[2]}, .result = operands[0]};
    operation.result = ir_unary(b, IR_SATURATE, build_formula(b, &operation, "zx-yx-/"));
    return build_formula(b, &operation, "rr*32r*-*");
}

static IrRef expand_reflect(IrBuilder *b, IrRef incident, IrRef normal)
{
    IrRef cosine = ir_binary(b, IR_DOT, normal, incident);
    return ir_binary(b, IR_SUBTRACT, incident,
                     scale(b, IR_MULTIPLY, normal, ir_binary(b, IR_ADD, cosine, cosine)));
}

static IrRef expand_refract(IrBuilder *b, IrRef incident, IrRef normal, IrRef ratio)
{
    Operation scalars = {.operands = {ir_binary(b, IR_DOT, normal, incident), ratio}, .result = ratio};
    scalars.result = build_formula(b, &scalars, "1yy*1xx*-*-");
    IrRef along_normal = scale(b, IR_MULTIPLY, normal, build_formula(b, &scalars, "yx*r0MQ+"));
    IrRef refracted = ir_binary(b, IR_SUBTRACT, scale(b, IR_MULTIPLY, incident, ratio), along_normal);
    return scale(b, IR_MULTIPLY, refracted, build_formula(b, &scalars, "1r0<-"));
}

static IrRef expand_face_forward(IrBuilder *b, const IrRef *operands)
{
    IrRef cosine = ir_binary(b, IR_DOT, operands[2], operands[1]);
    Operation scalars = {.operands = {cosine}, .result = cosine};
    return scale(b, IR_MULTIPLY, operands[0], build_formula(b, &scalars, "x0<2*1-"));
}

// By cofactors, over the rows from `row` on and the columns in the mask.
static IrRef expand_determinant(IrBuilder *b, IrRef matrix, uint32_t row, uint32_t columns)
{
    IrRef total = IR_NONE;
    uint32_t terms = 0;
    for (uint32_t column = 0; columns >> column; column++) {
        if (!(columns >> column & 1))
            continue;
        uint32_t others = columns & ~(1U << column);
        IrRef term = ir_extract(b, ir_extract(b, matrix, row), column);
        if (others)
            term = ir_binary(b, IR_MULTIPLY, term, expand_determinant(b, matrix, row + 1, others));
        total = total ? ir_binary(b, terms % 2 ? IR_SUBTRACT : IR_ADD, total, term) : term;
        terms++;
    }
    return total;
}

static IrRef expansion(IrBuilder *b, IrOp op, const IrRef *operands)
{
    switch (op) {
    case IR_SMOOTHSTEP: return expand_smoothstep(b, operands);
    case IR_REFLECT: return expand_reflect(b, operands[0], operands[1]);
    case IR_REFRACT: return expand_refract(b, operands[0], operands[1], operands[2]);
    case IR_FACE_FORWARD: return expand_face_forward(b, operands);
    case IR_DETERMINANT:
        return expand_determinant(b, operands[0], 0, (1U << ir_type_of(b->module, operands[0])->count) - 1);
    default: return IR_NONE;
    }
}

static void expand(void *context, IrRef ref)
{
    IrBuilder b = {.module = context};
    ir_insert_before(&b, ref);
    IrRef value = expansion(&b, ir_op(b.module, ref), ir_operands(b.module, ref));
    if (value)
        ir_replace(b.module, ref, value);
}

void partials_expand(IrModule *module, IrRef function)
{
    ir_walk(module, ir_body(module, function), expand, module);
}
