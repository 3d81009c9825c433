// Values by id, and the constants among them. Specialization constants get their final values here.

#include "core/kernel/from_spirv/lifter.h"
#include "core/options/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Specialization {
    uint32_t id, bits;
    bool is_float;
    const char *value;
} Specialization;

// ID:TYPE:VALUE
static Specialization parse_specialization(Lifter *l, const char *text)
{
    char *end;
    Specialization parsed = {.id = (uint32_t)strtoul(text, &end, 10)};
    if (end > text && *end == ':' && (end[1] == 'i' || end[1] == 'f')) {
        parsed.is_float = end[1] == 'f';
        parsed.bits = (uint32_t)strtoul(end + 2, &end, 10);
        parsed.value = *end == ':' && end[1] ? end + 1 : NULL;
    }
    if (!parsed.value)
        report_fatal(l->module->compile, 0, CODE_REQUEST,
                     "the specialization '%s' is not like 3:i32:7 or 4:f32:0.5", text);
    return parsed;
}

void lift_check_specializations(Lifter *l)
{
    const StringList *list = &l->module->compile->options->spec_constants;
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t id = parse_specialization(l, list->items[i]).id;
        bool found = false;
        VEC_EACH (each, &l->spirv->instructions)
            found |= each->op == SpvOpDecorate && each->operands[1] == SpvDecorationSpecId &&
                     each->operands[2] == id;
        if (!found)
            report_fatal(l->module->compile, 0, CODE_REQUEST, "the module has no specialization constant %u",
                         id);
    }
}

// A float in hexadecimal is its bits.
static LlValue *specialized_value(Lifter *l, Specialization given, LlType *type)
{
    bool hexadecimal = builtin_after(given.value, "0x"), negative = given.value[0] == '-';
    char *end;
    errno = 0;
    LlValue *value;
    if (given.is_float && !hexadecimal) {
        value = ll_real(l->module, type, strtod(given.value, &end));
    } else {
        uint64_t bits = strtoull(given.value, &end, hexadecimal ? 16 : 10);
        value = ll_number(l->module, type, bits);
        errno |= (negative ? (uint64_t)ll_signed(value) : value->bits) != bits;
    }
    if (*end || errno || given.bits != type->bits || given.is_float != ll_is_real(type))
        report_fatal(l->module->compile, 0, CODE_REQUEST,
                     "specialization constant %u is of type %c%u, and cannot be %c%u:%s", given.id,
                     ll_is_real(type) ? 'f' : 'i', type->bits, given.is_float ? 'f' : 'i', given.bits,
                     given.value);
    return value;
}

static LlValue *lift_scalar(Lifter *l, LlType *type, uint64_t bits)
{
    if (!type->bits)
        lift_reject(l, "needs a scalar type");
    const StringList *list = &l->module->compile->options->spec_constants;
    const SpirvInstruction *decoration =
        list->count ? lift_decoration(l, l->at->result, SpvDecorationSpecId) : NULL;
    for (uint32_t i = list->count; decoration && i--;) {
        Specialization given = parse_specialization(l, list->items[i]);
        if (given.id == decoration->operands[2])
            return specialized_value(l, given, type);
    }
    return ll_number(l->module, type, bits);
}

static LlValue *lift_composite(Lifter *l, LlType *type)
{
    bool replicates = l->at->op == SpvOpConstantCompositeReplicateEXT ||
                      l->at->op == SpvOpSpecConstantCompositeReplicateEXT;
    uint32_t count = replicates ? (uint32_t)ll_member_count(type) : l->at->operand_count;
    LlValue *value = ll_new_value(l->module, LL_AGGREGATE, type, count);
    for (uint32_t i = 0; i < count; i++)
        value->operands[i] = lift_operand(l, replicates ? 0 : i);
    return value;
}

static bool holds(LlPredicate predicate, const LlValue *a, const LlValue *b)
{
    bool less = predicate >= LL_SGT ? ll_signed(a) < ll_signed(b) : a->bits < b->bits,
         equal = a->bits == b->bits;
    switch (predicate >= LL_SGT ? predicate - (LL_SGT - LL_UGT) : predicate) {
    case LL_EQ: return equal;
    case LL_NE: return !equal;
    case LL_UGT: return !less && !equal;
    case LL_UGE: return !less;
    case LL_ULT: return less;
    default: return less || equal;
    }
}

// What is undefined folds to some value, without undefined behaviour here.
static uint64_t compute(const LlValue *value, const LlValue *a, const LlValue *b)
{
    uint64_t x = a->bits, y = b->bits;
    int64_t left = ll_signed(a), right = ll_signed(b);
    switch (value->op) {
    case LL_ADD: return x + y;
    case LL_SUB: return x - y;
    case LL_MUL: return x * y;
    case LL_UDIV: return y ? x / y : 0;
    case LL_UREM: return y ? x % y : 0;
    case LL_SDIV: return right == -1 || !y ? -x : (uint64_t)(left / right);
    case LL_SREM: return right == -1 || !y ? 0 : (uint64_t)(left % right);
    case LL_SHL: return x << y % 64;
    case LL_LSHR: return x >> y % 64;
    case LL_ASHR: return left < 0 ? ~(~(uint64_t)left >> y % 64) : x >> y % 64;
    case LL_AND: return x & y;
    case LL_OR: return x | y;
    case LL_XOR: return x ^ y;
    default: return holds(value->detail, a, b);
    }
}

