// Rewrites the operations that WGSL lacks, or has for other operand types, in terms of those that it has.

#include "core/wgsl/legalize.h"

enum { MODE_REDUCE, MODE_INCLUSIVE, MODE_EXCLUSIVE }; // SPIR-V's GroupOperation
enum { MOST_REBUILT_MEMBERS = 4 };

static const IrType *operand_type(const IrModule *module, IrRef ref, uint32_t index)
{
    return ir_type_of(module, ir_operand(module, ref, index));
}

static void convert_operand(Wgsl *w, IrRef ref, uint32_t index, Scalar scalar)
{
    ir_set_operand(w->module, ref, index, ir_convert(w->b, ir_operand(w->module, ref, index), scalar));
}

static void legalize_shift(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrRef count = ir_convert(w->b, ir_operand(module, ref, 1), SCALAR_U32);
    uint32_t width = ir_type_width(ir_type_of(module, ref));
    if (ir_type_width(ir_type_of(module, count)) != width)
        count = ir_splat(w->b, count, width);
    if (ir_is_constant(module, count)) // at run time WGSL masks it by itself
        count = ir_binary(w->b, IR_AND, count, ir_number(module, ir_type_of(module, count), 31));
    ir_set_operand(module, ref, 1, count);
}

static IrRef classify(Wgsl *w, IrRef value, IrOp comparison)
{
    const IrType *type = ir_type_with_scalar(w->module, ir_type_of(w->module, value), SCALAR_U32);
    IrRef bits = IR_BUILD(w->b, IR_BITCAST, type, ir_convert(w->b, value, SCALAR_F32));
    IrRef magnitude = ir_binary(w->b, IR_AND, bits, ir_number(w->module, type, 0x7FFFFFFF));
    return ir_binary(w->b, comparison, magnitude, ir_number(w->module, type, 0x7F800000));
}

// A copy with one member changed. A run of them changes one variable, whose latest load is in w->pass.
static IrRef insert(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrType *type = ir_type_of(module, ref);
    IrRef whole = ir_operand(module, ref, 0);
    IrRef index = ir_operand(module, ref, 1);
    int64_t position;
    if (type->count <= MOST_REBUILT_MEMBERS && ir_as_integer(module, index, &position)) {
        IrRef members[MOST_REBUILT_MEMBERS];
        for (uint32_t i = 0; i < type->count; i++)
            members[i] = i == position ? ir_operand(module, ref, 2) : ir_extract(w->b, whole, i);
        return ir_emit(
            w->b, &(IrInst){.op = IR_CONSTRUCT, .type = type, .operands = members, .count = type->count});
    }
    IrRef copy = ir_inst(module, whole)->parent == ir_inst(module, ref)->parent ? ir_table_get(w->pass, whole)
                                                                                : IR_NONE;
    if (copy) {
        ir_table_set(w->pass, whole, IR_NONE);
    } else {
        copy = ir_local(w->b, type, ir_value_name(module, ref));
        ir_store(w->b, copy, whole);
    }
    ir_store(w->b, ir_access_at(w->b, copy, index), ir_operand(module, ref, 2));
    IrRef changed = ir_load(w->b, copy);
    ir_table_set(w->pass, changed, copy);
    return changed;
}

static IrRef select_members(Wgsl *w, IrRef condition, IrRef if_true, IrRef if_false)
{
    const IrType *type = ir_type_of(w->module, if_true);
    if (type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR)
        return ir_select(w->b, condition, if_true, if_false);
    IrRef *members = ARENA_ARRAY(w->module->arena, IrRef, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] =
            select_members(w, condition, ir_extract(w->b, if_true, i), ir_extract(w->b, if_false, i));
    return ir_build(w->b, IR_CONSTRUCT, type, members, type->count);
}

// Column-major matrices are loaded through a transpose, which a product with a vector does not need.
static void absorb_transpose(IrModule *module, IrRef ref)
{
    for (uint32_t i = 0; i < 2; i++) {
        IrRef matrix = ir_operand(module, ref, i);
        IrRef other = ir_operand(module, ref, 1 - i);
        if (ir_op(module, matrix) == IR_TRANSPOSE && ir_type_of(module, other)->kind == IR_TYPE_VECTOR) {
            ir_set_operand(module, ref, i, other);
            ir_set_operand(module, ref, 1 - i, ir_operand(module, matrix, 0));
            return;
        }
    }
}

