// Spells types and declarations as the user would, for diagnostics.

#include "core/check/checker.h"

static void write_type(Checker *c, Text *text, const Type *type);

static const char *scalar_name(const Type *type)
{
    if (type->flavor == FLAVOR_HALF)
        return "half";
    if (type->flavor == FLAVOR_MINIMUM)
        return scalar_is_float(type->scalar)    ? "min16float"
               : scalar_is_signed(type->scalar) ? "min16int"
                                                : "min16uint";
    return scalar_spelling(type->scalar);
}

static void write_list(Checker *c, Text *text, const Type *const *items, uint32_t count,
                       const char *separator)
{
    // Types share their parts, so a spelling can be far longer than the program.
    for (uint32_t i = 0; i < count && text->length < 1000; i++) {
        text_add(text, i ? separator : "");
        write_type(c, text, items[i]);
    }
}

static void write_applied(Checker *c, Text *text, const char *name, const Type *const *items, uint32_t count)
{
    text_add(text, name);
    if (!count)
        return;
    text_add_char(text, '<');
    write_list(c, text, items, count, ", ");
    text_add_char(text, '>');
}

// The prelude has one struct for all textures, with the shape and the access as its arguments.
static void write_texture(Checker *c, Text *text, const Type *const *arguments)
{
    static const char shapes[][13] = {"Texture1D",   "Texture2D", "Texture3D",
                                      "TextureCube", "Buffer",    "SubpassInput"};
    static const char prefixes[][18] = {"", "RW", "W", "RasterizerOrdered"};
    text_printf(text, "%s%s%s%s", prefixes[arguments[4]->value % COUNT_OF(prefixes)],
                shapes[arguments[1]->value % COUNT_OF(shapes)], arguments[3]->value ? "MS" : "",
                arguments[2]->value ? "Array" : "");
    write_applied(c, text, "", arguments, 1);
}

static void write_ref(Checker *c, Text *text, Ref ref)
{
    Decl *decl = ref.decl, *parent = decl->parent;
    if (parent && parent->name && parent->kind != DECL_MODULE && !decl_is_callable(parent)) {
        write_ref(c, text, (Ref){parent, ref.arguments, 0});
        text_add(text, c->dialect->is_slang ? "." : "::");
    }
    uint32_t offset = symbol_of(c, decl)->generic_offset;
    bool has_arguments = ref.arguments->count >= offset + decl->generics.count;
    write_applied(c, text, decl->name ? decl->name->text : "(unnamed)",
                  ref.arguments->items + (has_arguments ? offset : 0),
                  has_arguments ? decl->generics.count : 0);
}

static void write_numeric(Checker *c, Text *text, const Type *type)
{
    if (type->symbolic || type->element->kind != TYPE_SCALAR || type->count->kind != TYPE_VALUE) {
        const Type *parts[] = {type->element, type->count, type->columns};
        write_applied(c, text, type->columns ? "matrix" : "vector", parts, type->columns ? 3 : 2);
        return;
    }
    text_printf(text, "%s%lld", scalar_name(type->element), (long long)type->count->value);
    if (type->columns)
        text_printf(text, "x%lld", (long long)type->columns->value);
}

static void write_operation(Checker *c, Text *text, const Type *type)
{
    const TypeList *operands = type->arguments;
    text_printf(text, "(%s", operands->count == 1 ? operator_spelling(type->op) : "");
    write_list(c, text, operands->items, operands->count,
               operands->count == 3 ? " ? " : operator_spelling(type->op));
    text_add_char(text, ')');
}

static void write_type(Checker *c, Text *text, const Type *type)
{
    switch (type->kind) {
    case TYPE_ERROR: text_add(text, "<error>"); break;
    case TYPE_VOID: text_add(text, "void"); break;
    case TYPE_STRING: text_add(text, "String"); break;
    case TYPE_NONE: text_add(text, "none"); break;
    case TYPE_SCALAR: text_add(text, scalar_name(type)); break;
    case TYPE_VECTOR:
    case TYPE_MATRIX: write_numeric(c, text, type); break;
    case TYPE_ARRAY:
        write_type(c, text, type->element);
        text_printf(text, "[%s]", type->count ? type_text(c, type->count) : "");
        break;
    case TYPE_POINTER: write_applied(c, text, "Ptr", &type->element, 1); break;
    case TYPE_STRUCT:
    case TYPE_ENUM:
    case TYPE_INTERFACE:
    case TYPE_CONSTANT:
        if (type_is_prelude(c, type, "__Texture"))
            write_texture(c, text, type->arguments->items);
        else
            write_ref(c, text, (Ref){type->decl, type->arguments, 0});
        break;
    case TYPE_TEMPLATE: text_add(text, type->decl->name->text); break;
    case TYPE_CONJUNCTION: write_list(c, text, type->arguments->items, type->arguments->count, " & "); break;
    case TYPE_PACK: write_list(c, text, type->arguments->items, type->arguments->count, ", "); break;
    case TYPE_TUPLE: write_applied(c, text, "Tuple", &type->element, 1); break;

    case TYPE_PARAMETER: text_add(text, type->decl->name ? type->decl->name->text : "_"); break;
    case TYPE_MEMBER: text_printf(text, "%s.%s", type_text(c, type->element), type->name->text); break;
    case TYPE_EXPAND: text_printf(text, "expand %s", type_text(c, type->element)); break;
    case TYPE_EACH: text_printf(text, "each %s", type_text(c, type->element)); break;
    case TYPE_FUNCTOR: write_applied(c, text, "", type->arguments->items, type->arguments->count); break;
    case TYPE_VALUE: text_printf(text, "%lld", (long long)type->value); break;
    case TYPE_OPERATION: write_operation(c, text, type); break;
    }
}

const char *type_text(Checker *c, const Type *type)
{
    Text text = {.arena = c->arena};
    write_type(c, &text, type);
    return text_string(&text);
}

const char *ref_text(Checker *c, Ref ref)
{
    Text text = {.arena = c->arena};
    write_ref(c, &text, ref);
    return text_string(&text);
}
