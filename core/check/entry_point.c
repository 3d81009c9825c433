// What the request asks for by name: entry points, their generic arguments, and conformances.

#include "core/check/expression.h"

#include <string.h>
#include <strings.h>

static Node *parse_request_text(Context *x, const char *text)
{
    NameOracle oracle = name_oracle(x);
    return parse_text(x->c->compile, text, &oracle);
}

static const char *annotation_text(Checker *c, Ref function, const char *name)
{
    const Annotation *annotation = annotation_find(check_annotations(c, function), name);
    return annotation && annotation->count && annotation->values[0].text ? annotation->values[0].text->text
                                                                         : NULL;
}

static bool is_definition(const Decl *decl)
{
    return decl->kind == DECL_FUNCTION && decl_has_body(decl);
}

static bool is_marked(const Decl *function)
{
    return decl_has(function, "shader") || decl_has(function, "numthreads");
}

// Of several with one name, one that is marked as a shader wins, and then one of the inputs'.
static uint32_t preference(Checker *c, Decl *decl)
{
    if (!is_definition(decl) || check_is_prelude(c, decl))
        return 0;
    bool is_input = false;
    for (uint32_t i = 0; i < c->input_count; i++)
        is_input |= symbol_of(c, decl)->module == c->modules[i];
    return 1U + is_input + 2U * is_marked(decl);
}

// The function and any generic arguments that a name such as "main", "Space::main" or "main<int>" gives.
static Ref find_function(Context *x, const char *text, const TypeList **given)
{
    Checker *c = x->c;
    FoundVec found = {0};
    if (!strpbrk(text, ".:<")) {
        for (const Entry *entry = scope_find_user(c, c->prelude, name_of(c->compile->names, text)); entry;
             entry = entry->next)
            VEC_PUSH(c->arena, &found, (Found){.ref = {entry->decl, c->no_arguments, 0}});
    } else {
        const Expr *expr = check_any(x, parse_request_text(x, text));
        if (expr->kind == EXPR_OVERLOADS) {
            found = expr->overloads->found;
            *given = expr->overloads->given;
        }
    }
    Ref best = {0};
    uint32_t best_preference = 0;
    VEC_EACH (each, &found) {
        uint32_t wanted = preference(c, each->ref.decl);
        if (wanted > best_preference) {
            best = each->ref;
            best_preference = wanted;
        }
    }
    return best;
}

// No declaration, and reported, if the arguments do not fit.
static Ref specialize(Context *x, Ref function, const TypeList *given)
{
    Checker *c = x->c;
    Inference inference = inference_start(c, function);
    bool fits = !given || inference_give(&inference, given);
    function.arguments = fits ? inference_finish(&inference) : NULL;
    if (!function.arguments) {
        check_error(x, function.decl->loc, CODE_GENERIC_ARGUMENTS,
                    "the entry point '%s' takes %u generic arguments, and those given do not fit",
                    function.decl->name->text, function.decl->generics.count);
        return (Ref){0};
    }
    const Bound *unmet = bounds_unmet(c, function);
    if (unmet)
        bounds_report(x, function, unmet, function.decl->loc);
    return function;
}

static KilnStage stage_of(Checker *c, Ref function, KilnStage requested)
{
    const char *name = annotation_text(c, function, "shader");
    KilnStage stated = name ? kiln_stage_from_name(name) : KILN_STAGE_AUTO;
    Loc loc = name ? modifier_find(function.decl->modifiers, "shader")->loc : 0;
    if (name && !strcmp(name, "node"))
        report_error(c->compile, loc, CODE_UNSUPPORTED, "Kiln does not support work graphs");
    else if (name && stated == KILN_STAGE_AUTO)
        report_error(c->compile, loc, CODE_BAD_ATTRIBUTE, "there is no stage '%s'", name);
    if (requested != KILN_STAGE_AUTO || name)
        return requested != KILN_STAGE_AUTO ? requested : stated;
    if (decl_has(function.decl, "numthreads"))
        return decl_has(function.decl, "outputtopology") ? KILN_STAGE_MESH : KILN_STAGE_COMPUTE;
    report_error(c->compile, function.decl->loc, CODE_NO_ENTRY_POINT,
                 "'%s' has no stage: give one in the request, or with [shader]", function.decl->name->text);
    return KILN_STAGE_AUTO;
}