// Arithmetic takes a scalar beside a vector, which reads better than a splat.
static void drop_splat(IrModule *module, IrRef ref)
{
    for (uint32_t i = 2; i-- > 0;) {
        IrRef operand = ir_operand(module, ref, i);
        if (wgsl_is_splat(module, operand)) {
            ir_set_operand(module, ref, i, ir_operand(module, operand, 0));
            return;
        }
    }
}

// An index may be signed.
static void drop_index_conversion(IrModule *module, IrRef ref)
{
    IrRef index = ir_operand(module, ref, 1);
    bool converts = ir_op(module, index) == IR_CONVERT || ir_op(module, index) == IR_BITCAST;
    if (converts && operand_type(module, index, 0) == ir_type_scalar(module, SCALAR_I32))
        ir_set_operand(module, ref, 1, ir_operand(module, index, 0));
}

static void legalize_barrier(Wgsl *w, IrRef ref)
{
    int64_t bits = IR_BARRIER_DEVICE_MEMORY | IR_BARRIER_GROUP_MEMORY;
    ir_as_integer(w->module, ir_operand(w->module, ref, 0), &bits);
    if (bits & IR_BARRIER_DEVICE_MEMORY)
        wgsl_native(w, "storageBarrier", NULL, NULL, 0, false);
    if (bits & IR_BARRIER_DEVICE_MEMORY && w->has_writable_texture)
        wgsl_native(w, "textureBarrier", NULL, NULL, 0, false);
    if (bits & IR_BARRIER_GROUP_MEMORY || !(bits & IR_BARRIER_DEVICE_MEMORY))
        wgsl_native(w, "workgroupBarrier", NULL, NULL, 0, false);
    ir_remove(w->module, ref);
}

// By opcode from IR_WAVE_READ_FIRST on, and by mode or direction.
static const char WAVE_FUNCTIONS[][3][24] = {
    {"subgroupBroadcastFirst"},
    {"subgroupShuffle"},
    {"subgroupAdd", "subgroupInclusiveAdd", "subgroupExclusiveAdd"},
    {"subgroupMul", "subgroupInclusiveMul", "subgroupExclusiveMul"},
    {"subgroupMin"},
    {"subgroupMax"},
    {"subgroupAnd"},
    {"subgroupOr"},
    {"subgroupXor"},
    {"quadBroadcast"},
    {"quadSwapX", "quadSwapY", "quadSwapDiagonal"},
};

// quadBroadcast wants a constant lane.
static IrRef read_quad_lane(Wgsl *w, IrRef value, IrRef lane)
{
    IrRef result = IR_NONE;
    lane = ir_binary(w->b, IR_AND, lane, ir_uint(w->module, 3));
    for (uint32_t i = 0; i < 4; i++) {
        IrRef operands[] = {value, ir_uint(w->module, i)};
        if (ir_is_constant(w->module, lane) && lane != operands[1])
            continue;
        IrRef read = wgsl_native(w, "quadBroadcast", ir_type_of(w->module, value), operands, 2, true);
        result = result ? ir_select(w->b, ir_binary(w->b, IR_EQUAL, lane, operands[1]), read, result) : read;
    }
    return result;
}

// These functions take no bools.
static IrRef exchange_in_wave(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrOp op = ir_op(module, ref);
    Scalar scalar = ir_type_of(module, ref)->scalar;
    IrRef operands[] = {
        ir_convert(w->b, ir_operand(module, ref, 0), scalar == SCALAR_BOOL ? SCALAR_U32 : scalar),
        ir_operand(module, ref, 1)};
    if (op == IR_QUAD_READ_LANE)
        return ir_convert(w->b, read_quad_lane(w, operands[0], ir_convert(w->b, operands[1], SCALAR_U32)),
                          scalar);
    int64_t mode = MODE_REDUCE;
    if (op != IR_WAVE_READ_LANE && operands[1])
        ir_as_integer(module, operands[1], &mode);
    const char *name = WAVE_FUNCTIONS[op - IR_WAVE_READ_FIRST][mode];
    if (!*name)
        wgsl_refuse(w, ref, "prefix operations across a wave but sums and products");
    uint32_t count = op == IR_WAVE_READ_LANE ? 2 : 1;
    return ir_convert(w->b, wgsl_native(w, name, ir_type_of(module, operands[0]), operands, count, true),
                      scalar);
}

