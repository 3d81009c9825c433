// The syntax tree: what was written, with no meaning attached. A type is written as an expression.

#ifndef KILN_SYNTAX_AST_H
#define KILN_SYNTAX_AST_H

#include "core/base/scalar.h"

typedef struct Node Node;
typedef struct Decl Decl;
typedef VEC(Node *) NodeVec;
typedef VEC(Decl *) DeclVec;

typedef struct TokenRange {
    Loc begin, end; // empty when they are equal
} TokenRange;

typedef enum Operator {
    OPERATOR_NONE,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_BIT_AND,
    OPERATOR_BIT_OR,
    OPERATOR_BIT_XOR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_COMMA,
    OPERATOR_PLUS,
    OPERATOR_NEGATE,
    OPERATOR_NOT,
    OPERATOR_BIT_NOT,
    OPERATOR_INCREMENT,
    OPERATOR_DECREMENT,
    OPERATOR_DEREFERENCE,
    OPERATOR_ADDRESS_OF,
} Operator;

const char *operator_spelling(Operator op);

static inline bool operator_compares(Operator op)
{
    return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
}

// An attribute, a semantic, a register, or a keyword that is not one of the DeclFlags. Names and arguments
// are those of core/base/annotation.h, in their written case, with bare words as NODE_STRINGs.
typedef struct Modifier {
    const Name *name;
    Loc loc;
    bool is_attribute; // was in square brackets
    NodeVec arguments;
    struct Modifier *next; // in source order
} Modifier;

typedef enum NodeKind {
    NODE_ERROR,    // already reported
    NODE_DEFERRED, // `range`, for parse_deferred: an initializer, array size or argument outside a body

    NODE_INTEGER, // `integer`, `scalar`, `has_suffix`; a character too
    NODE_REAL,    // `real`, `scalar`, `has_suffix`
    NODE_BOOL,    // `integer`
    NODE_STRING,  // `name`, without quotes or escapes
    NODE_NAME,    // `name`; also this, This, none, nullptr, auto and "operator+". `unsigned int` is "uint"
    NODE_GLOBAL_NAME,   // ::name
    NODE_MEMBER,        // left.name or left::name (`is_scoped`); left->name dereferences first
    NODE_GENERIC,       // left<items>
    NODE_CALL,          // left(items); also sizeof, alignof, countof, fwd_diff, decltype and the like
    NODE_INDEX,         // left[items]; also an array type, so `int a[2][3]` has the type (int[3])[2],
                        // as has the written type `int[2][3]` in HLSL. In Slang that one is (int[2])[3]
    NODE_PREFIX,        // op left
    NODE_POSTFIX,       // left op
    NODE_BINARY,        // left op right
    NODE_ASSIGN,        // left op= right, or with OPERATOR_NONE left = right
    NODE_CONDITIONAL,   // condition ? left : right
    NODE_CAST,          // (left)right
    NODE_LIST,          // {items}
    NODE_TUPLE,         // (items), for none or, from Slang 2026, several; `is_scoped` if they are types
    NODE_IS,            // left is right
    NODE_AS,            // left as right
    NODE_TRY,           // try left
    NODE_EXPAND,        // expand left
    NODE_EACH,          // each left
    NODE_LAMBDA,        // `decl`, a DECL_FUNCTION, with the statement `body` (a return, for an expression)
    NODE_POINTER,       // left*
    NODE_MODIFIED,      // `modifiers` left: unorm float4, row_major float3x4, no_diff f(x), const T
    NODE_FUNCTION_TYPE, // functype(items) -> left; an item with a direction is NODE_MODIFIED
    NODE_ASSEMBLY,      // spirv_asm : left? { items }
    NODE_ASSEMBLY_ITEM, // `item`; `%id : type = Op x` arrives in SPIR-V's order, as Op type %id x

    // Statements. Each may have `modifiers`.
    NODE_EMPTY,
    NODE_BLOCK,        // items
    NODE_EXPRESSION,   // left
    NODE_DECLARATIONS, // `decls`
    NODE_IF,           // condition, left, right?; `if (let name = condition)` sets `name`
    NODE_FOR,          // left? (a statement), condition?, right?, body
    NODE_WHILE,        // condition, body
    NODE_DO,           // body, condition
    NODE_SWITCH,       // condition, items: statements, among them the next two
    NODE_CASE,         // left
    NODE_DEFAULT,
    NODE_BREAK, // name?
    NODE_CONTINUE,
    NODE_RETURN, // left?
    NODE_DISCARD,
    NODE_LABEL,            // name: body
    NODE_DEFER,            // body
    NODE_THROW,            // left
    NODE_CATCH,            // do body catch (decl?) left; further handlers nest around it
    NODE_TARGET_SWITCH,    // items: for each case a NODE_LABEL ("default" too) with a NODE_BLOCK; `is_scoped`
                           // for __stage_switch
    NODE_COMPILE_TIME_FOR, // $for (name in Range(left?, right)) body
} NodeKind;

typedef enum AssemblyItemKind {
    ASSEMBLY_OPCODE,    // `name`, or else `integer`
    ASSEMBLY_NUMBER,    // `integer`
    ASSEMBLY_WORD,      // `name`; also result, glsl450 and debugPrintf
    ASSEMBLY_OR,        // |
    ASSEMBLY_STRING,    // `name`
    ASSEMBLY_ID,        // %name
    ASSEMBLY_VALUE,     // $left
    ASSEMBLY_IMMEDIATE, // !left
    ASSEMBLY_PLACE,     // &left
    ASSEMBLY_TYPE,      // $$left
    ASSEMBLY_BUILTIN,   // builtin(name : left)
} AssemblyItemKind;