static bool holds_tessellation_factors(Checker *c, Ref holder, const Type *type)
{
    const Annotation *semantic =
        holder.decl ? annotation_find(check_annotations(c, holder), "semantic") : NULL;
    if (semantic &&
        strncasecmp(semantic->values[0].text->text, "SV_TessFactor", strlen("SV_TessFactor")) == 0)
        return true;
    if (type->kind == TYPE_STRUCT)
        VEC_EACH (field, check_fields(c, type))
            if (holds_tessellation_factors(c, field->ref, field->type))
                return true;
    return false;
}

// Of several with one name, dxc takes the last that gives tessellation factors.
static Ref choose_patch_function(Checker *c, Ref chosen)
{
    for (const Entry *entry = scope_find_user(c, chosen.decl->parent, chosen.decl->name); entry;
         entry = entry->next) {
        Ref candidate = ref_identity(c, entry->decl);
        if (!is_definition(entry->decl) || candidate.arguments->count)
            continue;
        const Signature *signature = check_signature(c, candidate);
        bool gives = holds_tessellation_factors(c, candidate, signature->result);
        for (uint32_t i = 0; i < signature->count; i++) {
            const Parameter *each = &signature->parameters[i];
            gives |= each->direction != DIRECTION_IN &&
                     holds_tessellation_factors(c, (Ref){each->decl, candidate.arguments, 0}, each->type);
        }
        if (gives)
            chosen = candidate;
    }
    return chosen;
}

static void add_entry_point(Context *x, Program *program, Ref function, KilnStage stage)
{
    Checker *c = x->c;
    EntryPoint entry = {function.decl->name, stage_of(c, function, stage), function, {0}};
    const char *patch =
        entry.stage == KILN_STAGE_HULL ? annotation_text(c, function, "patchconstantfunc") : NULL;
    if (patch) {
        const TypeList *given = NULL;
        entry.patch_function = find_function(x, patch, &given);
        if (entry.patch_function.decl)
            entry.patch_function = specialize(x, choose_patch_function(c, entry.patch_function), given);
        else
            check_error(x, modifier_find(function.decl->modifiers, "patchconstantfunc")->loc,
                        CODE_UNDEFINED_NAME, "there is no function '%s'", patch);
    }
    if (entry.stage != KILN_STAGE_AUTO) {
        rules_check_entry_point(c, &entry);
        VEC_PUSH(c->arena, &program->entry_points, entry);
    }
}

static void add_requested(Context *x, Program *program, const KilnEntryPoint *request)
{
    Checker *c = x->c;
    const TypeList *given = NULL;
    Ref function = find_function(x, request->name, &given);
    if (!function.decl) {
        report_error(c->compile, 0, CODE_NO_ENTRY_POINT, "there is no function '%s' to be the entry point",
                     request->name);
        return;
    }
    Context inner;
    context_enter(&inner, c, symbol_of(c, function.decl)->module, NULL);
    for (size_t i = 0; i < request->specialization_count; i++)
        given = type_list_append(
            c, given ? given : c->no_arguments,
            check_generic_argument(&inner, parse_request_text(&inner, request->specializations[i])));
    function = specialize(&inner, function, given);
    if (function.decl)
        add_entry_point(&inner, program, function, request->stage);
    context_leave(&inner);
}

