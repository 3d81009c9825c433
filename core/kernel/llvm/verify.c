// The typing rules of instructions. Every reader's module passes through here, so that no later
// stage meets an operand that is missing or of the wrong kind.

#include "core/kernel/llvm/module.h"

static void require(LlModule *module, const LlValue *value, bool holds, const char *rule)
{
    if (holds)
        return;
    module->position = value->position;
    ll_fail(module, CODE_KERNEL_INVALID, "invalid %s: %s",
            value->op < LL_SPIRV ? ll_ops[value->op].text : "value", rule);
}

static LlType *indexed_type(LlModule *module, const LlValue *value, LlType *type, uint32_t first)
{
    for (uint32_t i = first; i < value->operand_count; i++) {
        const LlValue *index = value->operands[i];
        if (value->op == LL_GETELEMENTPTR && type->kind == LL_TYPE_STRUCT)
            require(module, value, index->type->bits == 32, "an index into a struct is not an i32");
        if (value->op == LL_GETELEMENTPTR && (type->kind == LL_TYPE_ARRAY || type->kind == LL_TYPE_VECTOR))
            type = type->element;
        else
            type = index->op == LL_NUMBER ? ll_member_type(type, index->bits) : NULL;
        require(module, value, type, "an index selects no member");
    }
    return type;
}

static LlType *address_type(LlModule *module, const LlValue *value)
{
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (value->operands[i]->type->kind == LL_TYPE_VECTOR)
            ll_fail(module, CODE_UNSUPPORTED, "getelementptr on vectors of pointers is not supported");
    LlType *base = value->operands[0]->type;
    require(module, value, ll_is_pointer(base), "its base is not a pointer");
    return ll_pointer(module, indexed_type(module, value, value->element, 2), base->space);
}

LlType *ll_result_type(LlModule *module, const LlValue *value)
{
    LlType *first = value->operand_count ? value->operands[0]->type : ll_void(module);
    if (ll_class(value) == LL_CLASS_INTEGER || ll_class(value) == LL_CLASS_REAL)
        return first;
    switch (value->op) {
    case LL_FNEG:
    case LL_FREEZE:
    case LL_INSERTELEMENT:
    case LL_INSERTVALUE: return first;
    case LL_ICMP:
    case LL_FCMP: return ll_with_scalar(module, first, ll_integer(module, 1));
    case LL_SELECT:
    case LL_ATOMICRMW: return value->operands[1]->type;
    case LL_CMPXCHG:
        return ll_struct(module, (LlType *[]){value->operands[1]->type, ll_integer(module, 1)}, 2);
    case LL_EXTRACTELEMENT: return ll_scalar(first);
    case LL_SHUFFLEVECTOR: return ll_vector(module, ll_scalar(first), ll_lanes(value->operands[2]->type));
    case LL_EXTRACTVALUE: return indexed_type(module, value, first, 1);
    case LL_GETELEMENTPTR: return address_type(module, value);
    case LL_CALL: return value->element->element;
    default: return value->type ? value->type : ll_void(module);
    }
}

static bool is_index(const LlValue *value)
{
    return value->type->kind == LL_TYPE_INTEGER;
}

static uint64_t total_bits(LlType *type)
{
    return (uint64_t)ll_scalar(type)->bits * ll_lanes(type);
}

static bool is_valid_cast(LlOp op, LlType *from, LlType *to)
{
    LlType *a = ll_scalar(from), *b = ll_scalar(to);
    if (op == LL_BITCAST && !ll_is_pointer(a))
        return from == to || (total_bits(from) && total_bits(from) == total_bits(to));
    if (from->count != to->count)
        return false;
    switch (op) {
    case LL_TRUNC: return ll_is_integer(a) && ll_is_integer(b) && a->bits > b->bits;
    case LL_ZEXT:
    case LL_SEXT: return ll_is_integer(a) && ll_is_integer(b) && a->bits < b->bits;
    case LL_FPTOUI:
    case LL_FPTOSI: return ll_is_real(a) && ll_is_integer(b);
    case LL_UITOFP:
    case LL_SITOFP: return ll_is_integer(a) && ll_is_real(b);
    case LL_FPTRUNC:
    case LL_FPEXT: return ll_is_real(a) && ll_is_real(b);
    case LL_PTRTOINT: return ll_is_pointer(a) && ll_is_integer(b);
    case LL_INTTOPTR: return ll_is_integer(a) && ll_is_pointer(b);
    default: return ll_is_pointer(a) && ll_is_pointer(b) && (a->space == b->space) == (op == LL_BITCAST);
    }
}

