// The checker's own state, and what its files ask of each other about declarations and types.
// Everything is worked out on first use and remembered, so a library costs little until it is called.

#ifndef KILN_CHECK_CHECKER_H
#define KILN_CHECK_CHECKER_H

#include "core/base/dialect.h"
#include "core/check/check.h"
#include "core/check/codes.h"
#include "core/options/options.h"
#include "core/prelude/prelude.h"

typedef enum Progress { PROGRESS_NONE, PROGRESS_STARTED, PROGRESS_DONE } Progress;

// The declarations that share a name in one scope.
typedef struct Entry {
    Decl *decl;
    struct Entry *next, *last;
} Entry;

// A name declared in a body. The list only grows at its head, so a pointer into it is a snapshot.
typedef struct Local {
    const Name *name;
    Variable *variable; // one of these three
    Decl *decl;
    Expr *value;
    struct Function *owner;
    uint32_t depth;
    struct Local *previous, *shadowed;
} Local;

typedef struct Bound {
    const Constraint *syntax; // NULL for the bases of a generic parameter or associated type
    ConstraintKind kind;
    bool is_optional;
    const Type *left, *right;
} Bound;
typedef VEC(Bound) BoundVec;

// What is known of a declaration for one list of generic arguments.
typedef struct Instance {
    const Signature *signature;
    const Body *body, *witness;
    Expr *initializer;
    const Annotation *annotations;
    Ref resolved;
    int64_t value; // of an enum's case
    Progress initializer_progress;
    bool has_body, is_postponed, has_annotations;
} Instance;

typedef struct Extensions {
    Map members; // Name -> Entry
    DeclVec conforming;
} Extensions;

typedef struct Symbol {
    Decl *module;
    uint32_t generic_offset, generic_total; // arguments that its parents take, and those with its own
    const TypeList *identity;               // its generic parameters, as arguments
    bool per_instance;                      // its bodies are checked for each list of arguments
    bool is_synthesized;                    // its type, signature, bases and body are given, not read
    bool has_table, is_invalid, is_being_searched;
    const Name *used_name; // of `using space::name`
    Progress type_progress, bounds_progress, bases_progress;
    Map table;   // Name -> Entry
    Decl *scope; // of a namespace or module: the one declaration that holds the table for all
    DeclVec usings;
    Extensions extensions;
    Map visible; // of a module: those whose names it sees
    DeclVec specializations;
    DeclVec named_by;    // of a function: those that say they are its derivative or substitute
    const Local *locals; // of a declaration in a body: what it sees there
    const Type *type;
    const Signature *signature;
    const Body *body;
    BoundVec bounds;
    TypeVec bases;
    FieldVec captures;
    int64_t value;        // a field's place in its struct
    uint32_t scalars;     // of an interface that marks built-in scalars
    const Type *argument; // of a generic parameter at module scope
    Decl *differential;
    Instance first; // for no arguments
    Map instances;
} Symbol;

typedef struct TypeFacts {
    FieldVec fields;
    uint32_t nested_field_count;
    Progress fields_progress, interfaces_progress;
    TypeVec *interfaces;
    const Decl *interfaces_context;
    bool is_being_equated;
    bool fields_are_linked; // to those of its differential
    ConformerVec *conformers;
} TypeFacts;

#define CHECK_NAMES(X)                                                                                       \
    X(this_value, "this")                                                                                    \
    X(this_type, "This")                                                                                     \
    X(init, "__init")                                                                                        \
    X(subscript, "operator[]")                                                                               \
    X(call, "operator()")                                                                                    \
    X(differential, "Differential")                                                                          \
    X(removed_since, "RemovedSince")                                                                         \
    X(new_value, "newValue")

typedef struct Context Context;

typedef struct PendingCheck {
    Decl *context;
    Ref ref;
    Loc loc;
} PendingCheck;

struct Checker {
    Compile *compile;
    Arena *arena;
    const Options *options;
    const Dialect *dialect;
    Decl *const *modules;
    uint32_t module_count, input_count;
    Decl *prelude; // also the scope that holds every module's top-level names
    struct {
#define X(field, text) const Name *field;
        CHECK_NAMES(X)
#undef X
    } names;

    BytesMap types, lists;
    uint32_t type_count;
    const Type *error, *void_type, *none, *string, *bool_type, *int_type, *uint_type, *float_type;
    const Type *scalars[SCALAR_COUNT];
    const Type *small_values[5];
    const Type *vectors[SCALAR_COUNT][5];
    const TypeList *no_arguments;