static void discover(Context *x, Program *program, const Decl *scope)
{
    Checker *c = x->c;
    VEC_EACH (each, &scope->members) {
        Decl *decl = *each;
        if (decl->kind == DECL_NAMESPACE)
            discover(x, program, decl);
        if (!is_definition(decl) || decl->generics.count)
            continue;
        if (c->dialect->is_slang ? is_marked(decl) : decl_has(decl, "shader"))
            add_entry_point(x, program, ref_identity(c, decl), KILN_STAGE_AUTO);
        else if (decl->flags & DECL_EXPORT)
            VEC_PUSH(c->arena, &program->exports, ref_identity(c, decl));
    }
}

void entry_points_find(Checker *c, Program *program)
{
    const Options *options = c->options;
    bool discovers = options->entry_point_count == 0 || (options->is_library && !c->dialect->is_slang);
    Context x;
    for (uint32_t i = 0; i < (discovers ? c->input_count : 1); i++) {
        context_enter(&x, c, c->modules[i], NULL);
        if (discovers)
            discover(&x, program, c->modules[i]);
        for (size_t k = 0; !discovers && k < options->entry_point_count; k++)
            add_requested(&x, program, &options->entry_points[k]);
        context_leave(&x);
    }
    // In Slang, `export` mostly supplies what another module declares `extern`.
    if (c->dialect->is_slang && program->entry_points.count)
        program->exports.count = 0;
}

const Type *check_global_generic(Checker *c, Decl *parameter)
{
    Symbol *symbol = symbol_of(c, parameter);
    if (symbol->argument)
        return symbol->argument;
    symbol->argument = c->error;
    Context x;
    context_enter(&x, c, parameter, NULL);
    if (parameter->value)
        symbol->argument = check_generic_argument(&x, parameter->value);
    else
        check_error(&x, parameter->loc, CODE_UNSUPPORTED,
                    "a generic parameter at module scope is not supported; declare '%s' extern, or on the "
                    "entry point",
                    parameter->name->text);
    context_leave(&x);
    return symbol->argument;
}

// A type that the request spells may be declared in any module.
static const Type *find_type(Checker *c, const char *text)
{
    for (uint32_t i = 0; i < c->module_count; i++) {
        bool failed = false;
        Context x;
        context_enter(&x, c, c->modules[i], NULL);
        x.failed = &failed;
        const Type *type = check_type(&x, parse_request_text(&x, text));
        context_leave(&x);
        if (!failed)
            return type;
    }
    report_error(c->compile, 0, CODE_UNDEFINED_NAME,
                 "the request's conformances name '%s', which is not a type", text);
    return c->error;
}

void conformances_find(Checker *c)
{
    VEC_EACH (option, &c->options->type_conformances) {
        const Type *type = find_type(c, option->type), *interface = find_type(c, option->interface);
        if (type->kind == TYPE_ERROR || interface->kind == TYPE_ERROR)
            continue;
        if (!type_is_existential(interface) || !check_conforms(c, type, interface)) {
            report_error(c->compile, 0, CODE_UNMET_CONSTRAINT, "'%s' does not conform to '%s'", option->type,
                         option->interface);
            continue;
        }
        rules_check_conformer(c, type);
        TypeFacts *facts = type_facts(c, interface);
        if (!facts->conformers)
            facts->conformers = ARENA_NEW(c->arena, ConformerVec);
        VEC_PUSH(c->arena, facts->conformers, (Conformer){type, option->has_id ? (int64_t)option->id : -1});
    }
}

const ConformerVec *check_conformers(Checker *c, const Type *interface)
{
    TypeFacts *facts = type_facts(c, interface);
    if (facts->conformers)
        return facts->conformers;
    facts->conformers = ARENA_NEW(c->arena, ConformerVec);
    VEC_EACH (decl, &c->types_declared) {
        if (symbol_of(c, *decl)->generic_total || (*decl)->flags & (DECL_EXTERN | DECL_FORWARD) ||
            (*decl)->type)
            continue;
        const Type *type = ref_type(c, ref_identity(c, *decl));
        if (check_conforms(c, type, interface))
            VEC_PUSH(c->arena, facts->conformers, (Conformer){type, -1});
    }
    return facts->conformers;
}
