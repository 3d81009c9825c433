// The checked tree: every name is resolved, every conversion is written out, and most sugar is gone.
// In a generic body the types and Refs mention generic parameters, and lowering substitutes them.

#ifndef KILN_CHECK_TREE_H
#define KILN_CHECK_TREE_H

#include "core/base/annotation.h"
#include "core/check/type.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef VEC(Expr *) ExprVec;
typedef VEC(Stmt *) StmtVec;

typedef enum Direction {
    DIRECTION_IN,
    DIRECTION_OUT, // these two are copied in and out
    DIRECTION_IN_OUT,
    DIRECTION_REFERENCE, // the argument's own place: __ref, a mutable `this`, mesh outputs
} Direction;

// A local variable or a parameter.
typedef struct Variable {
    const Name *name; // NULL for a temporary
    const Type *type;
    const Annotation *annotations;
    Loc loc;
    Direction direction;
    bool is_mutable;
    bool is_written; // after its initializer. If not, its value can stand in for it
    bool no_diff;
    bool is_detached; // a local that is no_diff
    Decl *decl;       // of a parameter, or NULL
    Expr *constant;   // the initializer of an immutable one
} Variable;

typedef enum ExprKind {
    EXPR_ERROR,
    EXPR_CONSTANT,   // a scalar or an enum: `integer` (sign-extended if signed), or `real` if its type is a
                     // float
    EXPR_STRING,     // `name`
    EXPR_TYPE_VALUE, // the value `subject`, such as a generic value parameter
    EXPR_ZERO,       // of any type

    // What may name a place:
    EXPR_LOCAL,   // `variable`
    EXPR_GLOBAL,  // `ref`: a global, a static member or local, a cbuffer, or a constant that an interface
                  // requires
    EXPR_FIELD,   // member `index` of a struct (see check_fields), tuple or pack
    EXPR_SWIZZLE, // `components` of a scalar or vector; one gives a scalar
    EXPR_MATRIX_SWIZZLE, // the same of a matrix; a component is row * 4 + column
    EXPR_INDEX,          // array, vector, matrix or pointer; an integer
    EXPR_DEREFERENCE,    // pointer
    EXPR_ACCESSOR, // the property or subscript `ref`, with the operands of its getter (see check_accessor)

    EXPR_ADDRESS_OF, // `index` is set for __getAddress
    // Calls `ref`, with one operand for each parameter of its signature. An operand that is passed by place
    // but is not `is_assignable` goes through a temporary that is not written back. One of another type than
    // its parameter's is an EXPR_CONVERT of the place, and is converted both ways.
    EXPR_CALL,
    EXPR_INTRINSIC, // the table row `intrinsic`, whose T is `subject`
    EXPR_MUL,       // HLSL's mul, of any two shapes that agree and have one element type
    EXPR_UNARY,     // `op` (negate, not, bit not) of a numeric type or an enum
    EXPR_BINARY,    // `op` on each component of two operands of one type; a shift's count has its own element
                    // type. && and || evaluate both. Pointers compare, and add or subtract an integer
    EXPR_CONDITIONAL, // a bool, and two operands of which only the chosen is evaluated
    EXPR_SELECT, // bools of one component or of the operands' shape, and two operands that are both evaluated
    EXPR_ASSIGN, // place, value; gives the value
    EXPR_LET,    // binds `variable` to operand 0 and gives operand 1. With DIRECTION_REFERENCE it names the
                 // same place, whose indices are evaluated once
    EXPR_SEQUENCE, // evaluates all, and gives the last
    // Between numeric types and enums: converts the elements, and splats a single one, drops trailing
    // components, rows and columns, or keeps the same components in another shape. Also arrays of those,
    // element by element; a sized array to an unsized one; pointers and integers; anything to void or to its
    // own type.
    EXPR_CONVERT,
    // Fills the result's scalars (and handles) in order from those of the operands, converting each. One
    // scalar alone fills them all, what is left over is dropped, and what is missing is zero.
    EXPR_FLATTEN,
    EXPR_AGGREGATE, // one operand for each member, element or row; those missing at the end are zero
    EXPR_BIT_CAST,  // bit_cast and reinterpret: the same bytes in natural layout, cut or padded with zeros
    EXPR_SIZE_OF,   // of `subject`; these two use natural layout
    EXPR_ALIGN_OF,
    // Gives a value an existential type. After substitution the operand may be existential too, or the result
    // concrete (which asserts the dynamic type), or both may be aggregates with such members.
    EXPR_RETYPE,
    EXPR_IS, // whether `subject` is, or conforms to, `target`. With an existential operand, its dynamic type
    EXPR_DETACH, // no_diff
    EXPR_IR, // the prelude's __ir: the opcode `index`. A NULL operand is IR_NONE. With `is_place` the opcode
             // gives a place. An operand that is EXPR_PLACE is passed as a place
    EXPR_PLACE,    // only as such an operand, and in assembly
    EXPR_ASSEMBLY, // `assembly`

    // Only while checking; lowering never sees them.
    EXPR_TYPE,
    EXPR_NAMESPACE,
    EXPR_OVERLOADS,
    EXPR_LIST,
} ExprKind;

