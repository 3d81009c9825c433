// What the parts of the SPIR-V emitter share. A value's `id` is its SPIR-V id, or 0 until it has one.

#ifndef KILN_KERNEL_TO_SPIRV_EMITTER_H
#define KILN_KERNEL_TO_SPIRV_EMITTER_H

#include "core/kernel/builtins/table.h"
#include "core/spirv/builder.h"

typedef struct Emitter {
    LlModule *module;
    Arena *arena;
    SpirvBuilder b;  // at the newest version that is allowed
    uint8_t version; // the oldest that holds what was written so far
    SpirvId opencl;
    WordVec type_ids;      // by LlType.index
    LlGlobalVec functions; // those that have an id, in that order
    Map spec_constants;
    BytesMap decorations;
    WordVec operands; // of the instruction being put together

    Map files, sources;
    SpirvId debug_set, unit, signature, routine;
    const LlMeta *location; // of the last OpLine in this block
    bool in_scope;
} Emitter;

// Raises the module's version, or reports that `feature` needs more than is allowed.
void kernel_require_version(Emitter *e, uint8_t version, const char *feature);
void kernel_require_capability(Emitter *e, SpvCapability capability, const char *feature);
void kernel_require_extension(Emitter *e, const char *extension, const char *feature);
bool kernel_is_available(const Emitter *e, const SpirvEntry *entry);
void kernel_require_entry(Emitter *e, const SpirvEntry *entry);

SpirvId kernel_emit_type(Emitter *e, LlType *type);
SpvStorageClass kernel_storage_class(Emitter *e, uint32_t space);
SpirvId kernel_emit_value(Emitter *e, LlValue *value);
SpirvId kernel_emit_specialized(Emitter *e, LlValue *value);
// `words` are a decoration and its operands. Of two of one kind, the first stands.
void kernel_decorate(Emitter *e, SpirvId target, const uint32_t *words, uint32_t count);
void kernel_decorate_alignment(Emitter *e, const LlValue *pointer, SpirvId target);
void kernel_emit_decorations(Emitter *e, SpirvId target, const LlMeta *list);
void kernel_emit_linkage(Emitter *e, const LlGlobal *global, bool defined);

// The opcode of an instruction or constant expression whose operands are all ids, or OpNop.
SpvOp kernel_plain_opcode(Emitter *e, const LlValue *value);
void kernel_emit_function(Emitter *e, LlGlobal *function);
void kernel_emit_entry_points(Emitter *e);

void kernel_emit_units(Emitter *e);
void kernel_emit_routine(Emitter *e, const LlGlobal *function); // in its entry block, after the variables
void kernel_emit_line(Emitter *e, const LlValue *instruction);

#endif
