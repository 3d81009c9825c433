// Works out generic arguments: from those that are given, from a call's, from bounds, and from defaults.

#include "core/check/expression.h"

Inference inference_start(Checker *c, Ref partial)
{
    const Symbol *symbol = symbol_of(c, partial.decl);
    Inference inference = {
        .c = c, .decl = partial.decl, .fixed = partial.arguments->count, .count = symbol->generic_total};
    inference.slots = ARENA_ARRAY(c->arena, const Type *, inference.count);
    for (uint32_t i = 0; i < inference.fixed && i < inference.count; i++)
        inference.slots[i] = partial.arguments->items[i];
    return inference;
}

static bool argument_fits(const Decl *parameter, const Type *argument)
{
    if (argument->kind != TYPE_ERROR &&
        type_is_template(argument) != ((parameter->flags & DECL_TEMPLATE) != 0))
        return false;
    // In a template, T::member may be either.
    return argument->kind == TYPE_ERROR || argument->kind == TYPE_MEMBER ||
           (argument->kind == TYPE_PACK && !argument->arguments->count) ||
           type_is_value(argument) == (parameter->kind == DECL_GENERIC_VALUE);
}

// Several packs take equal shares of the arguments, unless each is given as one pack.
static uint32_t pack_share(const DeclVec *generics, uint32_t index, const TypeList *given, uint32_t next)
{
    uint32_t packs = 0, others = 0, left = given->count - next;
    for (uint32_t i = index; i < generics->count; i++) {
        packs += (generics->items[i]->flags & DECL_PACK) != 0;
        others += !(generics->items[i]->flags & DECL_PACK);
    }
    if (packs > 1 && left && type_is_pack(given->items[next]))
        return 1;
    return left > others && packs ? (left - others) / packs : left && packs == 1;
}

bool inference_give(Inference *inference, const TypeList *given)
{
    const DeclVec *generics = &inference->decl->generics;
    uint32_t offset = symbol_of(inference->c, inference->decl)->generic_offset, next = 0;
    for (uint32_t i = inference->fixed - offset; i < generics->count && next < given->count; i++) {
        const Type *argument = given->items[next];
        uint32_t count = 1;
        if (generics->items[i]->flags & DECL_PACK) {
            count = pack_share(generics, i, given, next);
            argument = type_pack(inference->c, given->items + next, count);
        }
        if (!argument_fits(generics->items[i], argument))
            return false;
        next += count;
        inference->slots[inference->fixed++] = argument;
    }
    return next == given->count;
}

static bool bind_parameter(Inference *inference, uint32_t index, const Type *actual)
{
    Checker *c = inference->c;
    const Type **slot = &inference->slots[index];
    if (index < inference->fixed || (*slot && (inference->weak || *slot == actual)))
        return true;
    if (!*slot) {
        *slot = actual;
        return true;
    }
    if (inference->exact || !c->dialect->is_slang)
        return false;
    if (type_is_value(actual) || !type_is_numeric(c, *slot) || !type_is_numeric(c, actual)) {
        if (type_is_existential(actual) && check_conforms(c, *slot, actual))
            *slot = actual;
        return true;
    }
    const Type *shape = common_shape(*slot, actual);
    if (shape)
        *slot = type_reshape(c, shape,
                             common_element(c, type_element(*slot), false, type_element(actual), false));
    return shape;
}

static bool unify_lists(Inference *inference, const TypeList *patterns, const TypeList *actuals)
{
    bool was_exact = inference->exact, agree = patterns->count == actuals->count;
    inference->exact = true;
    for (uint32_t i = 0; agree && i < patterns->count; i++)
        agree = inference_unify(inference, patterns->items[i], actuals->items[i]);
    inference->exact = was_exact;
    return agree;
}

// Matches the pattern with each item, and gathers what each pack in it stood for.
static bool unify_expansion(Inference *inference, const Type *pattern, const Type *actual)
{
    Checker *c = inference->c;
    if (actual->kind != TYPE_PACK)
        return actual->kind != TYPE_EXPAND || inference_unify(inference, pattern->element, actual->element);
    TypeVec *gathered = ARENA_ARRAY(c->arena, TypeVec, inference->count);
    const Type **outer = inference->items;
    for (uint32_t i = 0; i < actual->arguments->count; i++) {
        inference->items = ARENA_ARRAY(c->arena, const Type *, inference->count);
        inference_unify(inference, pattern->element, actual->arguments->items[i]);
        for (uint32_t slot = 0; slot < inference->count; slot++)
            if (inference->items[slot])
                VEC_PUSH(c->arena, &gathered[slot], inference->items[slot]);
    }
    inference->items = outer;
    for (uint32_t slot = 0; slot < inference->count; slot++)
        if (gathered[slot].count)
            bind_parameter(inference, slot, type_pack(c, gathered[slot].items, gathered[slot].count));
    return true;
}

