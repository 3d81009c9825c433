// A small model of an LLVM module. Types are interned; constants, globals, arguments, blocks and
// instructions are all values. A pointer type may know its pointee, so one model serves typed
// pointers, opaque ones, and SPIR-V's.

#ifndef KILN_KERNEL_LLVM_MODULE_H
#define KILN_KERNEL_LLVM_MODULE_H

#include "core/base/compile.h"
#include "core/kernel/codes.h"

typedef struct LlType LlType;
typedef struct LlValue LlValue;
typedef struct LlBlock LlBlock;
typedef struct LlGlobal LlGlobal;
typedef struct LlMeta LlMeta;

typedef enum LlTypeKind {
    LL_TYPE_VOID,
    LL_TYPE_INTEGER,
    LL_TYPE_FLOAT,
    LL_TYPE_BFLOAT,
    LL_TYPE_POINTER,
    LL_TYPE_VECTOR,
    LL_TYPE_ARRAY,
    LL_TYPE_STRUCT,
    LL_TYPE_FUNCTION,
    LL_TYPE_TARGET, // target("name", types..., numbers...)
    LL_TYPE_LABEL,
    LL_TYPE_METADATA,
    LL_TYPE_TOKEN,
} LlTypeKind;

enum { LL_PRIVATE, LL_GLOBAL_SPACE, LL_CONSTANT_SPACE, LL_LOCAL, LL_GENERIC, LL_INPUT = 7 };
enum { LL_MAX_INTEGER_BITS = 128, LL_MAX_VECTOR_LENGTH = 1 << 16 };

struct LlType {
    LlTypeKind kind;
    uint32_t index; // in LlModule.types
    uint32_t bits;  // of a number
    uint32_t space; // of a pointer
    uint32_t member_count, number_count;
    uint32_t depth; // bounded, so that any walk over types may recurse
    bool packed, variadic;
    bool opaque;      // a named struct without a body
    uint64_t count;   // of a vector or an array
    LlType *element;  // also a function's result, and a pointer's pointee or NULL
    LlType **members; // also a function's parameters, and a target type's
    uint32_t *numbers;
    const char *name;

    // Filled on first use.
    LlType *erased;
    LlValue *null, *undefined;
    uint64_t size;
    uint32_t alignment;
};

typedef enum LlOp {
#define OP(name, text, class, code, spirv) LL_##name,
#include "core/kernel/llvm/ops.def"
#undef OP
    LL_SPIRV, // a SPIR-V instruction that LLVM lacks: what a builtin call means
    LL_NUMBER,
    LL_NULL,
    LL_UNDEFINED,
    LL_AGGREGATE,
    LL_VARIABLE,
    LL_FUNCTION,
    LL_ARGUMENT,
    LL_BLOCK,
    LL_METADATA,
    LL_FORWARD, // used, and not yet defined
} LlOp;

typedef enum LlClass {
    LL_CLASS_INTEGER,
    LL_CLASS_REAL,
    LL_CLASS_CAST,
    LL_CLASS_EXIT,
    LL_CLASS_OTHER
} LlClass;

typedef struct LlOpInfo {
    char text[15];
    uint8_t class, code;
} LlOpInfo;

extern const LlOpInfo ll_ops[LL_SPIRV];

// These enumerations are numbered as in bitcode.
// clang-format off
typedef enum LlPredicate {
    LL_FALSE, LL_OEQ, LL_OGT, LL_OGE, LL_OLT, LL_OLE, LL_ONE, LL_ORD,
    LL_UNO, LL_FUEQ, LL_FUGT, LL_FUGE, LL_FULT, LL_FULE, LL_FUNE, LL_TRUE,
    LL_EQ = 32, LL_NE, LL_UGT, LL_UGE, LL_ULT, LL_ULE, LL_SGT, LL_SGE, LL_SLT, LL_SLE,
} LlPredicate;

typedef enum LlUpdate {
    LL_RMW_XCHG, LL_RMW_ADD, LL_RMW_SUB, LL_RMW_AND, LL_RMW_NAND, LL_RMW_OR, LL_RMW_XOR, LL_RMW_MAX,
    LL_RMW_MIN, LL_RMW_UMAX, LL_RMW_UMIN, LL_RMW_FADD, LL_RMW_FSUB, LL_RMW_FMAX, LL_RMW_FMIN,
    LL_RMW_UINC_WRAP, LL_RMW_UDEC_WRAP, LL_RMW_USUB_COND, LL_RMW_USUB_SAT, LL_RMW_FMAXIMUM,
    LL_RMW_FMINIMUM, LL_RMW_COUNT,
} LlUpdate;

