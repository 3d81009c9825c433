// The checker's way in: enters the modules' names, checks all that the inputs declare, and finds the entry
// points and shader parameters. Other modules are checked only as far as they are used.

#include "core/check/expression.h"

static Checker *checker_new(Compile *compile)
{
    Checker *c = ARENA_NEW(compile->trees, Checker);
    c->compile = compile;
    c->arena = compile->trees;
    c->options = compile->options;
    c->dialect = compile->dialect;
#define X(field, text) c->names.field = name_of(compile->names, text);
    CHECK_NAMES(X)
#undef X
    type_start(c);
    c->prelude = decl_new(c, DECL_MODULE, name_of(compile->names, "core"), NULL, 0);
    symbol_of(c, c->prelude)->scope = c->prelude;
    return c;
}

static void list_declarations(Checker *c, const Decl *scope, DeclVec *out_of_line)
{
    VEC_EACH (each, &scope->members) {
        Decl *decl = *each;
        if (decl->qualifier)
            VEC_PUSH(c->arena, out_of_line, decl);
        else if (decl->kind == DECL_STRUCT || decl->kind == DECL_ENUM)
            VEC_PUSH(c->arena, &c->types_declared, decl);
        else if (decl->kind == DECL_FUNCTION && decl_names_its_primal(decl))
            VEC_PUSH(c->arena, &c->derivative_of, decl);
        list_declarations(c, decl, out_of_line);
    }
}

// The struct or namespace that the S of `S::f` names, whatever its generic arguments. NULL if there is none.
static Decl *qualifying_scope(Context *x, const Node *qualifier)
{
    if (qualifier->kind == NODE_GENERIC)
        qualifier = qualifier->left;
    const Expr *expr = check_any(x, qualifier);
    if (expr->kind == EXPR_OVERLOADS)
        return expr->overloads->found.count ? expr->overloads->found.items[0].ref.decl : NULL;
    return expr->kind == EXPR_NAMESPACE ? expr->ref.decl : expr->type->decl;
}

static bool is_prototype_of(Checker *c, Decl *prototype, Decl *definition)
{
    if (prototype->kind != definition->kind || decl_has_body(prototype) ||
        prototype->parameters.count != definition->parameters.count)
        return false;
    return prototype->kind == DECL_VARIABLE || symbol_of(c, prototype)->generic_total ||
           signatures_take_the_same(check_signature(c, ref_identity(c, prototype)),
                                    check_signature(c, ref_identity(c, definition)));
}

// The declaration inside the struct takes over the body or the initializer.
static void attach_definition(Checker *c, Decl *definition)
{
    Context x;
    context_enter(&x, c, definition->parent, NULL);
    Decl *scope = qualifying_scope(&x, definition->qualifier);
    context_leave(&x);
    if (scope)
        definition->parent = scope;
    const Entry *entry = scope ? scope_find_user(c, scope, definition->name) : NULL;
    while (entry && !is_prototype_of(c, entry->decl, definition))
        entry = entry->next;
    if (!entry) {
        report_error(c->compile, definition->loc, CODE_BAD_DECLARATION,
                     "this definition of '%s' matches no declaration", definition->name->text);
        return;
    }
    Decl *prototype = entry->decl;
    prototype->body = definition->body;
    if (definition->value)
        prototype->value = definition->value;
    for (uint32_t i = 0; i < prototype->parameters.count; i++)
        prototype->parameters.items[i]->name = definition->parameters.items[i]->name;
    symbol_of(c, prototype)->signature = NULL;
}

static void check_function(Checker *c, Ref function)
{
    check_signature(c, function);
    VEC_EACH (parameter, &function.decl->parameters)
        check_annotations(c, (Ref){*parameter, function.arguments, 0});
    if (decl_has_body(function.decl) && c->postpones && !symbol_of(c, function.decl)->per_instance) {
        VEC_PUSH(c->arena, &c->postponed, function);
        instance_of(c, function)->is_postponed = true;
    } else if (decl_has_body(function.decl)) {
        check_own_body(c, function);
    }
    derivative_check_attributes(c, function.decl);
}

static void check_variable(Checker *c, Ref variable)
{
    check_variable_type(c, variable);
    bool is_field = decl_is_instance_member(variable.decl) && !(variable.decl->flags & DECL_GROUPSHARED);
    if (!is_field)
        check_initializer(c, variable);
}

static void check_struct(Checker *c, Ref ref)
{
    if (ref.decl->flags & DECL_FORWARD || (ref.decl->flags & DECL_EXTERN && !ref.decl->members.count))
        return;
    const Type *type = ref.decl->kind == DECL_BUFFER ? ref_type(c, ref) : ref_self_type(c, ref);
    if (type->kind == TYPE_STRUCT && !ref.decl->type) {
        check_fields(c, type);
        if (ref.decl->kind == DECL_STRUCT)
            construct_check_defaults(c, type);
    }
}

static void check_static_assert(Checker *c, Decl *decl)
{
    Context x;
    context_enter(&x, c, decl, NULL);
    Expr *assertion = check_any(&x, decl->value);
    const Expr *holds = assertion->kind == EXPR_IR ? constant_evaluate(&x, assertion->operands[0]) : NULL;
    if (holds && !holds->integer)
        check_error(&x, assertion->loc, CODE_STATIC_ASSERT, "%s", assertion->operands[1]->name->text);
    context_leave(&x);
}

