// Operators: the built-in ones on numbers, enums and pointers, and the user's own.

#include "core/check/expression.h"

static bool is_shift(Operator op)
{
    return op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
}

static bool is_bitwise(Operator op)
{
    return (op >= OPERATOR_BIT_AND && op <= OPERATOR_SHIFT_RIGHT) || op == OPERATOR_BIT_NOT;
}

static bool is_plain_operand(Checker *c, const Expr *operand)
{
    return operand->type->kind == TYPE_ENUM || type_is_numeric(c, operand->type);
}

static Expr *call_if_it_fits(Context *x, Overloads *overloads, Arguments arguments, Cost *cost, Loc loc)
{
    Choice choice = overload_choose(x, overloads, arguments);
    if (choice.cost >= *cost)
        return NULL;
    *cost = choice.cost;
    return choice.is_ambiguous ? overload_report(x, overloads, &choice, arguments, loc)
                               : call_build(x, overloads, &choice, arguments, loc);
}

// An operator on any T must not take over the numbers that its own body is written with.
static bool replaces_builtin(Checker *c, Decl *function)
{
    if (check_is_prelude(c, function) || !decl_is_callable(function))
        return false;
    const Signature *signature = check_signature(c, ref_identity(c, function));
    return signature->count && signature->parameters[0].type->kind != TYPE_PARAMETER;
}

// The user's operator for these operands that costs less than `limit`, or NULL. `avoid` is __prefix or
// __postfix.
static Expr *overloaded_operator(Context *x, const char *spelling, Arguments operands, uint32_t avoid,
                                 Cost limit, Loc loc)
{
    Checker *c = x->c;
    const Name *name = name_of(c->compile->names, arena_printf(c->arena, "operator%s", spelling));
    Overloads method = {.name = name, .object = operands.items[0]}, function = {.name = name};
    if (!type_is_numeric(c, method.object->type) || c->extensions.count)
        lookup_members(c, method.object->type, name, &method.found);
    FoundVec visible = lookup_name(x, name, 0).found;
    for (uint32_t i = 0; i < operands.count; i++) {
        const Type *type = operands.items[i]->type;
        if (type->decl && type->decl->parent && type->decl->parent->kind == DECL_NAMESPACE)
            VEC_EACH (found, &(FoundVec[]){lookup_in_namespace(x, type->decl->parent, name, 0).found}[0])
                VEC_PUSH(c->arena, &visible, *found);
    }
    VEC_EACH (found, &method.found)
        if (found->ref.decl->flags & DECL_STATIC)
            VEC_PUSH(c->arena, &visible, *found);
    VEC_EACH (found, &visible)
        if (!decl_is_instance_member(found->ref.decl) && !(found->ref.decl->flags & avoid) &&
            (limit == COST_IMPOSSIBLE || replaces_builtin(c, found->ref.decl)))
            VEC_PUSH(c->arena, &function.found, *found);

    Arguments rest = {operands.items + 1, operands.count - 1};
    Cost as_function = overload_choose(x, &function, operands).cost + 1;
    Cost cost = as_function < limit ? as_function : limit;
    Expr *call = call_if_it_fits(x, &method, rest, &cost, loc);
    return call ? call : call_if_it_fits(x, &function, operands, &limit, loc);
}

static Expr *enum_as_integer(Context *x, Expr *operand)
{
    return operand->type->kind == TYPE_ENUM ? convert_numeric(x, operand, operand->type->element) : operand;
}

static Expr *convert_operand(Context *x, Expr *operand, const Type *type)
{
    bool truncates = type_component_count(operand->type) > type_component_count(type);
    return truncates ? convert(x, operand, type) : convert_numeric(x, operand, type);
}

// The same literal under another type, still at its full precision.
static Expr *literal_as(Context *x, Expr *literal, const Type *type)
{
    Expr *same = arena_copy(x->c->arena, literal, sizeof *literal);
    same->type = type;
    if (scalar_is_float(type->scalar) && !scalar_is_float(literal->type->scalar))
        same->real = scalar_is_signed(literal->type->scalar) || literal->type->scalar == SCALAR_U32
                         ? (double)literal->integer
                         : (double)(uint64_t)literal->integer;
    return same;
}