typedef enum LlOrdering {
    LL_NOT_ATOMIC, LL_UNORDERED, LL_MONOTONIC, LL_ACQUIRE, LL_RELEASE, LL_ACQ_REL, LL_SEQ_CST,
} LlOrdering;
// clang-format on

typedef char LlWord[12];
extern const LlWord ll_predicate_names[LL_SLE + 1], ll_update_names[LL_RMW_COUNT];

enum {
    LL_NO_NANS = 1 << 1, // the fast-math flags are bitcode's
    LL_NO_INFINITIES = 1 << 2,
    LL_NO_SIGNED_ZEROS = 1 << 3,
    LL_RECIPROCAL = 1 << 4,
    LL_CONTRACT = 1 << 5,
    LL_APPROXIMATE = 1 << 6,
    LL_REASSOCIATE = 1 << 7,
    LL_FAST_MATH = 0xfe,
    LL_NO_UNSIGNED_WRAP = 1 << 8,
    LL_NO_SIGNED_WRAP = 1 << 9,
    LL_IN_BOUNDS = 1 << 10,
    LL_VOLATILE = 1 << 11,
    LL_EXPRESSION = 1 << 12, // a constant expression, which is in no block
    LL_SATURATED = 1 << 13,
    LL_CHECKED = 1 << 14, // by the verifier
    LL_USED = 1 << 15,    // a mark, for the pass that removes what is not
};

// The attributes of functions, results and arguments that SPIR-V can hold.
//  name           text            bitcode
#define LL_ATTRIBUTES(X)                                                                                     \
    X(ZERO_EXTEND, "zeroext", 34)                                                                            \
    X(SIGN_EXTEND, "signext", 24)                                                                            \
    X(BY_VALUE, "byval", 3)                                                                                  \
    X(STRUCT_RETURN, "sret", 29)                                                                             \
    X(NO_ALIAS, "noalias", 9)                                                                                \
    X(NO_CAPTURE, "nocapture", 11)                                                                           \
    X(READ_ONLY, "readonly", 21)                                                                             \
    X(READ_NONE, "readnone", 20)                                                                             \
    X(ALWAYS_INLINE, "alwaysinline", 2)                                                                      \
    X(NO_INLINE, "noinline", 14)                                                                             \
    X(NO_OPTIMIZE, "optnone", 37)                                                                            \
    X(NO_UNWIND, "nounwind", 18)                                                                             \
    X(CONVERGENT, "convergent", 43)

typedef enum LlAttribute {
#define X(name, text, code) LL_ATTRIBUTE_##name,
    LL_ATTRIBUTES(X)
#undef X
        LL_ATTRIBUTE_COUNT
} LlAttribute;

#define LL_HAS(name) (1U << LL_ATTRIBUTE_##name)

typedef struct LlAttributeInfo {
    char text[15];
    uint8_t code;
} LlAttributeInfo;

extern const LlAttributeInfo ll_attributes[LL_ATTRIBUTE_COUNT];

typedef struct LlAttachment {
    const char *name;
    LlMeta *node;
    struct LlAttachment *next;
} LlAttachment;

// Operands are in the order of LLVM's text, with these exceptions: a call's callee is its last, a
// phi has (value, block) pairs, a switch has its value, its default and then (case, block) pairs,
// and the indices of extractvalue and insertvalue are constants.
struct LlValue {
    uint8_t op;
    uint8_t detail; // an LlPredicate, an LlUpdate, or for LL_SPIRV 1 + a rounding mode
    uint8_t ordering, failure_ordering;
    uint8_t scope;     // of an atomic, as a SPIR-V scope
    uint8_t alignment; // 1 + its logarithm, or 0
    union {
        uint16_t spirv; // LL_SPIRV's opcode
        uint16_t depth; // a verified constant's, which is bounded like a type's
    };
    uint32_t flags; // an argument's are its attributes
    uint32_t operand_count;
    uint32_t id;       // scratch, for the pass or the writer at work
    uint32_t position; // a byte of the input
    LlType *type;
    union {
        LlValue **operands;
        uint64_t high_bits;
    };
    union {
        uint64_t bits;   // a number's, zero-extended; an extended instruction's number
        LlType *element; // what alloca and getelementptr count in, a call's type, byval's type
        LlMeta *meta;
    };
    const char *name;
    LlValue *replacement; // see ll_rewrite
    LlValue *previous, *next;
    LlAttachment *attachments;
};