bool lift_is_llvm_expression(const LlValue *constant)
{
    return constant->op >= LL_PTRTOINT && constant->op <= LL_GETELEMENTPTR;
}

// Integers fold, since an array's length may need them. The rest is computed where it is used.
static LlValue *fold(Lifter *l, LlValue *value)
{
    if (value->op > LL_SPIRV || value->flags & LL_USED)
        return value;
    value->flags |= LL_USED;
    LlValue **in = value->operands;
    bool numbers = value->type->kind == LL_TYPE_INTEGER;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        in[i] = fold(l, in[i]);
        numbers &= in[i]->op == LL_NUMBER && in[i]->type->kind == LL_TYPE_INTEGER;
    }
    if (numbers && (ll_class(value) == LL_CLASS_INTEGER || value->op == LL_ICMP))
        return ll_number(l->module, value->type, compute(value, in[0], in[1]));
    if (numbers && ll_class(value) == LL_CLASS_CAST)
        return ll_resize(&l->b, in[0], value->type, value->op == LL_SEXT);
    if (value->op == LL_SELECT && in[0]->op == LL_NUMBER)
        return in[in[0]->bits ? 1 : 2];
    l->has_expressions |= !lift_is_llvm_expression(value);
    return value;
}

SpirvInstruction lift_inner_operation(Lifter *l)
{
    const SpirvInstruction *at = l->at;
    return (SpirvInstruction){(SpvOp)lift_word(l, 0), at->type,         at->result,
                              at->operand_count - 1,  at->operands + 1, at->offset};
}

static LlValue *lift_expression(Lifter *l, LlType *type)
{
    const SpirvInstruction *outer = l->at;
    SpirvInstruction inner = lift_inner_operation(l);
    l->at = &inner;
    LlValue *value = lift_operation(l, type);
    if (!value)
        ll_fail(l->module, CODE_UNSUPPORTED, "%s is not supported in a constant",
                spirv_value_name(SPIRV_KIND_Opcode, inner.op));
    l->at = outer;
    return fold(l, ll_is_pointer(type) ? ll_cast(&l->b, LL_BITCAST, value, type) : value);
}

static LlValue *lift_constant(Lifter *l)
{
    if (!l->at->type)
        lift_reject(l, "is used as a value");
    LlType *type = lift_type(l, l->at->type);
    switch (l->at->op) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: return lift_scalar(l, type, 1);
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse: return lift_scalar(l, type, 0);
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return lift_scalar(l, type,
                           lift_word(l, 0) | (type->bits > 32 ? (uint64_t)lift_word(l, 1) << 32 : 0));
    case SpvOpConstantNull: return ll_null(l->module, type);
    case SpvOpUndef:
    case SpvOpPoisonKHR: return ll_undefined(l->module, type);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT: return lift_composite(l, type);
    case SpvOpSpecConstantOp: return lift_expression(l, type);
    default: lift_reject(l, "is used before it is computed, or is not supported");
    }
}

// LLVM has no constants of handles, so a call makes one at each use.
static bool is_made_by_call(Lifter *l)
{
    return l->b.block &&
           (l->at->op == SpvOpConstantSampler ||
            (l->at->op == SpvOpConstantComposite && handle_is(l->module, lift_type(l, l->at->type))));
}

static LlValue *new_value(Lifter *l, Slot *slot)
{
    if (is_made_by_call(l))
        return lift_builtin(l, lift_type(l, l->at->type));
    LlBuilder outer = l->b;
    l->b = (LlBuilder){.module = l->module};
    slot->value = lift_constant(l);
    l->b = outer;
    return slot->value;
}

LlValue *lift_value(Lifter *l, uint32_t id)
{
    Slot *slot = lift_slot(l, id);
    LlValue *value = slot->value;
    if (slot->builtin)
        ll_fail(l->module, CODE_UNSUPPORTED, "a pointer into a builtin variable can only be loaded from");
    if (slot->owner && (slot->owner != l->b.function || !value || value->op == LL_BLOCK))
        lift_reject(l, "cannot use id %u as a value here", id);
    if (value && value->op == LL_FORWARD)
        lift_reject(l, "uses id %u before it is defined", id);
    if (value && value->op == LL_SPIRV)
        return builtin_raise_friendly(&l->b, value);
    if (value && value->op == LL_VARIABLE) // an untyped one is a pointer to bytes
        return ll_cast(&(LlBuilder){.module = l->module}, LL_BITCAST, value,
                       lift_type(l, spirv_find_definition(l->spirv, id)->type));
    if (value)
        return value;

    const SpirvInstruction *user = l->at;
    compile_enter(l->module->compile, 0);
    lift_move_to(l, spirv_definition(l->spirv, user, id));
    value = new_value(l, slot);
    lift_move_to(l, user);
    compile_leave(l->module->compile);
    return value;
}

uint64_t lift_number(Lifter *l, uint32_t id)
{
    const LlValue *value = lift_value(l, id);
    if (value->op != LL_NUMBER)
        lift_reject(l, "needs a constant number as id %u", id);
    return value->bits;
}
