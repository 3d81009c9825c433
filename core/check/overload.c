// Chooses among the functions of one name: infers each one's generic arguments, and ranks the conversions.

#include "core/check/expression.h"

typedef enum Verdict { FITS, WRONG_COUNT, WRONG_GENERICS, UNMET_BOUND, WRONG_ARGUMENT } Verdict;

typedef struct Attempt {
    Verdict verdict;
    Cost cost;
    Ref ref;
    const Signature *signature;
    const Bound *unmet;
    uint32_t argument; // the first that does not fit
} Attempt;

const Node *parameter_default(const Parameter *parameter)
{
    return parameter->decl ? parameter->decl->value : NULL;
}

Cost argument_cost(Context *x, const Expr *argument, const Type *type, Direction direction)
{
    if (direction == DIRECTION_IN || argument->type == type || expr_is_poison(argument))
        return conversion_cost(x, argument, type);
    // It is the last resort, so that the call is refused for this argument and not for want of an overload.
    if (!argument->is_assignable && direction != DIRECTION_REFERENCE && !type_is_handle(type))
        return conversion_cost(x, argument, type) + COST_IMPOSSIBLE / 64;
    Cost in = direction == DIRECTION_OUT ? 0 : conversion_cost(x, argument, type);
    bool is_view = type->kind == TYPE_ARRAY ||
                   (argument->type->kind == TYPE_STRUCT && check_conforms(x->c, argument->type, type));
    if (is_view)
        return conversion_cost(x, argument, type);
    Cost out = type_conversion_cost(x, type, argument->type);
    if (direction == DIRECTION_REFERENCE && out > 2)
        return argument->is_assignable ? COST_IMPOSSIBLE : in;
    if (out > 2 && (!type_is_numeric(x->c, type) || !type_is_numeric(x->c, argument->type)) &&
        direction != DIRECTION_OUT)
        return COST_IMPOSSIBLE;
    return x->c->dialect->is_slang ? in + out : in > out ? in : out;
}

// A method named through its type, or differentiated, may take its object as the first argument.
static uint32_t implicit_parameters(const Overloads *overloads, const Signature *signature, Decl *decl)
{
    return signature->has_this &&
           (overloads->object || !overloads->derivative || !decl_is_instance_member(decl));
}

static const Type *pair_content(Checker *c, const Type *type)
{
    bool is_pair =
        type_is_prelude(c, type, "DifferentialPair") || type_is_prelude(c, type, "DifferentialPtrPair");
    return is_pair ? type->arguments->items[0] : type;
}

static const Type *argument_type(Checker *c, const Overloads *overloads, const Type *pattern,
                                 const Expr *argument)
{
    bool asks_order = pattern->kind == TYPE_MATRIX && pattern->arguments;
    const Type *type = asks_order ? argument->type : type_plain(c, argument->type);
    for (uint32_t order = overloads->derivative; order && pair_content(c, pattern) == pattern; order >>= 2)
        type = pair_content(c, type);
    return type;
}

