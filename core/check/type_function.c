// Types and values that are computed from others. Each stays symbolic until its operands are known.

#include "core/check/expression.h"

static bool is_differential_of_itself(Checker *c, const Type *type)
{
    return (type->kind == TYPE_MEMBER && type->name == c->names.differential) || type_scalars(c, type);
}

// Which specialization of a template applies is not known until its arguments are.
static bool awaits_specialization(Checker *c, const Type *type)
{
    return type->kind == TYPE_STRUCT && type->symbolic && symbol_of(c, type->decl)->specializations.count;
}

// Substituting into a longer path would ask about that one in turn, without end.
static bool is_same_path(const Type *written, const Type *member, const TypeList *arguments)
{
    for (; written->kind == TYPE_MEMBER; written = written->element, member = member->element)
        if (member->kind != TYPE_MEMBER || written->name != member->name)
            return false;
    return written->kind == TYPE_PARAMETER && written->index < arguments->count &&
           arguments->items[written->index] == member;
}

static const Type *equal_by_bounds(Checker *c, Ref ref, const Type *member)
{
    const BoundVec *bounds = ref.decl->constraints.count ? decl_bounds(c, ref.decl) : &(BoundVec){0};
    for (uint32_t i = 0; i < bounds->count; i++) {
        Bound bound = bounds->items[i];
        if (bound.kind == CONSTRAINT_EQUAL && bound.right->kind == TYPE_MEMBER &&
            bound.right->depth > bound.left->depth) {
            bound.left = bound.right; // the longer path gives way to the shorter
            bound.right = bounds->items[i].left;
        }
        if (bound.kind == CONSTRAINT_EQUAL && bound.left->kind == TYPE_MEMBER &&
            is_same_path(bound.left, member, ref.arguments))
            return type_substitute(c, bound.right, ref.arguments);
    }
    return member;
}

// An interface may say that a member of one of its associated types is some other type.
static const Type *member_equal(Checker *c, const Type *member)
{
    TypeFacts *facts = type_facts(c, member);
    const Type *equal = member;
    if (facts->is_being_equated)
        return member;
    facts->is_being_equated = true;
    for (const Type *part = member; part->kind == TYPE_MEMBER && equal == member; part = part->element) {
        EACH_INTERFACE (interface, c, part->element) {
            Ref ref = {(*interface)->decl, type_list_append(c, (*interface)->arguments, part->element), 0};
            for (const Entry *entry = scope_find(c, ref.decl, part->name); entry && equal == member;
                 entry = entry->next)
                equal = equal_by_bounds(c, (Ref){entry->decl, ref.arguments, 0}, member);
            equal = equal == member ? equal_by_bounds(c, ref, member) : equal;
        }
    }
    facts->is_being_equated = false;
    return equal;
}

static bool stands_in_conformance(Checker *c, Ref member, const Type *interface)
{
    VEC_EACH (base, decl_bases(c, member.decl->parent))
        if (check_conforms(c, type_substitute(c, *base, member.arguments), interface))
            return true;
    return false;
}

const Type *type_member(Checker *c, const Type *owner, const Name *name)
{
    return type_member_for(c, owner, name, NULL);
}

const Type *type_member_for(Checker *c, const Type *owner, const Name *name, const Type *interface)
{
    if (owner->kind == TYPE_ERROR)
        return owner;
    if (type_is_opaque(owner) || type_is_existential(owner) || awaits_specialization(c, owner)) {
        if (name == c->names.differential && is_differential_of_itself(c, owner))
            return owner;
        FoundVec aliases = {0};
        if (owner->kind == TYPE_PARAMETER && name != c->names.differential &&
            map_get(&scope_extensions(c, NULL)->members, MAP_KEY(name)))
            lookup_members(c, owner, name, &aliases);
        if (aliases.count && aliases.items[0].ref.decl->kind == DECL_TYPEDEF)
            return ref_type(c, aliases.items[0].ref);
        return member_equal(
            c,
            type_intern(c, &(Type){.kind = TYPE_MEMBER, .element = owner, .count = interface, .name = name}));
    }
    if (owner->kind == TYPE_ENUM && name_is(name, "__Tag"))
        return owner->element;
    if (name == c->names.differential && type_is_numeric(c, owner))
        return type_plain(c, owner);

    FoundVec found = {0};
    lookup_members(c, owner, name, &found);
    const Found *chosen = NULL;
    VEC_EACH (member, &found) {
        Decl *decl = member->ref.decl;
        if (decl->kind != DECL_ASSOCIATED_TYPE && !decl_is_callable(decl) && !decl->generics.count &&
            (!chosen || (interface && stands_in_conformance(c, member->ref, interface))))
            chosen = member;
    }
    if (chosen)
        return ref_type(c, chosen->ref);
    return name == c->names.differential ? differential_synthesize(c, owner) : c->error;
}

