// A value of an interface type, and the dynamic types that it may have.

#ifndef KILN_LOWER_EXISTENTIAL_H
#define KILN_LOWER_EXISTENTIAL_H

#include "core/lower/context.h"

typedef struct DynamicType {
    const Type *type;
    IrRef wrap, unwrap;       // functions, made on demand
    uint32_t field;           // its own, or 0 if it is packed in the payload
    const Type *differential; // set if derivatives must flow through it
} DynamicType;

typedef enum Sealing { SEALING_NOT_BEGUN, SEALING_UNDER_WAY, SEALING_DONE } Sealing;

struct Existential {
    const Type *type;
    IrType *lowered;
    Loc loc; // where it was first needed
    VEC(DynamicType *) dynamic_types;
    Map dynamic_type_of; // by Type
    Map ids;             // Type -> its tag, plus one
    uint32_t next_id;
    IrRefs creators; // the functions behind createDynamicObject
    Existential *differential;
    bool is_open;      // it may hold any conforming type, not just those that the program puts in it
    bool is_in_memory; // so the host knows its layout
    Sealing sealing;
};

Existential *existential_of(Lowering *l, const Type *type);
DynamicType *existential_admit(Lowering *l, Existential *existential, const Type *type);
uint32_t existential_id(Lowering *l, Existential *existential, const Type *type);
IrRef existential_tag(Lowering *l, IrRef value);

#endif