// WGSL's bools have logic and equality, but no order and no arithmetic.
static IrRef compute_as_integers(Wgsl *w, IrRef ref)
{
    const IrInst *inst = ir_inst(w->module, ref);
    IrRef operands[3];
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = ir_convert(w->b, ir_operand(w->module, ref, i), SCALAR_U32);
    bool compares = inst->op >= IR_LESS && inst->op <= IR_GREATER_EQUAL;
    const IrType *type = compares ? inst->type : ir_type_with_scalar(w->module, inst->type, SCALAR_U32);
    return ir_convert(w->b, ir_build(w->b, inst->op, type, operands, inst->count), SCALAR_BOOL);
}

static bool takes_bools(IrOp op)
{
    return op == IR_CONVERT || (op >= IR_NOT && op <= IR_XOR) || op == IR_EQUAL || op == IR_NOT_EQUAL;
}

// What stands for the instruction: itself, when it was legal or has been changed in place.
static IrRef legalized(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrInst *inst = ir_inst(module, ref);
    IrRef first = ir_operand(module, ref, 0);
    const IrType *type = inst->type;
    switch (inst->op) {
    case IR_NON_UNIFORM: return first;
    case IR_ACCESS: drop_index_conversion(module, ref); return ref;
    case IR_IS_NAN: return classify(w, first, IR_GREATER);
    case IR_IS_INFINITE: return classify(w, first, IR_EQUAL);
    case IR_INSERT: return insert(w, ref);
    case IR_XOR:
        return type->scalar == SCALAR_BOOL ? ir_binary(w->b, IR_NOT_EQUAL, first, ir_operand(module, ref, 1))
                                           : ref;
    case IR_NEGATE:
        return type->scalar == SCALAR_U32 ? ir_binary(w->b, IR_SUBTRACT, ir_zero(module, type), first) : ref;
    case IR_SIGN:
        return type->scalar == SCALAR_U32 ? ir_binary(w->b, IR_MIN, first, ir_number(module, type, 1)) : ref;
    case IR_SELECT:
        if (type->kind == IR_TYPE_SCALAR || type->kind == IR_TYPE_VECTOR)
            return ref;
        return select_members(w, first, ir_operand(module, ref, 1), ir_operand(module, ref, 2));
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT: legalize_shift(w, ref); return ref;
    case IR_LDEXP: convert_operand(w, ref, 1, SCALAR_I32); return ref;
    case IR_EXTRACT_BITS:
    case IR_INSERT_BITS:
        convert_operand(w, ref, inst->count - 2, SCALAR_U32);
        convert_operand(w, ref, inst->count - 1, SCALAR_U32);
        return ref;
    case IR_MATRIX_MULTIPLY: absorb_transpose(module, ref); return ref;
    default:
        return inst->op >= IR_WAVE_READ_FIRST && inst->op <= IR_QUAD_SWAP ? exchange_in_wave(w, ref) : ref;
    }
}

static void legalize_selector(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    convert_operand(w, ref, 0, SCALAR_U32);
    for (uint32_t i = 0; i < ir_block_count(module, ref); i++)
        for (uint32_t n = 0; n < ir_inst(module, ir_block(module, ref, i))->count; n++)
            convert_operand(w, ir_block(module, ref, i), n, SCALAR_U32);
}

static void legalize_operation(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    IrOp op = ir_op(module, ref);
    bool has_bools = ir_inst(module, ref)->count && (ir_op_traits(op) & IR_TRAIT_EACH || op == IR_SWITCH) &&
                     operand_type(module, ref, 0)->scalar == SCALAR_BOOL;
    if (op == IR_BARRIER)
        legalize_barrier(w, ref);
    else if (op == IR_SWITCH && has_bools)
        legalize_selector(w, ref);
    else
        ir_replace(module, ref,
                   has_bools && !takes_bools(op) ? compute_as_integers(w, ref) : legalized(w, ref));

    if (op >= IR_ADD && op <= IR_REMAINDER && !has_bools)
        drop_splat(module, ref);
    if (op >= IR_WAVE_ELECT && op <= IR_QUAD_SWAP)
        w->directives[WGSL_SUBGROUPS] = w->directives[WGSL_ANY_SUBGROUP_FLOW] = true;
    if (op >= IR_DDX && op <= IR_FWIDTH_COARSE)
        w->directives[WGSL_ANY_DERIVATIVE_FLOW] = true;
}

