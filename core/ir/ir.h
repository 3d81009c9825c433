// The structured SSA IR.
//
// A function owns one block. A block is a list of instructions that opens with its IR_PARAMETERs and
// ends with one terminator. `if`, `loop`, `switch` and `scope` are instructions that own blocks, and
// the IR_RESULTs that follow such a construct take the values that its exits carry. An exit may name
// any enclosing construct. Scoping is lexical: a value is visible in the rest of its block and the
// blocks nested there, and a loop's continuing block also sees the parameters of its body. Nothing
// leaves a continuing block but the `repeat` at its end.
//
// There are no use lists. ir_replace turns an instruction into an alias, which ir_operand follows.

#ifndef KILN_IR_H
#define KILN_IR_H

#include "core/ir/type.h"
#include "core/kiln.h"

typedef enum IrOp {
#define IR_OP(enumerator, name, traits) IR_##enumerator,
#include "core/ir/ops.def"
#undef IR_OP
    IR_OP_COUNT
} IrOp;

typedef enum IrTrait {
    IR_TRAIT_MODULE = 1 << 0,
    IR_TRAIT_CONSTRUCT = 1 << 1,
    IR_TRAIT_TERMINATOR = 1 << 2,
    IR_TRAIT_PURE = 1 << 3,
    IR_TRAIT_READS = 1 << 4,
    IR_TRAIT_WRITES = 1 << 5,
    IR_TRAIT_LANES = 1 << 6,
    IR_TRAIT_EACH = 1 << 7,
    IR_TRAIT_COMMUTES = 1 << 8,
} IrTrait;

extern const uint16_t ir_traits[IR_OP_COUNT];

static inline uint32_t ir_op_traits(IrOp op)
{
    return ir_traits[op];
}

const char *ir_op_name(IrOp op);
IrOp ir_op_from_name(const char *name); // IR_INVALID if there is none

typedef enum IrFlag {
    IR_FLAG_PRECISE = 1 << 0, // on a local too: whatever is stored there is precise
    IR_FLAG_RELAXED = 1 << 1, // min16float and the like
    IR_FLAG_PURE = 1 << 2,
    IR_FLAG_DEFAULT = 1 << 3,
    IR_FLAG_UNROLL = 1 << 4,       // a hint for the driver, on a loop; `bits` holds the most iterations, or 0
    IR_FLAG_FORCE_UNROLL = 1 << 5, // Kiln unrolls it
    IR_FLAG_DONT_UNROLL = 1 << 6,
    IR_FLAG_FLATTEN = 1 << 7,
    IR_FLAG_BRANCH = 1 << 8,
    IR_FLAG_NON_UNIFORM = 1 << 9,
    IR_FLAG_NO_DIFF = 1 << 10, // on a call or a local: no derivative flows through it
} IrFlag;

typedef enum IrBarrier {
    IR_BARRIER_GROUP_MEMORY = 1,
    IR_BARRIER_DEVICE_MEMORY = 2,
    IR_BARRIER_SYNCHRONIZE = 4,
} IrBarrier;

typedef enum IrSpace {
    IR_SPACE_FUNCTION,
    IR_SPACE_PRIVATE,
    IR_SPACE_WORKGROUP,
    IR_SPACE_PARAMETER, // a shader parameter as the source declares it; layout replaces it with those below
    IR_SPACE_HANDLE,
    IR_SPACE_UNIFORM,
    IR_SPACE_STORAGE,
    IR_SPACE_PUSH_CONSTANT,
    IR_SPACE_SHADER_RECORD,
    IR_SPACE_INPUT,
    IR_SPACE_OUTPUT,
    IR_SPACE_PHYSICAL,
    IR_SPACE_TEXEL,
    IR_SPACE_OTHER, // `storage_class` names it: ray payloads, hit attributes, task payloads
} IrSpace;

// A SPIR-V decoration or execution mode. Operands are IR_LITERALs, strings or constants.
typedef struct IrDecoration {
    uint32_t code, count;
    const IrRef *operands;
} IrDecoration;
typedef VEC(IrDecoration) IrDecorations;

typedef enum IrInterpolation {
    IR_INTERPOLATE_FLAT = 1,
    IR_INTERPOLATE_NO_PERSPECTIVE = 2,
    IR_INTERPOLATE_CENTROID = 4,
    IR_INTERPOLATE_SAMPLE = 8,
} IrInterpolation;

enum { IR_UNSET = -1 };

