// Checks an expression, by handing each kind of node to the file that knows it. Literals and packs are here.

#include "core/check/expression.h"

static NameClass classify_found(const FoundVec *found)
{
    bool is_generic = false;
    VEC_EACH (each, found) {
        const Decl *decl = each->ref.decl;
        bool is_type = decl_is_aggregate(decl) || decl->kind == DECL_TYPEDEF ||
                       decl->kind == DECL_ASSOCIATED_TYPE || decl->kind == DECL_GENERIC_TYPE;
        if (decl->kind == DECL_NAMESPACE)
            return NAME_NAMESPACE;
        if (is_type)
            return decl->generics.count || decl->flags & DECL_TEMPLATE ? NAME_GENERIC_TYPE : NAME_TYPE;
        is_generic |= decl->generics.count != 0;
    }
    return is_generic ? NAME_GENERIC_VALUE : found->count ? NAME_VALUE : NAME_UNKNOWN;
}

static NameClass classify_lookup(Lookup lookup)
{
    if (lookup.local && lookup.local->decl)
        return classify_found(&(FoundVec){&(Found){.ref.decl = lookup.local->decl}, 1, 1});
    if (lookup.local)
        return NAME_VALUE;
    if (!lookup.builtin)
        return classify_found(&lookup.found);
    return lookup.builtin->type        ? NAME_TYPE
           : lookup.builtin->type_form ? NAME_GENERIC_TYPE
                                       : NAME_GENERIC_VALUE;
}

static NameClass classify(void *context, const Node *node)
{
    Context *x = context;
    if (node->kind == NODE_NAME && node->name == x->c->names.this_type)
        return NAME_TYPE;
    if (node->kind == NODE_NAME)
        return classify_lookup(lookup_name(x, node->name, node->loc));
    if (node->kind == NODE_GLOBAL_NAME)
        return classify_lookup(lookup_in_namespace(x, x->c->prelude, node->name, node->loc));
    if (node->kind != NODE_MEMBER || classify(x, node->left) < NAME_TYPE)
        return NAME_UNKNOWN;

    bool failed = false, *outer = x->failed;
    x->failed = &failed;
    Expr *owner = check_any(x, node->left);
    x->failed = outer;
    if (owner->kind == EXPR_NAMESPACE)
        return classify_lookup(lookup_in_namespace(x, owner->ref.decl, node->name, node->loc));
    FoundVec found = {0};
    if (owner->kind == EXPR_TYPE)
        lookup_members(x->c, owner->type, node->name, &found);
    return classify_found(&found);
}

NameOracle name_oracle(Context *x)
{
    return (NameOracle){classify, x};
}

const Node *node_resolve(Context *x, const Node *node)
{
    if (node->kind != NODE_DEFERRED)
        return node;
    NameOracle oracle = name_oracle(x);
    return parse_deferred(x->c->compile, node->range, &oracle);
}

static Expr *check_literal(Context *x, const Node *node)
{
    Checker *c = x->c;
    Expr *expr = expr_leaf(x, EXPR_CONSTANT, node->loc,
                           node->kind == NODE_BOOL ? c->bool_type : type_scalar(c, node->scalar));
    expr->is_literal = node->kind != NODE_BOOL && !node->has_suffix;
    bool keeps_precision = expr->is_literal && (c->dialect->is_slang || literals_adapt(c));
    if (node->kind == NODE_REAL)
        expr->real = node->scalar == SCALAR_F32 && !keeps_precision ? (double)(float)node->real : node->real;
    else
        expr->integer = expr->is_literal || node->kind == NODE_BOOL
                            ? (int64_t)node->integer
                            : constant_wrap(node->scalar, (int64_t)node->integer);
    return expr;
}

static Expr *make_pack(Context *x, Loc loc, ExprVec items)
{
    TypeVec types = {0};
    bool are_types = items.count != 0;
    VEC_EACH (item, &items) {
        are_types &= (*item)->kind == EXPR_TYPE;
        VEC_PUSH(x->c->arena, &types, (*item)->type);
    }
    if (!are_types && types.count && types.items[0]->kind == TYPE_VOID)
        return expr_new(x, EXPR_SEQUENCE, loc, x->c->void_type, (Arguments){items.items, items.count});
    const Type *pack = type_pack(x->c, types.items, types.count);
    return are_types ? expr_of_type(x, loc, pack)
                     : expr_new(x, EXPR_AGGREGATE, loc, pack, (Arguments){items.items, items.count});
}

