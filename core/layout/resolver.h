// The state that the two halves of resource resolution share: resolve.c and tokens.c.

#ifndef KILN_LAYOUT_RESOLVER_H
#define KILN_LAYOUT_RESOLVER_H

#include "core/layout/program.h"

// A part of the parameters, whether the code names it as a place or holds it as a value.
typedef struct Path {
    Slot *slot;  // NULL if it is only ordinary data
    IrRef index; // among the slot's descriptors
    IrRef data;  // the place of its ordinary data
} Path;

typedef struct Resolver {
    ProgramLayout *program;
    IrModule *module;
    IrBuilder builder;
    EntryLayout *entry; // whose function this is, or else the first
    IrRecords paths;
    IrRefs resolved; // the instructions that have one

    Map token_types;        // by type
    Map declared_types;     // of the instructions that now hold tokens
    Map pending_places;     // places inside a resource that is known only as a token
    IrRefs pending_uses;    // instructions that wait until all the candidates are known
    VEC(Slot *) candidates; // by token, from 1
} Resolver;

// resolve.c
void resolver_visit(void *resolver, IrRef ref);
void resolver_set_path(Resolver *resolver, IrRef ref, Path path);
Path resolver_step(Resolver *resolver, Path path, IrRef index);

// tokens.c
const IrType *token_type(Resolver *resolver, const IrType *type);
const IrType *token_declared_type(const Resolver *resolver, IrRef ref);
void token_retype(Resolver *resolver, IrRef ref);
IrRef token_of_path(Resolver *resolver, Path path, const IrType *type);
IrRef token_of_constant(Resolver *resolver, IrRef constant);
void token_replace_unset(Resolver *resolver, IrRef use); // operands that no resource was ever given to
void token_dispatch_uses(Resolver *resolver);

#endif