struct LlBlock {
    LlValue value;
    LlValue *first, *last;
};

typedef enum LlLinkage {
    LL_EXTERNAL = 0,
    LL_APPENDING = 2,
    LL_INTERNAL = 3,
    LL_AVAILABLE_EXTERNALLY = 12,
    LL_WEAK = 16,
    LL_LINK_ONCE = 19,
} LlLinkage;

enum { LL_C_CALL = 0, LL_SPIR_FUNC = 75, LL_SPIR_KERNEL = 76 };

typedef VEC(LlValue *) LlValueVec;
typedef VEC(LlType *) LlTypeVec;
typedef VEC(LlBlock *) LlBlockVec;
typedef VEC(LlGlobal *) LlGlobalVec;
typedef VEC(LlMeta *) LlMetaVec;

// A variable or a function. Its value is its address.
struct LlGlobal {
    LlValue value;
    LlType *content;
    LlLinkage linkage;
    bool constant;
    LlValue *initializer;
    uint32_t convention, attributes, result_attributes;
    LlValue *arguments; // a declaration has them too
    LlBlockVec blocks;
    const struct Symbol *symbol; // what a declaration's name says, once that was worked out
};

typedef enum LlMetaKind {
    LL_META_NODE,
    LL_META_STRING,
    LL_META_VALUE,
    LL_META_LOCATION,  // operand: its scope
    LL_META_SCOPE,     // operands: its file, and for writing its parent scope
    LL_META_ROUTINE,   // for writing; operands: its file, name, signature and unit
    LL_META_SIGNATURE, // for writing; operand: an empty node
    LL_META_UNIT,      // operand: its file
    LL_META_FILE,      // operands: its name and its directory
    LL_META_OTHER,     // debug information that is not kept
} LlMetaKind;

struct LlMeta {
    LlMetaKind kind;
    uint32_t id; // scratch
    uint32_t line, column;
    const char *string;
    LlValue *value;
    LlMetaVec operands; // any may be NULL
};

enum { LL_OLDEST_VERSION = 15, LL_LAST_TYPED_VERSION = 15, LL_FIRST_TARGET_TYPE_VERSION = 17 };

typedef struct LlModule {
    Compile *compile;
    Arena *arena;
    const char *path;
    SourcePosition text_start; // 0 for a binary input
    uint32_t position;         // where ll_fail points
    const char *triple, *data_layout;
    uint32_t pointer_bits;
    LlTypeVec types;
    LlGlobalVec variables, functions;
    LlAttachment *named_metadata;
    BytesMap type_table, symbols;
    Map numbers, simple_types;
} LlModule;

// ---- module.c ----

// Reports an error at `module->position`, and stops the compile.
KILN_PRINTF(3) _Noreturn void ll_fail(LlModule *module, uint16_t code, const char *format, ...);

LlValue *ll_new_value(LlModule *module, LlOp op, LlType *type, uint32_t operand_count);
LlBlock *ll_new_block(LlModule *module);
LlGlobal *ll_new_global(LlModule *module, const char *name); // registers a name that is not NULL
LlGlobal *ll_find_global(LlModule *module, const char *name);
const char *ll_unused_name(LlModule *module, const char *name);
void ll_define_variable(LlModule *module, LlGlobal *global, LlType *content, uint32_t space);
// An alias becomes a constant cast of what it names.
void ll_define_alias(LlModule *module, LlGlobal *global, LlValue *target);
void ll_define_function(LlModule *module, LlGlobal *global, LlType *type);

LlValue *ll_number(LlModule *module, LlType *type, uint64_t bits); // a vector gets it in every lane
LlValue *ll_wide_number(LlModule *module, LlType *type, uint64_t low, uint64_t high);
LlValue *ll_int32(LlModule *module, uint32_t number);
LlValue *ll_real(LlModule *module, LlType *type, double number);
LlValue *ll_null(LlModule *module, LlType *type);
LlValue *ll_undefined(LlModule *module, LlType *type);
LlValue *ll_splat_constant(LlModule *module, LlType *type, LlValue *lane);
LlValue *ll_constant_member(LlModule *module, LlValue *constant, uint64_t index); // or NULL
int64_t ll_signed(const LlValue *number);

