// What declarations say: the types of variables and aliases, bases, fields and storage.

#include "core/check/expression.h"

static const Type *read_variable_type(Context *x, Decl *decl)
{
    Checker *c = x->c;
    const Type *type =
        decl->type ? type_modified(x, check_type(x, decl->type), decl->modifiers, false) : NULL;
    if (!type && decl->parent->kind == DECL_ACCESSOR && decl->kind == DECL_PARAMETER)
        return decl_type(c, decl->parent->parent);
    if (decl->kind == DECL_GENERIC_VALUE)
        return type ? type : c->int_type;
    bool is_unsized = type && type->kind == TYPE_ARRAY &&
                      (!type->count || (type->element->kind == TYPE_ARRAY && !type->element->count));
    if (type && !(is_unsized && decl->value && decl->kind == DECL_VARIABLE))
        return type;
    Expr *initializer = variable_initializer(x, decl, &type);
    if (!x->arguments->count && !decl_is_instance_member(decl)) {
        Instance *instance = instance_of(c, ref_identity(c, decl));
        instance->initializer = initializer;
        instance->initializer_progress = PROGRESS_DONE;
    }
    return type;
}

static const Type *read_enum_type(Context *x, Decl *decl)
{
    VEC_EACH (base, decl_bases(x->c, decl)) {
        if ((*base)->kind == TYPE_SCALAR && !scalar_is_float((*base)->scalar))
            return *base;
        if ((*base)->kind != TYPE_INTERFACE && (*base)->kind != TYPE_ERROR)
            check_error(x, decl->loc, CODE_BAD_TYPE, "an enum is based on an integer type, not '%s'",
                        type_text(x->c, *base));
    }
    return x->c->int_type;
}

static const Type *read_type(Context *x, Decl *decl)
{
    switch (decl->kind) {
    case DECL_ENUM: return read_enum_type(x, decl);
    case DECL_VARIABLE:
    case DECL_PARAMETER:
    case DECL_GENERIC_VALUE: return read_variable_type(x, decl);
    case DECL_TYPEDEF: return type_modified(x, check_type(x, decl->type), decl->modifiers, true);
    default: {
        const Node *referent = decl_returned_reference(x, decl);
        return decl->type ? check_type(x, referent ? referent : decl->type) : x->c->void_type;
    }
    }
}

const Type *decl_type(Checker *c, Decl *decl)
{
    Symbol *symbol = symbol_of(c, decl);
    if (symbol->type)
        return symbol->type;
    if (symbol->type_progress == PROGRESS_STARTED) {
        report_error(c->compile, decl->loc, CODE_CYCLE, "'%s' is defined in terms of itself",
                     decl->name ? decl->name->text : "this");
        return symbol->type = c->error;
    }
    symbol->type_progress = PROGRESS_STARTED;
    Context x;
    context_enter(&x, c, decl, NULL);
    const Type *type = read_type(&x, decl);
    context_leave(&x);
    symbol->type_progress = PROGRESS_DONE;
    return symbol->type = symbol->type ? symbol->type : type;
}

// The arguments with which a specialization of a template matches, or NULL.
static const TypeList *specialization_match(Checker *c, Decl *specialization, Ref general)
{
    uint32_t offset = symbol_of(c, general.decl)->generic_offset;
    Context x;
    context_enter(&x, c, specialization, NULL);
    TypeVec patterns = {0};
    VEC_EACH (node, &specialization->specialized)
        VEC_PUSH(c->arena, &patterns, check_generic_argument(&x, *node));
    context_leave(&x);

    Inference inference = inference_start(c, ref_within(c, specialization, general.arguments));
    inference.exact = true;
    for (uint32_t i = 0; i < patterns.count; i++)
        if (offset + i >= general.arguments->count ||
            !inference_unify(&inference, patterns.items[i], general.arguments->items[offset + i]))
            return NULL;
    const TypeList *arguments = inference_finish(&inference);
    for (uint32_t i = 0; arguments && i < patterns.count; i++)
        if (type_substitute(c, patterns.items[i], arguments) != general.arguments->items[offset + i])
            return NULL;
    return arguments;
}