static void check_by_kind(Checker *c, Ref ref)
{
    Decl *decl = ref.decl;
    switch (decl->kind) {
    case DECL_FUNCTION:
    case DECL_CONSTRUCTOR:
    case DECL_ACCESSOR: check_function(c, ref); break;
    case DECL_VARIABLE: check_variable(c, ref); break;
    case DECL_STRUCT:
    case DECL_BUFFER: check_struct(c, ref); break;
    case DECL_ENUM_CASE: enum_case_value(c, decl); break;
    case DECL_STATIC_ASSERT: check_static_assert(c, decl); break;
    case DECL_ENUM:
    case DECL_EXTENSION:
    case DECL_TYPEDEF:
    case DECL_PROPERTY:
    case DECL_SUBSCRIPT: decl_type(c, decl); break;
    default: break;
    }
}

void check_declaration(Checker *c, Decl *decl)
{
    if (decl->qualifier || decl->kind == DECL_IMPORT)
        return;
    Ref ref = ref_identity(c, decl);
    if (symbol_of(c, decl)->per_instance && ref.arguments->symbolic) {
        rules_check_declaration(c, decl);
        return;
    }
    decl_bounds(c, decl);
    if (decl_is_aggregate(decl))
        decl_bases(c, decl);
    check_annotations(c, ref);
    check_by_kind(c, ref);
    if (decl_is_aggregate(decl) && decl->kind != DECL_INTERFACE)
        witness_check_all(c, decl);
    rules_check_declaration(c, decl);
    VEC_EACH (member, &decl->members) {
        uint32_t first = c->compile->diagnostics.count;
        check_declaration(c, *member);
        if (c->postpones)
            diagnostics_claim(c, first, (*member)->extent);
    }
}

void check_deferred(Checker *c)
{
    while (c->locals_checked < c->local_declarations.count)
        check_declaration(c, c->local_declarations.items[c->locals_checked++]);
    while (c->pending_checked < c->pending.count) {
        PendingCheck pending = c->pending.items[c->pending_checked++];
        Context x;
        context_enter(&x, c, pending.context, NULL);
        const Bound *unmet = bounds_unmet(c, pending.ref);
        if (unmet)
            bounds_report(&x, pending.ref, unmet, pending.loc);
        context_leave(&x);
    }
}

static void add_parameters(Checker *c, Program *program, const Decl *scope)
{
    VEC_EACH (each, &scope->members) {
        Decl *decl = *each;
        if (decl->kind == DECL_NAMESPACE)
            add_parameters(c, program, decl);
        if ((decl->kind != DECL_VARIABLE && decl->kind != DECL_BUFFER) || decl->qualifier ||
            decl->generics.count)
            continue;
        Storage storage = check_storage(c, decl);
        Ref ref = ref_identity(c, decl);
        if (storage >= STORAGE_PARAMETER && check_resolve(c, ref).decl == decl)
            VEC_PUSH(c->arena, &program->parameters, ref);
        else if (storage <= STORAGE_PRIVATE && decl->value && !c->dialect->is_slang &&
                 initializer_may_write(c, ref))
            VEC_PUSH(c->arena, &program->effectful_statics, ref);
    }
}

// As in slangc, the inputs' parameters come first, and then each imported module's after those that it
// imports.
static void add_imported_parameters(Checker *c, Program *program, const Decl *module, Map *seen)
{
    VEC_EACH (each, &module->members) {
        const Decl *imported = (*each)->kind == DECL_IMPORT ? (*each)->imported : NULL;
        if (!imported || map_get(seen, MAP_KEY(imported)))
            continue;
        map_put(c->arena, seen, MAP_KEY(imported), true);
        add_imported_parameters(c, program, imported, seen);
        add_parameters(c, program, imported);
    }
}

static void find_parameters(Checker *c, Program *program)
{
    Map seen = {0};
    for (uint32_t i = 0; i < c->input_count; i++) {
        add_parameters(c, program, c->modules[i]);
        if (c->module_count > 1)
            map_put(c->arena, &seen, MAP_KEY(c->modules[i]), true);
    }
    for (uint32_t i = 0; i < c->input_count; i++)
        add_imported_parameters(c, program, c->modules[i], &seen);
}

Program *check_program(Compile *compile, Decl *const *modules, uint32_t count, uint32_t input_count,
                       BodyOrder order)
{
    Checker *c = checker_new(compile);
    c->first_diagnostic = compile->diagnostics.count;
    c->modules = modules;
    c->module_count = count;
    c->input_count = input_count;

    DeclVec out_of_line = {0};
    for (uint32_t i = 0; i < count; i++) {
        scope_add_module(c, modules[i]);
        list_declarations(c, modules[i], &out_of_line);
    }
    VEC_EACH (definition, &out_of_line)
        attach_definition(c, *definition);
    c->postpones = order == BODIES_POSTPONED;
    for (uint32_t i = 0; i < (c->options->check_imports ? count : input_count); i++)
        check_declaration(c, modules[i]);
    c->postpones = false;
    check_deferred(c);

    Program *program = ARENA_NEW(c->arena, Program);
    program->checker = c;
    entry_points_find(c, program);
    conformances_find(c);
    find_parameters(c, program);
    check_deferred(c);
    c->has_checked_inputs = true;
    return program;
}