// Only the written operators skip an operand; and() and or() do not.
static Expr *logical_binary(Context *x, Operator op, Expr *left, Expr *right, const Type *shape,
                            bool is_written, Loc loc)
{
    Checker *c = x->c;
    const Type *type = type_reshape(c, shape, c->bool_type);
    bool short_circuits =
        is_written && ((c->dialect->short_circuits && !c->options->disable_short_circuit) || x->in_prelude);
    if (type != c->bool_type && short_circuits && !c->dialect->is_slang && !x->in_prelude &&
        type_component_count(type) > 1)
        return expr_error(x, loc, CODE_BAD_OPERANDS, "'%s' needs scalar operands; use %s() for vectors",
                          operator_spelling(op), op == OPERATOR_AND ? "and" : "or");
    left = convert_operand(x, left, type);
    right = convert_operand(x, right, type);
    if (type != c->bool_type || !short_circuits)
        return constant_fold(x, expr_binary(x, loc, op, type, left, right));
    Expr *decided = expr_integer(x, loc, type, op == OPERATOR_OR);
    return constant_fold(
        x, expr_new(x, EXPR_CONDITIONAL, loc, type,
                    op == OPERATOR_AND ? ARGUMENTS(left, right, decided) : ARGUMENTS(left, decided, right)));
}

static const Type *operation_element(Context *x, Operator op, const Expr *left, const Expr *right)
{
    Checker *c = x->c;
    const Type *a = type_element(left->type), *b = type_element(right->type);
    const Type *element = common_element(c, a, left->is_literal, b, right->is_literal);
    if (is_shift(op) && (!left->is_literal || right->is_literal || c->dialect->is_slang))
        element = type_plain(c, a);
    bool stays_bool = op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL ||
                      (is_bitwise(op) && !is_shift(op) && c->dialect->is_slang) ||
                      (is_bitwise(op) && x->in_prelude);
    return element == c->bool_type && !stays_bool ? c->int_type : element;
}

static bool mixes_generic_elements(const Expr *left, const Expr *right)
{
    const Type *a = type_element(left->type), *b = type_element(right->type);
    return a != b && a->kind != TYPE_SCALAR && b->kind != TYPE_SCALAR;
}

// NULL if the operands do not suit the operator.
static Expr *numeric_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    Checker *c = x->c;
    const Type *shape = common_shape(left->type, right->type);
    if (!shape || (!is_shift(op) && mixes_generic_elements(left, right)))
        return NULL;
    if (op == OPERATOR_AND || op == OPERATOR_OR)
        return logical_binary(x, op, left, right, shape, false, loc);
    const Type *element = operation_element(x, op, left, right), *count = type_element(right->type);
    if (is_bitwise(op) && (type_scalars(c, element) | type_scalars(c, count)) & SCALARS_FLOAT &&
        !(type_scalars(c, element) & SCALARS_INTEGER && count->kind != TYPE_SCALAR))
        return NULL;
    const Type *type = type_reshape(c, shape, element);
    const Type *right_type =
        !is_shift(op) ? type : type_reshape(c, shape, count == c->bool_type ? c->int_type : count);
    bool are_literals = left->is_literal && right->is_literal;
    if (!are_literals || !literals_adapt(c)) {
        left = convert_operand(x, left, type);
        right = convert_operand(x, right, right_type);
    } else if (!is_shift(op)) {
        left = literal_as(x, left, type);
        right = literal_as(x, right, type);
    }
    if (expr_is_poison(left) || expr_is_poison(right))
        return expr_poison(x, loc);
    Expr *result = constant_fold(
        x, expr_binary(x, loc, op, operator_compares(op) ? type_reshape(c, shape, c->bool_type) : type, left,
                       right));
    result->is_literal = are_literals && result->kind == EXPR_CONSTANT && !operator_compares(op);
    return result;
}

