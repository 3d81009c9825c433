// What the files of lowering share. Every `Type` and `Ref` that passes between them is concrete; those in
// the checked tree become so through lower_concrete and lower_ref.

#ifndef KILN_LOWER_CONTEXT_H
#define KILN_LOWER_CONTEXT_H

#include "core/base/dialect.h"
#include "core/ir/builder.h"
#include "core/layout/memory.h"
#include "core/lower/codes.h"
#include "core/lower/lower.h"
#include "core/options/options.h"

// A value with the most exact type known, which may say more than the expression's: the size of an unsized
// array, or the dynamic type of an existential.
typedef struct Value {
    IrRef ref;
    const Type *type;
} Value;

typedef enum PlaceKind {
    PLACE_VALUE,     // `ref` is the value itself, and cannot be written
    PLACE_MEMORY,    // `ref` is an IR place
    PLACE_MEMBER,    // member `ref` (an index) of a `parent` that is not in memory
    PLACE_SWIZZLE,   // `components` of `parent`; of a matrix they are row * 4 + column
    PLACE_BITS,      // `bit_width` bits of the integer `parent`, from `bit_offset`
    PLACE_CONVERTED, // `parent`, seen as another type
    PLACE_ACCESSOR,  // `accessor`
} PlaceKind;

// An expression whose operands are evaluated, but which is not yet read or written.
typedef struct Place {
    PlaceKind kind;
    IrRef ref;
    const Type *type; // as exact as a Value's
    const struct Place *parent;
    union {
        struct {
            uint8_t components[4];
            uint32_t component_count;
        };
        struct {
            uint32_t bit_offset, bit_width;
        };
        const struct Call *accessor;
    };
} Place;

typedef struct Call {
    Ref callee;
    Place *arguments; // one for each parameter
    uint32_t count;
    Value receiver;            // the existential through which a static requirement was named, if any
    const Type *receiver_type; // as it is declared
} Call;

// One function with its generic arguments, and the exact types of its parameters.
typedef struct Instance {
    Ref ref;
    const TypeList *parameter_types; // NULL if they are the signature's
    IrRef function;
    const struct Instance *caller; // the first
    Loc call;
    uint32_t depth; // of generic instances in the chain of callers
} Instance;

typedef struct Target Target;

// The body being lowered: an instance's, an initializer, or a prelude function's in the middle of its caller.
typedef struct Frame {
    const TypeList *arguments;
    const Signature *signature;
    uint32_t depth;
    bool in_prelude; // so instructions keep their caller's place in the source
    bool is_inline, has_returned;
    Place result;             // of an inline body
    IrRef failed, error;      // the places through which a function throws
    Target *targets;          // the enclosing statements that can be left, innermost first
    VEC(const Stmt *) defers; // pending
} Frame;

typedef struct Existential Existential;
typedef struct Dispatcher Dispatcher;

typedef struct Lowering {
    Compile *compile;
    Arena *arena;
    Checker *checker;
    IrModule *module;
    IrBuilder builder;
    Frame *frame;
    const Instance *instance; // whose body is being lowered
    MemoryLayouts layouts;

    Map types;          // Type -> IrType
    Map slots;          // Type -> its FieldSlots, for a struct with bit-fields
    Map variables;      // Variable and Frame.depth -> Place
    Map spills;         // an array's value -> a place that holds it
    Map strings;        // a hash -> the latest text that had it
    Map own_parameters; // the IR parameters that are places which nothing else names
    BytesMap globals, instance_of;
    TypeVec structs; // each after those that it holds
    VEC(Instance *) instances, pending;

    Map existential_of;  // by IrType
    Map exposed, sealed; // sets of IrTypes
    BytesMap dispatcher_of;
    VEC(Existential *) existentials;
    VEC(Dispatcher *) dispatchers;

    uint32_t ruled_instances, ruled_structs; // how many have their derivative rules
} Lowering;

// Where lowering was, while it makes a function on the side.
typedef struct Detour {
    IrBuilder builder;
    Frame *frame;
    Frame own;
} Detour;