typedef struct IrGlobal {
    const Name *name;
    const Annotation *annotations;
    IrSpace space;
    uint32_t storage_class;
    IrRef initializer; // a constant, or a function without parameters that returns the value
    bool is_constant;  // never written after its initializer
    IrMatrixOrder order;

    // Set by layout. A buffer is a place that holds its content: a struct, or a run-time array.
    int32_t set, binding, location, builtin, specialization_id; // IR_UNSET where they do not apply
    uint32_t descriptor_rank; // how many of the outer arrays run over descriptors
    IrLayoutRule rule;
    IrAccess access;
    uint32_t format; // of a storage image
    uint32_t interpolation;
    bool keep;                 // stays in the module even if it is unused
    IrDecorations decorations; // the rest, such as Patch, Index, Invariant and Coherent
} IrGlobal;

typedef enum IrDirection { IR_IN, IR_OUT, IR_IN_OUT } IrDirection;

// All but IR_IN parameters are places, which alias nothing unless the source asks for a reference.
typedef struct IrParameter {
    const Name *name;
    const Annotation *annotations;
    Loc loc;
    IrDirection direction;
    IrMatrixOrder order;
    bool no_diff;
} IrParameter;

typedef enum IrInlining { IR_INLINE_DEFAULT, IR_INLINE_ALWAYS, IR_INLINE_NEVER } IrInlining;

typedef enum IrDerivative { IR_DERIVATIVE_FORWARD, IR_DERIVATIVE_BACKWARD, IR_DERIVATIVE_COUNT } IrDerivative;

// To ask for a derivative, make a function whose body holds only its parameters, and set `derivative_of`.
// A parameter or result is differentiable if its type has a differential and it is not `no_diff`. With
// Pair for a struct {primal, differential}, the signature follows from the primal function's:
//
//                   in T          out T              inout T       result T
//   forward         in Pair       out Pair           inout Pair    result Pair
//     otherwise     in T          out T              inout T       result T
//   backward        inout Pair    in differential    inout Pair    a last parameter, in differential
//     otherwise     in T          dropped            in T          dropped
//
// Custom derivatives have the same signatures.
typedef struct IrFunction {
    const Name *name;
    const Annotation *annotations; // its attributes, and its result's semantic
    const IrType *result;
    IrParameter *parameters; // one for each of the body's
    uint32_t parameter_count;
    IrRef body;
    IrInlining inlining;
    bool exported;

    IrRef derivative_of; // may itself be a request for a derivative
    IrDerivative derivative;
    IrRef custom_derivatives[IR_DERIVATIVE_COUNT];
    IrRef primal_substitute; // stands in for this function inside derivatives
    bool no_diff;            // its body is not differentiated: where it has no rule, its derivative is zero
    bool no_diff_result;
} IrFunction;

// Lowering names the user's function. Layout replaces it with one that has no parameters.
typedef struct IrEntryPoint {
    const Name *name;
    KilnStage stage;
    IrRef function;
    IrRef patch_function;    // a hull shader's
    VEC(IrRef) interface;    // its inputs and outputs, used or not
    IrRef workgroup_size[3]; // constants
    IrDecorations modes;
    bool is_nv_mesh; // a mesh or amplification shader for SPV_NV_mesh_shader
} IrEntryPoint;

// Inline SPIR-V, as a flat list of items in which each instruction opens with an OPCODE.
typedef enum IrAssemblyItemKind {
    IR_ASSEMBLY_OPCODE,  // `name` ("OpIAdd"), or else `number`
    IR_ASSEMBLY_NUMBER,  // `number`
    IR_ASSEMBLY_WORD,    // `name`: an enumerant or an extended instruction, as the grammar reads it here
    IR_ASSEMBLY_OR,      // joins its neighbours into one mask
    IR_ASSEMBLY_STRING,  // `name`
    IR_ASSEMBLY_ID,      // %`name`, local to this block
    IR_ASSEMBLY_RESULT,  // the block's own value
    IR_ASSEMBLY_OPERAND, // the instruction's operand `number`: a value, place, IR_LITERAL or IR_TYPE_OPERAND
    IR_ASSEMBLY_SET,     // the extended instruction set `name`
} IrAssemblyItemKind;

typedef struct IrAssemblyItem {
    IrAssemblyItemKind kind;
    uint32_t number;
    const Name *name;
    Loc loc;
} IrAssemblyItem;

typedef struct IrAssembly {
    const IrAssemblyItem *items; // operands are in SPIR-V's order: result type, result, the rest
    uint32_t count;
} IrAssembly;