static Expr *enum_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    Checker *c = x->c;
    const Type *type = left->type->kind == TYPE_ENUM ? left->type : right->type;
    bool keeps_type = c->dialect->is_slang ? is_bitwise(op) && (left->type == right->type ||
                                                                (is_shift(op) && type == left->type))
                                           : left->type == right->type && op < OPERATOR_EQUAL;
    if (!keeps_type && left->type != right->type && !x->in_prelude &&
        type_conversion_cost(x, type, type->element) >= COST_IMPOSSIBLE)
        return NULL;
    Expr *result = numeric_binary(x, op, enum_as_integer(x, left), enum_as_integer(x, right), loc);
    return result && keeps_type ? convert_numeric(x, result, type) : result;
}

static Expr *pointer_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    Checker *c = x->c;
    if (left->type->kind != TYPE_POINTER)
        return op == OPERATOR_ADD || op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL
                   ? pointer_binary(x, op, right, left, loc)
                   : NULL;
    if (operator_compares(op) && conversion_cost(x, right, left->type) < COST_IMPOSSIBLE)
        return expr_binary(x, loc, op, c->bool_type, left, convert(x, right, left->type));
    if ((op == OPERATOR_ADD || op == OPERATOR_SUBTRACT) && type_scalars(c, right->type) & SCALARS_INTEGER)
        return expr_binary(x, loc, op, left->type, left, convert_numeric(x, right, right->type));
    return NULL;
}

// optional == none
static Expr *none_comparison(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    Expr *optional = left->type->kind == TYPE_NONE ? right : left;
    if ((op != OPERATOR_EQUAL && op != OPERATOR_NOT_EQUAL) ||
        !type_is_prelude(x->c, optional->type, "Optional"))
        return NULL;
    return expr_binary(x, loc, op, x->c->bool_type, expr_field(x, loc, optional, 1),
                       expr_integer(x, loc, x->c->bool_type, 0));
}

// In slangc, vectors of a generic float or integer are equal or not as wholes, through IComparable.
static bool compares_whole(Context *x, Operator op, const Type *left, const Type *right)
{
    if ((op != OPERATOR_EQUAL && op != OPERATOR_NOT_EQUAL) || left != right || left == type_element(left) ||
        !left->element->symbolic || x->in_prelude)
        return false;
    uint32_t scalars = type_scalars(x->c, left->element);
    return scalars == SCALARS_FLOAT || scalars == SCALARS_INTEGER;
}

// GLSL multiplies matrices as linear algebra does, with rows and columns changing places, and compares
// wholes.
static Expr *glsl_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    TypeKind a = left->type->kind, b = right->type->kind;
    if ((a != TYPE_VECTOR && a != TYPE_MATRIX) || (b != TYPE_VECTOR && b != TYPE_MATRIX))
        return NULL;
    if (op == OPERATOR_MULTIPLY && (a == TYPE_MATRIX || b == TYPE_MATRIX))
        return intrinsic_mul(x, right, left, loc);
    Expr *each =
        op == OPERATOR_EQUAL || op == OPERATOR_NOT_EQUAL ? numeric_binary(x, op, left, right, loc) : NULL;
    if (!each)
        return NULL;
    Node reduction = {.kind = NODE_GLOBAL_NAME,
                      .loc = loc,
                      .name = name_of(x->c->compile->names, op == OPERATOR_EQUAL ? "all" : "any")};
    return expr_call(x, check_name(x, &reduction), ARGUMENTS(each), loc);
}

static Expr *builtin_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    Expr *as_glsl = x->c->options->allow_glsl && !x->in_prelude ? glsl_binary(x, op, left, right, loc) : NULL;
    if (as_glsl)
        return as_glsl;
    if (compares_whole(x, op, left->type, right->type))
        return NULL;
    if (is_plain_operand(x->c, left) && is_plain_operand(x->c, right))
        return left->type->kind == TYPE_ENUM || right->type->kind == TYPE_ENUM
                   ? enum_binary(x, op, left, right, loc)
                   : numeric_binary(x, op, left, right, loc);
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return pointer_binary(x, op, left, right, loc);
    return left->type->kind == TYPE_NONE || right->type->kind == TYPE_NONE
               ? none_comparison(x, op, left, right, loc)
               : NULL;
}