// Over known packs the pattern is checked once for each item. Over a generic's own packs it stays a pattern.
static Expr *check_expand(Context *x, const Node *node)
{
    Expansion expansion = {.count = -1}, *outer = x->expansion;
    ExprVec items = {0};
    x->expansion = &expansion;
    do {
        Expr *item = check_any(x, node->left);
        VEC_PUSH(x->c->arena, &items, item->kind == EXPR_TYPE ? item : expr_value(x, item));
    } while (++expansion.index < expansion.count);
    x->expansion = outer;

    Expr *first = items.items[0];
    if (expansion.count >= 0) {
        items.count = (uint32_t)expansion.count;
        return make_pack(x, node->loc, items);
    }
    const Type *pattern = first->kind == EXPR_TYPE ? first->type
                          : expr_is_poison(first)  ? first->type
                                                   : constant_as_type(x, first);
    if (!pattern || (pattern->kind != TYPE_ERROR && !type_mentions_each(pattern)))
        return expr_error(x, node->loc, CODE_BAD_PACK, "'expand' needs an 'each' of a pack inside it");
    return expr_of_type(x, node->loc, type_expand(x->c, pattern));
}

static Expr *check_each(Context *x, const Node *node)
{
    Checker *c = x->c;
    Expansion *expansion = x->expansion;
    x->expansion = NULL;
    Expr *pack = check_any(x, node->left);
    x->expansion = expansion;
    const Type *type = pack->kind == EXPR_TYPE_VALUE    ? pack->subject
                       : pack->type->kind == TYPE_TUPLE ? pack->type->element
                                                        : pack->type;
    if (expr_is_poison(pack))
        return pack;
    if (!type_is_pack(type))
        return expr_error(x, node->loc, CODE_BAD_PACK, "'each' needs a pack, not '%s'", type_text(c, type));
    if (type->kind != TYPE_PACK)
        return expr_of_type(x, node->loc,
                            type->kind == TYPE_EXPAND
                                ? type->element
                                : type_intern(c, &(Type){.kind = TYPE_EACH, .element = type}));
    if (!expansion)
        return expr_error(x, node->loc, CODE_BAD_PACK, "'each' must stand inside an 'expand'");
    if (expansion->count > 0 && expansion->count != type->arguments->count)
        return expr_error(x, node->loc, CODE_BAD_PACK, "the packs of one 'expand' must be equally long");
    expansion->count = type->arguments->count;
    if (expansion->index >= type->arguments->count)
        return expr_poison(x, node->loc);
    if (pack->kind == EXPR_TYPE || pack->kind == EXPR_TYPE_VALUE)
        return expr_of_type(x, node->loc, type->arguments->items[expansion->index]);
    return pack->kind == EXPR_AGGREGATE ? pack->operands[expansion->index]
                                        : expr_field(x, node->loc, pack, expansion->index);
}

static Arguments check_types(Context *x, const NodeVec *nodes)
{
    Arguments types = {ARENA_ARRAY(x->c->arena, Expr *, nodes->count), nodes->count};
    for (uint32_t i = 0; i < nodes->count; i++)
        types.items[i] = expr_of_type(x, nodes->items[i]->loc, check_type(x, nodes->items[i]));
    return types;
}

static Expr *check_tuple(Context *x, const Node *node)
{
    Arguments items = node->is_scoped ? check_types(x, &node->items) : check_arguments(x, &node->items);
    Expr *pack = make_pack(x, node->loc, (ExprVec){items.items, items.count, items.count});
    if (pack->kind == EXPR_TYPE || pack->kind == EXPR_AGGREGATE)
        pack->type = type_tuple(x->c, pack->type);
    return pack;
}

static Expr *check_modified(Context *x, const Node *node)
{
    Expr *inner = check_any(x, node->left);
    if (inner->kind == EXPR_TYPE ||
        (inner->kind == EXPR_OVERLOADS && overloads_name_a_type(inner->overloads)))
        return expr_of_type(x, node->loc, type_modified(x, expr_type_named(x, inner), node->modifiers, true));
    inner = expr_value(x, inner);
    if (!modifier_find(node->modifiers, "no_diff"))
        return inner;
    return expr_new(x, EXPR_DETACH, node->loc, inner->type, ARGUMENTS(inner));
}

