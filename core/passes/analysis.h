// Questions that several passes ask, and small edits that they share.

#ifndef KILN_PASSES_ANALYSIS_H
#define KILN_PASSES_ANALYSIS_H

#include "core/passes/passes.h"

static inline bool ir_is_construct(const IrModule *module, IrRef ref)
{
    return ir_op_traits(ir_op(module, ref)) & IR_TRAIT_CONSTRUCT;
}

// Whether it names a construct as the place to go.
static inline bool ir_is_jump(const IrModule *module, IrRef ref)
{
    return ir_op(module, ref) >= IR_EXIT && ir_op(module, ref) <= IR_FALLTHROUGH;
}

static inline IrRef ir_terminator(const IrModule *module, IrRef block)
{
    return ir_inst(module, block)->last;
}

static inline IrRef ir_body(const IrModule *module, IrRef function)
{
    return ir_inst(module, function)->function->body;
}

bool ir_has_effect(const IrModule *module, IrRef ref); // so it must run even if its value is unused
bool ir_place_is_read_only(const IrModule *module, IrRef place);
bool ir_has_default(const IrModule *module, IrRef construct);
IrRef ir_after_results(const IrModule *module, IrRef construct);

void ir_walk_functions(IrModule *module, void (*visit)(void *context, IrRef ref), void *context);

void ir_move_from(IrBuilder *b, IrRef first); // it, and the rest of its block
void ir_remove_from(IrModule *module, IrRef first);
void ir_replace_results(IrModule *module, IrRef construct, IrRef exit); // with what that exit carries
void ir_ensure_default(IrModule *module, IrRef construct); // gives a switch without results a default

// Replaces a scope with its content. Nothing but its own terminator may exit it.
void ir_splice_scope(IrModule *module, IrRef scope);

#endif