    Map builtin_names; // Name -> BuiltinName
    BytesMap loaded;   // keys of the prelude that were asked for
    DeclVec extensions;
    uint32_t extensions_filed;
    Extensions general_extensions; // those that are not filed under one declaration
    DeclVec types_declared;        // every struct and enum of the user's outside bodies
    DeclVec derivative_of;         // functions that name what they are the derivative or substitute of
    uint32_t derivatives_filed;    // how many of those are in their primals' `named_by`
    DeclVec local_declarations;    // those in bodies, which are checked with the rest
    VEC(PendingCheck) pending;     // generic arguments in declarations, whose constraints are checked last
    uint32_t locals_checked, pending_checked;
    RefVec postponed;
    bool postpones, has_checked_inputs;
    uint32_t first_diagnostic; // of the checker's
    Map claimed;               // by index: diagnostics that lie in the text whose check caused them
    Context *current;          // whose `where` clauses hold
    uint32_t substitution_depth;
    bool has_free_operators;      // the user declares some outside a type
    bool in_implicit_constructor; // one conversion calls at most one
};

typedef struct Function Function;

// Where some text is being checked.
struct Context {
    Checker *c;
    Decl *decl;                // the innermost declaration around it
    const TypeList *arguments; // for that declaration's generic parameters: themselves, outside an instance
    const Local *locals;
    Function *function; // NULL outside a body
    Variable *self;     // `this`, where there is an object
    bool *failed;       // if set, errors only set it
    bool in_prelude;
    bool self_is_used;
    bool inherits_bounds;    // the outer context's `where` clauses hold here too
    const Decl *witness_for; // the requirement being met, so that it does not meet itself
    const Node *type_head;   // the name that opens the type being read, which no variable hides
    struct Expansion *expansion;
    BoundVec equalities;
    Context *outer;
};

// Makes `x` the current context, until context_leave.
void context_enter(Context *x, Checker *c, Decl *decl, const TypeList *arguments);
void context_leave(Context *x);
KILN_PRINTF(4) void check_error(Context *x, Loc loc, uint16_t code, const char *format, ...);
KILN_PRINTF(4) void check_warning(Context *x, Loc loc, uint16_t code, const char *format, ...);

// type.c
typedef enum Functor {
    FUNCTOR_SCALAR,
    FUNCTOR_RESHAPE,
    FUNCTOR_VECTOR,
    FUNCTOR_APPLY, // a template, to a pack
    FUNCTOR_WIDTH,
    FUNCTOR_BITS,
    FUNCTOR_IS_FLOAT,
    FUNCTOR_IS_SIGNED,
    FUNCTOR_IS_INTEGER,
    FUNCTOR_IS_BOOL,
    FUNCTOR_IS_VECTOR,
    FUNCTOR_IS_MATRIX,
    FUNCTOR_COUNT,
    FUNCTOR_SIZE,
    FUNCTOR_ALIGNMENT,
    FUNCTOR_IS,
    FUNCTOR_CAST,
    FUNCTOR_FIRST,
    FUNCTOR_LAST,
    FUNCTOR_TRIM_FIRST,
    FUNCTOR_TRIM_LAST,
} Functor;

// A matrix type's `index`, when the type itself states an order.
enum { ORDER_UNSTATED, ORDER_ROW_MAJOR, ORDER_COLUMN_MAJOR };

void type_start(Checker *c);
const Type *type_intern(Checker *c, const Type *pattern);
const Type *type_flavored(Checker *c, Scalar scalar, Flavor flavor);
const Type *type_vector_of(Checker *c, const Type *element, const Type *count);
const Type *type_matrix(Checker *c, const Type *element, const Type *rows, const Type *columns);
const Type *type_with_order(Checker *c, const Type *matrix, const Type *order);
const Type *type_order(Checker *c, const Type *matrix);
const Type *type_array(Checker *c, const Type *element, const Type *count);
const Type *type_pointer(Checker *c, const Type *element);
const Type *type_pack(Checker *c, const Type *const *items, uint32_t count); // flattens packs among them
const Type *type_tuple(Checker *c, const Type *pack);
const Type *type_expand(Checker *c, const Type *pattern);
const TypeList *type_list_prefix(Checker *c, const TypeList *list, uint32_t count);
const TypeList *type_list_append(Checker *c, const TypeList *list, const Type *last);
TypeFacts *type_facts(Checker *c, const Type *type);
const Type *type_element(const Type *type); // of a vector or matrix, else the type itself
const Type *type_reshape(Checker *c, const Type *shape, const Type *element);
const Type *type_plain(Checker *c, const Type *type); // without unorm, snorm or a matrix order
int64_t type_component_count(const Type *numeric);    // -1 if it is not known yet
bool type_is_opaque(const Type *type);                // a parameter or the like, known only by its bounds
bool type_is_pack(const Type *type);
bool type_mentions_each(const Type *type); // outside any expansion
bool type_is_template(const Type *type);   // or a parameter that stands for one
bool type_is_value(const Type *type);
bool type_is_prelude(Checker *c, const Type *type, const char *name);
uint32_t type_scalars(Checker *c, const Type *element); // the SCALARS_ that it may be; 0 if it is not numeric
bool type_is_numeric(Checker *c, const Type *type);