// Derivatives exist for f32 only.
static void widen_derivative(Wgsl *w, IrRef ref)
{
    IrOp op = ir_op(w->module, ref);
    if (op < IR_DDX || op > IR_FWIDTH_COARSE || ir_type_of(w->module, ref)->scalar != SCALAR_F16)
        return;
    IrRef wide = ir_unary(w->b, op, ir_convert(w->b, ir_operand(w->module, ref, 0), SCALAR_F32));
    ir_replace(w->module, ref, ir_convert(w->b, wide, SCALAR_F16));
}

// Turns an operation on specialization constants back into instructions, so that they are legalized too.
static IrRef unfold(Wgsl *w, IrRef value)
{
    const IrInst *inst = ir_inst(w->module, value);
    if (inst->op != IR_SPECIALIZED)
        return value;
    IrRef *operands = ARENA_ARRAY(w->module->arena, IrRef, inst->count);
    for (uint32_t i = 0; i < inst->count; i++)
        operands[i] = unfold(w, inst->operands[i]);
    IrRef ref = ir_emit(w->b, &(IrInst){.op = (uint16_t)inst->bits,
                                        .type = inst->type,
                                        .operands = operands,
                                        .count = inst->count});
    IrBuilder after = *w->b;
    ir_insert_before(w->b, ref);
    legalize_operation(w, ref);
    *w->b = after;
    return ir_resolve(w->module, ref);
}

static void visit(Wgsl *w, IrRef ref)
{
    for (uint32_t i = 0; i < ir_inst(w->module, ref)->count; i++)
        if (ir_op(w->module, ir_operand(w->module, ref, i)) == IR_SPECIALIZED)
            ir_set_operand(w->module, ref, i, unfold(w, ir_operand(w->module, ref, i)));
    legalize_operation(w, ref);
    widen_derivative(w, ref);
}

void wgsl_legalize_operations(Wgsl *w)
{
    IrTable latest_loads = {.module = w->module};
    w->pass = &latest_loads;
    wgsl_walk(w, visit);
    ir_table_release(&latest_loads);
    w->pass = NULL;
}

static IrRef emit_swizzle(Wgsl *w, IrRef vector, uint64_t picks, uint32_t count)
{
    if (count == ir_type_of(w->module, vector)->count && picks == (0x03020100 & ((1ULL << 8 * count) - 1)))
        return vector;
    IrInst pattern = {.op = count > 1 ? IR_SHUFFLE : IR_EXTRACT, .bits = count > 1 ? picks : 0, .count = 2};
    pattern.type = ir_type_vector(w->module, ir_type_of(w->module, vector)->scalar, count);
    pattern.operands = (IrRef[]){vector, count > 1 ? vector : ir_uint(w->module, (uint32_t)picks)};
    return ir_emit(w->b, &pattern);
}

// A swizzle has one source, so each run of components from one vector becomes a swizzle of its own.
static void split_shuffle(Wgsl *w, IrRef ref)
{
    IrModule *module = w->module;
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op != IR_SHUFFLE)
        return;
    uint32_t first_width = operand_type(module, ref, 0)->count;
    IrRef parts[4];
    IrInst whole = {.op = IR_CONSTRUCT, .type = inst->type, .operands = parts};
    for (uint32_t i = 0; i < inst->type->count;) {
        bool is_second = (uint8_t)(inst->bits >> 8 * i) >= first_width;
        uint64_t picks = 0;
        uint32_t length = 0;
        for (; i < inst->type->count && ((uint8_t)(inst->bits >> 8 * i) >= first_width) == is_second; i++)
            picks |= (uint64_t)((uint8_t)(inst->bits >> 8 * i) - (is_second ? first_width : 0))
                     << 8 * length++;
        if (length == inst->type->count && !is_second)
            return;
        parts[whole.count++] = emit_swizzle(w, ir_operand(module, ref, is_second), picks, length);
    }
    ir_replace(module, ref, whole.count == 1 ? parts[0] : ir_emit(w->b, &whole));
}

void wgsl_split_shuffles(Wgsl *w)
{
    wgsl_walk(w, split_shuffle);
}