static void infer_from_pack(Inference *inference, const Overloads *overloads, const Type *pattern,
                            Arguments arguments)
{
    const Type **types = ARENA_ARRAY(inference->c->arena, const Type *, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        types[i] = argument_type(inference->c, overloads, pattern, arguments.items[i]);
    inference_unify(inference, pattern, type_pack(inference->c, types, arguments.count));
}

// Literals go last, so that f(half, 1) makes T a half. Packs share the arguments that are left over.
static bool infer_from_arguments(Inference *inference, const Overloads *overloads, const Signature *generic,
                                 Arguments arguments)
{
    Checker *c = inference->c;
    uint32_t first = implicit_parameters(overloads, generic, inference->decl), packs = 0;
    for (uint32_t i = first; i < generic->count; i++)
        packs += type_is_pack(generic->parameters[i].type);
    uint32_t single =
        generic->count - first - packs +
        (packs && (overloads->derivative & 3) == DERIVATIVE_BACKWARD && generic->result->kind != TYPE_VOID);
    uint32_t share = packs && arguments.count > single ? (arguments.count - single) / packs : 0;
    for (int literals = 0; literals < 2; literals++) {
        for (uint32_t i = first, next = 0; i < generic->count; i++) {
            const Type *pattern = generic->parameters[i].type;
            if (type_is_pack(pattern)) {
                if (!literals && next + share <= arguments.count)
                    infer_from_pack(inference, overloads, pattern,
                                    (Arguments){arguments.items + next, share});
                next += share;
                continue;
            }
            const Expr *argument = next < arguments.count ? arguments.items[next] : NULL;
            next++;
            if (!argument || !pattern->symbolic || argument->kind == EXPR_LIST ||
                argument->is_literal != literals)
                continue;
            inference->weak = literals && (!c->dialect->is_slang || !scalar_is_float(argument->type->scalar));
            if (!inference_unify(inference, pattern, argument_type(c, overloads, pattern, argument)) &&
                pattern->kind == TYPE_PARAMETER)
                return false;
        }
    }
    return true;
}

static bool is_variadic(const Decl *decl)
{
    for (; decl; decl = decl->parent)
        VEC_EACH (generic, &decl->generics)
            if ((*generic)->flags & DECL_PACK)
                return true;
    return false;
}

static bool count_fits(const Decl *decl, const Overloads *overloads, uint32_t count)
{
    if (overloads->derivative || count == decl->parameters.count || is_variadic(decl))
        return true;
    // The closure of a named function has a signature, but no parameters as written.
    if (decl->symbol && decl->symbol->is_synthesized)
        return true;
    return count < decl->parameters.count &&
           (decl->parameters.items[count]->value || decl->parameters.count == 1);
}

static Attempt attempt(Context *x, const Overloads *overloads, const Found *found, Arguments arguments)
{
    Checker *c = x->c;
    Decl *decl = found->ref.decl;
    Attempt result = {.verdict = WRONG_COUNT, .cost = COST_IMPOSSIBLE, .ref = found->ref};
    if (!decl_is_callable(decl) || !count_fits(decl, overloads, arguments.count))
        return result;
    result.verdict = WRONG_GENERICS;
    if (decl->generics.count) {
        Inference inference = inference_start(c, found->ref);
        if ((overloads->given && !inference_give(&inference, overloads->given)) ||
            !infer_from_arguments(&inference, overloads, check_signature(c, ref_identity(c, decl)),
                                  arguments) ||
            !(result.ref.arguments = inference_finish(&inference)))
            return result;
    } else if (overloads->given && overloads->given->count) {
        return result;
    }
    result.verdict = UNMET_BOUND;
    if ((result.unmet = bounds_unmet(c, result.ref)))
        return result;

    result.ref.derivative = overloads->derivative;
    const Signature *signature = result.signature = check_signature(c, result.ref);
    uint32_t first = implicit_parameters(overloads, signature, decl), count = signature->count - first;
    result.verdict = WRONG_COUNT;
    if (arguments.count > count ||
        (arguments.count < count && !parameter_default(&signature->parameters[first + arguments.count])))
        return result;
    // A template whose signature cannot be formed is passed over.
    result.verdict = WRONG_GENERICS;
    if (signature->result->kind == TYPE_ERROR && !c->compile->error_count)
        return result;
    result.verdict = WRONG_ARGUMENT;
    Cost total = 0;
    for (result.argument = 0; result.argument < arguments.count; result.argument++) {
        const Parameter *parameter = &signature->parameters[first + result.argument];
        Cost cost = argument_cost(x, arguments.items[result.argument], parameter->type, parameter->direction);
        if (cost >= COST_IMPOSSIBLE || (parameter->type->kind == TYPE_ERROR && !c->compile->error_count))
            return result;
        total += cost;
    }
    result.verdict = FITS;
    result.cost = total;
    return result;
}

static bool accepts_all_of(Checker *c, Decl *general, Decl *special)
{
    const Signature *a = check_signature(c, ref_identity(c, special)),
                    *b = check_signature(c, ref_identity(c, general));
    Ref around = {general, c->no_arguments, 0};
    if (general->parent->kind == DECL_EXTENSION && decl_owner(special))
        around.arguments =
            extension_match(c, general->parent, ref_self_type(c, ref_identity(c, decl_owner(special))));
    if (a->count != b->count || !around.arguments)
        return false;
    Inference inference = inference_start(c, around);
    inference.exact = true;
    for (uint32_t i = a->has_this; i < a->count; i++)
        if (!inference_unify(&inference, b->parameters[i].type, a->parameters[i].type) &&
            a->parameters[i].type->symbolic)
            return false;
    for (uint32_t i = 0; i < inference.count; i++)
        if (!inference.slots[i])
            inference.slots[i] = c->error;
    return !bounds_unmet(c, (Ref){general, type_list(c, inference.slots, inference.count), 0});
}

// Whether `general` takes every call that `special` does, knowing only what special's bounds say.
static bool is_more_specialized(Checker *c, Decl *special, Decl *general)
{
    Context x;
    context_enter(&x, c, special, NULL);
    bool accepts = accepts_all_of(c, general, special);
    context_leave(&x);
    return accepts;
}

static int64_t overload_rank(Checker *c, Ref ref)
{
    const Annotation *rank =
        decl_has(ref.decl, "OverloadRank")
            ? annotation_find(check_annotations(c, (Ref){ref.decl, ref.arguments, 0}), "overloadrank")
            : NULL;
    return rank ? rank->values[0].integer : 0;
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static uint32_t required_bounds(Checker *c, Ref ref)
{
    uint32_t count = 0;
    VEC_EACH (bound, decl_bounds(c, ref.decl))
        count += bound->kind != CONSTRAINT_CONFORMS || !bound->is_optional;
    return count;
}

// Between two that cost alike: below zero if the first is better, and zero if neither is.
static int break_tie(Checker *c, const Found *a, const Found *b)
{
    Decl *first = a->ref.decl, *second = b->ref.decl;
    int order = compare(decl_is_requirement(first), decl_is_requirement(second));
    order = order ? order : compare(check_is_prelude(c, first), check_is_prelude(c, second));
    order = order ? order : compare(first->generics.count != 0, second->generics.count != 0);
    order = order ? order
                  : compare(first->parameters.count, second->parameters.count) * !is_variadic(first) *
                        !is_variadic(second);
    order = order ? order : compare(is_variadic(first), is_variadic(second));
    order = order ? order : compare(a->distance, b->distance);
    order = order ? order : compare(overload_rank(c, b->ref), overload_rank(c, a->ref));
    if (order || first == second)
        return first == second ? -1 : order;
    if (symbol_of(c, first)->generic_total && symbol_of(c, second)->generic_total)
        order = compare(is_more_specialized(c, second, first), is_more_specialized(c, first, second));
    order = order ? order : compare(required_bounds(c, b->ref), required_bounds(c, a->ref));
    order = order ? order : compare(first->generics.count, second->generics.count);
    // A prototype and its definition are one function, and so are an `extern` and its `export`.
    bool are_one =
        (!decl_has_body(first) || !decl_has_body(second) || (first->flags | second->flags) & DECL_EXTERN) &&
        signatures_take_the_same(check_signature(c, a->ref), check_signature(c, b->ref));
    return order ? order : are_one || check_is_prelude(c, first) ? -1 : 0;
}

static void consider_intrinsics(Context *x, const Overloads *overloads, Arguments arguments, Choice *best)
{
    const BuiltinName *builtin = overloads->builtin;
    uint32_t dialect = x->c->dialect->is_slang ? DIALECTS_SLANG : DIALECTS_HLSL;
    for (uint32_t i = 0; builtin && !overloads->derivative && i < builtin->intrinsic_count; i++) {
        const Intrinsic *row = &builtin->intrinsics[i];
        const Type *subject = NULL;
        Cost cost = row->dialects & dialect || x->in_prelude
                        ? intrinsic_match(x, row, overloads->given, arguments, &subject)
                        : COST_IMPOSSIBLE;
        if (cost < best->cost)
            *best = (Choice){.cost = cost, .intrinsic = row, .subject = subject};
    }
}

static bool converts_elements(Checker *c, const Type *subject, Arguments arguments)
{
    for (uint32_t i = 0; i < arguments.count; i++)
        if (!arguments.items[i]->is_literal &&
            type_plain(c, type_element(arguments.items[i]->type)) != type_element(subject))
            return true;
    return false;
}

Choice overload_choose(Context *x, const Overloads *overloads, Arguments arguments)
{
    Choice best = {.cost = COST_IMPOSSIBLE};
    consider_intrinsics(x, overloads, arguments, &best);
    for (uint32_t i = 0; i < overloads->found.count; i++) {
        Found found = overloads->found.items[i];
        bool is_prelude = check_is_prelude(x->c, found.ref.decl);
        // The prelude's generic forms of an intrinsic are for just the types that its rows would convert.
        bool must_be_exact = best.intrinsic && is_prelude && found.ref.decl->generics.count;
        if ((best.intrinsic && is_prelude && !best.cost) ||
            (must_be_exact && !converts_elements(x->c, best.subject, arguments)))
            continue;
        Attempt tried = attempt(x, overloads, &found, arguments);
        if (tried.verdict != FITS || tried.cost > (must_be_exact ? 0 : best.cost))
            continue;
        found.ref = tried.ref;
        int order = tried.cost < best.cost ? 1
                    : best.intrinsic       ? (is_prelude ? -1 : 1)
                                           : break_tie(x->c, &best.found, &found);
        if (order > 0)
            best = (Choice){.cost = tried.cost, .found = found};
        else if (order == 0)
            best.is_ambiguous = true;
    }
    return best;
}

static const char *arguments_text(Checker *c, Arguments arguments)
{
    Text text = {.arena = c->arena};
    for (uint32_t i = 0; i < arguments.count; i++)
        text_printf(&text, "%s%s", i ? ", " : "",
                    arguments.items[i]->kind == EXPR_LIST ? "{...}" : type_text(c, arguments.items[i]->type));
    return text_string(&text);
}

static Expr *report_sole_candidate(Context *x, const Overloads *overloads, Arguments arguments, Loc loc)
{
    Checker *c = x->c;
    Attempt tried = attempt(x, overloads, overloads->found.items, arguments);
    const char *name = overloads->name->text;
    if (tried.verdict == WRONG_COUNT)
        return expr_error(x, loc, CODE_BAD_ARGUMENTS, "'%s' cannot take %u argument%s", name, arguments.count,
                          arguments.count == 1 ? "" : "s");
    if (tried.verdict == UNMET_BOUND) {
        bounds_report(x, tried.ref, tried.unmet, loc);
        return expr_poison(x, loc);
    }
    if (tried.verdict != WRONG_ARGUMENT)
        return expr_error(x, loc, CODE_GENERIC_ARGUMENTS,
                          "the generic arguments of '%s' cannot be found from (%s)", name,
                          arguments_text(c, arguments));
    const Expr *argument = arguments.items[tried.argument];
    const Parameter *parameter =
        &tried.signature
             ->parameters[implicit_parameters(overloads, tried.signature, tried.ref.decl) + tried.argument];
    return expr_error(x, argument->loc, CODE_TYPE_MISMATCH, "argument %u of '%s' must be '%s', not '%s'",
                      tried.argument + 1, name, type_text(c, parameter->type),
                      arguments_text(c, (Arguments){arguments.items + tried.argument, 1}));
}

Expr *overload_report(Context *x, const Overloads *overloads, const Choice *choice, Arguments arguments,
                      Loc loc)
{
    Checker *c = x->c;
    if (x->failed || arguments_are_poison(arguments)) {
        if (x->failed)
            *x->failed = true;
        return expr_poison(x, loc);
    }
    if (!choice->is_ambiguous && overloads->found.count == 1 && !overloads->builtin)
        return report_sole_candidate(x, overloads, arguments, loc);
    check_error(x, loc, choice->is_ambiguous ? CODE_AMBIGUOUS : CODE_NO_OVERLOAD,
                choice->is_ambiguous ? "several overloads of '%s' fit (%s) equally well"
                                     : "no overload of '%s' takes (%s)",
                overloads->name->text, arguments_text(c, arguments));
    for (uint32_t i = 0; i < overloads->found.count && i < 8; i++)
        if (!check_is_prelude(c, overloads->found.items[i].ref.decl))
            report_note(c->compile, overloads->found.items[i].ref.decl->loc, "this is a candidate");
    return expr_poison(x, loc);
}
