// What the checker's files ask of each other about expressions and statements.

#ifndef KILN_CHECK_EXPRESSION_H
#define KILN_CHECK_EXPRESSION_H

#include "core/check/checker.h"
#include "core/syntax/parser.h"

// A statement that break or continue may name.
typedef struct Target {
    Stmt *stmt;
    const Name *label;
    struct Target *outer;
} Target;

typedef struct Handler {
    const Type *type; // NULL for any
    struct Handler *outer;
} Handler;

struct Function {
    uint32_t repetitions; // by `$for`
    const Type *result;   // NULL while a lambda's is not known
    const Type *throws;
    bool is_constructor, returns_place, in_defer, in_try, keeps_syntax;
    Map names; // Name -> Local
    uint32_t depth;
    Target *targets;
    Handler *handlers;
    // A lambda's:
    Context *enclosing;
    Decl *closure;
    Variable *environment; // the closure's own `this`
    ExprVec captured;
    Map capture_fields; // what is captured -> its field, from 1
};

// An `expand` in progress: `each` takes item `index`, and notes how many there are.
typedef struct Expansion {
    uint32_t index;
    int64_t count;
} Expansion;

// A name that a call or generic arguments have yet to settle.
typedef struct Overloads {
    const Name *name;
    FoundVec found;
    const BuiltinName *builtin;
    Expr *object;
    const TypeList *given; // generic arguments, or NULL
    uint32_t derivative;
    Expr *dispatch_on;     // the existential value through which a static requirement was reached
    const Type *bare_type; // what it stands for without generic arguments, inside its own template
} Overloads;

typedef struct Arguments {
    Expr **items;
    uint32_t count;
} Arguments;

#define ARGUMENTS(...)                                                                                       \
    ((Arguments){(Expr *[]){__VA_ARGS__}, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *)})

// tree.c
Expr *expr_new(Context *x, ExprKind kind, Loc loc, const Type *type, Arguments operands);
Expr *expr_leaf(Context *x, ExprKind kind, Loc loc, const Type *type);
Expr *expr_poison(Context *x, Loc loc);
KILN_PRINTF(4) Expr *expr_error(Context *x, Loc loc, uint16_t code, const char *format, ...);
Expr *expr_integer(Context *x, Loc loc, const Type *type, int64_t value);
Expr *expr_of_type(Context *x, Loc loc, const Type *type); // names it, or is it if it is a value
Expr *expr_local(Context *x, Loc loc, Variable *variable);
Expr *expr_field(Context *x, Loc loc, Expr *object, uint32_t index);
Expr *expr_binary(Context *x, Loc loc, Operator op, const Type *type, Expr *left, Expr *right);
Expr *expr_assign(Context *x, Loc loc, Expr *place, Expr *value);
Variable *variable_new(Context *x, const Name *name, const Type *type, Loc loc);
Variable *variable_for(Context *x, const Expr *value, bool by_reference); // a temporary, for expr_let
Expr *expr_let(Context *x, Variable *variable, Expr *value, Expr *body);
void expr_mark_written(Expr *place);
bool expr_is_poison(const Expr *expr);
bool arguments_are_poison(Arguments arguments);
Stmt *stmt_new(Context *x, StmtKind kind, Loc loc, Expr *value);

// expression.c
NameOracle name_oracle(Context *x);
const Node *node_resolve(Context *x, const Node *node); // parses it, if it was deferred
Expr *check_any(Context *x, const Node *node);          // may be a type, a namespace, overloads or a list
Expr *check_value(Context *x, const Node *node);
Expr *check_as(Context *x, const Node *node, const Type *type);
Expr *check_condition(Context *x, const Node *node);
Expr *expr_value(Context *x, Expr *expr);
Arguments check_arguments(Context *x, const NodeVec *nodes); // spreads packs
Arguments arguments_spread(Context *x, Arguments arguments);