struct Node {
    NodeKind kind : 8;
    Operator op : 8;
    AssemblyItemKind item : 6;
    // The suffix's, else the narrowest of i32, (hexadecimal) u32, i64 and u64 that fits, or f32.
    Scalar scalar : 6;
    bool has_suffix : 1, is_scoped : 1, parenthesized : 1;
    Loc loc; // the token to blame: an operator, a member's name, a statement's first
    const Name *name;
    Node *left, *right, *condition, *body;
    Modifier *modifiers;
    union {
        NodeVec items;
        DeclVec decls;
        Decl *decl;
        TokenRange range;
        uint64_t integer;
        double real;
    };
};

typedef enum DeclKind {
    DECL_MODULE,      // members, those of __include'd files too
    DECL_IMPORT,      // `imported`
    DECL_NAMESPACE,   // members; `namespace a.b` nests
    DECL_USING,       // using [namespace] type
    DECL_VARIABLE,    // type? (none for let and var), value?, bit_width?; fields too
    DECL_PARAMETER,   // type?, value?
    DECL_FUNCTION,    // parameters, type? (none is void), throws?, body. Named "operator+", "operator()", ...
    DECL_CONSTRUCTOR, // parameters, body. Named "__init"
    DECL_SUBSCRIPT,   // parameters, type, members: its accessors. Named "operator[]"
    DECL_PROPERTY,    // type, members: its accessors (a bodiless "get" if none is written)
    DECL_ACCESSOR,    // named "get", "set" or "ref"; parameters, body
    DECL_STRUCT,      // bases, members; also class. `struct S : I = T;` has `type`
    DECL_INTERFACE,   // bases, members
    DECL_EXTENSION,   // type, bases, members
    DECL_ENUM,        // bases, members
    DECL_ENUM_CASE,   // value?
    DECL_TYPEDEF,     // type; also typealias and `using X = T`
    DECL_ASSOCIATED_TYPE, // bases, constraints
    DECL_GENERIC_TYPE,    // bases, value? (the default); `type_param` at module scope too
    DECL_GENERIC_VALUE,   // type?, value?
    DECL_BUFFER,          // cbuffer or tbuffer: members
    DECL_STATIC_ASSERT,   // value: the whole call
} DeclKind;

typedef enum DeclFlag {
    DECL_STATIC = 1 << 0,
    DECL_CONST = 1 << 1, // also let
    DECL_UNIFORM = 1 << 2,
    DECL_GROUPSHARED = 1 << 3,
    DECL_IN = 1 << 4,
    DECL_OUT = 1 << 5, // inout has both
    DECL_REF = 1 << 6, // __ref; __constref has DECL_CONST too
    DECL_EXTERN = 1 << 7,
    DECL_EXPORT = 1 << 8, // export, and __exported
    DECL_PUBLIC = 1 << 9,
    DECL_INTERNAL = 1 << 10,
    DECL_PRIVATE = 1 << 11,
    DECL_OVERRIDE = 1 << 12,
    DECL_TEMPLATE = 1 << 13,    // its generics came from template<...>; a parameter stands for a template
    DECL_SPECIALIZED = 1 << 14, // template<...> with `specialized` arguments after its name
    DECL_PACK = 1 << 15,        // each T
    DECL_SCOPED = 1 << 16,      // enum class
    DECL_TEXTURE_BUFFER = 1 << 17,
    DECL_FORWARD = 1 << 18, // struct S;
    DECL_PREFIX = 1 << 19,  // __prefix
    DECL_POSTFIX = 1 << 20,
    DECL_HAS_MODULE_NAME = 1 << 21,   // the module has a `module` declaration
    DECL_ROW_MAJOR_DEFAULT = 1 << 22, // declared under #pragma pack_matrix(row_major)
    DECL_COLUMN_MAJOR_DEFAULT = 1 << 23,
} DeclFlag;

typedef enum ConstraintKind {
    CONSTRAINT_CONFORMS,  // where left : right; `A, B` makes two
    CONSTRAINT_EQUAL,     // where left == right
    CONSTRAINT_CONVERTS,  // where left(right) implicit?
    CONSTRAINT_CONDITION, // where left, for any other expression: nonempty(T), N > 2
} ConstraintKind;

typedef struct Constraint {
    ConstraintKind kind;
    Loc loc;
    bool is_optional, is_implicit;
    Node *left, *right;
} Constraint;

// `struct {...} a;` declares the struct first, under a name that no source can spell.
struct Decl {
    DeclKind kind;
    uint32_t flags;
    Loc loc; // of its name
    const Name *name;
    Decl *parent; // NULL for a declaration in a body
    Modifier *modifiers;
    Node *type, *value, *bit_width, *throws;
    Node *qualifier; // the S of `void S::f() {...}`
    NodeVec bases, specialized;
    DeclVec generics, parameters, members;
    VEC(Constraint) constraints;
    TokenRange body;           // with its braces; empty if it has none
    TokenRange extent;         // of the whole declaration, for a member; `int a, b;` gives both the same
    Decl *imported;            // a DECL_MODULE, or NULL if it was not found
    uint32_t language_version; // of a module: 2018 (the legacy one), 2025 or 2026
    struct Symbol *symbol;     // the checker's
};

const char *decl_kind_text(const Decl *decl); // "a struct"

#endif
