// Which interfaces a type conforms to: by its declaration, its extensions, or the bounds of a generic.

#include "core/check/checker.h"

static void add_interface(Checker *c, TypeVec *interfaces, const Type *interface, const Type *self)
{
    if (interface->kind == TYPE_CONJUNCTION)
        for (uint32_t i = 0; i < interface->arguments->count; i++)
            add_interface(c, interfaces, interface->arguments->items[i], self);
    if (interface->kind != TYPE_INTERFACE)
        return;
    VEC_EACH (known, interfaces)
        if (*known == interface)
            return;
    VEC_PUSH(c->arena, interfaces, interface);

    const TypeVec *bases = decl_bases(c, interface->decl);
    if (!bases->count)
        return;
    compile_enter(c->compile, interface->decl->loc);
    const TypeList *arguments = type_list_append(c, interface->arguments, self);
    for (uint32_t i = 0; i < bases->count; i++)
        add_interface(c, interfaces, type_substitute(c, bases->items[i], arguments), self);
    compile_leave(c->compile);
}

static void add_bases(Checker *c, TypeVec *interfaces, Ref ref, const Type *self)
{
    const TypeVec *bases = decl_bases(c, ref.decl);
    for (uint32_t i = 0; i < bases->count; i++)
        add_interface(c, interfaces, type_substitute(c, bases->items[i], ref.arguments), self);
}

static void add_bounds(Checker *c, TypeVec *interfaces, Ref ref, const Type *type)
{
    const BoundVec *bounds = decl_bounds(c, ref.decl);
    for (uint32_t i = 0; i < bounds->count; i++) {
        Bound bound = bounds->items[i];
        // Substituting into T.Member asks about T, so compare what can be compared first.
        if (bound.kind != CONSTRAINT_CONFORMS ||
            (bound.left->kind == TYPE_MEMBER && bound.left->name != type->name))
            continue;
        const Type *left = type_substitute(c, bound.left, ref.arguments);
        if (left == type || (type->kind == TYPE_EACH && left == type->element))
            add_interface(c, interfaces, type_substitute(c, bound.right, ref.arguments), type);
    }
}

static void add_member_bounds(Checker *c, TypeVec *interfaces, const Type *type)
{
    for (const Type *owner = type->element;; owner = owner->element) {
        const TypeVec *around = type_interfaces(c, owner);
        for (uint32_t i = 0; i < around->count; i++) {
            Ref interface = {around->items[i]->decl, type_list_append(c, around->items[i]->arguments, owner),
                             0};
            add_bounds(c, interfaces, interface, type);
            VEC_EACH (member, &interface.decl->members)
                if ((*member)->kind == DECL_ASSOCIATED_TYPE)
                    add_bounds(c, interfaces, (Ref){*member, interface.arguments, 0}, type);
        }
        if (owner->kind != TYPE_MEMBER)
            return;
    }
}

static const Type *root_parameter(const Type *type)
{
    while (type && type->kind != TYPE_PARAMETER)
        type = type->kind == TYPE_FUNCTOR ? type->arguments->items[0] : type->element;
    return type;
}

static void add_opaque(Checker *c, TypeVec *interfaces, const Type *type)
{
    if (type->kind == TYPE_MEMBER)
        add_member_bounds(c, interfaces, type);
    if (type->kind == TYPE_FUNCTOR && type->index >= FUNCTOR_FIRST)
        EACH_INTERFACE (interface, c, type->arguments->items[0])
            add_interface(c, interfaces, *interface, type);
    const Type *root = root_parameter(type);
    if (!root)
        return;
    Decl *owner = root->decl->parent;
    if (root == type && root->decl->name == c->names.this_type && owner->kind != DECL_MODULE)
        add_interface(
            c, interfaces,
            owner->kind == DECL_INTERFACE ? ref_type(c, ref_identity(c, owner)) : decl_type(c, owner), type);
    add_bounds(c, interfaces, ref_identity(c, owner), type);
}

// A member's `where` clause may say more about the parameters of the type around it.
static void add_context_bounds(Checker *c, TypeVec *interfaces, const Type *type)
{
    for (const Context *x = c->current; x; x = x->inherits_bounds ? x->outer : NULL)
        for (Decl *decl = x->decl; decl; decl = decl->parent)
            if (decl->constraints.count)
                add_bounds(c, interfaces, (Ref){decl, x->arguments, 0}, type);
}

static void add_scalar_markers(Checker *c, TypeVec *interfaces, const Type *type)
{
    static const char markers[][32] = {"__BuiltinFloatingPointType", "__BuiltinIntegerType",
                                       "__BuiltinSignedArithmeticType", "__BuiltinLogicalType"};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const Type *marker = prelude_type(c, markers[i], NULL);
        if (marker->decl && symbol_of(c, marker->decl)->scalars & 1U << type->scalar)
            add_interface(c, interfaces, marker, type);
    }
}

static void add_struct(Checker *c, TypeVec *interfaces, const Type *type)
{
    add_bases(c, interfaces, (Ref){type->decl, type->arguments, 0}, type);
    const Type *base = type_base(c, type);
    if (base)
        EACH_INTERFACE (inherited, c, base)
            add_interface(c, interfaces, *inherited, type);
}

static void add_if_elements_conform(Checker *c, TypeVec *interfaces, const Type *type, const char *name)
{
    if (c->dialect->is_slang && check_conforms(c, type->element, prelude_type(c, name, NULL)))
        add_interface(c, interfaces, prelude_type(c, name, NULL), type);
}

