// Turns what a look-up found into an expression.

#include "core/check/expression.h"

static Expr *expr_from_local(Context *x, const Local *local, Loc loc)
{
    if (local->decl) {
        Lookup lookup = {.found = {&(Found){.ref = ref_within(x->c, local->decl, x->arguments)}, 1, 1}};
        lookup.found.items = arena_copy(x->c->arena, lookup.found.items, sizeof(Found));
        return expr_from_lookup(x, lookup, local->name, NULL, loc);
    }
    Expr *value = local->variable ? expr_local(x, loc, local->variable) : local->value;
    if (local->owner == x->function || value->kind == EXPR_CONSTANT)
        return value;
    Expr *known = constant_evaluate(x, value);
    if (known)
        return known;
    if (x->function && x->function->closure)
        return lambda_capture(x, local->variable ? (const void *)local->variable : local, value);
    return expr_error(x, loc, CODE_INACCESSIBLE,
                      "'%s' belongs to an enclosing function, and cannot be used here", local->name->text);
}

static bool has_this(const Context *x)
{
    while (x->function && x->function->closure)
        x = x->function->enclosing;
    return x->self;
}

Expr *expr_this(Context *x, Loc loc)
{
    if (!has_this(x))
        return expr_error(x, loc, CODE_NEEDS_OBJECT, "there is no 'this' here");
    Context *outermost = x;
    while (outermost->function && outermost->function->closure)
        outermost = outermost->function->enclosing;
    outermost->self_is_used = true;
    Expr *self = expr_local(x, loc, outermost->self);
    return outermost == x ? self : lambda_capture(x, outermost->self, self);
}

Expr *expr_upcast(Context *x, Expr *object, const Type *base)
{
    Expr *part = object;
    while (part->type != base && type_base(x->c, part->type))
        part = expr_field(x, object->loc, part, 0);
    return part->type == base ? part : object;
}

static bool accessor_writes(Checker *c, Ref accessor, const Expr *object)
{
    if (!accessor.decl || decl_has(accessor.decl, "constref"))
        return false;
    const Signature *signature = check_signature(c, accessor);
    return !signature->has_this || signature->parameters[0].direction == DIRECTION_IN ||
           object->is_assignable;
}

Expr *expr_accessor(Context *x, Ref ref, Arguments operands, Loc loc)
{
    Checker *c = x->c;
    Expr *expr =
        expr_new(x, EXPR_ACCESSOR, loc, type_substitute(c, decl_type(c, ref.decl), ref.arguments), operands);
    expr->ref = ref;
    const Expr *object = operands.count ? operands.items[0] : expr;
    expr->is_assignable = accessor_writes(c, check_accessor(ref, ACCESSOR_SET), object) ||
                          accessor_writes(c, check_accessor(ref, ACCESSOR_REF), object);
    Ref getter = check_accessor(ref, ACCESSOR_GET);
    getter = getter.decl ? getter : check_accessor(ref, ACCESSOR_REF);
    if (getter.decl && check_signature(c, getter)->has_this &&
        check_signature(c, getter)->parameters[0].direction != DIRECTION_IN && object->is_assignable)
        expr_mark_written(operands.items[0]);
    return expr;
}

static Expr *expr_global(Context *x, Ref ref, Expr *object, Loc loc)
{
    Checker *c = x->c;
    bool dispatches = object && check_is_dynamic(c, ref);
    Expr *expr = expr_new(x, EXPR_GLOBAL, loc, check_variable_type(c, ref), (Arguments){&object, dispatches});
    expr->ref = ref;
    Storage storage = check_storage(c, ref.decl);
    expr->is_assignable =
        !(ref.decl->flags & DECL_CONST) &&
        (storage == STORAGE_PRIVATE || storage == STORAGE_GROUPSHARED || storage == STORAGE_OUTPUT);
    return expr;
}

static Expr *expr_stored_field(Context *x, Ref ref, Expr *object, Loc loc)
{
    const FieldVec *fields = check_fields(x->c, object->type);
    int64_t index = symbol_of(x->c, ref.decl)->value;
    if (index >= fields->count || fields->items[index].ref.decl != ref.decl)
        return expr_error(x, loc, CODE_NO_MEMBER, "'%s' is not stored in '%s'", ref.decl->name->text,
                          type_text(x->c, object->type));
    return expr_field(x, loc, object, (uint32_t)index);
}