// A constant buffer of a number, or a struct that converts to one, stands for the number.
static Expr *operand_content(Context *x, Expr *operand)
{
    return type_forwarded(operand->type) ? expr_forward(x, operand) : operand;
}

Expr *operator_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc)
{
    Checker *c = x->c;
    if (expr_is_poison(left) || expr_is_poison(right))
        return expr_poison(x, loc);
    // On numbers, only an operator of the user's that fits exactly takes the place of the built-in one.
    bool is_plain = is_plain_operand(c, left) && is_plain_operand(c, right);
    Expr *result = is_plain && c->has_free_operators && !x->in_prelude
                       ? overloaded_operator(x, operator_spelling(op), ARGUMENTS(left, right), 0, 1, loc)
                       : NULL;
    result = result ? result : builtin_binary(x, op, left, right, loc);
    result = result ? result
                    : overloaded_operator(x, operator_spelling(op), ARGUMENTS(left, right), 0,
                                          COST_IMPOSSIBLE, loc);
    if (!result && (type_forwarded(left->type) || type_forwarded(right->type)))
        return operator_binary(x, op, operand_content(x, left), operand_content(x, right), loc);
    return result ? result
                  : expr_error(x, loc, CODE_BAD_OPERANDS, "'%s' cannot be applied to '%s' and '%s'",
                               operator_spelling(op), type_text(c, left->type), type_text(c, right->type));
}

bool require_assignable(Context *x, Expr *place, const char *what)
{
    if (!place->is_assignable && !expr_is_poison(place))
        check_error(x, place->loc, CODE_NOT_ASSIGNABLE, "%s must be something that can be written", what);
    return place->is_assignable;
}

// tuple._2_0 = value
static Expr *assign_members(Context *x, Expr *places, Expr *value, Loc loc)
{
    Variable *whole = variable_for(x, value, false);
    Expr *stores =
        expr_new(x, EXPR_SEQUENCE, loc, x->c->void_type, (Arguments){places->operands, places->count});
    for (uint32_t i = 0; i < places->count; i++)
        stores->operands[i] =
            operator_assign(x, places->operands[i], expr_field(x, loc, expr_local(x, loc, whole), i), loc);
    return expr_let(
        x, whole, value,
        expr_new(x, EXPR_SEQUENCE, loc, value->type, ARGUMENTS(stores, expr_local(x, loc, whole))));
}

Expr *operator_assign(Context *x, Expr *place, Expr *value, Loc loc)
{
    if (place->kind == EXPR_AGGREGATE && place->type->kind == TYPE_TUPLE) {
        value = convert(x, value, place->type);
        return expr_is_poison(value) ? value : assign_members(x, place, value, loc);
    }
    if (expr_is_poison(place) || !require_assignable(x, place, "the left side of an assignment"))
        return expr_poison(x, loc);
    value = convert(x, value, place->type);
    return expr_is_poison(value) ? value : expr_assign(x, loc, place, value);
}

// place = place op value, with the place evaluated once. With `gives_old` the result is what it held before.
static Expr *update(Context *x, Operator op, Expr *place, Expr *value, bool gives_old, Loc loc)
{
    if (expr_is_poison(place) || expr_is_poison(value) ||
        !require_assignable(x, place, "the target of this operator"))
        return expr_poison(x, loc);
    bool is_simple = place->kind == EXPR_LOCAL || (place->kind == EXPR_GLOBAL && !place->count);
    Variable *bound = is_simple ? NULL : variable_for(x, place, true),
             *old = gives_old ? variable_for(x, place, false) : NULL;
    Expr *target = bound ? expr_local(x, loc, bound) : place;
    // The right side runs first, and may change the place.
    Variable *operand =
        value->kind == EXPR_CONSTANT || value->kind == EXPR_LOCAL ? NULL : variable_for(x, value, false);
    Expr *changed = operator_binary(x, op, old ? expr_local(x, loc, old) : target,
                                    operand ? expr_local(x, value->loc, operand) : value, loc);
    if (type_is_numeric(x->c, changed->type) &&
        (place->type->kind == TYPE_ENUM || type_element(place->type)->symbolic))
        changed = convert_numeric(x, changed, place->type);
    Expr *result = operator_assign(x, target, changed, loc);
    if (old)
        result = expr_let(
            x, old, target,
            expr_new(x, EXPR_SEQUENCE, loc, place->type, ARGUMENTS(result, expr_local(x, loc, old))));
    if (operand)
        result = expr_let(x, operand, value, result);
    return bound ? expr_let(x, bound, place, result) : result;
}

