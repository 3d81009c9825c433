// Finds a type's members: its own, its extensions', its base's and its interfaces', in that order.

#include "core/check/checker.h"

enum { DISTANCE_EXTENSION = 1, DISTANCE_BLANKET = 2, DISTANCE_BASE = 4, DISTANCE_INTERFACE = 40 };

const char *type_prelude_key(Checker *c, const Type *type)
{
    switch (type->kind) {
    case TYPE_VECTOR: return "vector";
    case TYPE_MATRIX: return "matrix";
    case TYPE_ARRAY: return "Array";
    case TYPE_TUPLE: return "Tuple";
    case TYPE_POINTER: return "Ptr";
    case TYPE_STRING: return "String";
    case TYPE_ENUM: return "enum";
    case TYPE_STRUCT:
    case TYPE_INTERFACE: return check_is_prelude(c, type->decl) ? type->decl->name->text : NULL;
    default: return type_scalars(c, type) ? "scalar" : NULL;
    }
}

static bool matches_an_interface(Inference *inference, const Type *pattern, const Type *type)
{
    const TypeVec *interfaces = type_interfaces(inference->c, type);
    for (uint32_t i = 0; i < interfaces->count; i++)
        if (interfaces->items[i]->decl == pattern->decl &&
            inference_unify(inference, pattern, interfaces->items[i]))
            return true;
    return false;
}

const TypeList *extension_match(Checker *c, Decl *extension, const Type *type)
{
    if (symbol_of(c, extension)->type_progress == PROGRESS_STARTED)
        return NULL;
    const Type *pattern = decl_type(c, extension);
    bool on_interface = pattern->kind == TYPE_INTERFACE;
    if (!on_interface && pattern->kind != TYPE_PARAMETER &&
        (pattern->kind != type->kind || pattern->decl != type->decl))
        return NULL;
    type = type_plain(c, type);

    Inference inference = inference_start(c, ref_within(c, extension, c->no_arguments));
    inference.exact = true;
    inference.slots[inference.count - 1] = type;
    if (on_interface ? !matches_an_interface(&inference, pattern, type)
                     : !inference_unify(&inference, pattern, type))
        return NULL;
    const TypeList *arguments = inference_finish(&inference);
    if (!arguments || (!on_interface && type_substitute(c, pattern, arguments) != type) ||
        bounds_unmet(c, (Ref){extension, arguments, 0}))
        return NULL;
    return arguments;
}

static void add_own(Checker *c, Ref aggregate, const Type *owner, const Name *name, uint32_t distance,
                    FoundVec *found)
{
    for (const Entry *entry = scope_find(c, aggregate.decl, name); entry; entry = entry->next)
        VEC_PUSH(c->arena, found, (Found){{entry->decl, aggregate.arguments, 0}, owner, distance});
}

static void add_extended(Checker *c, const Extensions *extensions, const Type *type, const Name *name,
                         uint32_t distance, FoundVec *found)
{
    const Decl *last = NULL;
    const TypeList *arguments = NULL;
    for (const Entry *entry = map_get_pointer(&extensions->members, MAP_KEY(name)); entry;
         entry = entry->next) {
        Decl *extension = entry->decl->parent;
        if (extension != last)
            arguments = extension_match(c, extension, type);
        last = extension;
        if (!arguments)
            continue;
        TypeKind kind = decl_type(c, extension)->kind;
        uint32_t further =
            kind == TYPE_PARAMETER || kind == TYPE_INTERFACE ? DISTANCE_BLANKET : DISTANCE_EXTENSION;
        VEC_PUSH(c->arena, found, (Found){{entry->decl, arguments, 0}, type, distance + further});
    }
}

static bool found_data(const FoundVec *found)
{
    return found->count && !decl_is_callable(found->items[0].ref.decl);
}

// A type that has the name itself needs only those of its interfaces' members that have default bodies.
static void add_required(Checker *c, const Type *type, const Name *name, FoundVec *found)
{
    bool has_its_own = found->count && !type_is_opaque(type) && !type_is_existential(type);
    const TypeVec *interfaces = type_interfaces(c, type);
    for (uint32_t i = 0; i < interfaces->count; i++) {
        const Type *interface = interfaces->items[i];
        const Entry *entry = scope_find(c, interface->decl, name);
        while (entry && has_its_own && !decl_has_body(entry->decl))
            entry = entry->next;
        if (entry)
            add_own(c, (Ref){interface->decl, type_list_append(c, interface->arguments, type), 0}, type, name,
                    DISTANCE_INTERFACE + i, found);
    }
}

static void load_prelude_members(Checker *c, const Type *type, const Name *name)
{
    const char *key = type_prelude_key(c, type);
    if (key)
        prelude_load_members(c, key, name);
    if (!c->dialect->is_slang ||
        (type->kind != TYPE_STRUCT && !type_is_opaque(type) && !type_is_existential(type)))
        return;
    const TypeVec *interfaces = type_interfaces(c, type);
    for (uint32_t i = 0; i < interfaces->count; i++)
        if ((key = type_prelude_key(c, interfaces->items[i])))
            prelude_load_members(c, key, name);
}

void lookup_members(Checker *c, const Type *type, const Name *name, FoundVec *found)
{
    bool is_constructor = name == c->names.init;
    uint32_t distance = 0;
    for (const Type *level = type; level && !found_data(found); distance += DISTANCE_BASE) {
        if (level->kind == TYPE_STRUCT || level->kind == TYPE_ENUM)
            add_own(c, (Ref){level->decl, level->arguments, 0}, level, name, distance, found);
        if (found_data(found))
            return;
        load_prelude_members(c, level, name);
        if (level->kind == TYPE_STRUCT || level->kind == TYPE_ENUM)
            add_extended(c, scope_extensions(c, level->decl), level, name, distance, found);
        add_extended(c, scope_extensions(c, NULL), level, name, distance, found);
        level = is_constructor || (found->count && !c->dialect->is_slang) ? NULL : type_base(c, level);
    }
    // What a built-in type has for its interfaces stands in its extensions.
    if (!found_data(found) && c->dialect->is_slang &&
        !(found->count && (type_is_numeric(c, type) || type_is_handle(type)) && !type_is_opaque(type)))
        add_required(c, type, name, found);
}