Ref ref_specialize(Checker *c, Ref general)
{
    Ref best = general;
    if (general.arguments->symbolic || general.decl->flags & DECL_SPECIALIZED)
        return best;
    VEC_EACH (specialization, &symbol_of(c, general.decl)->specializations) {
        const TypeList *arguments = specialization_match(c, *specialization, general);
        if (arguments && (best.decl == general.decl || arguments->count < best.arguments->count))
            best = (Ref){*specialization, arguments, 0};
    }
    return best;
}

static const Type *struct_type(Checker *c, Ref ref)
{
    if (ref.decl->flags & (DECL_EXTERN | DECL_FORWARD))
        ref = check_resolve(c, ref);
    if (ref.decl->type)
        return type_substitute(c, decl_type(c, ref.decl), ref.arguments);
    ref = ref_specialize(c, ref);
    return type_intern(c, &(Type){.kind = TYPE_STRUCT, .decl = ref.decl, .arguments = ref.arguments});
}

static const Type *generic_argument(Checker *c, Ref ref)
{
    const Decl *owner = ref.decl->parent;
    if (owner->kind == DECL_MODULE || owner->kind == DECL_NAMESPACE)
        return check_global_generic(c, ref.decl);
    uint32_t index = symbol_of(c, ref.decl->parent)->generic_offset;
    for (uint32_t i = 0; i < owner->generics.count && owner->generics.items[i] != ref.decl; i++)
        index++;
    return index < ref.arguments->count ? ref.arguments->items[index]
                                        : symbol_of(c, ref.decl)->identity->items[index];
}

static const Type *associated_type(Checker *c, Ref ref)
{
    Decl *interface = decl_owner(ref.decl);
    return type_member_for(c, ref.arguments->items[check_this_index(c, ref.decl)], ref.decl->name,
                           interface->generics.count ? ref_type(c, (Ref){interface, ref.arguments, 0})
                                                     : NULL);
}

const Type *ref_type(Checker *c, Ref ref)
{
    Decl *decl = ref.decl;
    switch (decl->kind) {
    case DECL_STRUCT:
    case DECL_BUFFER: return struct_type(c, ref);
    case DECL_INTERFACE: {
        const TypeList *own = type_list_prefix(c, ref.arguments, symbol_of(c, decl)->generic_total - 1);
        return type_intern(c, &(Type){.kind = TYPE_INTERFACE, .decl = decl, .arguments = own});
    }
    case DECL_ENUM:
        return type_intern(c, &(Type){.kind = TYPE_ENUM,
                                      .decl = decl,
                                      .arguments = ref.arguments,
                                      .element = decl_type(c, decl)});
    case DECL_TYPEDEF: return type_substitute(c, decl_type(c, decl), ref.arguments);
    case DECL_ASSOCIATED_TYPE: return decl_is_requirement(decl) ? associated_type(c, ref) : c->error;
    case DECL_GENERIC_TYPE:
    case DECL_GENERIC_VALUE: return generic_argument(c, ref);
    case DECL_VARIABLE:
    case DECL_ENUM_CASE: return decl_is_instance_member(decl) ? c->error : type_constant(c, ref);
    default: return c->error;
    }
}

const Type *ref_self_type(Checker *c, Ref aggregate)
{
    uint32_t total = symbol_of(c, aggregate.decl)->generic_total;
    aggregate.arguments = type_list_prefix(c, aggregate.arguments, total);
    if (aggregate.decl->kind == DECL_STRUCT && !aggregate.decl->type)
        return type_intern(
            c, &(Type){.kind = TYPE_STRUCT, .decl = aggregate.decl, .arguments = aggregate.arguments});
    if (aggregate.decl->kind == DECL_STRUCT || aggregate.decl->kind == DECL_ENUM)
        return ref_type(c, aggregate);
    if (aggregate.decl->kind == DECL_EXTENSION && decl_type(c, aggregate.decl)->kind != TYPE_INTERFACE)
        return type_substitute(c, decl_type(c, aggregate.decl), aggregate.arguments);
    return aggregate.arguments->items[total - 1];
}

static bool inherits_from(Checker *c, const Type *type, const Decl *ancestor)
{
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_INTERFACE)
        return false;
    if (type->decl == ancestor)
        return true;
    const TypeVec *bases = decl_bases(c, type->decl);
    for (uint32_t i = 0; i < bases->count; i++)
        if (inherits_from(c, bases->items[i], ancestor))
            return true;
    return false;
}