static inline bool type_is_numeric_or_enum(Checker *c, const Type *type)
{
    return type->kind == TYPE_ENUM || type_is_numeric(c, type);
}

// substitute.c, type_function.c, polynomial.c
// A sum, difference or product in its one form, or NULL if that is too long.
const Type *type_polynomial(Checker *c, Operator op, const Type *left, const Type *right);
// A type may conform to one generic interface several times, with another associated type for each.
const Type *type_member_for(Checker *c, const Type *owner, const Name *name, const Type *interface);
const Type *type_operation(Checker *c, Operator op, const Type *const *operands, uint32_t count);
const Type *type_functor(Checker *c, Functor functor, const Type *first, const Type *second);
const Type *type_constant(Checker *c, Ref constant);

// symbol.c
Symbol *symbol_create(Checker *c, Decl *decl);
static inline Symbol *symbol_of(Checker *c, Decl *decl)
{
    return decl->symbol ? decl->symbol : symbol_create(c, decl);
}
Instance *instance_of(Checker *c, Ref ref);
Ref ref_identity(Checker *c, Decl *decl);
Ref ref_within(Checker *c, Decl *decl, const TypeList *around); // with arguments for its parents only
Decl *decl_new(Checker *c, DeclKind kind, const Name *name, Decl *parent, Loc loc);
const Modifier *modifier_find(const Modifier *list, const char *name); // whatever its case
bool decl_has(const Decl *decl, const char *modifier);
bool decl_is_callable(const Decl *decl);
bool decl_is_aggregate(const Decl *decl); // a struct, interface, extension or enum
Decl *decl_owner(const Decl *decl);       // the aggregate that it is a member of, or NULL
bool decl_is_instance_member(const Decl *decl);
bool decl_is_requirement(const Decl *decl);
bool decl_has_body(const Decl *decl);
bool decl_is_slang(Checker *c, Decl *decl);

// scope.c
void scope_add_module(Checker *c, Decl *module);
const Entry *scope_find(Checker *c, Decl *scope, const Name *name);      // a module, namespace or aggregate
const Entry *scope_find_user(Checker *c, Decl *scope, const Name *name); // without loading the prelude
const Extensions *scope_extensions(Checker *c, Decl *extended); // for NULL, those that any type must try
bool scope_sees(Checker *c, Decl *module, Decl *other);
void prelude_load_members(Checker *c, const char *type, const Name *member); // NULL for its conformances
void prelude_add(Checker *c, const char *text, uint32_t length); // the text must outlive the compile
Decl *prelude_decl(Checker *c, const char *name);
const Type *prelude_type(Checker *c, const char *name, const Type *argument);

// builtin_name.c
typedef struct BuiltinName {
    const Type *type;
    const struct TypeForm *type_form; // vector, Tuple and the like
    const struct CallForm *call_form; // sizeof, fwd_diff and the like
    const Intrinsic *intrinsics;
    uint32_t intrinsic_count;
} BuiltinName;
const BuiltinName *builtin_name(Checker *c, const Name *name);

// lookup.c, member.c
typedef struct Found {
    Ref ref;           // lacks the declaration's own generic arguments
    const Type *owner; // the type that it is a member of, or NULL
    uint32_t distance; // of two that fit alike, the nearer wins
} Found;
typedef VEC(Found) FoundVec;

typedef struct Lookup {
    const Local *local;
    FoundVec found;
    const BuiltinName *builtin;
    Decl *hidden; // one that has the name, but may not be used from here
} Lookup;

Lookup lookup_name(Context *x, const Name *name, Loc loc);
bool lookup_found_a_value(const Lookup *lookup);
Lookup lookup_type_name(Context *x, const Name *name, Loc loc); // passes over values and functions
Lookup lookup_in_namespace(Context *x, Decl *scope, const Name *name, Loc loc);
bool lookup_can_access(Context *x, Decl *decl);
void lookup_members(Checker *c, const Type *type, const Name *name, FoundVec *found);
const char *lookup_suggest(Context *x, const Type *owner, const Name *name); // a name much like it, or NULL
const TypeList *extension_match(Checker *c, Decl *extension, const Type *type); // NULL if it does not apply
const char *type_prelude_key(Checker *c, const Type *type);