static bool is_valid_call(LlModule *module, const LlValue *call)
{
    const LlType *type = call->element;
    uint32_t count = call->operand_count - 1;
    if (count < type->member_count || (count > type->member_count && !type->variadic))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (i < type->member_count ? !ll_same_type(module, call->operands[i]->type, type->members[i])
                                   : !ll_is_data(call->operands[i]->type))
            return false;
    return ll_is_pointer(call->operands[count]->type);
}

// A phi's incoming values, or a switch's cases.
static bool are_valid_pairs(LlModule *module, const LlValue *value, LlType *type)
{
    for (uint32_t i = 0; i + 1 < value->operand_count; i += 2)
        if (!ll_same_type(module, value->operands[i]->type, type) || value->operands[i + 1]->op != LL_BLOCK ||
            (value->op == LL_SWITCH && i && value->operands[i]->op != LL_NUMBER))
            return false;
    return value->operand_count % 2 == 0;
}

static bool is_valid_mask(LlModule *module, LlValue *mask, uint32_t lanes)
{
    for (uint32_t i = 0; i < ll_lanes(mask->type); i++) {
        const LlValue *lane = ll_constant_member(module, mask, i);
        if (!lane ||
            (lane->op != LL_UNDEFINED && (lane->op != LL_NUMBER || lane->bits >= 2 * (uint64_t)lanes)))
            return false;
    }
    return mask->type->kind == LL_TYPE_VECTOR;
}

static bool is_valid_aggregate(LlModule *module, const LlValue *value)
{
    if (value->operand_count != ll_member_count(value->type) || value->type->kind < LL_TYPE_VECTOR ||
        value->type->kind > LL_TYPE_STRUCT)
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!ll_same_type(module, value->operands[i]->type, ll_member_type(value->type, i)))
            return false;
    return true;
}

static bool are_indices(const LlValue *value, uint32_t first)
{
    for (uint32_t i = first; i < value->operand_count; i++)
        if (!is_index(value->operands[i]))
            return false;
    return true;
}

static bool operands_agree(LlModule *module, const LlValue *value)
{
    LlValue **in = value->operands;
    LlType *none = ll_void(module);
    LlType *a = value->operand_count > 0 ? in[0]->type : none,
           *b = value->operand_count > 1 ? in[1]->type : none;
    LlType *c = value->operand_count > 2 ? in[2]->type : none;
    bool vector = a->kind == LL_TYPE_VECTOR;

    switch (ll_class(value)) {
    case LL_CLASS_INTEGER: return a == b && ll_is_integer(a);
    case LL_CLASS_REAL: return a == b && ll_is_real(a);
    case LL_CLASS_CAST: return is_valid_cast(value->op, a, value->type);
    default: break;
    }
    switch (value->op) {
    case LL_FNEG: return ll_is_real(a);
    case LL_FREEZE: return ll_is_data(a);
    case LL_FCMP: return a == b && ll_is_real(a) && value->detail <= LL_TRUE;
    case LL_ICMP:
        return ll_same_type(module, a, b) && (ll_is_integer(a) || ll_is_pointer(ll_scalar(a))) &&
               value->detail >= LL_EQ && value->detail <= LL_SLE;
    case LL_SELECT:
        return ll_is_bool(a) && ll_is_data(b) && ll_same_type(module, b, c) &&
               (!vector || a->count == ll_lanes(b));
    case LL_GETELEMENTPTR: return ll_is_data(value->element) && are_indices(value, 1);
    case LL_ALLOCA: return ll_is_data(value->element) && are_indices(value, 0);
    case LL_LOAD: return ll_is_pointer(a) && ll_is_data(value->type);
    case LL_STORE: return ll_is_data(a) && ll_is_pointer(b);
    case LL_ATOMICRMW: return ll_is_pointer(a) && ll_is_data(b) && value->detail < LL_RMW_COUNT;
    case LL_CMPXCHG:
        return ll_is_pointer(a) && (is_index(in[1]) || ll_is_pointer(b)) && ll_same_type(module, b, c);
    case LL_CALL: return is_valid_call(module, value);
    case LL_PHI: return ll_is_data(value->type) && are_valid_pairs(module, value, value->type);
    case LL_SWITCH: return a->kind == LL_TYPE_INTEGER && are_valid_pairs(module, value, a);
    case LL_BR:
        return value->operand_count == 1
                   ? in[0]->op == LL_BLOCK
                   : !vector && ll_is_bool(a) && in[1]->op == LL_BLOCK && in[2]->op == LL_BLOCK;
    case LL_EXTRACTELEMENT: return vector && are_indices(value, 1);
    case LL_INSERTELEMENT: return vector && ll_same_type(module, a->element, b) && are_indices(value, 2);
    case LL_SHUFFLEVECTOR:
        return vector && ll_same_type(module, a, b) && is_valid_mask(module, in[2], ll_lanes(a));
    case LL_EXTRACTVALUE: return !vector && value->operand_count > 1;
    case LL_INSERTVALUE:
        return !vector && value->operand_count > 2 &&
               ll_same_type(module, indexed_type(module, value, a, 2), b);
    case LL_AGGREGATE: return is_valid_aggregate(module, value);
    case LL_NUMBER: return value->type->bits != 0;
    case LL_NULL: return ll_is_data(value->type) || value->type->kind == LL_TYPE_TOKEN;
    case LL_UNDEFINED: return ll_is_data(value->type);
    default: return true;
    }
}

