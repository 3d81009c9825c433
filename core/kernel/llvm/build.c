// Making and replacing instructions.

#include "core/kernel/llvm/build.h"

#include <string.h>

void ll_insert(LlBlock *block, LlValue *before, LlValue *instruction)
{
    instruction->next = before;
    instruction->previous = before ? before->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(before ? &before->previous : &block->last) = instruction;
}

void ll_remove(LlBlock *block, LlValue *instruction)
{
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
}

LlBuilder ll_at_entry(const LlBuilder *b)
{
    LlBlock *entry = b->function->blocks.items[0];
    return (LlBuilder){.module = b->module, .function = b->function, .block = entry, .before = entry->first};
}

static void follow_replacements(LlValue *instruction)
{
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        while (instruction->operands[i]->replacement)
            instruction->operands[i] = instruction->operands[i]->replacement;
}

void ll_apply_replacements(LlGlobal *function)
{
    VEC_EACH (block, &function->blocks)
        for (LlValue *each = (*block)->first; each; each = each->next)
            follow_replacements(each);
}

// Only the line is inherited: decorations belong to one instruction.
static LlAttachment *location_of(LlModule *module, const LlValue *instruction)
{
    LlAttachment *location = NULL;
    LlMeta *line = ll_attached(instruction->attachments, "dbg");
    if (line)
        ll_attach(module, &location, "dbg", line);
    return location;
}

void ll_rewrite(LlModule *module, LlGlobal *function, LlRewrite *rewrite, void *context)
{
    bool changed = false;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        LlBlock *block = function->blocks.items[i];
        for (LlValue *each = block->first, *next; each; each = next) {
            next = each->next;
            if (changed)
                follow_replacements(each);
            module->position = each->position;
            LlBuilder b = {module, function, block, each,
                           each->attachments ? location_of(module, each) : NULL};
            LlValue *result = rewrite(&b, each, context);
            if (!result)
                continue;
            ll_remove(block, each);
            each->replacement = result == each ? NULL : result;
            changed = true;
        }
    }
    // In dominance order, only phis can have seen a value before it was replaced.
    for (uint32_t i = 0; changed && i < function->blocks.count; i++)
        for (LlValue *each = function->blocks.items[i]->first; each && each->op == LL_PHI; each = each->next)
            follow_replacements(each);
}

static LlValue *start(LlBuilder *b, LlOp op, LlType *type, LlValue *const *operands, uint32_t count)
{
    LlValue *value = ll_new_value(b->module, op, type, count);
    if (count)
        memcpy(value->operands, operands, count * sizeof(LlValue *));
    return value;
}

LlValue *ll_from_shape(LlModule *module, const LlValue *shape, LlValue *const *operands, uint32_t count)
{
    LlValue *value = start(&(LlBuilder){.module = module}, shape->op, NULL, operands, count);
    LlValue **copied = value->operands;
    *value = *shape;
    value->operands = copied;
    value->operand_count = count;
    value->position = shape->position ? shape->position : module->position;
    value->type = ll_result_type(module, value);
    return value;
}

static LlValue *finish(LlBuilder *b, LlValue *value)
{
    if (!value->type)
        value->type = ll_result_type(b->module, value);
    if (b->block) {
        value->attachments = b->location;
        ll_insert(b->block, b->before, value);
    } else {
        value->flags |= LL_EXPRESSION;
    }
    return value;
}

LlValue *ll_build(LlBuilder *b, LlOp op, LlType *type, LlValue *const *operands, uint32_t count)
{
    return finish(b, start(b, op, type, operands, count));
}

LlValue *ll_binary(LlBuilder *b, LlOp op, LlValue *left, LlValue *right)
{
    return ll_build(b, op, left->type, LL_LIST(left, right));
}

LlValue *ll_binary_number(LlBuilder *b, LlOp op, LlValue *left, uint64_t right)
{
    if (!ll_is_integer(left->type))
        ll_fail(b->module, CODE_KERNEL_INVALID, "an integer was expected");
    return ll_binary(b, op, left, ll_number(b->module, left->type, right));
}

