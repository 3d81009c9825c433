// Unification of pointees, in near-linear time. The first claim on a pointee stands, so the surest
// come first: definitions, then handles, then loads and stores, then values that flow together.

#include "core/kernel/legalize/pointees.h"

#include "core/kernel/builtins/table.h"

#include <string.h>

enum { NONE, DEEPEST_POINTER = 4 };

typedef enum Round { HANDLES, USES, FLOWS, ROUND_COUNT } Round;

static uint32_t new_node(Inference *in, LlType *pointee, uint32_t depth)
{
    Pointee node = {.size = 1};
    if (pointee && ll_is_pointer(pointee) && depth < DEEPEST_POINTER) {
        node.inner = new_node(in, pointee->element, depth + 1);
        node.space = pointee->space;
    } else if (pointee && !ll_is_pointer(pointee)) {
        node.type = pointee;
    }
    node.parent = in->nodes.count;
    VEC_PUSH(in->module->arena, &in->nodes, node);
    return node.parent;
}

static uint32_t node_for(Inference *in, const LlType *type)
{
    return ll_is_pointer(type) ? new_node(in, type->element, 0) : NONE;
}

static Pointee *find(Inference *in, uint32_t index)
{
    Pointee *nodes = in->nodes.items;
    while (nodes[index].parent != index)
        index = nodes[index].parent = nodes[nodes[index].parent].parent;
    return &nodes[index];
}

static bool is_unknown(const Pointee *node)
{
    return !node->type && !node->inner;
}

// Two that disagree stay apart.
static void unify(Inference *in, uint32_t left, uint32_t right)
{
    while (left && right) {
        Pointee *a = find(in, left), *b = find(in, right);
        if (a == b || (!is_unknown(a) && !is_unknown(b) && (a->type != b->type || a->space != b->space)))
            return;
        left = a->inner;
        right = b->inner;
        Pointee known = is_unknown(a) ? *b : *a, *root = a->size < b->size ? b : a;
        known.parent = root->parent;
        known.size = a->size + b->size;
        a->parent = b->parent = known.parent;
        *root = known;
    }
}

static uint32_t node_of(const LlValue *value)
{
    bool has_node = value->op == LL_VARIABLE || !ll_is_constant(value);
    return has_node && ll_is_pointer(value->type) ? value->id : NONE;
}

static void claim(Inference *in, const LlValue *pointer, LlType *pointee)
{
    uint32_t node = node_of(pointer);
    if (node && is_unknown(find(in, node)))
        unify(in, node, new_node(in, pointee, 0));
}

static void claim_access(Inference *in, const LlValue *pointer, const LlValue *value)
{
    claim(in, pointer, value->type);
    uint32_t node = node_of(pointer);
    if (node && ll_is_pointer(value->type) && find(in, node)->space == value->type->space)
        unify(in, find(in, node)->inner, node_of(value));
}

static void flow(Inference *in, const LlValue *a, const LlValue *b)
{
    unify(in, node_of(a), node_of(b));
}

static void visit_use(Inference *in, const LlValue *value)
{
    if (value->op == LL_LOAD)
        claim_access(in, value->operands[0], value);
    else if (value->op == LL_STORE)
        claim_access(in, value->operands[1], value->operands[0]);
    else if (value->op == LL_GETELEMENTPTR && value->element->bits != 8) // any offset may be in bytes
        claim(in, value->operands[0], value->element);
}

static void visit_flow(Inference *in, const LlGlobal *function, const LlValue *value)
{
    if (value->op == LL_CALL) {
        const LlGlobal *callee = ll_callee(value);
        for (uint32_t i = 0; i + 1 < value->operand_count; i++)
            flow(in, &callee->arguments[i], value->operands[i]);
        unify(in, callee->value.id, node_of(value));
    } else if (value->op == LL_RET && value->operand_count) {
        unify(in, function->value.id, node_of(value->operands[0]));
    } else if (value->op == LL_BITCAST && value->type->element && value->operands[0]->type->element) {
        return; // the program's own cast
    } else if (value->op == LL_PHI || value->op == LL_SELECT || value->op == LL_BITCAST ||
               value->op == LL_ADDRSPACECAST) {
        for (uint32_t i = 0; i < value->operand_count; i++)
            flow(in, value, value->operands[i]);
    }
}

static void visit(Inference *in, const LlGlobal *function, const LlValue *value, Round round)
{
    if (round == USES)
        visit_use(in, value);
    else if (round == FLOWS)
        visit_flow(in, function, value);
    else if (value->op == LL_BITCAST &&
             (handle_is(in->module, value->type) || handle_is(in->module, value->operands[0]->type)))
        flow(in, value, value->operands[0]);
}