Expr *assignment_as_place(Context *x, Expr *assignment)
{
    Expr *place = NULL;
    if (assignment->kind == EXPR_LET) {
        Expr *body = assignment_as_place(x, assignment->operands[1]);
        place = body ? expr_let(x, assignment->variable, assignment->operands[0], body) : NULL;
    } else if (assignment->kind == EXPR_ASSIGN && !assignment->operands[0]->count) {
        place = expr_new(x, EXPR_SEQUENCE, assignment->loc, assignment->type,
                         ARGUMENTS(assignment, assignment->operands[0]));
    }
    if (place)
        place->is_assignable = true;
    return place;
}

// In HLSL, as in C++, an assignment or a prefix step names its target.
static bool names_its_target(const Context *x, const Node *node)
{
    bool changes =
        node->kind == NODE_ASSIGN ||
        (node->kind == NODE_PREFIX && (node->op == OPERATOR_INCREMENT || node->op == OPERATOR_DECREMENT));
    return changes && !x->c->dialect->is_slang &&
           (node->left->kind == NODE_NAME || names_its_target(x, node->left));
}

static Expr *check_in_sequence(Context *x, const Node *node)
{
    Node rest = *node;
    while (rest.left->kind != NODE_NAME)
        rest.left = rest.left->left;
    Expr *first = check_value(x, node->left), *second = check_operator(x, &rest);
    return expr_new(x, EXPR_SEQUENCE, node->loc, second->type, ARGUMENTS(first, second));
}

static Expr *check_assignment(Context *x, const Node *node)
{
    Expr *place = check_value(x, node->left), *value = check_any(x, node->right);
    if (node->op == OPERATOR_NONE)
        return operator_assign(x, place, value, node->loc);
    value = expr_value(x, value);
    if (!expr_is_poison(place) && !expr_is_poison(value) &&
        (!is_plain_operand(x->c, place) || !is_plain_operand(x->c, value))) {
        const char *spelling = arena_printf(x->c->arena, "%s=", operator_spelling(node->op));
        Expr *call = overloaded_operator(x, spelling, ARGUMENTS(place, value), 0, COST_IMPOSSIBLE, node->loc);
        if (call)
            return call;
    }
    return update(x, node->op, place, value, false, node->loc);
}

static Expr *numeric_unary(Context *x, Operator op, Expr *operand, Loc loc)
{
    Checker *c = x->c;
    const Type *original = operand->type;
    operand = enum_as_integer(x, operand);
    const Type *element = type_plain(c, type_element(operand->type));
    if (op == OPERATOR_BIT_NOT && !(type_scalars(c, element) & ~SCALARS_FLOAT) &&
        element->kind == TYPE_SCALAR)
        return NULL;
    element = op == OPERATOR_NOT ? c->bool_type : element == c->bool_type ? c->int_type : element;
    bool is_literal = operand->is_literal && op != OPERATOR_NOT;
    if (!is_literal || (!literals_adapt(c) && !scalar_is_float(element->scalar)))
        operand = convert_operand(x, operand, type_reshape(c, operand->type, element));
    if (op == OPERATOR_PLUS)
        return operand;
    Expr *result = expr_new(x, EXPR_UNARY, loc, operand->type, ARGUMENTS(operand));
    result->op = op;
    result = constant_fold(x, result);
    result->is_literal = is_literal && result->kind == EXPR_CONSTANT;
    return original->kind == TYPE_ENUM && op == OPERATOR_BIT_NOT && c->dialect->is_slang
               ? convert_numeric(x, result, original)
               : result;
}

