// Reads and writes the part of Itanium's mangling that builtins use.

#include "core/kernel/builtins/mangle.h"

#include <stdlib.h>
#include <string.h>

typedef struct Scalar {
    char code[6], name[7];
    uint8_t kind, bits;
    bool is_unsigned;
} Scalar;

// The first of a kind is the one that is written.
static const Scalar scalars[] = {
    {"i", "int", LL_TYPE_INTEGER, 32, false},   {"j", "uint", LL_TYPE_INTEGER, 32, true},
    {"f", "float", LL_TYPE_FLOAT, 32, false},   {"d", "double", LL_TYPE_FLOAT, 64, false},
    {"l", "long", LL_TYPE_INTEGER, 64, false},  {"m", "ulong", LL_TYPE_INTEGER, 64, true},
    {"c", "char", LL_TYPE_INTEGER, 8, false},   {"h", "uchar", LL_TYPE_INTEGER, 8, true},
    {"s", "short", LL_TYPE_INTEGER, 16, false}, {"t", "ushort", LL_TYPE_INTEGER, 16, true},
    {"b", "bool", LL_TYPE_INTEGER, 1, false},   {"Dh", "half", LL_TYPE_FLOAT, 16, false},
    {"v", "void", LL_TYPE_VOID, 0, false},      {"DF16b", "bfloat", LL_TYPE_BFLOAT, 16, false},
    {"a", "char", LL_TYPE_INTEGER, 8, false},   {"x", "long", LL_TYPE_INTEGER, 64, false},
    {"y", "ulong", LL_TYPE_INTEGER, 64, true},  {"DF16_", "half", LL_TYPE_FLOAT, 16, false},
};

// Handles whose mangled name is not their struct's.
static const char renamed[][2][20] = {{"ocl_clkevent", "opencl.clk_event_t"},
                                      {"ocl_reserveid", "opencl.reserve_id_t"}};

typedef struct Demangler {
    LlModule *module;
    const char *at; // NULL once something is not understood
    VEC(MangledType) substitutions, template_arguments;
} Demangler;

static bool accept(Demangler *d, const char *text)
{
    const char *rest = d->at ? builtin_after(d->at, text) : NULL;
    d->at = rest ? rest : d->at;
    return rest != NULL;
}

static MangledType give_up(Demangler *d)
{
    d->at = NULL;
    return (MangledType){0};
}

static size_t read_number(Demangler *d, int base)
{
    char *end;
    size_t number = strtoul(d->at, &end, base);
    d->at = end;
    return number;
}

// name = length characters
static const char *read_name(Demangler *d)
{
    size_t length = d->at ? read_number(d, 10) : 0;
    if (length == 0 || strnlen(d->at, length) < length)
        return d->at = NULL;
    d->at += length;
    return arena_string(d->module->arena, d->at - length, length);
}

static LlType *named_handle(LlModule *module, const char *name)
{
    const char *rest, *spelled = "";
    if ((rest = builtin_after(name, "ocl_")) && strcmp(rest, "pipe") != 0) {
        spelled = arena_printf(module->arena, "opencl.%s_t", rest);
    } else if ((rest = builtin_after(name, BUILTIN_PREFIX))) {
        size_t length = strcspn(rest, "_");
        spelled = arena_printf(module->arena, "spirv.%.*s.%s", (int)length, rest, rest + length);
    }
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (strcmp(name, renamed[i][0]) == 0)
            spelled = renamed[i][1];
    return handle_struct_named(module, spelled);
}

static MangledType read_type(Demangler *d);

// A handle that OpenCL names directly is the pointer, and one that SPIR-V names is the pointee.
static MangledType read_named_type(Demangler *d)
{
    const char *name = read_name(d);
    LlType *handle = name ? named_handle(d->module, name) : NULL;
    return (MangledType){handle && name[0] == 'o' ? ll_pointer(d->module, handle, LL_PRIVATE) : handle,
                         false};
}

// S_, S0_, S1_..., and likewise with T
static MangledType read_reference(Demangler *d, const MangledType *items, uint32_t count)
{
    size_t index = *d->at == '_' ? 0 : read_number(d, 36) + 1;
    return accept(d, "_") && index < count ? items[index] : give_up(d);
}