// program.c
KILN_PRINTF(4) _Noreturn void lower_fail(Lowering *l, Loc loc, uint16_t code, const char *format, ...);
void lower_stop_on_error(Lowering *l); // call after the checker has been asked for something new
void lower_begin_detour(Lowering *l, Detour *detour, IrRef block, const TypeList *arguments);
void lower_end_detour(Lowering *l, const Detour *detour);
IrRef lower_helper_function(Lowering *l, const char *name, const IrType *result); // always inlined
const Annotation *lower_annotations(Lowering *l, const Annotation *list, const TypeList *arguments);
MapValue *lower_memo(Lowering *l, BytesMap *map, Ref ref, const void *extra, uint32_t number);

static inline const Type *lower_concrete(Lowering *l, const Type *type)
{
    return type->symbolic ? type_substitute(l->checker, type, l->frame->arguments) : type;
}

static inline Ref lower_ref(Lowering *l, Ref ref)
{
    return ref.arguments && ref.arguments->symbolic ? ref_substitute(l->checker, ref, l->frame->arguments)
                                                    : ref;
}

// type.c
#define NO_SLOT UINT32_MAX

typedef struct FieldSlot {
    uint32_t index; // of the IR field; NO_SLOT for a bit-field of no width
    uint32_t bit_offset;
    const Type *storage; // its type, which a bit-field shares with its neighbours
} FieldSlot;

// Any numeric type as a grid. A vector is one row.
typedef struct Shape {
    uint32_t rows, columns;
    const Type *element;
} Shape;

const IrType *lower_type(Lowering *l, const Type *type);
FieldSlot lower_field_slot(Lowering *l, const Type *aggregate, uint32_t field);
IrMatrixOrder lower_matrix_order(const Annotation *annotations, const Decl *decl);
IrMatrixOrder lower_stated_order(const Type *type); // as in StructuredBuffer<row_major float4x4>
IrRef lower_type_value(Lowering *l, const Type *value, const Type *type);
uint32_t lower_count(Lowering *l, const Type *value); // one that must be known now
Shape lower_shape(Lowering *l, const Type *numeric);
bool lower_is_numeric(const Type *type);
bool lower_is_aggregate(const Type *type);  // has check_fields
bool lower_needs_place(const IrType *type); // it cannot be copied

// handle.c
const IrType *lower_handle_type(Lowering *l, const Type *type, const Annotation *handle);
const Annotation *lower_handle_annotation(Lowering *l, const Type *type); // NULL unless it is a handle

IrLayoutRule lower_layout_rule(Lowering *l, const Type *marker); // of a struct such as Std140DataLayout

// global.c
Place lower_global(Lowering *l, Ref variable);
void lower_declare_global(Lowering *l, Ref variable);
IrRef lower_module_constant(Lowering *l, const Expr *expr, const TypeList *arguments); // or IR_NONE
void lower_order_globals(Lowering *l, const RefVec *parameters);

// function.c
Instance *lower_instance(Lowering *l, Ref function, const TypeList *parameter_types);
void lower_instance_body(Lowering *l, const Instance *instance);
void lower_add_error_parameters(Lowering *l, IrRef function, const Signature *signature, Frame *frame);
bool lower_has_own_derivative(const Decl *function);
const Body *lower_inline_body(Lowering *l, Ref function,
                              const Signature *signature); // NULL if it must be called
Place lower_inline(Lowering *l, Ref function, const Signature *signature, const Body *body,
                   const Place *arguments);
bool lower_passes_place(Lowering *l, const Parameter *parameter, const Type *type);
void lower_declare(Lowering *l, const Variable *variable, Value initial); // `initial.ref` may be IR_NONE
void lower_bind(Lowering *l, const Variable *variable, Place place);
const Place *lower_binding(Lowering *l, const Variable *variable);

// statement.c
void lower_statement(Lowering *l, const Stmt *stmt);
void lower_return(Lowering *l, Place result);
void lower_return_nothing(Lowering *l); // zero, if a value is expected
void lower_throw(Lowering *l, Value error);
bool lower_is_unreachable(const Lowering *l);

// expression.c
Place lower_place(Lowering *l, const Expr *expr);
Value lower_exact(Lowering *l, const Expr *expr);
IrRef lower_value(Lowering *l, const Expr *expr); // of the expression's own type
void lower_discarded(Lowering *l, const Expr *expr);

// place.c
static inline Place place_of_value(IrRef value, const Type *type)
{
    return (Place){.kind = PLACE_VALUE, .ref = value, .type = type};
}

static inline Place place_in_memory(IrRef place, const Type *type)
{
    return (Place){.kind = PLACE_MEMORY, .ref = place, .type = type};
}