TypeVec decl_interfaces(Checker *c, Decl *decl, const Type *self)
{
    TypeVec interfaces = {0};
    add_bases(c, &interfaces, ref_identity(c, decl), self);
    return interfaces;
}

static void add_declared(Checker *c, TypeVec *interfaces, const Type *type)
{
    switch (type->kind) {
    case TYPE_SCALAR: add_scalar_markers(c, interfaces, type); break;
    case TYPE_STRUCT: add_struct(c, interfaces, type); break;
    case TYPE_ENUM:
        add_bases(c, interfaces, (Ref){type->decl, type->arguments, 0}, type);
        add_interface(c, interfaces, prelude_type(c, "__EnumType", NULL), type);
        break;
    case TYPE_VECTOR:
    case TYPE_MATRIX:
        if (type->element->symbolic)
            add_if_elements_conform(c, interfaces, type, "IDifferentiable");
        break;
    case TYPE_ARRAY:
    case TYPE_TUPLE:
        add_if_elements_conform(c, interfaces, type, "IDifferentiable");
        add_if_elements_conform(c, interfaces, type, "IDifferentiablePtrType");
        break;
    case TYPE_INTERFACE:
    case TYPE_CONJUNCTION: add_interface(c, interfaces, type, type); break;
    default:
        if (type_is_opaque(type))
            add_opaque(c, interfaces, type);
    }
    if (type->symbolic)
        add_context_bounds(c, interfaces, type);
}

static void add_matching(Checker *c, TypeVec *interfaces, const DeclVec *extensions, const Type *type)
{
    for (uint32_t i = 0; i < extensions->count; i++) {
        const TypeList *arguments = extension_match(c, extensions->items[i], type);
        if (arguments)
            add_bases(c, interfaces, (Ref){extensions->items[i], arguments, 0}, type);
    }
}

// One extension may apply only because of another, so they are tried until none adds anything.
static void add_extensions(Checker *c, TypeVec *interfaces, const Type *type)
{
    const char *key = type_prelude_key(c, type);
    if (key)
        prelude_load_members(c, key, NULL);
    for (uint32_t before = UINT32_MAX; before != interfaces->count;) {
        before = interfaces->count;
        if (type->kind == TYPE_STRUCT || type->kind == TYPE_ENUM)
            add_matching(c, interfaces, &scope_extensions(c, type->decl)->conforming, type);
        add_matching(c, interfaces, &scope_extensions(c, NULL)->conforming, type);
    }
}

static bool a_header_is_being_read(Checker *c)
{
    for (const Context *x = c->current; x; x = x->outer) {
        const Symbol *symbol = symbol_of(c, x->decl);
        if (symbol->bounds_progress == PROGRESS_STARTED || symbol->bases_progress == PROGRESS_STARTED ||
            (x->decl->kind == DECL_EXTENSION && symbol->type_progress == PROGRESS_STARTED))
            return true;
    }
    return false;
}

const TypeVec *type_interfaces(Checker *c, const Type *type)
{
    TypeFacts *facts = type_facts(c, type);
    const Decl *context = type->symbolic && c->current ? c->current->decl : NULL;
    // A question that leads back to itself is answered with what is known so far.
    if (facts->interfaces_progress == PROGRESS_STARTED ||
        (facts->interfaces_progress == PROGRESS_DONE && facts->interfaces_context == context &&
         !(context && c->current->inherits_bounds)))
        return facts->interfaces;
    TypeVec *interfaces = facts->interfaces = ARENA_NEW(c->arena, TypeVec);
    facts->interfaces_progress = PROGRESS_STARTED;
    compile_enter(c->compile, type->decl ? type->decl->loc : 0);
    add_declared(c, interfaces, type);
    add_extensions(c, interfaces, type);
    compile_leave(c->compile);
    facts->interfaces_context = context;
    facts->interfaces_progress = a_header_is_being_read(c) ? PROGRESS_NONE : PROGRESS_DONE;
    return interfaces;
}

static bool all_conform(Checker *c, const TypeList *types, const Type *interface)
{
    for (uint32_t i = 0; i < types->count; i++)
        if (!check_conforms(c, types->items[i], interface))
            return false;
    return true;
}

bool check_conforms(Checker *c, const Type *type, const Type *interface)
{
    if (type == interface || type->kind == TYPE_ERROR || interface->kind == TYPE_ERROR)
        return true;
    if (type->kind == TYPE_PACK)
        return all_conform(c, type->arguments, interface);
    if (type->kind == TYPE_EXPAND)
        return check_conforms(c, type->element, interface);
    if (interface->kind == TYPE_CONJUNCTION) {
        for (uint32_t i = 0; i < interface->arguments->count; i++)
            if (!check_conforms(c, type, interface->arguments->items[i]))
                return false;
        return true;
    }
    if (interface->kind != TYPE_INTERFACE) {
        const Type *base = type_base(c, type);
        return base && check_conforms(c, base, interface);
    }
    uint32_t scalars = symbol_of(c, interface->decl)->scalars;
    if (scalars && !type_is_opaque(type))
        return type->kind == TYPE_SCALAR && scalars & 1U << type->scalar;
    EACH_INTERFACE (known, c, type)
        if (*known == interface)
            return true;
    return false;
}