// An enumeration in a namespace, as SYCL's scopes are. Each prefix is a substitution.
static MangledType read_nested_name(Demangler *d)
{
    if (accept(d, "S"))
        read_reference(d, d->substitutions.items, d->substitutions.count);
    while (read_name(d) && !accept(d, "E"))
        VEC_PUSH(d->module->arena, &d->substitutions, (MangledType){0});
    return (MangledType){0};
}

static MangledType read_compound_type(Demangler *d)
{
    MangledType inner;
    if (accept(d, "P") || accept(d, "R")) {
        inner = read_type(d);
        bool known = inner.type && inner.type->kind != LL_TYPE_VOID;
        inner.type = ll_pointer(d->module, known ? inner.type : NULL, LL_PRIVATE);
    } else if (accept(d, "Dv")) {
        size_t lanes = read_number(d, 10);
        inner = accept(d, "_") ? read_type(d) : give_up(d);
        inner.type =
            inner.type && inner.type->bits && lanes - 1 < 16 ? ll_vector(d->module, inner.type, lanes) : NULL;
    } else if (accept(d, "U7_Atomic")) {
        inner = read_type(d);
    } else if (accept(d, "T")) {
        inner = read_reference(d, d->template_arguments.items, d->template_arguments.count);
    } else if (*d->at && strchr("UKVr", *d->at)) {
        if (accept(d, "U"))
            read_name(d);
        while (accept(d, "K") || accept(d, "V") || accept(d, "r"))
            continue;
        inner = read_type(d);
    } else if (accept(d, "N")) {
        inner = read_nested_name(d);
    } else {
        inner = read_named_type(d);
    }
    return inner;
}

static MangledType read_type(Demangler *d)
{
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (accept(d, scalars[i].code))
            return (MangledType){ll_simple_type(d->module, scalars[i].kind, scalars[i].bits),
                                 scalars[i].is_unsigned};
    if (!d->at)
        return give_up(d);
    if (accept(d, "S"))
        return read_reference(d, d->substitutions.items, d->substitutions.count);

    compile_enter(d->module->compile, 0);
    MangledType type = read_compound_type(d);
    compile_leave(d->module->compile);
    VEC_PUSH(d->module->arena, &d->substitutions, type);
    return type;
}

// symbol = "_Z" name [ "I" type... "E" result ] type...
Symbol *symbol_demangle(LlModule *module, const char *text)
{
    Symbol *symbol = ARENA_NEW(module->arena, Symbol);
    Demangler demangler = {.module = module, .at = text}, *d = &demangler;
    const char *name = accept(d, "_Z") ? read_name(d) : NULL;
    symbol->name = name ? name : text;
    symbol->mangled = name != NULL;
    if (name && accept(d, "I")) {
        VEC_PUSH(module->arena, &d->substitutions, (MangledType){0});
        while (d->at && !accept(d, "E"))
            VEC_PUSH(module->arena, &d->template_arguments, read_type(d));
        read_type(d);
    }
    while (name && d->at && *d->at) {
        MangledType parameter = read_type(d);
        if (d->at)
            VEC_PUSH(module->arena, &symbol->parameters, parameter);
    }
    return symbol;
}

// A type is a chain of prefixes and then a leaf. Each tail of it can stand for itself later, unless it
// is only a scalar.
typedef struct Mangler {
    LlModule *module;
    Text text, chain;
    WordVec links; // where each part of the chain starts
    VEC(const char *) substitutions;
    bool as_opencl;
} Mangler;

static void start_link(Mangler *m)
{
    VEC_PUSH(m->module->arena, &m->links, (uint32_t)m->chain.length);
}

static void add_name(Mangler *m, const char *name)
{
    start_link(m);
    text_printf(&m->chain, "%zu%s", strlen(name), name);
}

static const Scalar *scalar_for(const LlType *type, bool is_unsigned)
{
    is_unsigned &= type->kind == LL_TYPE_INTEGER && type->bits > 1;
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].kind == type->kind && scalars[i].bits == type->bits &&
            scalars[i].is_unsigned == is_unsigned)
            return &scalars[i];
    return NULL;
}

static void add_pointer(Mangler *m, uint32_t space, const char *qualifiers)
{
    start_link(m);
    text_add(&m->chain, "P");
    if (space || *qualifiers)
        start_link(m);
    if (space)
        text_printf(&m->chain, "U%dAS%u", space < 10 ? 3 : 4, space);
    text_add(&m->chain, qualifiers);
}

