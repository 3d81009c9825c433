// The checker, as the driver and lowering see it. It works on demand, so any call here may report
// errors; what it could not check comes back as NULL, or holds TYPE_ERROR.

#ifndef KILN_CHECK_H
#define KILN_CHECK_H

#include "core/base/kept.h"
#include "core/check/tree.h"
#include "core/kiln.h"

typedef VEC(Ref) RefVec;
typedef VEC(const Type *) TypeVec;

typedef struct EntryPoint {
    const Name *name;
    KilnStage stage;
    Ref function;
    Ref patch_function; // a hull shader's
} EntryPoint;

typedef struct Program {
    Checker *checker;
    VEC(EntryPoint) entry_points;
    RefVec exports;    // a library's exported functions
    RefVec parameters; // shader parameters, cbuffers and specialization constants, in the order that bindings
                       // follow
    RefVec effectful_statics; // whose initializers run even if nothing reads them
} Program;

typedef enum BodyOrder { BODIES_IN_SOURCE_ORDER, BODIES_POSTPONED } BodyOrder;

// `modules` holds every module once; the first `input_count` are the request's inputs, whose bodies must all
// be checked. Postponed ones wait until they are asked for, or for check_postponed.
Program *check_program(Compile *compile, Decl *const *modules, uint32_t count, uint32_t input_count,
                       BodyOrder order);

// Stops at the first error. Otherwise it leaves the checker's warnings in source order. `kept` may be NULL.
void check_postponed(Checker *c, Kept *kept);

typedef struct Parameter {
    const Name *name;
    const Type *type;
    Direction direction;
    bool no_diff;
    Decl *decl; // NULL for `this`, and for what a derivative or a setter adds
    // In a derivative's signature, which parameter of the differentiated function it stands for, or -1 for
    // the derivative of the result.
    int32_t origin;
} Parameter;

typedef struct Signature {
    Parameter *parameters; // `this` first, if it has one
    uint32_t count;
    bool has_this;
    bool returns_place; // a `ref` accessor
    bool result_no_diff;
    const Type *result;
    const Type *throws; // or NULL
} Signature;

enum { BIT_WIDTH_ZERO = 1000 }; // a bit-field that only ends its neighbours' storage

typedef struct Field {
    const Name *name;
    const Type *type;
    Ref ref;                     // its declaration; none for a base, a tuple's member or a captured variable
    bool is_base;                // the inherited struct, which comes first
    uint32_t bit_width;          // of a bit-field, or 0. Lowering packs neighbours into shared storage
    uint32_t differential_field; // the matching field of the struct's differential, counted from 1, or 0
} Field;

typedef VEC(Field) FieldVec;

typedef enum Storage {
    STORAGE_CONSTANT, // static const: its initializer can stand in for it
    STORAGE_PRIVATE,
    STORAGE_GROUPSHARED,
    STORAGE_PARAMETER,
    STORAGE_SPECIALIZATION,
    STORAGE_INPUT, // `in` and `out` at module scope
    STORAGE_OUTPUT,
} Storage;

typedef enum AccessorKind { ACCESSOR_GET, ACCESSOR_SET, ACCESSOR_REF } AccessorKind;

// Whether it is a member of an interface whose `This` is existential, so that a call must dispatch.
bool check_is_dynamic(Checker *c, Ref ref);
uint32_t check_this_index(Checker *c, Decl *requirement); // where `This` is among its arguments

// What implements a function or constant: for a requirement its witness, with the same signature; for a
// prototype or an `extern` its definition; else itself. The arguments must be concrete.
Ref check_resolve(Checker *c, Ref ref);

// One accessor of a property or subscript, not yet resolved, or no declaration if it has none. A setter takes
// the getter's operands and then the value.
Ref check_accessor(Ref ref, AccessorKind kind);

// These four have the Ref's arguments substituted.
const Signature *check_signature(Checker *c, Ref function);
const FieldVec *check_fields(Checker *c, const Type *aggregate); // of a struct, tuple or pack
const Type *check_variable_type(Checker *c, Ref variable);
const Annotation *check_annotations(Checker *c, Ref ref); // a parameter takes its function's arguments

// These two may still mention generic parameters.
const Body *check_body(Checker *c, Ref function); // NULL if it has none
Expr *check_initializer(Checker *c, Ref variable);

Storage check_storage(Checker *c, Decl *variable);
bool check_is_prelude(Checker *c, const Decl *decl);

// The prelude function that implements a row of the intrinsic table for this T.
Ref check_intrinsic_function(Checker *c, const struct Intrinsic *intrinsic, const Type *subject);

// What sizeof or alignof gives as a constant expression; -1 if only lowering can tell.
int64_t check_natural_size(Checker *c, const Type *type, bool alignment);

bool check_conforms(Checker *c, const Type *type, const Type *interface);

typedef struct Conformer {
    const Type *type;
    int64_t id; // as the request or an attribute gives it, or -1
} Conformer;
typedef VEC(Conformer) ConformerVec;

// The types that a value of an interface or conjunction may have, in a fixed order.
const ConformerVec *check_conformers(Checker *c, const Type *interface);

const Type *check_differential(Checker *c, const Type *type); // NULL if it is not differentiable

Ref check_differential_method(Checker *c, const Type *type,
                              const char *name); // dzero or dadd, if the user wrote it

typedef struct DerivativeRules {
    bool differentiable;          // by its attributes
    bool has_forward;             // false if all that it has is a backward derivative of the user's
    bool treat_as_differentiable; // with a derivative of zero
    Ref forward, backward;        // the user's own derivatives, if any
    Ref primal_substitute;
} DerivativeRules;

DerivativeRules check_derivative_rules(Checker *c, Ref function);

#endif