static void verify_value(LlModule *module, LlValue *value);

static void verify_operand(LlModule *module, const LlValue *user, LlValue *operand)
{
    require(module, user, operand->op != LL_FORWARD, "it uses a value that is never defined");
    require(module, user, ll_is_constant(operand) || !ll_is_constant(user),
            "a constant's part is not constant");
    if (!ll_is_constant(operand) || operand->flags & LL_CHECKED)
        return;
    compile_enter(module->compile, 0); // which also stops at a constant that holds itself
    verify_value(module, operand);
    compile_leave(module->compile);
    operand->flags |= LL_CHECKED;
    for (uint32_t i = 0; i < operand->operand_count; i++)
        if (operand->operands[i]->depth >= operand->depth)
            operand->depth = (uint16_t)(operand->operands[i]->depth + 1);
    if (operand->depth > LIMIT_NESTING)
        ll_fail(module, CODE_LIMIT, "constants are nested more than %d deep", LIMIT_NESTING);
}

static void verify_value(LlModule *module, LlValue *value)
{
    for (uint32_t i = 0; i < value->operand_count; i++)
        verify_operand(module, value, value->operands[i]);
    require(module, value, operands_agree(module, value), "its operands have the wrong types");
    require(module, value, ll_same_type(module, value->type, ll_result_type(module, value)),
            "its result has the wrong type");
    require(module, value, value->ordering <= LL_SEQ_CST && value->failure_ordering <= LL_SEQ_CST,
            "its memory ordering is unknown");
}

static void verify_block(LlModule *module, LlGlobal *function, LlBlock *block)
{
    require(module, &block->value, block->last, "a block is empty");
    for (LlValue *each = block->first; each; each = each->next) {
        verify_value(module, each);
        require(module, each, (ll_class(each) == LL_CLASS_EXIT) == !each->next,
                "a block must end with its only terminator");
        require(module, each, each->op != LL_PHI || !each->previous || each->previous->op == LL_PHI,
                "phis must come first in their block");
        if (each->op != LL_RET)
            continue;
        LlType *returned = each->operand_count ? each->operands[0]->type : ll_void(module);
        require(module, each, ll_same_type(module, returned, function->content->element),
                "it does not match the function's result");
    }
}

static void verify_type(LlModule *module, LlType *type)
{
    bool valid = type->kind != LL_TYPE_ARRAY || ll_is_data(type->element);
    for (uint32_t i = 0; i < type->member_count; i++)
        if (type->kind == LL_TYPE_STRUCT)
            valid &= ll_is_data(type->members[i]);
        else if (type->kind == LL_TYPE_FUNCTION)
            valid &= ll_is_data(type->members[i]) || type->members[i]->kind > LL_TYPE_LABEL;
    if (!valid)
        ll_fail(module, CODE_KERNEL_INVALID, "a type has a member that is not data");
    ll_size_of(module, type);
}

void ll_verify(LlModule *module)
{
    for (uint32_t i = 0; i < module->types.count; i++)
        verify_type(module, module->types.items[i]);
    VEC_EACH (each, &module->variables) {
        LlGlobal *variable = *each;
        require(module, &variable->value, ll_is_data(variable->content), "a variable must hold data");
        if (!variable->initializer)
            continue;
        verify_operand(module, &variable->value, variable->initializer);
        require(module, &variable->value,
                ll_same_type(module, variable->initializer->type, variable->content),
                "an initializer has the wrong type");
    }
    VEC_EACH (function, &module->functions)
        VEC_EACH (block, &(*function)->blocks)
            verify_block(module, *function, *block);
}
