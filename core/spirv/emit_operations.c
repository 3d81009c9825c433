// Writes the instructions that compute: arithmetic, conversions, composites and wave operations.

#include "core/spirv/emitter.h"

enum { IS_GLSL = 0x8000 };

static const uint16_t forms[IR_OP_COUNT][4] = {
#define OP(name) SpvOp##name
#define WAVE(name) SpvOpGroupNonUniform##name
#define GLSL(name) (IS_GLSL | GLSLstd450##name)
#define FORMS(op, floats, signed_integers, unsigned_integers, bools)                                         \
    [IR_##op] = {floats, signed_integers, unsigned_integers, bools},
#define SAME(op, instruction) [IR_##op] = {instruction, instruction, instruction, instruction},
#include "core/spirv/operations.def"
};

uint32_t emit_form(Emitter *e, IrOp op, Scalar scalar)
{
    uint32_t form = forms[op][scalar_is_float(scalar)    ? 0
                              : scalar_is_signed(scalar) ? 1
                              : scalar != SCALAR_BOOL    ? 2
                                                         : 3];
    if (!form)
        report_fatal(e->compile, e->loc, CODE_UNSUPPORTED, "SPIR-V has no '%s' operation for this type",
                     ir_op_name(op));
    return form;
}

static const IrType *operand_type(const Emitter *e, IrRef ref, uint32_t index)
{
    return ir_type_of(e->module, ir_operand(e->module, ref, index));
}

// Writes an operation, as a specialization constant if `ref` is one.
static SpirvId compute(Emitter *e, IrRef ref, SpvOp op, const uint32_t *words, uint32_t count)
{
    SpirvId type = emit_type(e, ir_type_of(e->module, ref));
    if (ir_op(e->module, ref) != IR_SPECIALIZED)
        return spirv_op(e->b, op, type, words, count);
    if (op == SpvOpCompositeConstruct)
        return spirv_constant(e->b, SpvOpSpecConstantComposite, type, words, count);
    WordVec operands = {0};
    VEC_PUSH(e->arena, &operands, op);
    spirv_add(e->b, &operands, words, count);
    return spirv_constant(e->b, SpvOpSpecConstantOp, type, operands.items, operands.count);
}

SpirvId emit_glsl(Emitter *e, uint32_t op, SpirvId type, const uint32_t *words, uint32_t count)
{
    if (!e->glsl)
        e->glsl = spirv_import(e->b, "GLSL.std.450");
    return spirv_extended_op(e->b, e->glsl, op, type, words, count);
}

static SpvOp numeric_conversion(Scalar from, Scalar to)
{
    if (scalar_is_float(from))
        return scalar_is_float(to)    ? SpvOpFConvert
               : scalar_is_signed(to) ? SpvOpConvertFToS
                                      : SpvOpConvertFToU;
    if (scalar_is_float(to))
        return scalar_is_signed(from) ? SpvOpConvertSToF : SpvOpConvertUToF;
    if (scalar_bits(from) == scalar_bits(to))
        return SpvOpBitcast;
    return scalar_is_signed(from) || scalar_is_signed(to) ? SpvOpSConvert : SpvOpUConvert;
}

// A specialization constant cannot use OpBitcast, but can add zero.
static SpirvId reinterpret(Emitter *e, IrRef ref, SpirvId value)
{
    if (ir_op(e->module, ref) == IR_SPECIALIZED)
        return compute(e, ref, SpvOpIAdd, SPIRV_WORDS(value, emit_number(e, ir_type_of(e->module, ref), 0)));
    return compute(e, ref, SpvOpBitcast, &value, 1);
}

static SpirvId emit_convert(Emitter *e, IrRef ref)
{
    const IrType *from = operand_type(e, ref, 0), *to = ir_type_of(e->module, ref);
    SpirvId value = emit_operand(e, ref, 0);
    if (to->scalar == SCALAR_BOOL)
        return compute(e, ref, emit_form(e, IR_NOT_EQUAL, from->scalar),
                       SPIRV_WORDS(value, emit_number(e, from, 0)));
    if (from->scalar == SCALAR_BOOL) {
        SpirvId zero = emit_number(e, to, 0);
        return compute(e, ref, SpvOpSelect, SPIRV_WORDS(value, emit_number(e, to, 1), zero));
    }
    SpvOp op = numeric_conversion(from->scalar, to->scalar);
    return op == SpvOpBitcast ? reinterpret(e, ref, value) : compute(e, ref, op, &value, 1);
}

static SpirvId emit_bitcast(Emitter *e, IrRef ref)
{
    const IrType *from = operand_type(e, ref, 0), *to = ir_type_of(e->module, ref);
    SpirvId value = emit_operand(e, ref, 0);
    if (emit_type(e, from) == emit_type(e, to))
        return value;
    if (from->kind == IR_TYPE_ADDRESS && to->kind == IR_TYPE_SCALAR)
        return compute(e, ref, SpvOpConvertPtrToU, &value, 1);
    if (from->kind == IR_TYPE_SCALAR && to->kind == IR_TYPE_ADDRESS)
        return compute(e, ref, SpvOpConvertUToPtr, &value, 1);
    return reinterpret(e, ref, value);
}

static bool has_literal_index(const Emitter *e, IrRef ref, uint32_t *literal)
{
    int64_t index = 0;
    bool is_known = ir_as_integer(e->module, ir_operand(e->module, ref, 1), &index);
    *literal = (uint32_t)index;
    const IrType *type = operand_type(e, ref, 0);
    return is_known && index >= 0 && (index < type->count || type->kind == IR_TYPE_OPAQUE);
}

static SpirvId emit_extract(Emitter *e, IrRef ref)
{
    SpirvId composite = emit_operand(e, ref, 0);
    uint32_t index;
    if (has_literal_index(e, ref, &index))
        return compute(e, ref, SpvOpCompositeExtract, SPIRV_WORDS(composite, index));
    return compute(e, ref, SpvOpVectorExtractDynamic, SPIRV_WORDS(composite, emit_operand(e, ref, 1)));
}

static SpirvId emit_insert(Emitter *e, IrRef ref)
{
    SpirvId composite = emit_operand(e, ref, 0), member = emit_operand(e, ref, 2);
    uint32_t index;
    if (has_literal_index(e, ref, &index))
        return compute(e, ref, SpvOpCompositeInsert, SPIRV_WORDS(member, composite, index));
    return compute(e, ref, SpvOpVectorInsertDynamic, SPIRV_WORDS(composite, member, emit_operand(e, ref, 1)));
}

static SpirvId emit_shuffle(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    uint32_t words[6] = {emit_operand(e, ref, 0)};
    words[1] = emit_operand(e, ref, 1);
    for (uint32_t i = 0; i < inst->type->count; i++)
        words[2 + i] = inst->bits >> (8 * i) & 0xFF;
    return compute(e, ref, SpvOpVectorShuffle, words, 2 + inst->type->count);
}

// A row of the IR is a column of SPIR-V, so the factors change places.
static SpirvId emit_matrix_multiply(Emitter *e, IrRef ref)
{
    SpvOp op = operand_type(e, ref, 0)->kind == IR_TYPE_VECTOR   ? SpvOpMatrixTimesVector
               : operand_type(e, ref, 1)->kind == IR_TYPE_VECTOR ? SpvOpVectorTimesMatrix
                                                                 : SpvOpMatrixTimesMatrix;
    const SpirvId *factors = emit_operands(e, ref, 0);
    return compute(e, ref, op, SPIRV_WORDS(factors[1], factors[0]));
}

static SpirvId emit_frexp(Emitter *e, IrRef ref)
{
    const IrType *type = operand_type(e, ref, 0);
    SpirvId fraction = emit_type(e, type), exponent = emit_scalar_type(e, SCALAR_I32, ir_type_width(type));
    SpirvId pair = spirv_type(e->b, SpvOpTypeStruct, SPIRV_WORDS(fraction, exponent));
    SpirvId parts = emit_glsl(e, GLSLstd450FrexpStruct, pair, SPIRV_WORDS(emit_operand(e, ref, 0)));
    return compute(e, ref, SpvOpCompositeExtract,
                   SPIRV_WORDS(parts, ir_op(e->module, ref) == IR_FREXP_EXPONENT));
}

static SpirvId unsigned_operand(Emitter *e, IrRef ref, uint32_t index)
{
    int64_t number;
    if (ir_as_integer(e->module, ir_operand(e->module, ref, index), &number))
        return spirv_constant_uint(e->b, (uint32_t)number);
    SpirvId value = emit_operand(e, ref, index);
    if (operand_type(e, ref, index)->scalar != SCALAR_I32)
        return value;
    return spirv_op(e->b, SpvOpBitcast, emit_scalar_type(e, SCALAR_U32, 1), &value, 1);
}

static SpirvId emit_wave(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    SpvOp op = emit_form(e, (IrOp)inst->op, inst->count ? operand_type(e, ref, 0)->scalar : SCALAR_BOOL);
    uint32_t words[3] = {spirv_constant_uint(e->b, SpvScopeSubgroup)};
    if (inst->op >= IR_WAVE_ADD && inst->op <= IR_WAVE_XOR) {
        int64_t mode = SpvGroupOperationReduce;
        if (inst->count > 1)
            ir_as_integer(e->module, ir_operand(e->module, ref, 1), &mode);
        return compute(e, ref, op, SPIRV_WORDS(words[0], (uint32_t)mode, emit_operand(e, ref, 0)));
    }
    if (inst->count > 0)
        words[1] = emit_operand(e, ref, 0);
    if (inst->count > 1)
        words[2] = unsigned_operand(e, ref, 1);
    return compute(e, ref, op, words, 1 + inst->count);
}

// HLSL's min and max return the operand that is a number.
static uint32_t respect_nans(const Emitter *e, uint32_t op)
{
    if (e->compile->dialect->is_slang || e->options->float_mode == FLOAT_MODE_FAST)
        return op;
    return op == GLSLstd450FMin ? GLSLstd450NMin : op == GLSLstd450FMax ? GLSLstd450NMax : op;
}

static SpirvId emit_listed(Emitter *e, IrRef ref, IrOp op)
{
    const IrInst *inst = ir_inst(e->module, ref);
    const IrType *first = inst->count && op != IR_CALL ? operand_type(e, ref, 0) : inst->type;
    uint32_t form = emit_form(e, op, first->scalar);
    const SpirvId *operands = emit_operands(e, ref, 0);
    if (form == SpvOpFMul && operand_type(e, ref, 1) != first)
        form = SpvOpVectorTimesScalar;
    if (op >= IR_DDX && op <= IR_FWIDTH_COARSE)
        e->function_uses->derivative = ref;
    if (form & IS_GLSL)
        return emit_glsl(e, respect_nans(e, form & ~(uint32_t)IS_GLSL), emit_type(e, inst->type), operands,
                         inst->count);
    return compute(e, ref, (SpvOp)form, operands, inst->count);
}

static SpirvId emit_operation(Emitter *e, IrRef ref, IrOp op)
{
    if (op >= IR_IMAGE_SAMPLE && op <= IR_IMAGE_LOD)
        return emit_image_instruction(e, ref);
    if ((op >= IR_LOAD && op <= IR_ADDRESS_OF) || (op >= IR_ATOMIC_LOAD && op <= IR_BARRIER) ||
        op == IR_ARRAY_LENGTH)
        return emit_memory_instruction(e, ref);
    if (op >= IR_WAVE_ELECT && op <= IR_QUAD_SWAP)
        return emit_wave(e, ref);
    switch (op) {
    case IR_CONVERT: return emit_convert(e, ref);
    case IR_BITCAST: return emit_bitcast(e, ref);
    case IR_EXTRACT: return emit_extract(e, ref);
    case IR_INSERT: return emit_insert(e, ref);
    case IR_SHUFFLE: return emit_shuffle(e, ref);
    case IR_MATRIX_MULTIPLY: return emit_matrix_multiply(e, ref);
    case IR_FREXP_FRACTION:
    case IR_FREXP_EXPONENT: return emit_frexp(e, ref);

    case IR_ASSEMBLY: return emit_assembly(e, ref);
    default: return emit_listed(e, ref, op);
    }
}

static bool may_contract(const IrInst *inst)
{
    bool is_arithmetic = (inst->op >= IR_NEGATE && inst->op <= IR_REMAINDER) || inst->op == IR_DOT ||
                         inst->op == IR_MATRIX_MULTIPLY || inst->op == IR_FMA;
    return is_arithmetic && scalar_is_float(inst->type->scalar);
}

SpirvId emit_instruction(Emitter *e, IrRef ref)
{
    const IrInst *inst = ir_inst(e->module, ref);
    SpirvId first_new = e->b->bound, id = emit_operation(e, ref, (IrOp)inst->op);
    if (id < first_new)
        return id;
    if ((inst->flags & IR_FLAG_PRECISE || e->options->float_mode == FLOAT_MODE_PRECISE) && may_contract(inst))
        spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationNoContraction));
    if (inst->flags & IR_FLAG_RELAXED && scalar_bits(inst->type->scalar) == 32 &&
        inst->type->scalar != SCALAR_BOOL)
        spirv_decorate(e->b, id, SPIRV_WORDS(SpvDecorationRelaxedPrecision));
    if (inst->flags & IR_FLAG_NON_UNIFORM)
        emit_non_uniform(e, id);
    return id;
}