static Expr *check_try(Context *x, const Node *node)
{
    if (!x->function)
        return expr_error(x, node->loc, CODE_UNHANDLED_ERROR, "'try' must stand in a function");
    bool outer = x->function->in_try;
    x->function->in_try = true;
    Expr *call = check_value(x, node->left);
    x->function->in_try = outer;
    if (!call->is_tried && !expr_is_poison(call))
        check_error(x, node->loc, CODE_UNHANDLED_ERROR, "'try' needs a call of a function that throws");
    return call;
}

// functype(A) -> R is IFunc<R, A>: a function that is passed for one becomes a lambda.
static Expr *check_function_type(Context *x, const Node *node)
{
    Checker *c = x->c;
    TypeVec types = {0};
    VEC_EACH (item, &node->items)
        VEC_PUSH(c->arena, &types, check_type(x, *item));
    const Type *arguments[] = {check_type(x, node->left), type_pack(c, types.items, types.count)};
    Decl *interface = prelude_decl(c, "IFunc");
    if (!interface)
        return expr_error(x, node->loc, CODE_UNSUPPORTED, "function types are not supported in HLSL");
    return expr_of_type(x, node->loc, ref_type(c, (Ref){interface, type_list(c, arguments, 2), 0}));
}

static Expr *check_index(Context *x, const Node *node)
{
    Expr *object = check_any(x, node->left);
    if (object->kind == EXPR_TYPE ||
        (object->kind == EXPR_OVERLOADS && overloads_name_a_type(object->overloads)))
        return check_array_type(x, expr_type_named(x, object), node);
    object = expr_value(x, object);
    return expr_index(x, object, check_arguments(x, &node->items), node->loc);
}

static Expr *check_cast(Context *x, const Node *node)
{
    const Type *type = check_type(x, node->left);
    Expr *operand = check_any(x, node->right);
    if (operand->kind != EXPR_LIST)
        operand = expr_value(x, operand);
    if (type->kind == TYPE_ERROR || expr_is_poison(operand))
        return expr_poison(x, node->loc);
    Expr *converted = convert_explicitly(x, operand, type, node->loc);
    return converted ? converted : construct(x, type, ARGUMENTS(operand), node->loc);
}

static Expr *check_node(Context *x, const Node *node)
{
    Checker *c = x->c;
    switch (node->kind) {
    case NODE_INTEGER:
    case NODE_REAL:
    case NODE_BOOL: return check_literal(x, node);
    case NODE_STRING: {
        Expr *string = expr_leaf(x, EXPR_STRING, node->loc, c->string);
        string->name = node->name;
        return string;
    }
    case NODE_NAME:
    case NODE_GLOBAL_NAME: return check_name(x, node);
    case NODE_MEMBER: return expr_member(x, check_any(x, node->left), node->name, node->loc);
    case NODE_GENERIC: return check_generic(x, node);
    case NODE_CALL: return check_call(x, node);
    case NODE_INDEX: return check_index(x, node);
    case NODE_PREFIX:
    case NODE_POSTFIX:
    case NODE_BINARY:
    case NODE_ASSIGN:
    case NODE_CONDITIONAL: return check_operator(x, node);
    case NODE_CAST: return check_cast(x, node);
    case NODE_LIST: return expr_new(x, EXPR_LIST, node->loc, c->void_type, check_arguments(x, &node->items));
    case NODE_TUPLE: return check_tuple(x, node);
    case NODE_IS:
    case NODE_AS: return check_type_test(x, node);
    case NODE_TRY: return check_try(x, node);
    case NODE_EXPAND: return check_expand(x, node);
    case NODE_EACH: return check_each(x, node);
    case NODE_LAMBDA: return check_lambda(x, node);
    case NODE_POINTER: return expr_of_type(x, node->loc, type_pointer(c, check_type(x, node->left)));
    case NODE_MODIFIED: return check_modified(x, node);
    case NODE_FUNCTION_TYPE: return check_function_type(x, node);
    case NODE_ASSEMBLY: return check_assembly(x, node);
    default: return expr_poison(x, node->loc);
    }
}