LlValue *ll_compare(LlBuilder *b, LlPredicate predicate, LlValue *left, LlValue *right)
{
    LlValue *value = ll_build(b, predicate >= LL_EQ ? LL_ICMP : LL_FCMP, NULL, LL_LIST(left, right));
    value->detail = predicate;
    return value;
}

LlValue *ll_is_nonzero(LlBuilder *b, LlValue *value)
{
    return ll_is_bool(value->type) ? value : ll_compare(b, LL_NE, value, ll_null(b->module, value->type));
}

LlValue *ll_select(LlBuilder *b, LlValue *condition, LlValue *chosen, LlValue *otherwise)
{
    return ll_build(b, LL_SELECT, chosen->type, LL_LIST(condition, chosen, otherwise));
}

LlValue *ll_cast(LlBuilder *b, LlOp op, LlValue *value, LlType *type)
{
    return value->type == type ? value : ll_build(b, op, type, &value, 1);
}

LlValue *ll_resize(LlBuilder *b, LlValue *integer, LlType *type, bool is_signed)
{
    if (!ll_is_integer(integer->type) || !ll_is_integer(type))
        ll_fail(b->module, CODE_KERNEL_INVALID, "an integer was expected");
    if (integer->op == LL_NUMBER && integer->type->bits <= 64 && type->bits && type->bits <= 64)
        return ll_number(b->module, type, is_signed ? (uint64_t)ll_signed(integer) : integer->bits);
    if (ll_scalar(type)->bits < ll_scalar(integer->type)->bits)
        return ll_cast(b, LL_TRUNC, integer, type);
    return ll_cast(b, is_signed ? LL_SEXT : LL_ZEXT, integer, type);
}

LlValue *ll_convert_pointer(LlBuilder *b, LlValue *pointer, LlType *type)
{
    if (pointer->op == LL_NULL && pointer->type->space == type->space)
        return ll_null(b->module, type);
    return ll_cast(b, pointer->type->space == type->space ? LL_BITCAST : LL_ADDRSPACECAST, pointer, type);
}

LlValue *ll_view(LlBuilder *b, LlValue *pointer, LlType *pointee)
{
    if (!ll_is_pointer(pointer->type))
        ll_fail(b->module, CODE_KERNEL_INVALID, "a pointer was expected");
    return ll_convert_pointer(b, pointer, ll_pointer(b->module, pointee, pointer->type->space));
}

LlValue *ll_splat(LlBuilder *b, LlValue *scalar, const LlType *shape)
{
    if (shape->kind != LL_TYPE_VECTOR || scalar->type->kind == LL_TYPE_VECTOR)
        return scalar;
    LlModule *module = b->module;
    LlType *type = ll_with_scalar(module, shape, scalar->type);
    if (scalar->op == LL_NUMBER)
        return ll_splat_constant(module, type, scalar);
    LlValue *first = ll_inject(b, ll_undefined(module, type), scalar, 0);
    LlValue *zeros = ll_null(module, ll_with_scalar(module, shape, ll_integer(module, 32)));
    return ll_build(b, LL_SHUFFLEVECTOR, type, LL_LIST(first, ll_undefined(module, type), zeros));
}

LlValue *ll_extract(LlBuilder *b, LlValue *composite, uint32_t index)
{
    LlValue *member = ll_constant_member(b->module, composite, index);
    if (member)
        return member;
    LlOp op = composite->type->kind == LL_TYPE_VECTOR ? LL_EXTRACTELEMENT : LL_EXTRACTVALUE;
    return ll_build(b, op, NULL, LL_LIST(composite, ll_int32(b->module, index)));
}

LlValue *ll_inject(LlBuilder *b, LlValue *composite, LlValue *member, uint32_t index)
{
    LlOp op = composite->type->kind == LL_TYPE_VECTOR ? LL_INSERTELEMENT : LL_INSERTVALUE;
    return ll_build(b, op, composite->type, LL_LIST(composite, member, ll_int32(b->module, index)));
}

LlValue *ll_compose(LlBuilder *b, LlType *type, LlValue *const *members, uint32_t count)
{
    if (!b->block)
        return start(b, LL_AGGREGATE, type, members, count);
    LlValue *composite = ll_undefined(b->module, type);
    for (uint32_t i = 0; i < count; i++)
        composite = ll_inject(b, composite, members[i], i);
    return composite;
}