typedef struct IrInst {
    uint16_t op, flags;
    Loc loc; // 0 in the prelude; inlining gives such instructions the place of the call
    const IrType *type;
    IrRef *operands;
    uint32_t count;
    IrRef parent; // an instruction's block, or a block's construct or function
    IrRef previous, next;
    union {
        uint64_t bits;
        const Name *name; // also the user's name for a local or parameter
        IrGlobal *global;
        IrFunction *function;
        const IrAssembly *assembly;
        struct {
            IrRef first, last; // of a block
        };
    };
} IrInst;

enum { IR_PAGE_BITS = 6, IR_FEW_OPERANDS = 4 };

// One cache line.
typedef struct IrSlot {
    IrInst inst;
    IrRef few_operands[IR_FEW_OPERANDS];
} IrSlot;

typedef VEC(IrRef) IrRefs;

struct IrModule {
    Compile *compile;
    Arena *arena;
    VEC(IrSlot *) pages; // so an IrInst never moves
    uint32_t inst_count, type_count;
    IrRefs globals; // shader parameters, used or not, are in the order of declaration
    IrRefs functions;
    VEC(IrEntryPoint *) entry_points;
    uint64_t ops_seen[(IR_OP_COUNT + 63) / 64]; // lets the pipeline skip a pass that has nothing to do
    uint16_t flags_seen;
    bool has_derivatives;    // whoever sets a `derivative_of` sets this too
    bool has_locals;         // whether the latest promotion left any, or some are newer
    bool keeps_fields;       // folding leaves reads of floats in structs, where a derivative may have to stop
    bool keeps_names;        // whether ir_name_value records anything
    struct IrTables *tables; // interned types and constants
    struct ProgramLayout *layout; // what core/layout keeps between its passes
};

IrModule *ir_module_new(Compile *compile);
bool ir_module_has(const IrModule *module, IrOp op); // whether one was ever made

static inline IrInst *ir_inst(const IrModule *module, IrRef ref)
{
    return &module->pages.items[ref >> IR_PAGE_BITS][ref & ((1U << IR_PAGE_BITS) - 1)].inst;
}

// Code mostly lies in memory in the order that it runs, but with gaps that hide this from the processor. In a
// module too large for its cache, a walk that does not fetch ahead waits on nearly every instruction.
static inline void ir_fetch_ahead(const IrInst *inst, int direction)
{
    enum { DISTANCE = 96 };
    for (int i = 0; i < 3; i++)
        __builtin_prefetch((const void *)((uintptr_t)inst + direction * (DISTANCE + i) * sizeof(IrSlot)));
}

static inline IrRef ir_next(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    ir_fetch_ahead(inst, 1);
    return inst->next;
}

static inline IrOp ir_op(const IrModule *module, IrRef ref)
{
    return (IrOp)ir_inst(module, ref)->op;
}

static inline const IrType *ir_type_of(const IrModule *module, IrRef ref)
{
    return ir_inst(module, ref)->type;
}

IrRef ir_resolve(const IrModule *module, IrRef ref); // follows aliases

// IR_NONE past the last.
static inline IrRef ir_operand(const IrModule *module, IrRef ref, uint32_t index)
{
    IrInst *inst = ir_inst(module, ref);
    if (index >= inst->count)
        return IR_NONE;
    if (ir_op(module, inst->operands[index]) == IR_ALIAS)
        inst->operands[index] = ir_resolve(module, inst->operands[index]);
    return inst->operands[index];
}

const IrRef *ir_operands(const IrModule *module, IrRef ref); // all of them, with aliases followed
void ir_set_operand(IrModule *module, IrRef ref, uint32_t index, IrRef value);
void ir_add_operand(IrModule *module, IrRef ref, IrRef value);
void ir_replace(IrModule *module, IrRef old, IrRef value);      // removes `old`; its users get `value`
void ir_remove(IrModule *module, IrRef ref);                    // it stays readable, with no parent
void ir_add_flags(IrModule *module, IrRef ref, uint32_t flags); // leaves constants alone, as they are shared
IrRef ir_owner(const IrModule *module, IrRef ref); // the construct or function whose block holds it

// The user's name for a value: that of its local or parameter, or of the variable that it was stored in.
const Name *ir_value_name(const IrModule *module, IrRef ref);
void ir_name_value(IrModule *module, IrRef ref, const Name *name); // the first name stays

IrRef ir_place_root(const IrModule *module, IrRef place); // what a chain of accesses starts from

#define IR_EACH(each, module, block)                                                                         \
    for (IrRef each = ir_inst(module, block)->first; each; each = ir_next(module, each))