Expr *check_any(Context *x, const Node *node)
{
    compile_enter(x->c->compile, node->loc);
    Expr *expr = check_node(x, node_resolve(x, node));
    compile_leave(x->c->compile);
    if (!x->equalities.count || !expr->type->symbolic || expr->kind == EXPR_OVERLOADS)
        return expr;
    const Type *normal = type_normalize(x, expr->type);
    if (normal != expr->type) {
        expr = arena_copy(x->c->arena, expr, sizeof *expr);
        expr->type = normal;
    }
    return expr;
}

Expr *expr_value(Context *x, Expr *expr)
{
    // In a template, T::member is taken for a value wherever one is needed.
    if (expr->kind == EXPR_TYPE && expr->type->kind == TYPE_MEMBER && expr->type->symbolic &&
        !decl_is_slang(x->c, x->decl)) {
        Expr *value = expr_leaf(x, EXPR_TYPE_VALUE, expr->loc, x->c->int_type);
        value->subject = expr->type;
        return value;
    }
    switch (expr->kind) {
    case EXPR_TYPE:
        return expr_error(x, expr->loc, CODE_NOT_A_VALUE, "'%s' is a type, not a value",
                          type_text(x->c, expr->type));
    case EXPR_NAMESPACE:
        return expr_error(x, expr->loc, CODE_NOT_A_VALUE, "'%s' is a namespace, not a value",
                          expr->ref.decl->name->text);
    case EXPR_LIST:
        return expr_error(x, expr->loc, CODE_BAD_INITIALIZER, "a list in braces needs a type to initialize");
    case EXPR_OVERLOADS:
        return expr_error(x, expr->loc, CODE_NOT_A_VALUE, "'%s' is a %s, not a value",
                          expr->overloads->name->text,
                          overloads_name_a_type(expr->overloads) ? "type" : "function");
    default: return expr;
    }
}

Expr *check_value(Context *x, const Node *node)
{
    return expr_value(x, check_any(x, node));
}

Expr *check_as(Context *x, const Node *node, const Type *type)
{
    return convert(x, check_any(x, node), type);
}

Expr *check_condition(Context *x, const Node *node)
{
    Expr *value = check_value(x, node);
    if (type_component_count(value->type) > 1)
        return expr_error(x, value->loc, CODE_TYPE_MISMATCH,
                          "a condition must be a scalar, not '%s'; use any() or all()",
                          type_text(x->c, value->type));
    if (value->type->kind == TYPE_ENUM || value->type->kind == TYPE_POINTER)
        return convert_explicitly(x, value, x->c->bool_type, value->loc);
    return convert(x, value, x->c->bool_type);
}

Arguments arguments_spread(Context *x, Arguments arguments)
{
    ExprVec spread = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        Expr *argument = arguments.items[i];
        const Type *pack = argument->kind == EXPR_TYPE_VALUE ? argument->subject : argument->type;
        if (pack->kind != TYPE_PACK || argument->kind == EXPR_TYPE) {
            VEC_PUSH(x->c->arena, &spread, argument);
            continue;
        }
        for (uint32_t item = 0; item < pack->arguments->count; item++)
            VEC_PUSH(x->c->arena, &spread,
                     argument->kind == EXPR_AGGREGATE ? argument->operands[item]
                     : argument->kind == EXPR_TYPE_VALUE
                         ? expr_of_type(x, argument->loc, pack->arguments->items[item])
                         : expr_field(x, argument->loc, argument, item));
    }
    return (Arguments){spread.items, spread.count};
}

Arguments check_arguments(Context *x, const NodeVec *nodes)
{
    Arguments arguments = {ARENA_ARRAY(x->c->arena, Expr *, nodes->count), nodes->count};
    bool has_pack = false;
    for (uint32_t i = 0; i < nodes->count; i++) {
        Expr *argument = check_any(x, nodes->items[i]);
        Expr *function = argument->kind == EXPR_OVERLOADS && x->c->dialect->is_slang
                             ? lambda_from_function(x, argument)
                             : NULL;
        arguments.items[i] = function                      ? function
                             : argument->kind == EXPR_LIST ? argument
                                                           : expr_value(x, argument);
        has_pack |= argument->type->kind == TYPE_PACK || argument->kind == EXPR_TYPE_VALUE;
    }
    return has_pack ? arguments_spread(x, arguments) : arguments;
}