LlValue *ll_shuffle(LlBuilder *b, LlValue *vector, uint32_t first, uint32_t count)
{
    LlModule *module = b->module;
    LlType *word = ll_integer(module, 32);
    LlValue *mask = ll_new_value(module, LL_AGGREGATE, ll_vector(module, word, count), count);
    for (uint32_t i = 0; i < count; i++)
        mask->operands[i] =
            first + i < ll_lanes(vector->type) ? ll_int32(module, first + i) : ll_undefined(module, word);
    return ll_build(b, LL_SHUFFLEVECTOR, NULL, LL_LIST(vector, ll_undefined(module, vector->type), mask));
}

LlValue *ll_address(LlBuilder *b, LlType *element, LlValue *const *operands, uint32_t count)
{
    LlValue *value = start(b, LL_GETELEMENTPTR, NULL, operands, count);
    value->element = element;
    return finish(b, value);
}

LlValue *ll_load(LlBuilder *b, LlType *type, LlValue *pointer)
{
    return ll_build(b, LL_LOAD, type, &pointer, 1);
}

LlValue *ll_store(LlBuilder *b, LlValue *value, LlValue *pointer)
{
    return ll_build(b, LL_STORE, NULL, LL_LIST(value, pointer));
}

LlValue *ll_local(LlBuilder *b, LlType *type)
{
    LlBuilder entry = ll_at_entry(b);
    LlValue *local = ll_build(&entry, LL_ALLOCA, ll_pointer(b->module, type, LL_PRIVATE), NULL, 0);
    local->element = type;
    return local;
}

LlValue *ll_call(LlBuilder *b, LlGlobal *callee, LlValue *const *arguments, uint32_t count)
{
    LlValue *call = ll_new_value(b->module, LL_CALL, callee->content->element, count + 1);
    if (count)
        memcpy(call->operands, arguments, count * sizeof(LlValue *));
    call->operands[count] = &callee->value;
    call->element = callee->content;
    return finish(b, call);
}

LlValue *ll_spirv(LlBuilder *b, uint32_t opcode, LlType *type, LlValue *const *operands, uint32_t count)
{
    LlValue *value = ll_build(b, LL_SPIRV, type ? type : ll_void(b->module), operands, count);
    value->spirv = (uint16_t)opcode;
    return value;
}

LlGlobal *ll_declare(LlModule *module, const char *name, LlType *type)
{
    LlGlobal *function = ll_find_global(module, name);
    if (function && function->value.op == LL_FUNCTION && ll_same_type(module, function->content, type))
        return function;
    if (function)
        return ll_declare(module, arena_printf(module->arena, "%s.%u", name, ll_erase(module, type)->index),
                          type);
    function = ll_new_global(module, name);
    ll_define_function(module, function, type);
    bool intrinsic = strncmp(name, "llvm.", 5) == 0;
    function->convention = intrinsic ? LL_C_CALL : LL_SPIR_FUNC;
    function->attributes = intrinsic ? 0 : LL_HAS(NO_UNWIND);
    return function;
}

LlValue *ll_call_named(LlBuilder *b, const char *name, LlType *result, LlValue *const *arguments,
                       uint32_t count)
{
    LlModule *module = b->module;
    LlType **parameters = ARENA_ARRAY(module->arena, LlType *, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    LlGlobal *callee = ll_declare(module, name, ll_function_type(module, result, parameters, count));

    // An earlier call may have declared it with other pointees.
    LlValue **converted = ARENA_ARRAY(module->arena, LlValue *, count);
    for (uint32_t i = 0; i < count; i++)
        converted[i] = ll_cast(b, LL_BITCAST, arguments[i], callee->content->members[i]);
    return ll_cast(b, LL_BITCAST, ll_call(b, callee, converted, count), result);
}

LlValue *ll_strip_casts(LlValue *pointer)
{
    while (pointer->op == LL_BITCAST || pointer->op == LL_ADDRSPACECAST)
        pointer = pointer->operands[0];
    return pointer;
}