// declare.c
const Type *decl_type(Checker *c, Decl *decl); // a variable's, an alias's target, what an extension extends
const Type *ref_type(Checker *c, Ref ref);     // what a type's declaration, or a constant's, stands for
const Type *ref_self_type(Checker *c, Ref aggregate);
const TypeVec *decl_bases(Checker *c, Decl *decl);
const Type *type_base(Checker *c, const Type *type); // the inherited struct, or NULL

Ref ref_specialize(Checker *c, Ref general); // the specialization of a template that applies, or itself

// enum.c
int64_t enum_case_value(Checker *c, Decl *enum_case); // zero if it depends on a generic parameter
int64_t enum_case_value_of(Checker *c, Ref enum_case);

// signature.c
bool signatures_take_the_same(const Signature *a, const Signature *b); // apart from `this`
bool decl_is_no_diff(const Decl *decl);
const Node *decl_returned_reference(Context *x, const Decl *function); // the T of a result Ref<T>, or NULL

// generic.c, inference.c
const BoundVec *decl_bounds(Checker *c, Decl *decl);
void context_assume_equalities(Context *x, bool even_optional); // those of the `where` clauses around it

typedef struct Inference {
    Checker *c;
    Decl *decl;
    const Type **slots;
    const Type **items;    // inside an expansion, what `each` of a pack stands for
    uint32_t fixed, count; // the slots before `fixed` are given
    uint64_t splat_sizes;  // slots that a scalar argument makes 1, unless another says more
    bool exact;            // a second, different finding is a failure, not a common type
    bool weak;             // findings only fill empty slots
} Inference;

Inference inference_start(Checker *c, Ref partial);
bool inference_give(Inference *inference,
                    const TypeList *given); // explicit arguments; false if they do not fit
bool inference_unify(Inference *inference, const Type *pattern, const Type *actual);
const TypeList *inference_finish(Inference *inference); // NULL if some argument is unknown
const Bound *bounds_unmet(Checker *c, Ref ref);         // NULL if all hold
void bounds_report(Context *x, Ref ref, const Bound *unmet, Loc loc);

// conform.c, witness.c
const TypeVec *type_interfaces(Checker *c, const Type *type); // with those that they inherit
// The list depends on the context, so a loop must ask for it only once.
#define EACH_INTERFACE(each, c, type)                                                                        \
    for (TypeVec each##_list = *type_interfaces(c, type), *each##_once = &each##_list; each##_once;          \
         each##_once = NULL)                                                                                 \
        VEC_EACH (each, &each##_list)
TypeVec decl_interfaces(Checker *c, Decl *decl, const Type *self); // only those that it lists, and theirs
const Body *witness_body(Checker *c, Ref requirement, bool *failed);
void witness_check_all(Checker *c, Decl *conforming);
Ref witness_resolve(Checker *c, Ref requirement);

// differential.c
const Type *differential_synthesize(Checker *c, const Type *type);
const Signature *derivative_signature(Checker *c, Ref derivative);
bool type_hides_derivative(Checker *c, const Type *written);
Expr *differential_method(Context *x, const Name *name, const Type *type, Expr **arguments);

// derivative_rules.c
bool decl_names_its_primal(const Decl *decl);
bool decl_is_differentiable(Checker *c, Decl *function, Derivative mode);
void derivative_check_attributes(Checker *c, Decl *function);

// effects.c
bool initializer_may_write(Checker *c, Ref variable); // to a variable or a resource that outlives it

// annotate.c
const Annotation *annotate(Context *x, const Modifier *modifiers);

// program.c, entry_point.c, body.c
void entry_points_find(Checker *c, Program *program);
void conformances_find(Checker *c); // those that the request lists
const Type *check_global_generic(Checker *c, Decl *parameter);
const Body *check_own_body(Checker *c, Ref function); // the one that is written, even for a requirement
void check_declaration(Checker *c, Decl *decl);       // all of it: members and bodies too

void check_deferred(Checker *c); // `local_declarations` and `pending`, as far as they are new

// postponed.c
void diagnostics_claim(Checker *c, uint32_t first, TokenRange range);

// rules/: what a well-typed program may still not do
void rules_check_declaration(Checker *c, Decl *decl);
void rules_check_entry_point(Checker *c, const EntryPoint *entry);
void rules_check_conformer(Checker *c, const Type *type); // one that the request lists for dynamic dispatch
void rules_check_use(Context *x, const Decl *used, Loc loc); // of a declaration that has modifiers
void rules_check_local_array(Checker *c, const Decl *variable, const Type *type);
void rules_check_body(Context *x, const Body *body);

#endif