// The body may remove or replace `each`. What it inserts after `each` is not visited.
#define IR_EACH_SAFE(each, module, block)                                                                    \
    for (IrRef each = ir_inst(module, block)->first, each##_next;                                            \
         each && (each##_next = ir_next(module, each), true); each = each##_next)

bool ir_inst_equal(const IrInst *left, const IrInst *right); // in op, type, bits and operands

// Calls `visit` on each instruction under a block in program order, as IR_EACH_SAFE does.
void ir_walk(IrModule *module, IrRef block, void (*visit)(void *context, IrRef ref), void *context);

// From IrRefs to numbers, 0 where nothing was set. Start one as `IrTable table = {.module = module}`.
typedef struct IrTable {
    IrModule *module;
    uint32_t **pages;
    uint32_t page_count;
} IrTable;

enum { IR_TABLE_PAGE_BITS = 8, IR_TABLE_PAGE_SIZE = 1 << IR_TABLE_PAGE_BITS };

void ir_table_add_page(IrTable *table, uint32_t page);
void ir_table_release(IrTable *table); // empties it, and lets other tables reuse its memory

static inline uint32_t ir_table_get(const IrTable *table, IrRef ref)
{
    uint32_t page = ref >> IR_TABLE_PAGE_BITS;
    return page < table->page_count && table->pages[page] ? table->pages[page][ref % IR_TABLE_PAGE_SIZE] : 0;
}

static inline void ir_table_set(IrTable *table, IrRef ref, uint32_t value)
{
    uint32_t page = ref >> IR_TABLE_PAGE_BITS;
    if (page >= table->page_count || !table->pages[page])
        ir_table_add_page(table, page);
    table->pages[page][ref % IR_TABLE_PAGE_SIZE] = value;
}

// From IrRefs to copies of records. Start one as `IrRecords records = {.indices.module = module}`.
typedef struct IrRecords {
    IrTable indices;
    VEC(void *) copies;
} IrRecords;

void ir_records_put(IrRecords *records, IrRef ref, const void *record, size_t size);

static inline void *ir_records_get(const IrRecords *records, IrRef ref) // or NULL
{
    uint32_t index = ir_table_get(&records->indices, ref);
    return index ? records->copies.items[index - 1] : NULL;
}

typedef struct IrSetSlot IrSetSlot;

// Instructions of which no two are equal. A zeroed one is empty.
typedef struct IrSet {
    IrSetSlot *slots;
    uint32_t count, capacity;
} IrSet;

IrRef ir_set_find(const IrModule *module, const IrSet *set, const IrInst *pattern); // or IR_NONE
// Where the set keeps the pattern's equal. If that is IR_NONE, the caller must put one there.
IrRef *ir_set_place(IrModule *module, IrSet *set, const IrInst *pattern);
void ir_set_release(IrModule *module, IrSet *set);

// Constants are interned.
IrRef ir_intern(IrModule *module, const IrInst *pattern); // by its op, type, bits and operands
IrRef ir_constant(IrModule *module, const IrType *scalar, uint64_t bits);
IrRef ir_number(IrModule *module, const IrType *numeric, double value); // converted, in every component
IrRef ir_bool(IrModule *module, bool value);
IrRef ir_int(IrModule *module, int32_t value);
IrRef ir_uint(IrModule *module, uint32_t value);
IrRef ir_zero(IrModule *module, const IrType *type);
IrRef ir_undefined(IrModule *module, const IrType *type);
IrRef ir_string(IrModule *module, const Name *text);
IrRef ir_literal(IrModule *module, uint32_t word);
IrRef ir_type_operand(IrModule *module, const IrType *type);
bool ir_is_constant(const IrModule *module, IrRef ref); // known now, so not a specialization constant
bool ir_as_integer(const IrModule *module, IrRef ref, int64_t *value); // of a constant integer or bool
bool ir_as_real(const IrModule *module, IrRef ref, double *value);     // of any constant scalar
bool ir_is_number(const IrModule *module, IrRef ref, double value); // a constant, with it in every component

// A constant for `value`, if it is computed from constants and specialization constants by operations
// that SPIR-V allows outside a function. Otherwise IR_NONE.
IrRef ir_as_module_constant(IrModule *module, IrRef value);

IrRef ir_global(IrModule *module, const Name *name, const IrType *content, IrSpace space, Loc loc);
IrRef ir_specialization(IrModule *module, const Name *name, IrRef default_value,
                        Loc loc); // listed among the globals
IrRef ir_function(IrModule *module, const Name *name, const IrType *result, Loc loc); // with an empty body
IrRef ir_function_add_parameter(IrModule *module, IrRef function, const IrType *type, IrParameter parameter);

#endif