static Expr *check_address_of(Context *x, Expr *operand, Loc loc)
{
    const Expr *root = operand;
    while ((root->kind == EXPR_FIELD || root->kind == EXPR_INDEX || root->kind == EXPR_SWIZZLE) &&
           root->type->kind != TYPE_ERROR && root->operands[0]->type->kind != TYPE_POINTER)
        root = root->operands[0];
    if (root->kind > EXPR_ACCESSOR || root->kind < EXPR_LOCAL || !x->c->dialect->is_slang)
        return expr_error(x, loc, CODE_NOT_ASSIGNABLE, "this has no address");
    expr_mark_written(operand);
    return expr_new(x, EXPR_ADDRESS_OF, loc, type_pointer(x->c, operand->type), ARGUMENTS(operand));
}

static Expr *check_unary(Context *x, const Node *node)
{
    Checker *c = x->c;
    Operator op = node->op;
    Expr *operand = check_value(x, node->left), *result = NULL;
    if (expr_is_poison(operand))
        return operand;
    bool is_postfix = node->kind == NODE_POSTFIX,
         steps = op == OPERATOR_INCREMENT || op == OPERATOR_DECREMENT;
    if (op == OPERATOR_ADDRESS_OF)
        return check_address_of(x, operand, node->loc);
    if (!is_plain_operand(c, operand) && operand->type->kind != TYPE_POINTER) {
        // As in C++, HLSL's postfix operator takes an int that tells it from the prefix one.
        Expr *operands[] = {operand, expr_integer(x, node->loc, c->int_type, 0)};
        result = overloaded_operator(x, operator_spelling(op),
                                     (Arguments){operands, 1 + (is_postfix && !c->dialect->is_slang)},
                                     is_postfix ? DECL_PREFIX : DECL_POSTFIX, COST_IMPOSSIBLE, node->loc);
    }
    if (!result && steps && (is_plain_operand(c, operand) || operand->type->kind == TYPE_POINTER)) {
        Expr *one = expr_integer(x, node->loc, c->int_type, 1);
        one->is_literal = true;
        return update(x, op == OPERATOR_INCREMENT ? OPERATOR_ADD : OPERATOR_SUBTRACT, operand, one,
                      is_postfix, node->loc);
    }
    if (!result && op == OPERATOR_DEREFERENCE)
        result = expr_forward(x, operand);
    else if (!result && op == OPERATOR_NOT && operand->type->kind == TYPE_POINTER)
        result = numeric_unary(x, op, convert_explicitly(x, operand, c->bool_type, node->loc), node->loc);
    else if (!result && !steps && is_plain_operand(c, operand_content(x, operand)))
        result = numeric_unary(x, op, operand_content(x, operand), node->loc);
    return result ? result
                  : expr_error(x, node->loc, CODE_BAD_OPERANDS, "'%s' cannot be applied to '%s'",
                               operator_spelling(op), type_text(c, operand->type));
}

static const Type *common_type(Context *x, Expr *left, Expr *right)
{
    Checker *c = x->c;
    if (left->type == right->type)
        return left->type;
    if (type_is_numeric(c, left->type) && type_is_numeric(c, right->type)) {
        const Type *shape = common_shape(left->type, right->type);
        return shape ? type_reshape(c, shape,
                                    common_element(c, type_element(left->type), left->is_literal,
                                                   type_element(right->type), right->is_literal))
                     : NULL;
    }
    Cost to_left = conversion_cost(x, right, left->type), to_right = conversion_cost(x, left, right->type);
    if (to_left < COST_IMPOSSIBLE || to_right < COST_IMPOSSIBLE)
        return to_left <= to_right ? left->type : right->type;
    if (left->type->kind == TYPE_NONE || right->type->kind == TYPE_NONE)
        return prelude_type(c, "Optional", left->type->kind == TYPE_NONE ? right->type : left->type);
    return left->type->kind == TYPE_ENUM && right->type->kind == TYPE_ENUM && !c->dialect->is_slang
               ? left->type->element
               : NULL;
}