Place place_field(Lowering *l, Place aggregate, uint32_t field);
Place place_index(Lowering *l, Place composite, IrRef index);
Place place_swizzle(Lowering *l, Place numeric, const uint8_t *components, uint32_t count, const Type *type);
Place place_convert(Lowering *l, Place place, const Type *type);
Place place_of_accessor(Lowering *l, Call call, const Type *type);
Value place_read(Lowering *l, const Place *place);
void place_write(Lowering *l, const Place *place, Value value);
IrRef place_address(Lowering *l, const Place *place);     // IR_NONE if it has none
IrRef place_for_reading(Lowering *l, const Place *place); // its address, or that of a copy

// call.c
Call lower_call_operands(Lowering *l, const Expr *expr, Ref callee, const Signature *signature);
Place lower_call(Lowering *l, const Call *call);
Place lower_direct_call(Lowering *l, const Call *call); // does not dispatch
bool lower_is_shared(Lowering *l, const Place *place);  // writable memory that other invocations may see
Place lower_call_dispatcher(Lowering *l, IrRef function, const Signature *signature, const Call *call);
Place lower_call_expression(Lowering *l, const Expr *expr);

// convert.c
IrRef lower_convert(Lowering *l, Value value, const Type *type);
IrRef lower_flatten(Lowering *l, const Value *operands, uint32_t count, const Type *type);
IrRef lower_aggregate(Lowering *l, const IrRef *members, uint32_t count, const Type *type);
IrRef lower_component(Lowering *l, IrRef numeric, Shape shape, uint32_t row, uint32_t column);
IrRef lower_from_components(Lowering *l, const IrRef *scalars, const IrType *numeric);
IrRef lower_splat(Lowering *l, IrRef scalar, const IrType *numeric);

// arithmetic.c
IrRef lower_by_row(Lowering *l, IrOp op, const IrType *type, const IrRef *operands, uint32_t count);
IrRef lower_binary(Lowering *l, Operator op, IrRef left, IrRef right, const IrType *type);
IrRef lower_mul(Lowering *l, Value left, Value right, const Type *type);
IrRef lower_instruction(Lowering *l, IrOp op, const IrType *type, const IrRef *operands, uint32_t count);
IrRef lower_intrinsic(Lowering *l, const Expr *expr);

// bytes.c
IrRef lower_bit_cast(Lowering *l, IrRef value, const IrType *type, IrMatrixOrder order);
const MemoryLayout *lower_natural_layout(Lowering *l, const IrType *type);
uint32_t lower_size_of(Lowering *l, const Expr *expr); // or the alignment
IrRef lower_extract_bits(Lowering *l, IrRef storage, uint32_t offset, uint32_t width, Scalar scalar);
IrRef lower_insert_bits(Lowering *l, IrRef storage, uint32_t offset, uint32_t width, IrRef value);

// assembly.c
Place lower_ir_expression(Lowering *l, const Expr *expr);
IrRef lower_assembly(Lowering *l, const Expr *expr);
IrRef lower_extended_instruction(Lowering *l, const Expr *call, Ref function, const Annotation *instruction);

// string.c
IrRef lower_string(Lowering *l, const Name *text);
IrRef lower_operand(Lowering *l, const Expr *expr); // its value, but of a string its text

// existential.c
const IrType *lower_existential_type(Lowering *l, const Type *type);
IrRef lower_wrap(Lowering *l, Value value, const Type *existential);
IrRef lower_unwrap(Lowering *l, Value existential, const Type *type);
IrRef lower_dynamic_object(Lowering *l, const Type *existential, IrRef id, IrRef data);
void lower_expose(Lowering *l, const IrType *type); // values of it come from outside the program
void lower_seal(Lowering *l, const IrType *type);   // its size is needed now
void lower_finish_existentials(Lowering *l);

// dispatch.c
bool lower_try_dispatch(Lowering *l, const Call *call, Place *result);
IrRef lower_retype_existential(Lowering *l, Value existential, const Type *type);
IrRef lower_is(Lowering *l, Value value, const Type *target); // `value.ref` is only needed of an existential
bool lower_extend_dispatchers(Lowering *l);                   // returns whether it added anything
void lower_finish_dispatchers(Lowering *l);

// derivative.c
void lower_request_derivative(Lowering *l, const Instance *instance);
bool lower_extend_derivative_rules(Lowering *l); // returns whether it added anything

#endif
