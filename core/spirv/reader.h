// Reads a SPIR-V binary of either byte order. Every instruction of a module that was read has a known
// opcode, all the operands that the grammar demands, known enumerants, and strings that end.

#ifndef KILN_SPIRV_READER_H
#define KILN_SPIRV_READER_H

#include "core/base/compile.h"
#include "core/spirv/grammar.h"

typedef struct SpirvInstruction {
    SpvOp op;
    uint32_t type, result; // or 0
    uint32_t operand_count;
    const uint32_t *operands; // those after the type and the result
    uint32_t offset;          // in bytes, from the start of the file
} SpirvInstruction;

typedef struct SpirvModule {
    Compile *compile;
    const uint32_t *words;
    uint8_t version; // 0x13 for 1.3
    uint32_t generator;
    uint32_t bound;        // one more than the highest id that is defined, whatever the header says
    bool uses_new_grammar; // see SpirvEntry.is_new
    VEC(SpirvInstruction) instructions;
    WordVec definitions; // for each id, one more than its instruction's index
} SpirvModule;

// These end the compile with a diagnostic that gives the offset, when the module is not as they need it.
SpirvModule *spirv_read(Compile *compile, const void *bytes, size_t size);
uint32_t spirv_operand(const SpirvModule *module, const SpirvInstruction *instruction, uint32_t index);
// The string that starts at operand `*index`, which moves past it.
const char *spirv_operand_string(const SpirvModule *module, const SpirvInstruction *instruction,
                                 uint32_t *index);
const SpirvInstruction *spirv_definition(const SpirvModule *module, const SpirvInstruction *user,
                                         uint32_t id);
KILN_PRINTF(3)
_Noreturn void spirv_reject(const SpirvModule *module, const SpirvInstruction *instruction,
                            const char *format, ...);

const SpirvInstruction *spirv_find_definition(const SpirvModule *module, uint32_t id); // or NULL

#endif