static Expr *expr_generic_value(Context *x, Ref ref, Loc loc)
{
    Checker *c = x->c;
    const Type *value = ref_type(c, ref), *type = type_substitute(c, decl_type(c, ref.decl), ref.arguments);
    if (value->kind == TYPE_ERROR)
        return expr_poison(x, loc);
    if (value->kind == TYPE_VALUE && !(type_scalars(c, type) & SCALARS_FLOAT))
        return expr_integer(x, loc, type,
                            type->kind == TYPE_SCALAR ? constant_wrap(type->scalar, value->value)
                                                      : value->value);
    Expr *expr = expr_leaf(x, EXPR_TYPE_VALUE, loc, type);
    expr->subject = value;
    return expr;
}

static Expr *expr_enum_case(Context *x, Ref ref, Loc loc)
{
    const Type *type = ref_type(x->c, (Ref){ref.decl->parent, ref.arguments, 0}),
               *value = type_constant(x->c, ref);
    // Among its own enum's cases, one is a plain integer.
    if (x->decl->kind == DECL_ENUM_CASE && x->decl->parent == ref.decl->parent)
        type = type->element;
    if (value->kind == TYPE_VALUE)
        return expr_integer(x, loc, type, value->value);
    Expr *expr = expr_leaf(x, EXPR_TYPE_VALUE, loc, type);
    expr->subject = value;
    return expr;
}

// A parameter that stands for a template acts as the template's own name would.
static Expr *expr_from_type(Context *x, const Type *type, Loc loc)
{
    if (type->kind != TYPE_TEMPLATE)
        return expr_of_type(x, loc, type);
    Lookup lookup = {0};
    VEC_PUSH(x->c->arena, &lookup.found, (Found){.ref = {type->decl, type->arguments, 0}});
    return expr_from_lookup(x, lookup, type->decl->name, NULL, loc);
}

Expr *expr_from_ref(Context *x, Ref ref, Expr *object, Loc loc)
{
    Checker *c = x->c;
    Decl *decl = ref.decl;
    if (decl_is_instance_member(decl) && !object)
        return expr_error(x, loc, CODE_NEEDS_OBJECT, "'%s' is not static, so it needs an object",
                          decl->name->text);
    switch (decl->kind) {
    case DECL_NAMESPACE: {
        Expr *expr = expr_leaf(x, EXPR_NAMESPACE, loc, c->void_type);
        expr->ref = ref;
        return expr;
    }
    case DECL_PROPERTY:
        return expr_accessor(x, ref, (Arguments){&object, decl_is_instance_member(decl)}, loc);
    case DECL_VARIABLE:
        if (decl->parent->kind == DECL_BUFFER && !(decl->flags & (DECL_STATIC | DECL_GROUPSHARED)))
            return expr_stored_field(x, ref, expr_global(x, (Ref){decl->parent, ref.arguments, 0}, NULL, loc),
                                     loc);
        return decl_is_instance_member(decl) ? expr_stored_field(x, ref, object, loc)
                                             : expr_global(x, ref, object, loc);
    case DECL_ENUM_CASE: return expr_enum_case(x, ref, loc);
    case DECL_GENERIC_VALUE: return expr_generic_value(x, ref, loc);
    default: return expr_from_type(x, ref_type(c, ref), loc);
    }
}

static bool is_one_thing(Checker *c, Ref a, Ref b)
{
    if (a.decl->kind == DECL_NAMESPACE || decl_owner(a.decl) ||
        (a.decl->flags | b.decl->flags) & (DECL_EXTERN | DECL_FORWARD))
        return true;
    return a.decl->kind == DECL_TYPEDEF && b.decl->kind == DECL_TYPEDEF &&
           decl_type(c, a.decl) == decl_type(c, b.decl);
}

// The nearest of things that cannot be overloaded, or NULL if two are equally near.
static const Found *choose_nearest(Checker *c, const FoundVec *found)
{
    const Found *best = found->items;
    bool is_ambiguous = false;
    for (const Found *each = best + 1; each < found->items + found->count; each++) {
        if (each->distance < best->distance ||
            (each->distance == best->distance && best->ref.decl->flags & DECL_FORWARD))
            best = each, is_ambiguous = false;
        else if (each->distance == best->distance && !is_one_thing(c, best->ref, each->ref))
            is_ambiguous |= !decl_is_callable(best->ref.decl) &&
                            symbol_of(c, best->ref.decl)->module != symbol_of(c, each->ref.decl)->module;
    }
    return is_ambiguous ? NULL : best;
}

// An object for a member that was named alone: `this`, if the member belongs to its type.
static Expr *implicit_object(Context *x, const FoundVec *found, Loc loc)
{
    bool wants_one = false;
    VEC_EACH (each, found)
        wants_one |=
            each->owner && (decl_is_instance_member(each->ref.decl) || check_is_dynamic(x->c, each->ref));
    return wants_one && has_this(x) ? expr_this(x, loc) : NULL;
}

