// SPIR-V's grammar: its enums, and what each instruction and enumerant takes and needs.
//
// The enums are spelled as in Khronos' spirv.h (SpvOpLoad, SpvCapabilityInt64, SpvMemoryAccessAlignedMask,
// GLSLstd450Sqrt), and OpenCL.std's as OpenCLstd_sqrt. Each operand kind is a SpirvKind, such as
// SPIRV_KIND_BuiltIn or SPIRV_KIND_IdRef. So are the instruction sets: SPIRV_KIND_Opcode,
// SPIRV_KIND_GlslStd450, SPIRV_KIND_OpenClStd and SPIRV_KIND_ShaderDebugInfo.

#ifndef KILN_SPIRV_GRAMMAR_H
#define KILN_SPIRV_GRAMMAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "spirv_enums.h"

enum { SPIRV_MAGIC = 0x07230203, SPIRV_HEADER_WORDS = 5, SPIRV_NEVER_CORE = 0xFF };

typedef enum SpirvCategory {
    SPIRV_CATEGORY_ID,
    SPIRV_CATEGORY_LITERAL,
    SPIRV_CATEGORY_PAIR,
    SPIRV_CATEGORY_VALUE, // one enumerant
    SPIRV_CATEGORY_MASK,  // any of several bits
} SpirvCategory;

typedef enum SpirvQuantifier { SPIRV_ONE, SPIRV_OPTIONAL, SPIRV_ANY } SpirvQuantifier;

typedef struct SpirvOperandSpec {
    uint8_t kind;       // a SpirvKind
    uint8_t quantifier; // a SpirvQuantifier
} SpirvOperandSpec;

// An instruction or an enumerant. Aliases share one.
typedef struct SpirvEntry {
    uint32_t value;
    uint32_t name, extension; // these four are offsets, for the functions below
    uint16_t operands, capabilities;
    uint8_t operand_count, capability_count;
    uint8_t version; // since when it is in the core: 0x13 for 1.3, or SPIRV_NEVER_CORE
    bool is_new;     // the installed SPIRV-Headers, and so SPIRV-Tools, do not know it
} SpirvEntry;

// NULL if there is none. Opcodes' names begin with "Op".
const SpirvEntry *spirv_find(SpirvKind kind, uint32_t value);
const SpirvEntry *spirv_find_name(SpirvKind kind, const char *name, size_t length);
// An enumerant that is spelled with its kind in front, as in "ScopeDevice".
const SpirvEntry *spirv_find_qualified_name(const char *name, size_t length);

bool spirv_knows_extension(const char *name);

const char *spirv_entry_name(const SpirvEntry *entry);
const char *spirv_entry_extension(const SpirvEntry *entry); // provides it before `version`; or NULL
const SpirvOperandSpec *spirv_entry_operands(const SpirvEntry *entry);
// Any one of these enables it. For a capability, they are those that it implies.
const uint16_t *spirv_entry_capabilities(const SpirvEntry *entry);
bool spirv_entry_has_type(const SpirvEntry *instruction);
bool spirv_entry_has_result(const SpirvEntry *instruction);

const char *spirv_value_name(SpirvKind kind, uint32_t value); // "?" if it is unknown
const char *spirv_kind_name(SpirvKind kind);
SpirvCategory spirv_kind_category(SpirvKind kind);

// One operand of an encoded instruction. A pair is two, and so is a mask with two bits.
typedef struct SpirvOperand {
    SpirvKind kind;
    uint32_t index, count;   // of its words; the opcode is word 0
    const SpirvEntry *entry; // for an enumerant
} SpirvOperand;

typedef void SpirvOperandVisitor(void *context, const SpirvOperand *operand);

// Decodes an instruction whose word count is known to be in bounds. The opcode is visited first.
// `wide_cases` says that an OpSwitch has 64-bit literals. Returns what is wrong, or NULL.
const char *spirv_visit_operands(const uint32_t *words, bool wide_cases, SpirvOperandVisitor *visit,
                                 void *context);

#endif