// Operations on specialization constants, which the legalizing passes do not reach

static SpirvId specialized_mask(Emitter *e, const IrType *type, SpirvId value, uint64_t mask)
{
    return spirv_constant(e->b, SpvOpSpecConstantOp, emit_type(e, type),
                          SPIRV_WORDS(SpvOpBitwiseAnd, value, emit_bits(e, type, mask)));
}

// Before SPIR-V 1.4, OpSConvert is the only way to change a width.
static SpirvId specialized_conversion(Emitter *e, IrRef ref)
{
    const IrType *type = ir_type_of(e->module, ref);
    Scalar from = operand_type(e, ref, 0)->scalar;
    if (!scalar_is_integer(from) || !scalar_is_integer(type->scalar) ||
        scalar_bits(from) == scalar_bits(type->scalar))
        return emit_convert(e, ref);
    SpirvId value = compute(e, ref, SpvOpSConvert, SPIRV_WORDS(emit_operand(e, ref, 0)));
    if (scalar_is_signed(from) || scalar_bits(from) > scalar_bits(type->scalar))
        return value;
    return specialized_mask(e, type, value, (1ULL << scalar_bits(from)) - 1);
}

static SpirvId specialized_operation(Emitter *e, IrRef ref, IrOp op)
{
    const IrType *type = ir_type_of(e->module, ref);
    if (op == IR_CONVERT)
        return specialized_conversion(e, ref);
    if ((op == IR_SHIFT_LEFT || op == IR_SHIFT_RIGHT) && !e->compile->dialect->is_slang) {
        SpirvId *operands = emit_operands(e, ref, 0);
        operands[1] =
            specialized_mask(e, operand_type(e, ref, 1), operands[1], scalar_bits(type->scalar) - 1);
        return compute(e, ref, emit_form(e, op, type->scalar), operands, 2);
    }
    if (op == IR_SELECT && type->kind == IR_TYPE_VECTOR && operand_type(e, ref, 0)->kind == IR_TYPE_SCALAR) {
        SpirvId *operands = emit_operands(e, ref, 0), condition = operands[0];
        operands[0] =
            spirv_constant(e->b, SpvOpSpecConstantComposite, emit_scalar_type(e, SCALAR_BOOL, type->count),
                           (SpirvId[]){condition, condition, condition, condition}, type->count);
        return compute(e, ref, SpvOpSelect, operands, 3);
    }
    return emit_operation(e, ref, op);
}

SpirvId emit_specialized(Emitter *e, IrRef constant)
{
    compile_enter(e->compile, e->loc);
    SpirvId id = specialized_operation(e, constant, (IrOp)ir_inst(e->module, constant)->bits);

    compile_leave(e->compile);
    return id;
}