// name.c
Expr *check_name(Context *x, const Node *node);
Expr *expr_from_lookup(Context *x, Lookup lookup, const Name *name, Expr *object, Loc loc);
Expr *expr_from_ref(Context *x, Ref ref, Expr *object, Loc loc);
Expr *expr_this(Context *x, Loc loc);
Expr *expr_upcast(Context *x, Expr *object, const Type *base);
Expr *expr_accessor(Context *x, Ref ref, Arguments operands, Loc loc);

// access.c
Expr *expr_member(Context *x, Expr *object, const Name *name, Loc loc);
Expr *expr_index(Context *x, Expr *object, Arguments indices, Loc loc);
Expr *expr_forward(Context *x, Expr *object); // what a constant buffer or a pointer stands for, or NULL
const Type *type_forwarded(const Type *type);

// type_expression.c
const Type *check_type(Context *x, const Node *node);
const Type *expr_type_named(Context *x, Expr *expr); // reports what is not a type
const Type *check_generic_argument(Context *x, const Node *node);
Expr *check_generic(Context *x, const Node *node);
Expr *expr_specialize(Context *x, Expr *generic, const TypeList *given, Loc loc);
Expr *check_array_type(Context *x, const Type *element, const Node *node);
const Type *type_modified(Context *x, const Type *type, const Modifier *modifiers, bool with_order);
const Type *type_normalize(Context *x, const Type *type); // applies the context's `where A == B`
const struct TypeForm *type_form_find(const Name *name, bool is_slang);
bool overloads_name_a_type(const Overloads *overloads);

// convert.c
typedef uint32_t Cost;
enum { COST_IMPOSSIBLE = 1 << 24 };
bool literals_adapt(const Checker *c);
Cost conversion_cost(Context *x, const Expr *from, const Type *to);
Cost type_conversion_cost(Context *x, const Type *from, const Type *to);
Cost element_conversion_cost(Context *x, const Type *from, bool is_literal, const Type *to);
Expr *convert(Context *x, Expr *from, const Type *to);
Expr *convert_numeric(Context *x, Expr *from, const Type *to); // without asking whether it is allowed
Expr *convert_explicitly(Context *x, Expr *from, const Type *to, Loc loc); // NULL if only a constructor could
const Type *common_element(Checker *c, const Type *a, bool a_is_literal, const Type *b, bool b_is_literal);
const Type *common_shape(const Type *a, const Type *b); // one of them, or NULL

// constant.c
Expr *constant_fold(Context *x, Expr *expr);          // one operation on constants; else the same expression
Expr *constant_evaluate(Context *x, Expr *expr);      // a constant or an aggregate of them, or NULL
const Type *constant_as_type(Context *x, Expr *expr); // an integer, which may be symbolic, or NULL
bool constant_integer_operation(Operator op, bool is_signed, int64_t left, int64_t right, int64_t *result);
int64_t constant_wrap(Scalar scalar, int64_t value);

// operator.c
Expr *check_operator(Context *x, const Node *node); // prefix, postfix, binary, assignment, conditional
Expr *operator_binary(Context *x, Operator op, Expr *left, Expr *right, Loc loc);
Expr *operator_select(Context *x, Expr *condition, Expr *left, Expr *right, bool is_lazy, Loc loc);
Expr *operator_assign(Context *x, Expr *place, Expr *value, Loc loc);
Expr *assignment_as_place(Context *x, Expr *assignment); // one that then names its target, or NULL
bool require_assignable(Context *x, Expr *place, const char *what);

// derivative_rules.c
void derivative_add_intrinsics(Checker *c, Overloads *overloads); // turns its built-in rows into functions

// call.c
typedef struct Choice {
    Cost cost;
    Found found; // with all its arguments, or else
    const Intrinsic *intrinsic;
    const Type *subject;
    bool is_ambiguous;
} Choice;