const Type *type_constant(Checker *c, Ref constant)
{
    bool is_open = constant.arguments->symbolic && decl_is_requirement(constant.decl) &&
                   type_is_opaque(constant.arguments->items[check_this_index(c, constant.decl)]);
    if (!is_open)
        constant = check_resolve(c, constant);
    if (constant.decl->kind == DECL_ENUM_CASE && !constant.arguments->symbolic)
        return type_value(c, enum_case_value_of(c, constant));
    // Lowering reports an `extern` that nothing defines, if it is used.
    is_open |= constant.decl->kind == DECL_ENUM_CASE ||
               (constant.decl->flags & DECL_EXTERN && !constant.decl->value);
    if (is_open || check_storage(c, constant.decl) == STORAGE_SPECIALIZATION)
        return type_intern(
            c, &(Type){.kind = TYPE_CONSTANT, .decl = constant.decl, .arguments = constant.arguments});

    Expr *initializer =
        check_storage(c, constant.decl) == STORAGE_CONSTANT ? check_initializer(c, constant) : NULL;
    if (!initializer)
        return c->error;
    Context x;
    context_enter(&x, c, constant.decl, constant.arguments);
    const Type *value = constant_as_type(&x, initializer);
    context_leave(&x);
    return value ? value : c->error;
}

static bool is_value(const Type *type, int64_t value)
{
    return type->kind == TYPE_VALUE && type->value == value;
}

const Type *type_operation(Checker *c, Operator op, const Type *const *operands, uint32_t count)
{
    const Type *first = operands[0], *last = operands[count - 1];
    if (count == 3 && first->kind == TYPE_VALUE)
        return operands[first->value ? 1 : 2];
    if (count < 3 && first->kind == TYPE_VALUE && last->kind == TYPE_VALUE) {
        int64_t result;
        return constant_integer_operation(op, true, first->value, last->value, &result)
                   ? type_value(c, result)
                   : c->error;
    }
    bool is_polynomial = count == 2 && op >= OPERATOR_ADD && op <= OPERATOR_MULTIPLY;
    const Type *simpler = is_polynomial ? type_polynomial(c, op, first, last) : NULL;
    if (simpler)
        return simpler;
    return type_intern(c,
                       &(Type){.kind = TYPE_OPERATION, .op = op, .arguments = type_list(c, operands, count)});
}

typedef struct Extent {
    int64_t size, alignment; // a size below zero is unknown
} Extent;