Expr *expr_from_lookup(Context *x, Lookup lookup, const Name *name, Expr *object, Loc loc)
{
    Checker *c = x->c;
    if (lookup.local)
        return expr_from_local(x, lookup.local, loc);
    if (!lookup.found.count && lookup.builtin && lookup.builtin->type)
        return expr_of_type(x, loc, lookup.builtin->type);
    if (!lookup.found.count && !lookup.builtin)
        return expr_error(x, loc, CODE_INACCESSIBLE, "'%s' is not accessible from here",
                          ref_text(c, ref_identity(c, lookup.hidden)));

    const Found *nearest = lookup.found.count ? choose_nearest(c, &lookup.found) : NULL;
    if (lookup.found.count && !nearest)
        return expr_error(x, loc, CODE_AMBIGUOUS, "'%s' is ambiguous: several modules declare it",
                          name->text);
    if (nearest && nearest->ref.decl->modifiers && !decl_is_callable(nearest->ref.decl))
        rules_check_use(x, nearest->ref.decl, loc);
    if (nearest && !decl_is_callable(nearest->ref.decl) && !nearest->ref.decl->generics.count) {
        if (object && nearest->owner)
            object = expr_upcast(x, object, nearest->owner);
        return expr_from_ref(x, nearest->ref, object, loc);
    }
    Expr *expr = expr_leaf(x, EXPR_OVERLOADS, loc, c->void_type);
    expr->overloads = ARENA_NEW(c->arena, Overloads);
    *expr->overloads =
        (Overloads){.name = name, .found = lookup.found, .builtin = lookup.builtin, .object = object};
    return expr;
}

static Decl *enclosing_aggregate(Context *x)
{
    Decl *decl = x->decl;
    while (decl && (!decl_is_aggregate(decl) || symbol_of(x->c, decl)->is_synthesized))
        decl = decl->parent;
    return decl;
}

// Inside a generic type, its bare name stands for it with its own arguments.
static Expr *own_generic_type(Context *x, const Lookup *lookup)
{
    if (lookup->found.count != 1 || !decl_is_aggregate(lookup->found.items[0].ref.decl))
        return NULL;
    for (Decl *decl = x->decl; decl; decl = decl->parent)
        if (decl->kind == DECL_STRUCT && decl->name == lookup->found.items[0].ref.decl->name &&
            decl->flags & DECL_TEMPLATE)
            return expr_of_type(x, decl->loc, ref_self_type(x->c, (Ref){decl, x->arguments, 0}));
    return NULL;
}

static Expr *check_undeclared(Context *x, const Node *node)
{
    const Name *name = node->name;
    if (name_is(name, "none") || name_is(name, "nullptr"))
        return expr_leaf(x, EXPR_ZERO, node->loc, x->c->none);
    const char *feature = prelude_missing_feature(name);
    if (feature)
        return expr_error(x, node->loc, CODE_UNSUPPORTED, "'%s' is not declared: Kiln does not support %s",
                          name->text, feature);
    Expr *error = expr_error(x, node->loc, CODE_UNDEFINED_NAME, "'%s' is not declared", name->text);
    const char *suggestion = x->failed ? NULL : lookup_suggest(x, NULL, name);
    if (suggestion)
        report_hint(x->c->compile, "did you mean '%s'?", suggestion);
    return error;
}

Expr *check_name(Context *x, const Node *node)
{
    Checker *c = x->c;
    if (node->name == c->names.this_value)
        return expr_this(x, node->loc);
    Decl *aggregate = node->name == c->names.this_type ? enclosing_aggregate(x) : NULL;
    if (aggregate)
        return expr_of_type(x, node->loc, ref_self_type(c, (Ref){aggregate, x->arguments, 0}));
    Lookup lookup = node->kind == NODE_NAME ? lookup_name(x, node->name, node->loc)
                                            : lookup_in_namespace(x, c->prelude, node->name, node->loc);
    if (!lookup.local && !lookup.found.count && !lookup.builtin && !lookup.hidden)
        return check_undeclared(x, node);
    if (node == x->type_head && lookup_found_a_value(&lookup)) {
        Lookup type = lookup_type_name(x, node->name, node->loc);
        lookup = type.local || type.found.count ? type : lookup;
    }
    Expr *expr = expr_from_lookup(
        x, lookup, node->name, lookup.local ? NULL : implicit_object(x, &lookup.found, node->loc), node->loc);
    Expr *own = expr->kind == EXPR_OVERLOADS ? own_generic_type(x, &lookup) : NULL;
    if (own)
        expr->overloads->bare_type = own->type;
    return expr;
}