// A kernel's metadata names the handles that its code may never touch.
static void claim_described_handle(Inference *in, const LlGlobal *kernel, uint32_t index)
{
    const LlAttachment *list = kernel->value.attachments;
    const char *type = ll_meta_string(ll_attached(list, "kernel_arg_base_type"), index);
    const char *access = ll_meta_string(ll_attached(list, "kernel_arg_access_qual"), index);
    const char *qualifiers = ll_meta_string(ll_attached(list, "kernel_arg_type_qual"), index);
    type = qualifiers && strstr(qualifiers, "pipe") ? "pipe_t" : type;
    if (!type || !access || strchr(type, '*') || !strstr(type, "_t"))
        return;
    const char *suffix = strcmp(access, "write_only") == 0   ? "_wo"
                         : strcmp(access, "read_write") == 0 ? "_rw"
                                                             : "";
    LlType *handle =
        handle_struct_named(in->module, arena_printf(in->module->arena, "opencl.%s%s", type, suffix));
    if (handle)
        claim(in, &kernel->arguments[index], handle);
}

static void number_function(Inference *in, LlGlobal *function)
{
    function->value.id = node_for(in, function->content->element);
    for (uint32_t i = 0; i < function->content->member_count; i++) {
        LlValue *argument = &function->arguments[i];
        argument->id = node_for(in, argument->type);
        if (argument->element)
            claim(in, argument, argument->element);
    }
    VEC_EACH (block, &function->blocks)
        for (LlValue *each = (*block)->first; each; each = each->next)
            each->id = node_for(in, each->type);
}

void pointees_infer(Inference *in)
{
    LlModule *module = in->module;
    new_node(in, NULL, 0); // NONE
    VEC_EACH (variable, &module->variables)
        (*variable)->value.id = node_for(in, (*variable)->value.type);
    VEC_EACH (function, &module->functions)
        number_function(in, *function);

    for (Round round = HANDLES; round < ROUND_COUNT; round++) {
        VEC_EACH (function, &module->functions) {
            VEC_EACH (block, &(*function)->blocks)
                for (const LlValue *each = (*block)->first; each; each = each->next)
                    visit(in, *function, each, round);
            for (uint32_t i = 0; round == FLOWS && i < (*function)->content->member_count; i++)
                claim_described_handle(in, *function, i);
        }
    }
    VEC_EACH (variable, &module->variables)
        if ((*variable)->initializer)
            claim_access(in, &(*variable)->value, (*variable)->initializer);
}

static LlType *resolve_pointee(Inference *in, uint32_t index, uint32_t depth)
{
    const Pointee *node = find(in, index);
    if (node->inner && depth < DEEPEST_POINTER)
        return ll_pointer(in->module, resolve_pointee(in, node->inner, depth + 1), node->space);
    return node->type && ll_is_data(node->type) ? pointees_concrete(in, node->type)
                                                : ll_integer(in->module, 8);
}

LlType *pointees_resolve(Inference *in, LlType *type, uint32_t node)
{
    return ll_is_pointer(type) ? ll_pointer(in->module, resolve_pointee(in, node, 0), type->space)
                               : pointees_concrete(in, type);
}

static bool reaches_struct(const LlType *type)
{
    while (type->element)
        type = type->element;
    return type->kind == LL_TYPE_STRUCT && !type->opaque;
}

// A member points to bytes instead of a struct, so that no type depends on itself.
LlType *pointees_member(Inference *in, LlType *type)
{
    if (ll_is_pointer(type) && reaches_struct(type))
        type = ll_pointer(in->module, NULL, type->space);
    return pointees_concrete(in, type);
}

LlType *pointees_concrete(Inference *in, LlType *type)
{
    LlModule *module = in->module;
    if (type->name || !(type->element || type->member_count || ll_is_pointer(type)))
        return type;
    LlType *result = map_get_pointer(&in->concrete, type->index);
    if (result)
        return result;

    LlType shape = *type;
    if (ll_is_pointer(type))
        shape.element = type->element && ll_is_data(type->element) ? pointees_concrete(in, type->element)
                                                                   : ll_integer(module, 8);
    else if (type->element)
        shape.element = pointees_member(in, type->element);
    shape.members = ARENA_ARRAY(module->arena, LlType *, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        shape.members[i] = pointees_member(in, type->members[i]);
    map_put_pointer(module->arena, &in->concrete, type->index, result = ll_intern_type(module, &shape));
    return result;
}