const TypeVec *decl_bases(Checker *c, Decl *decl)
{
    Symbol *symbol = symbol_of(c, decl);
    if (symbol->bases_progress != PROGRESS_NONE || !decl->bases.count)
        return &symbol->bases;
    symbol->bases_progress = PROGRESS_STARTED;
    Context x;
    context_enter(&x, c, decl, NULL);
    VEC_EACH (node, &decl->bases) {
        const Type *base = check_type(&x, *node);
        if (inherits_from(c, base, decl))
            check_error(&x, decl->loc, CODE_CYCLE, "'%s' inherits from itself", decl->name->text);
        else
            VEC_PUSH(c->arena, &symbol->bases, base);
    }
    context_leave(&x);
    symbol->bases_progress = PROGRESS_DONE;
    return &symbol->bases;
}

const Type *type_base(Checker *c, const Type *type)
{
    if (type->kind != TYPE_STRUCT || !type->decl->bases.count)
        return NULL;
    VEC_EACH (written, decl_bases(c, type->decl)) {
        const Type *base = type_substitute(c, *written, type->arguments);
        if (base->kind == TYPE_STRUCT)
            return base;
    }
    return NULL;
}

static uint32_t read_bit_width(Checker *c, Ref field, const Type *type)
{
    Context x;
    context_enter(&x, c, field.decl, field.arguments);
    const Type *width = check_generic_argument(&x, field.decl->bit_width);
    const Type *storage = type->kind == TYPE_ENUM ? type->element : type;
    uint32_t bits = 1;
    if (type->symbolic || width->symbolic || width->kind == TYPE_ERROR || type->kind == TYPE_ERROR)
        bits = 1;
    else if (storage->kind != TYPE_SCALAR || scalar_is_float(storage->scalar))
        check_error(&x, field.decl->loc, CODE_BAD_TYPE, "a bit-field needs an integer type, not '%s'",
                    type_text(c, type));
    else if (width->kind != TYPE_VALUE || width->value < 0 || width->value > scalar_bits(storage->scalar))
        check_error(&x, field.decl->loc, CODE_BAD_TYPE, "this bit-field's width does not fit '%s'",
                    type_text(c, type));
    else
        bits = width->value ? (uint32_t)width->value : BIT_WIDTH_ZERO;
    context_leave(&x);
    return bits;
}

// Stops a struct from holding itself, which would make every later walk of it endless.
static const Type *require_finite(Checker *c, const Type *type, const Decl *field)
{
    const Type *inner = type;
    while (inner->kind == TYPE_ARRAY)
        inner = inner->element;
    if (inner->kind != TYPE_STRUCT && inner->kind != TYPE_TUPLE && inner->kind != TYPE_PACK)
        return type;
    if (type_facts(c, inner)->fields_progress != PROGRESS_STARTED) {
        check_fields(c, inner);
        return type;
    }
    const Decl *culprit = inner->decl && !check_is_prelude(c, inner->decl) ? inner->decl : field;
    report_error(c->compile, culprit ? culprit->loc : 0, CODE_CYCLE, "'%s' contains itself",
                 type_text(c, inner));
    return c->error;
}

static void add_struct_fields(Checker *c, const Type *type, FieldVec *fields)
{
    const Type *base = type_base(c, type);
    if (base)
        VEC_PUSH(
            c->arena, fields,
            (Field){.name = base->decl->name, .type = require_finite(c, base, type->decl), .is_base = true});
    VEC_EACH (capture, &symbol_of(c, type->decl)->captures)
        VEC_PUSH(c->arena, fields,
                 (Field){.name = capture->name, .type = type_substitute(c, capture->type, type->arguments)});
    VEC_EACH (member, &type->decl->members) {
        if ((*member)->kind != DECL_VARIABLE || (*member)->flags & (DECL_STATIC | DECL_GROUPSHARED))
            continue;
        Field field = {.name = (*member)->name, .ref = {*member, type->arguments, 0}};
        field.type = require_finite(c, check_variable_type(c, field.ref), *member);
        if ((*member)->bit_width)
            field.bit_width = read_bit_width(c, field.ref, field.type);
        symbol_of(c, *member)->value = fields->count;
        VEC_PUSH(c->arena, fields, field);
    }
}