LlMeta *ll_new_meta(LlModule *module, LlMetaKind kind);
void ll_add_meta_string(LlModule *module, LlMeta *node, const char *string);
void ll_add_meta_value(LlModule *module, LlMeta *node, LlValue *value);
void ll_attach(LlModule *module, LlAttachment **list, const char *name, LlMeta *node);
LlMeta *ll_attached(const LlAttachment *list, const char *name);
LlMeta *ll_meta_operand(const LlMeta *node, uint32_t index);    // NULL if either is missing
LlValue *ll_meta_value(const LlMeta *node, uint32_t index);     // likewise
const char *ll_meta_string(const LlMeta *node, uint32_t index); // likewise
uint32_t ll_meta_number(const LlMeta *node, uint32_t index);    // or 0
bool ll_keeps_attachment(const char *name);                     // on an instruction

// Every node that is attached to something, after its operands. A node's id is 1 + its place here.
LlMetaVec ll_list_metadata(LlModule *module);

uint8_t ll_encode_alignment(uint64_t bytes);
uint8_t ll_scope_from_name(const char *name); // of a syncscope

// ---- types.c ----

LlType *ll_intern_type(LlModule *module, const LlType *shape);
LlType *ll_simple_type(LlModule *module, LlTypeKind kind, uint32_t bits);
LlType *ll_void(LlModule *module);
LlType *ll_integer(LlModule *module, uint32_t bits);
LlType *ll_float(LlModule *module, uint32_t bits);
LlType *ll_pointer(LlModule *module, LlType *pointee, uint32_t space);
LlType *ll_vector(LlModule *module, LlType *element, uint64_t count);
LlType *ll_array(LlModule *module, LlType *element, uint64_t count);
LlType *ll_struct(LlModule *module, LlType **members, uint32_t count);
LlType *ll_function_type(LlModule *module, LlType *result, LlType **parameters, uint32_t count);
LlType *ll_new_struct(LlModule *module, const char *name); // distinct, and opaque until it is filled
LlType *ll_with_scalar(LlModule *module, const LlType *shape, LlType *scalar);
LlType *ll_erase(LlModule *module, LlType *type);          // without pointees
bool ll_same_type(LlModule *module, LlType *a, LlType *b); // pointees aside
uint64_t ll_member_count(const LlType *type);
LlType *ll_member_type(const LlType *type, uint64_t index); // NULL if it has none
uint64_t ll_size_of(LlModule *module, LlType *type);
uint32_t ll_alignment_of(LlModule *module, LlType *type);
uint64_t ll_offset_of(LlModule *module, LlType *type, uint32_t member);

// ---- verify.c ----

// The type that an instruction's operands imply, or its own where they imply none.
LlType *ll_result_type(LlModule *module, const LlValue *value);
// Checks what later stages rely on: that all is defined, and that types and operands agree.
void ll_verify(LlModule *module);

static inline LlType *ll_scalar(LlType *type)
{
    return type->kind == LL_TYPE_VECTOR ? type->element : type;
}

static inline uint32_t ll_lanes(const LlType *type)
{
    return type->kind == LL_TYPE_VECTOR ? (uint32_t)type->count : 1;
}

static inline bool ll_is_integer(LlType *type)
{
    return ll_scalar(type)->kind == LL_TYPE_INTEGER;
}

static inline bool ll_is_bool(LlType *type)
{
    return ll_is_integer(type) && ll_scalar(type)->bits == 1;
}

static inline bool ll_is_real(LlType *type)
{
    return ll_scalar(type)->kind == LL_TYPE_FLOAT || ll_scalar(type)->kind == LL_TYPE_BFLOAT;
}

static inline bool ll_is_pointer(const LlType *type)
{
    return type->kind == LL_TYPE_POINTER;
}

static inline bool ll_is_data(const LlType *type)
{
    return type->kind != LL_TYPE_VOID && type->kind != LL_TYPE_FUNCTION && type->kind < LL_TYPE_LABEL;
}

static inline LlClass ll_class(const LlValue *value)
{
    return value->op < LL_SPIRV ? (LlClass)ll_ops[value->op].class : LL_CLASS_OTHER;
}

static inline bool ll_is_constant(const LlValue *value)
{
    return value->op <= LL_SPIRV ? (value->flags & LL_EXPRESSION) != 0 : value->op <= LL_FUNCTION;
}

static inline uint64_t ll_mask(uint32_t bits)
{
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

static inline LlGlobal *ll_as_global(LlValue *value)
{
    return (LlGlobal *)value;
}

static inline LlBlock *ll_as_block(LlValue *value)
{
    return (LlBlock *)value;
}

// The function that a call names, or NULL.
static inline LlGlobal *ll_callee(const LlValue *call)
{
    LlValue *callee = call->operands[call->operand_count - 1];
    return callee->op == LL_FUNCTION ? ll_as_global(callee) : NULL;
}

#endif