static void add_handle(Mangler *m, const Handle *handle)
{
    const char *name = handle_struct_name(m->module, handle, m->as_opencl), *rest;
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (strcmp(name, renamed[i][1]) == 0)
            name = renamed[i][0];
    if ((rest = builtin_after(name, "opencl."))) {
        name = arena_printf(m->module->arena, "ocl_%.*s", (int)strlen(rest) - 2, rest);
    } else if ((rest = builtin_after(name, "spirv."))) {
        size_t length = strcspn(rest, ".");
        name = arena_printf(m->module->arena, BUILTIN_PREFIX "%.*s%s%s", (int)length, rest,
                            rest[length] ? "_" : "", rest + length + (rest[length] != 0));
        add_pointer(m, handle_address_space(handle), "");
    }
    add_name(m, name);
}

static void add_type(Mangler *m, const LlType *type, char letter, bool is_unsigned)
{
    Handle handle;
    if (letter == 'o' || letter == 's') {
        add_name(m, letter == 'o' ? "memory_order" : "memory_scope");
    } else if (handle_describe(m->module, type, &handle)) {
        add_handle(m, &handle);
    } else if (ll_is_pointer(type)) {
        add_pointer(m, type->space, letter == 'k' ? "K" : letter == 'v' || letter == 'a' ? "V" : "");
        if (letter == 'a') {
            start_link(m);
            text_add(&m->chain, "U7_Atomic");
        }
        add_type(m, letter == 'n' || !type->element ? ll_void(m->module) : type->element, '.', is_unsigned);
    } else if (type->kind == LL_TYPE_VECTOR) {
        start_link(m);
        text_printf(&m->chain, "Dv%u_", ll_lanes(type));
        add_type(m, type->element, '.', is_unsigned);
    } else if (type->kind == LL_TYPE_ARRAY) {
        add_pointer(m, LL_PRIVATE, "");
        add_type(m, type->element, '.', is_unsigned);
    } else if (scalar_for(type, is_unsigned)) {
        text_add(&m->chain, scalar_for(type, is_unsigned)->code);
    } else {
        const char *name = type->name ? type->name : "structtype", *bare = builtin_after(name, "struct.");
        add_name(m, bare ? bare : name);
    }
}

static uint32_t find_substitution(const Mangler *m, const char *tail)
{
    uint32_t index = 0;
    while (index < m->substitutions.count && strcmp(m->substitutions.items[index], tail) != 0)
        index++;
    return index;
}

static void write_chain(Mangler *m)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *chain = text_string(&m->chain);
    uint32_t fresh = 0, index = 0;
    while (fresh < m->links.count &&
           (index = find_substitution(m, chain + m->links.items[fresh])) == m->substitutions.count)
        fresh++;

    text_append(&m->text, chain, fresh < m->links.count ? m->links.items[fresh] : m->chain.length);
    if (fresh < m->links.count)
        text_printf(&m->text, "S%.*s_", index > 0, digits + (index ? (index - 1) % 36 : 0));
    while (fresh--)
        VEC_PUSH(m->module->arena, &m->substitutions, chain + m->links.items[fresh]);
}

const char *symbol_mangle(LlModule *module, const char *name, LlValue *const *arguments, uint32_t count,
                          const char *signature, bool is_unsigned)
{
    if (*signature == '-')
        return name;
    Mangler m = {.module = module,
                 .text = {.arena = module->arena},
                 .as_opencl = !builtin_after(name, BUILTIN_PREFIX)};
    text_printf(&m.text, "_Z%zu%s%s", strlen(name), name, count ? "" : "v");
    for (uint32_t i = 0; i < count && *signature != 'z'; i++, signature += signature[1] != 0) {
        m.chain = (Text){.arena = module->arena};
        m.links.count = 0;
        add_type(&m, arguments[i]->type, *signature, *signature == 'u' || (is_unsigned && *signature != 'i'));
        write_chain(&m);
    }
    text_add(&m.text, *signature == 'z' ? "z" : "");
    return text_string(&m.text);
}

const char *symbol_type_name(LlModule *module, LlType *type, bool is_unsigned)
{
    const Scalar *scalar = scalar_for(ll_scalar(type), is_unsigned);
    if (!scalar)
        return type->name ? type->name : "opaque";
    return type->kind == LL_TYPE_VECTOR ? arena_printf(module->arena, "%s%u", scalar->name, ll_lanes(type))
                                        : scalar->name;
}