// A few lines can double a struct thirty times, and many walks of a type visit every nested field.
static uint32_t count_nested_fields(Checker *c, const Type *aggregate, const FieldVec *fields)
{
    enum { FIELD_LIMIT = 1000000 };
    uint64_t count = fields->count;
    VEC_EACH (field, fields) {
        const Type *inner = field->type;
        while (inner->kind == TYPE_ARRAY)
            inner = inner->element;
        count += inner->facts ? inner->facts->nested_field_count : 0;
    }
    if (count > FIELD_LIMIT)
        report_fatal(c->compile, aggregate->decl ? aggregate->decl->loc : 0, CODE_LIMIT,
                     "a type has more than the limit of %d fields, counting nested ones", FIELD_LIMIT);
    return (uint32_t)count;
}

const FieldVec *check_fields(Checker *c, const Type *aggregate)
{
    TypeFacts *facts = type_facts(c, aggregate);
    if (facts->fields_progress != PROGRESS_NONE)
        return &facts->fields;
    facts->fields_progress = PROGRESS_STARTED;
    compile_enter(c->compile, aggregate->decl ? aggregate->decl->loc : 0);
    const Type *pack = aggregate->kind == TYPE_TUPLE ? aggregate->element : aggregate;
    if (aggregate->kind == TYPE_STRUCT)
        add_struct_fields(c, aggregate, &facts->fields);
    for (uint32_t i = 0; pack->kind == TYPE_PACK && i < pack->arguments->count; i++) {
        const Name *name = name_of(c->compile->names, arena_printf(c->arena, "_%u", i));
        VEC_PUSH(c->arena, &facts->fields,
                 (Field){.name = name, .type = require_finite(c, pack->arguments->items[i], NULL)});
    }
    compile_leave(c->compile);
    facts->nested_field_count = count_nested_fields(c, aggregate, &facts->fields);
    facts->fields_progress = PROGRESS_DONE;
    return &facts->fields;
}

const Type *check_variable_type(Checker *c, Ref variable)
{
    if (variable.decl->kind == DECL_BUFFER)
        return ref_type(c, variable);
    return type_substitute(c, decl_type(c, variable.decl), variable.arguments);
}

Storage check_storage(Checker *c, Decl *variable)
{
    uint32_t flags = variable->flags;
    if (variable->kind == DECL_BUFFER)
        return STORAGE_PARAMETER;
    if (decl_has(variable, "vk::constant_id") || decl_has(variable, "SpecializationConstant") ||
        decl_has(variable, "vk::specialization_constant") || decl_has(variable, "vk_constant_id"))
        return STORAGE_SPECIALIZATION;
    if (flags & DECL_GROUPSHARED)
        return STORAGE_GROUPSHARED;
    if (flags & DECL_STATIC)
        return flags & DECL_CONST && !decl_has(variable, "vk::ext_builtin_input") ? STORAGE_CONSTANT
                                                                                  : STORAGE_PRIVATE;
    if (flags & (DECL_IN | DECL_OUT))
        return flags & DECL_OUT ? STORAGE_OUTPUT : STORAGE_INPUT;
    if (flags & DECL_CONST && variable->value && !(flags & DECL_UNIFORM) && decl_is_slang(c, variable))
        return STORAGE_CONSTANT;
    return variable->value && decl_type(c, variable) == c->string ? STORAGE_CONSTANT : STORAGE_PARAMETER;
}

Expr *check_initializer(Checker *c, Ref variable)
{
    Decl *decl = variable.decl;
    if (decl->kind != DECL_VARIABLE)
        return NULL;
    const Type *type = check_variable_type(c, variable);
    Instance *instance = instance_of(c, variable);
    if (instance->initializer_progress == PROGRESS_STARTED)
        report_error(c->compile, decl->loc, CODE_CYCLE, "'%s' is defined in terms of itself",
                     decl->name->text);
    if (instance->initializer_progress != PROGRESS_NONE)
        return instance->initializer;
    instance->initializer_progress = PROGRESS_STARTED;
    Context x;
    context_enter(&x, c, decl, variable.arguments);
    if (decl->value || (check_storage(c, decl) == STORAGE_PRIVATE && type_needs_construction(c, type)))
        instance->initializer = variable_initializer(&x, decl, &type);
    context_leave(&x);
    instance->initializer_progress = PROGRESS_DONE;
    return instance->initializer;
}