static bool unify_each(Inference *inference, const Type *pack, const Type *actual)
{
    if (pack->kind != TYPE_PARAMETER)
        return true;
    if (!inference->items)
        return bind_parameter(inference, pack->index, type_expand(inference->c, actual));
    inference->items[pack->index] = actual;
    return true;
}

// Tuple<A, expand each Rest> and the like: the packs among the patterns share what the others leave.
static bool unify_pack(Inference *inference, const TypeList *patterns, const TypeList *actuals)
{
    uint32_t packs = 0, next = 0;
    for (uint32_t i = 0; i < patterns->count; i++)
        packs += type_is_pack(patterns->items[i]);
    if (actuals->count < patterns->count - packs)
        return false;
    uint32_t share = packs ? (actuals->count - (patterns->count - packs)) / packs : 0;
    for (uint32_t i = 0; i < patterns->count; i++) {
        bool is_pack = type_is_pack(patterns->items[i]);
        inference_unify(inference, patterns->items[i],
                        is_pack ? type_pack(inference->c, actuals->items + next, share)
                                : actuals->items[next]);
        next += is_pack ? share : 1;
    }
    return next == actuals->count;
}

// A function's result may be converted.
static bool unify_interface(Inference *inference, const Type *pattern, const Type *actual)
{
    const Type *const *patterns = pattern->arguments->items, *const *actuals = actual->arguments->items;
    return unify_lists(inference, pattern->arguments, actual->arguments) ||
           (!inference->exact && type_is_prelude(inference->c, pattern, "IFunc") &&
            inference_unify(inference, patterns[1], actuals[1]) &&
            inference_unify(inference, patterns[0], actuals[0]));
}

static bool unify_nominal(Inference *inference, const Type *pattern, const Type *actual)
{
    Checker *c = inference->c;
    if (actual->decl == pattern->decl && actual->kind == pattern->kind)
        return unify_lists(inference, pattern->arguments, actual->arguments);
    if (pattern->kind == TYPE_INTERFACE)
        EACH_INTERFACE (interface, c, actual)
            if ((*interface)->decl == pattern->decl)
                return unify_interface(inference, pattern, *interface);
    if (inference->exact)
        return false;
    if (type_is_prelude(c, pattern, "Optional") && actual->kind != TYPE_NONE)
        return inference_unify(inference, pattern->arguments->items[0], actual);
    const Type *base = type_forwarded(actual) ? type_forwarded(actual) : type_base(c, actual);
    return base && unify_nominal(inference, pattern, base);
}

static bool unify_operation(Inference *inference, const Type *pattern, const Type *actual)
{
    if (pattern->op != OPERATOR_ADD || pattern->arguments->items[1]->kind != TYPE_VALUE)
        return true;
    const Type *operands[] = {actual, pattern->arguments->items[1]};
    return inference_unify(inference, pattern->arguments->items[0],
                           type_operation(inference->c, OPERATOR_SUBTRACT, operands, 2));
}

// A pointer that leaves out its access or its address space has the first of each.
static void unify_pointer_kind(Inference *inference, const TypeList *patterns, const TypeList *actuals)
{
    for (uint32_t i = 0; i < patterns->count; i++)
        if (i < actuals->count || type_is_value(patterns->items[i]))
            inference_unify(inference, patterns->items[i],
                            i < actuals->count ? actuals->items[i] : type_value(inference->c, 0));
}

static bool unify_shaped(Inference *inference, const Type *pattern, const Type *actual)
{
    if (pattern->kind == TYPE_POINTER && actual->kind == TYPE_POINTER)
        unify_pointer_kind(inference, pattern->arguments, actual->arguments);
    if (pattern->kind != actual->kind) {
        bool splats = pattern->kind <= TYPE_MATRIX && !inference->exact && type_scalars(inference->c, actual);
        if (splats && pattern->count->kind == TYPE_PARAMETER && pattern->count->index < 64)
            inference->splat_sizes |= 1ULL << pattern->count->index;
        return splats && inference_unify(inference, pattern->element, actual);
    }
    if (pattern->kind == TYPE_MATRIX && pattern->arguments)
        inference_unify(inference, type_order(inference->c, pattern), type_order(inference->c, actual));
    return inference_unify(inference, pattern->element, actual->element) &&
           (!pattern->count || !actual->count || inference_unify(inference, pattern->count, actual->count)) &&
           (!pattern->columns || inference_unify(inference, pattern->columns, actual->columns));
}

