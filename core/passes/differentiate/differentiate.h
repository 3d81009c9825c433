// Automatic differentiation. A derivative's body starts as a call to its primal function, between
// IR_VARY on the inputs and IR_OBSERVE on the outputs. Everything that has no rule of its own is inlined
// and promoted, and the one function that results is transformed in place.

#ifndef KILN_PASSES_DIFFERENTIATE_H
#define KILN_PASSES_DIFFERENTIATE_H

#include "core/passes/join.h"

enum { PAIR_PRIMAL, PAIR_DIFFERENTIAL };

typedef struct Differentiator {
    IrModule *module;
    IrTable states;     // of functions
    IrTable transposes; // of functions that have only a forward rule: the backward one made from it
    Map zeros;          // a function and a type -> what differential_zero gave
} Differentiator;

// signature.c: how a primal function's parameters appear in a derivative's.

typedef enum Passing {
    PASSING_PLAIN,
    PASSING_DIFFERENTIABLE,
    PASSING_POINTER, // an IDifferentiablePtrType, whose pair is an input in both modes
} Passing;

typedef struct Slot {
    const IrType *type; // of the value, also where a place is passed
    IrDirection direction;
    bool is_place;
    Passing passing;
    IrRef counterpart; // the derivative's parameter, or IR_NONE if it is dropped
} Slot;

typedef struct Signature {
    Slot *slots;
    uint32_t count;
    Slot result;
} Signature;

Signature signature_match(IrModule *module, IrRef primal, IrRef derivative, IrDerivative mode);
IrRef signature_declare_backward(IrModule *module, IrRef primal, IrRef forward);

// For the pointer's counterpart: the pair that a primal value was taken from.
IrRef signature_pointer_pair(IrBuilder *b, IrRef value, const IrType *pair);

const IrType *content_type(const IrModule *module, IrRef value_or_place);
IrRef content_of(IrBuilder *b, IrRef value_or_place);
IrRef pass_to(IrBuilder *b, IrRef parameter, IrRef value); // in a new local, if it takes a place

// differentiate.c

IrRef differentiate_rule(Differentiator *d, IrRef function, IrDerivative mode); // for a call that was kept

// detach.c

void detach_constants(IrModule *module, IrRef function);

// activity.c: the values and locals that have derivatives. The caller releases the table.

enum { ACTIVE_VALUE = 1, ACTIVE_RULE = 2 }; // the second marks a call whose rule must run

IrTable activity_find(IrModule *module, IrRef function, IrDerivative mode);
bool activity_keeps_call(const IrModule *module, IrRef call, IrDerivative mode); // it has a rule

// The index of a member's derivative in the composite's, or IR_NONE if it has none.
IrRef differential_index(IrModule *module, const IrType *composite, IrRef index);

IrRef presence_field(IrModule *module, const IrType *composite); // its index, if it is an Optional

// partials.c: the derivatives of arithmetic.

typedef struct Operation {
    IrOp op;
    IrRef operands[3], result; // primal values
} Operation;

void partials_expand(IrModule *module, IrRef function); // rewrites what has no row into what has
bool partials_know(IrOp op);

// Multiplies `seed` by the derivative with respect to one operand, or in reverse by its transpose.
// IR_NONE stands for zero.
IrRef partials_apply(IrBuilder *b, const Operation *operation, uint32_t operand, IrRef seed,
                     IrDerivative mode);

// sum.c: arithmetic on differentials.
IrRef differential_zero(Differentiator *d, IrRef function, const IrType *type); // visible in all the function
bool differential_sums_members(IrModule *module, IrRef sum); // whether that simplified function does only so

IrRef differential_add(IrBuilder *b, IrRef left, IrRef right);
void differential_accumulate(IrBuilder *b, IrRef place, IrRef value);

// bound.c: the most times that a loop can repeat, or 0 if that is unknown.

uint32_t loop_bound(IrModule *module, IrRef loop);

// forward.c and reverse.c

void differentiate_forward(Differentiator *d, IrRef function);
void differentiate_reverse(Differentiator *d, IrRef function);

#endif