static int64_t align_up(int64_t size, int64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static Extent natural_extent(Checker *c, const Type *type);

static Extent repeated_extent(Checker *c, const Type *element, int64_t count)
{
    Extent extent = natural_extent(c, element);
    int64_t stride = align_up(extent.size, extent.alignment), total = 0;
    if (extent.size < 0 || count < 0 || __builtin_mul_overflow(stride, count, &total) || total > INT32_MAX)
        extent.size = -1;
    else
        extent.size = count ? total - stride + extent.size : 0;
    return extent;
}

static Extent aggregate_extent(Checker *c, const Type *type)
{
    Extent whole = {0, 1};
    VEC_EACH (field, check_fields(c, type)) {
        Extent part = natural_extent(c, field->type);
        if (part.size < 0 || field->bit_width)
            return (Extent){-1, 1};
        whole.size = align_up(whole.size, part.alignment) + part.size;
        whole.alignment = part.alignment > whole.alignment ? part.alignment : whole.alignment;
    }
    if (!c->dialect->is_slang)
        whole.size = align_up(whole.size, whole.alignment);
    return whole;
}

static Extent natural_extent(Checker *c, const Type *type)
{
    switch (type->kind) {
    case TYPE_VOID: return (Extent){0, 1};
    case TYPE_SCALAR: {
        int64_t size =
            type->scalar == SCALAR_BOOL && c->dialect->is_slang ? 1 : scalar_bits(type->scalar) / 8;
        return (Extent){size, size};
    }
    case TYPE_NONE:
    case TYPE_POINTER: return (Extent){8, 8};
    case TYPE_ENUM: return natural_extent(c, type->element);
    case TYPE_VECTOR:
    case TYPE_MATRIX: return repeated_extent(c, type->element, type_component_count(type));
    case TYPE_ARRAY:
        return repeated_extent(c, type->element,
                               type->count && type->count->kind == TYPE_VALUE ? type->count->value : -1);
    case TYPE_STRUCT:
    case TYPE_TUPLE:
    case TYPE_PACK: return type_is_handle(type) ? (Extent){-1, 1} : aggregate_extent(c, type);
    default: return (Extent){-1, 1};
    }
}

int64_t check_natural_size(Checker *c, const Type *type, bool alignment)
{
    Extent extent = natural_extent(c, type);
    return extent.size >= 0 && alignment ? extent.alignment : extent.size;
}

static const Type *query_numeric(Checker *c, Functor functor, const Type *type)
{
    const Type *element = type_element(type);
    uint32_t scalars = element->kind == TYPE_SCALAR ? 1U << element->scalar : 0;
    switch (functor) {
    case FUNCTOR_WIDTH: return type_value(c, type_component_count(type));
    case FUNCTOR_BITS: return type_value(c, scalars ? scalar_bits(element->scalar) : 0);
    case FUNCTOR_IS_FLOAT: return type_value(c, (scalars & SCALARS_FLOAT) != 0);
    case FUNCTOR_IS_SIGNED: return type_value(c, (scalars & SCALARS_SIGNED) != 0);
    case FUNCTOR_IS_INTEGER: return type_value(c, (scalars & SCALARS_INTEGER) != 0);
    case FUNCTOR_IS_BOOL: return type_value(c, (scalars & SCALARS_BOOL) != 0);
    case FUNCTOR_IS_VECTOR: return type_value(c, type->kind == TYPE_VECTOR);
    default: return type_value(c, type->kind == TYPE_MATRIX);
    }
}

static const Type *query_pack(Checker *c, Functor functor, const Type *type)
{
    const Type *pack = type->kind == TYPE_TUPLE ? type->element : type;
    if (functor == FUNCTOR_COUNT && (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR))
        return type->count ? type->count : c->error;
    if (pack->kind != TYPE_PACK)
        return pack->symbolic ? NULL : c->error;
    const TypeList *list = pack->arguments;
    for (uint32_t i = 0; i < list->count; i++)
        if (type_is_pack(list->items[i]))
            return NULL;
    if (functor == FUNCTOR_COUNT)
        return type_value(c, list->count);
    if (functor < FUNCTOR_TRIM_FIRST)
        return list->count ? list->items[functor == FUNCTOR_FIRST ? 0 : list->count - 1] : c->error;
    if (list->count)
        pack = type_pack(c, list->items + (functor == FUNCTOR_TRIM_FIRST), list->count - 1);
    return type->kind == TYPE_TUPLE ? type_tuple(c, pack) : pack;
}

// NULL unless the type is known to be a texel.
static const Type *texel_element(Checker *c, const Type *type)
{
    bool is_texel = c->dialect->is_slang && check_conforms(c, type, prelude_type(c, "ITexelElement", NULL));
    return is_texel ? type_member(c, type, name_of(c->compile->names, "Element")) : NULL;
}

static const Type *apply_template(Checker *c, const Type *generic, const Type *pack)
{
    Inference inference = inference_start(c, (Ref){generic->decl, generic->arguments, 0});
    const TypeList *all = inference_give(&inference, pack->arguments) ? inference_finish(&inference) : NULL;
    return all ? ref_type(c, (Ref){generic->decl, all, 0}) : c->error;
}

// NULL while the answer depends on a generic parameter.
static const Type *apply_functor(Checker *c, Functor functor, const Type *first, const Type *second)
{
    switch (functor) {
    case FUNCTOR_SCALAR:
        return type_is_opaque(first) && !type_scalars(c, first) ? texel_element(c, first)
                                                                : type_plain(c, type_element(first));
    case FUNCTOR_RESHAPE:
        return type_is_opaque(first) && !type_scalars(c, first) ? NULL : type_reshape(c, first, second);
    case FUNCTOR_VECTOR:
        return second->symbolic ? NULL : is_value(second, 1) ? first : type_vector_of(c, first, second);
    case FUNCTOR_APPLY: return first->kind == TYPE_TEMPLATE ? apply_template(c, first, second) : NULL;
    case FUNCTOR_SIZE:
    case FUNCTOR_ALIGNMENT: {
        Extent extent = natural_extent(c, first);
        return extent.size < 0 ? NULL
                               : type_value(c, functor == FUNCTOR_SIZE ? extent.size : extent.alignment);
    }
    case FUNCTOR_IS:
        // An optional bound makes a parameter conform, whether or not its argument will.
        if (first == second ||
            (!first->symbolic && type_is_existential(second) && check_conforms(c, first, second)))
            return type_value(c, 1);
        return first->symbolic || second->symbolic ? NULL : type_value(c, type_plain(c, first) == second);
    case FUNCTOR_CAST:
        return second->kind == TYPE_VALUE ? type_value(c, constant_wrap(first->scalar, second->value)) : NULL;
    default:
        if (functor == FUNCTOR_COUNT || functor >= FUNCTOR_FIRST)
            return query_pack(c, functor, first);
        return first->symbolic ? NULL : query_numeric(c, functor, first);
    }
}

const Type *type_functor(Checker *c, Functor functor, const Type *first, const Type *second)
{
    if (first->kind == TYPE_ERROR || (second && second->kind == TYPE_ERROR))
        return c->error;
    const Type *known = apply_functor(c, functor, first, second);
    if (known)
        return known;
    const TypeList *operands = type_list(c, (const Type *[]){first, second}, second ? 2 : 1);
    return type_intern(c, &(Type){.kind = TYPE_FUNCTOR, .index = functor, .arguments = operands});
}