Expr *operator_select(Context *x, Expr *condition, Expr *left, Expr *right, bool is_lazy, Loc loc)
{
    Checker *c = x->c;
    if (expr_is_poison(condition) || expr_is_poison(left) || expr_is_poison(right))
        return expr_poison(x, loc);
    const Type *type = common_type(x, left, right), *shape = c->bool_type;
    if (type && type_component_count(condition->type) != 1) {
        shape = type_is_numeric(c, type) ? common_shape(condition->type, type) : NULL;
        type = shape ? type_reshape(c, shape, type_element(type)) : NULL;
    }
    if (!type)
        return expr_error(x, loc, CODE_TYPE_MISMATCH, "'%s' and '%s' have no common type",
                          type_text(c, left->type), type_text(c, right->type));
    bool is_direct = condition->type->kind == TYPE_ENUM || condition->type->kind == TYPE_POINTER;
    condition = is_direct ? convert_explicitly(x, condition, c->bool_type, loc)
                          : convert(x, condition, type_reshape(c, shape, c->bool_type));
    if (condition->kind == EXPR_CONSTANT && left->is_literal && right->is_literal &&
        left->type == right->type)
        return condition->integer ? left : right;
    bool stay_literal = literals_adapt(c) && left->is_literal && right->is_literal && left->type == type &&
                        right->type == type;
    Arguments operands = ARGUMENTS(condition, stay_literal ? left : convert(x, left, type),
                                   stay_literal ? right : convert(x, right, type));
    if (arguments_are_poison(operands))
        return expr_poison(x, loc);
    return constant_fold(x, expr_new(x, is_lazy && shape == c->bool_type ? EXPR_CONDITIONAL : EXPR_SELECT,
                                     loc, type, operands));
}

static Expr *check_conditional(Context *x, const Node *node)
{
    const Dialect *dialect = x->c->dialect;
    Expr *condition = check_value(x, node->condition), *left = check_value(x, node->left),
         *right = check_value(x, node->right);
    if (!dialect->is_slang && dialect->short_circuits && !x->in_prelude &&
        type_component_count(condition->type) > 1)
        return expr_error(x, condition->loc, CODE_BAD_OPERANDS,
                          "the condition of '?:' must be a scalar; use select() for vectors");
    return operator_select(x, condition, left, right, dialect->short_circuits || x->in_prelude, node->loc);
}

static Expr *as_truth(Context *x, Expr *operand)
{
    bool converts = operand->type->kind == TYPE_POINTER || operand->type->kind == TYPE_ENUM;
    return converts ? convert_explicitly(x, operand, x->c->bool_type, operand->loc) : operand;
}

static Expr *combine(Context *x, const Node *node, Expr *left)
{
    Checker *c = x->c;
    Expr *right = check_any(x, node->right);
    if (node->op == OPERATOR_BIT_AND && left->kind == EXPR_TYPE) {
        const Type *parts[] = {left->type, expr_type_named(x, right)};
        return expr_of_type(
            x, node->loc,
            type_intern(c, &(Type){.kind = TYPE_CONJUNCTION, .arguments = type_list(c, parts, 2)}));
    }
    left = expr_value(x, left);
    right = expr_value(x, right);
    if (node->op == OPERATOR_COMMA)
        return expr_new(x, EXPR_SEQUENCE, node->loc, right->type, ARGUMENTS(left, right));
    if (node->op == OPERATOR_AND || node->op == OPERATOR_OR) {
        left = as_truth(x, left);
        right = as_truth(x, right);
        const Type *shape = type_is_numeric(c, left->type) && type_is_numeric(c, right->type)
                                ? common_shape(left->type, right->type)
                                : NULL;
        if (shape)
            return logical_binary(x, node->op, left, right, shape, true, node->loc);
    }
    return operator_binary(x, node->op, left, right, node->loc);
}

Expr *check_operator(Context *x, const Node *node)
{
    bool changes =
        node->kind == NODE_ASSIGN || node->op == OPERATOR_INCREMENT || node->op == OPERATOR_DECREMENT;
    if (changes && names_its_target(x, node->left))
        return check_in_sequence(x, node);
    switch (node->kind) {
    case NODE_ASSIGN: return check_assignment(x, node);
    case NODE_CONDITIONAL: return check_conditional(x, node);
    case NODE_BINARY: return combine(x, node, check_any(x, node->left));
    default: return check_unary(x, node);
    }
}