typedef struct AssemblyItem {
    const Node *syntax; // its `item`, `name` and `integer`
    Expr *value;        // of ASSEMBLY_VALUE, ASSEMBLY_IMMEDIATE and ASSEMBLY_PLACE
    const Type *type;   // of ASSEMBLY_TYPE and ASSEMBLY_BUILTIN
} AssemblyItem;

typedef VEC(AssemblyItem) AssemblyItemVec;

struct Expr {
    ExprKind kind;
    Loc loc;
    const Type *type;
    Expr **operands;
    uint32_t count;
    bool is_assignable;
    bool is_place;
    bool is_literal; // a constant without a suffix, which adapts to its context
    bool is_tried;   // a call under `try`
    union {
        int64_t integer;
        double real;
        const Name *name;
        Variable *variable;
        Ref ref;
        uint32_t index;
        Operator op;
        struct {
            uint8_t components[4];
            uint32_t component_count;
        };
        struct {
            const Type *subject, *target;
            const struct Intrinsic *intrinsic;
        };
        AssemblyItemVec assembly;
        struct Overloads *overloads;
    };
};

typedef enum StmtKind {
    STMT_BLOCK,      // statements; a labelled one may be the target of a break
    STMT_EXPRESSION, // value
    STMT_VARIABLE,   // variable, value?
    STMT_IF,         // value, body, otherwise?
    STMT_LOOP,       // value? is tested before each iteration, or after it with `tests_after`; body; step?
    STMT_SWITCH,     // value, statements: all STMT_CASEs, each falling into the next
    STMT_CASE,       // labels (integers of the selector's type, constant after substitution), is_default,
                     // statements
    STMT_BREAK,      // target: a loop, switch or block
    STMT_CONTINUE,   // target
    STMT_RETURN,     // value?; in a `ref` accessor, a place
    STMT_DISCARD,
    STMT_DEFER, // body, which runs on every way out of the enclosing block
    STMT_THROW, // value
    STMT_CATCH, // body; `otherwise` handles errors of the type of `variable`, or all if that is NULL
} StmtKind;

struct Stmt {
    StmtKind kind : 8;
    bool tests_after, is_default, is_target;
    Loc loc;
    const Annotation *annotations; // unroll, forceunroll, loop, branch, flatten, maxiters
    Expr *value, *step;
    Variable *variable;
    Stmt *body, *otherwise, *target;
    StmtVec statements;
    ExprVec labels;
};

// A constructor is a function without `this` that returns the new value.
typedef struct Body {
    Variable **parameters; // one for each of the signature's
    Stmt *block;
} Body;

#endif