Expr *check_call(Context *x, const Node *node);
Expr *expr_call(Context *x, Expr *callee, Arguments arguments, Loc loc);
Expr *expr_call_member(Context *x, Expr *object, const char *name, Arguments arguments, Loc loc);
Expr *call_build(Context *x, const Overloads *overloads, const Choice *choice, Arguments arguments, Loc loc);
Expr *argument_pass(Context *x, Expr *argument, const Type *type, Direction direction);

// overload.c
Choice overload_choose(Context *x, const Overloads *overloads, Arguments arguments);
Expr *overload_report(Context *x, const Overloads *overloads, const Choice *choice, Arguments arguments,
                      Loc loc);
Cost argument_cost(Context *x, const Expr *argument, const Type *type, Direction direction);
const Node *parameter_default(const Parameter *parameter);

// intrinsic.c
Cost intrinsic_match(Context *x, const Intrinsic *row, const TypeList *given, Arguments arguments,
                     const Type **subject);
Expr *intrinsic_build(Context *x, const Intrinsic *row, const Type *subject, Arguments arguments, Loc loc);
Expr *intrinsic_mul(Context *x, Expr *left, Expr *right, Loc loc); // NULL if it does not apply

// form.c
typedef struct CallForm {
    char name[24];
    uint8_t form;
    uint8_t dialects; // 0 for the prelude alone
    bool takes_syntax;
} CallForm;
const CallForm *call_form_find(const Name *name, bool is_slang);
Expr *form_check_syntax(Context *x, const Overloads *callee, const Node *call);
Expr *form_call(Context *x, const Overloads *callee, Arguments arguments,
                Loc loc); // NULL if it does not apply
Expr *check_assembly(Context *x, const Node *node);
Expr *check_type_test(Context *x, const Node *node);                         // is, as
Expr *expr_optional(Context *x, const Type *optional, Expr *value, Loc loc); // none, if value is NULL

// construct.c, initializer.c
Expr *construct(Context *x, const Type *type, Arguments arguments, Loc loc);
Expr *construct_default(Context *x, const Type *type, Loc loc);
Expr *construct_members(Context *x, const Type *type, Arguments members,
                        Loc loc); // the rest get their defaults
Choice constructor_choose(Context *x, const Type *type, Arguments arguments, bool implicit,
                          Overloads *overloads);
void construct_check_defaults(Checker *c, const Type *type);
bool type_needs_construction(Checker *c, const Type *type);
bool struct_declares_constructor(const Type *type);
Expr *initialize_from_list(Context *x, const Type *type, Expr *list);
const Type *type_sized_by(Context *x, const Type *unsized, Expr *initializer);
int64_t type_flat_count(Checker *c, const Type *type); // scalars and handles; -1 if it is not known

// statement.c, local.c, body.c, lambda.c
Stmt *check_statement(Context *x, const Node *node);
Stmt *check_switch(Context *x, const Node *node, const Name *label);
Stmt *check_target_switch(Context *x, const Node *node);
void check_statements(Context *x, Node *const *nodes, uint32_t count, StmtVec *into);
void check_local_declaration(Context *x, Decl *decl, StmtVec *into);
Local *local_declare(Context *x, const Name *name, Loc loc);
const Local *local_scope_open(Context *x);
void local_scope_close(Context *x, const Local *mark);
Expr *variable_initializer(Context *x, const Decl *decl, const Type **type);
// A body's syntax tree is freed once it is checked, unless what will still point into it calls this.
void body_keep_syntax(Context *x);
Body *body_start(Context *x, Function *function, const Signature *signature, Loc loc);
const Signature *signature_read(Context *x, Decl *decl);
Expr *check_lambda(Context *x, const Node *node);
Expr *lambda_capture(Context *x, const void *key, Expr *value_outside);
// What a lambda returns, if the interface is an IFunc with its parameters. Otherwise NULL.
const Type *lambda_result_for(Checker *c, const Type *closure, const Type *interface);
void lambda_conform(Checker *c, const Type *closure, const Type *interface); // to one with another result
Expr *lambda_from_function(Context *x, Expr *overloads); // NULL if it is not one plain function

#endif
