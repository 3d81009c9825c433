// The checker's types. They are interned, so equal types have equal addresses. A generic argument that
// is a value is a Type too, so that one substitution serves both.

#ifndef KILN_CHECK_TYPE_H
#define KILN_CHECK_TYPE_H

#include "core/syntax/ast.h"

typedef struct Checker Checker;
typedef struct Type Type;

typedef struct TypeList {
    uint32_t count;
    bool symbolic;
    const Type *items[];
} TypeList;

// A declaration, with arguments for all the generic parameters around and on it, outermost first. An
// interface's members have `This` after the interface's own.
typedef struct Ref {
    Decl *decl;
    const TypeList *arguments;
    // Which derivative of a function: Derivative values in two bits each, the last applied lowest.
    uint32_t derivative;
} Ref;

typedef enum Derivative { DERIVATIVE_FORWARD = 1, DERIVATIVE_BACKWARD = 2 } Derivative;

typedef enum TypeKind {
    TYPE_ERROR, // poison: the mistake is reported, and nothing more is said of it
    TYPE_VOID,
    TYPE_SCALAR, // `scalar`, `flavor`; `index` tells apart names of one type that overloads differ by
    TYPE_VECTOR, // `element`, `count`
    // `element`, `count` rows, `columns`. `index` is 1 if it is stated row_major and 2 if column_major; while
    // that is not known, `arguments` holds it.
    TYPE_MATRIX,
    TYPE_ARRAY,       // `element`, `count` (NULL if it is unsized)
    TYPE_POINTER,     // `element`; `arguments` holds the rest of Ptr<T, ...>
    TYPE_STRUCT,      // `decl`, `arguments`; a cbuffer's content and the prelude's handles too
    TYPE_ENUM,        // `decl`, `arguments`; `element` is the integer type
    TYPE_INTERFACE,   // `decl`, `arguments`. A value of this type has a dynamic type
    TYPE_CONJUNCTION, // `arguments`: several interfaces at once
    TYPE_TUPLE,       // `element`, a pack
    TYPE_PACK,        // `arguments`. A value of this type is stored as a tuple is
    TYPE_STRING,
    TYPE_NONE,     // of `none` and `nullptr`, until they are converted
    TYPE_TEMPLATE, // a template as an argument: `decl`, with `arguments` for its parents

    // What substitution replaces:
    TYPE_PARAMETER, // `decl`, argument number `index`
    // `element`'s associated type `name`. When `element` is an interface it stays, as the type of a value
    // whose dynamic type is that member of some conforming type. `count` is the interface that requires it,
    // if that is generic.
    TYPE_MEMBER,
    TYPE_EXPAND,  // the pattern `element`, once for each item of the packs in it
    TYPE_EACH,    // the current item of the pack `element`
    TYPE_FUNCTOR, // the built-in function `index` of the types `arguments`

    // Values:
    TYPE_VALUE,     // the integer `value`
    TYPE_OPERATION, // `op` of `arguments`; with three arguments, a conditional
    TYPE_CONSTANT,  // the constant `decl` with `arguments`. After substitution, a specialization constant
} TypeKind;

typedef enum Flavor {
    FLAVOR_PLAIN,
    FLAVOR_MINIMUM, // min16float and the like, without 16-bit types: stored as `scalar`, relaxed
    FLAVOR_HALF,    // HLSL's half without 16-bit types: a float under another name
    FLAVOR_UNORM,
    FLAVOR_SNORM,
    FLAVOR_PACKED_SIGNED, // int8_t4_packed
    FLAVOR_PACKED_UNSIGNED,
} Flavor;

struct Type {
    TypeKind kind;
    Scalar scalar;
    Flavor flavor;
    Operator op;
    uint32_t index;
    int64_t value;
    const Type *element, *count, *columns;
    Decl *decl;
    const TypeList *arguments;
    const Name *name;
    // Not part of its identity:
    uint32_t id, depth;
    bool symbolic; // it mentions a generic parameter
    struct TypeFacts *facts;
};

const Type *type_scalar(Checker *c, Scalar scalar);
const Type *type_vector(Checker *c, const Type *element, uint32_t count);

const Type *type_value(Checker *c, int64_t value);
const TypeList *type_list(Checker *c, const Type *const *items, uint32_t count);

const Type *type_substitute(Checker *c, const Type *type, const TypeList *arguments);
const TypeList *type_list_substitute(Checker *c, const TypeList *list, const TypeList *arguments);
const Type *type_replace(Checker *c, const Type *type, const Type *from, const Type *to);
const Type *type_member(Checker *c, const Type *owner, const Name *name); // an associated or nested type
Ref ref_substitute(Checker *c, Ref ref, const TypeList *arguments);

bool type_is_handle(const Type *type);      // a struct of the prelude that stands for an IR type
bool type_is_interface(const Type *type);   // or a conjunction of them
bool type_is_existential(const Type *type); // an interface, a conjunction, or a TYPE_MEMBER of one
const char *type_text(Checker *c, const Type *type);
const char *ref_text(Checker *c, Ref ref);

#endif