bool inference_unify(Inference *inference, const Type *pattern, const Type *actual)
{
    if (!pattern->symbolic)
        return !inference->exact || pattern == actual;
    switch (pattern->kind) {
    case TYPE_PARAMETER:
        return pattern->index >= inference->count || bind_parameter(inference, pattern->index, actual);
    case TYPE_VECTOR:
    case TYPE_MATRIX:
    case TYPE_ARRAY:
    case TYPE_POINTER:
    case TYPE_TUPLE: return unify_shaped(inference, pattern, actual);
    case TYPE_STRUCT:
    case TYPE_ENUM:
    case TYPE_INTERFACE: return unify_nominal(inference, pattern, actual);
    case TYPE_PACK:
        return actual->kind == TYPE_PACK && unify_pack(inference, pattern->arguments, actual->arguments);
    case TYPE_EXPAND: return unify_expansion(inference, pattern, actual);
    case TYPE_EACH: return unify_each(inference, pattern->element, actual);
    case TYPE_OPERATION: return !type_is_value(actual) || unify_operation(inference, pattern, actual);
    default: return true;
    }
}

// The slots as arguments, with the parameters themselves for those that are still empty.
static const TypeList *arguments_so_far(const Inference *inference, bool *is_complete)
{
    Checker *c = inference->c;
    const TypeList *identity = symbol_of(c, inference->decl)->identity;
    const Type **items = ARENA_ARRAY(c->arena, const Type *, inference->count);
    *is_complete = true;
    for (uint32_t i = 0; i < inference->count; i++) {
        items[i] = inference->slots[i] ? inference->slots[i] : identity->items[i];
        *is_complete &= inference->slots[i] != NULL;
    }
    return type_list(c, items, inference->count);
}

static bool is_known(const Inference *inference, const Type *type)
{
    while (type->kind == TYPE_MEMBER)
        type = type->element;
    return type->kind != TYPE_PARAMETER || type->index >= inference->count || inference->slots[type->index];
}

// From `F : IFunc<R>` and F comes R; from `T.Element == U` and T comes U.
static void infer_from_bounds(Inference *inference)
{
    Checker *c = inference->c;
    const BoundVec *bounds = decl_bounds(c, inference->decl);
    bool is_complete;
    inference->weak = true;
    for (uint32_t step = 0; step < 2 * bounds->count; step++) {
        const Bound *bound = &bounds->items[step % bounds->count];
        const TypeList *arguments = arguments_so_far(inference, &is_complete);
        if (is_complete || bound->kind > CONSTRAINT_EQUAL)
            continue;
        if (is_known(inference, bound->left))
            inference_unify(inference, bound->right, type_substitute(c, bound->left, arguments));
        else if (bound->kind == CONSTRAINT_EQUAL && is_known(inference, bound->right))
            inference_unify(inference, bound->left, type_substitute(c, bound->right, arguments));
    }
}

static const Type *default_argument(const Inference *inference, Decl *parameter)
{
    Checker *c = inference->c;
    if (parameter->flags & DECL_PACK)
        return type_pack(c, NULL, 0);
    if (!parameter->value)
        return NULL;
    Context x;
    bool is_complete;
    context_enter(&x, c, parameter, arguments_so_far(inference, &is_complete));
    const Type *argument = check_generic_argument(&x, parameter->value);
    context_leave(&x);
    return argument;
}

// An integer argument for `T : __BuiltinFloatingPointType` makes T a float.
static void promote_to_bounds(Inference *inference)
{
    Checker *c = inference->c;
    VEC_EACH (bound, decl_bounds(c, inference->decl)) {
        if (bound->kind != CONSTRAINT_CONFORMS || bound->left->kind != TYPE_PARAMETER ||
            bound->right->symbolic || bound->left->index < inference->fixed)
            continue;
        const Type **slot = &inference->slots[bound->left->index];
        if (!*slot || (*slot)->kind != TYPE_SCALAR || scalar_is_float((*slot)->scalar) ||
            !check_is_prelude(c, bound->right->decl ? bound->right->decl : inference->decl) ||
            check_conforms(c, *slot, bound->right))
            continue;
        if (check_conforms(c, c->float_type, bound->right))
            *slot = c->float_type;
    }
}

const TypeList *inference_finish(Inference *inference)
{
    Checker *c = inference->c;
    const DeclVec *generics = &inference->decl->generics;
    uint32_t offset = symbol_of(c, inference->decl)->generic_offset;
    if (!inference->exact && decl_is_callable(inference->decl))
        promote_to_bounds(inference);
    bool is_complete = true;
    for (uint32_t i = offset; i < offset + generics->count; i++) {
        if (!inference->slots[i] && i < 64 && inference->splat_sizes >> i & 1)
            inference->slots[i] = type_value(c, 1);
        is_complete &= inference->slots[i] != NULL;
    }
    if (!is_complete && (decl_is_callable(inference->decl) || inference->decl->kind == DECL_EXTENSION))
        infer_from_bounds(inference);
    for (uint32_t i = 0; i < generics->count; i++)
        if (!inference->slots[offset + i] &&
            !(inference->slots[offset + i] = default_argument(inference, generics->items[i])))
            return NULL;
    bool lacks_this = inference->decl->kind == DECL_INTERFACE;
    return type_list(c, inference->slots, inference->count - lacks_this);
}
