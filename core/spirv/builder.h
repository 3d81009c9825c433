// Builds a SPIR-V module, for shaders and kernels alike. Instructions go to their sections in any order.
// Types and constants are made once, and after their operands, since those must exist to be named.

#ifndef KILN_SPIRV_BUILDER_H
#define KILN_SPIRV_BUILDER_H

#include "core/base/compile.h"
#include "core/spirv/grammar.h"

typedef uint32_t SpirvId;

// In the order of a module's logical layout.
typedef enum SpirvSection {
    SPIRV_SECTION_CAPABILITIES,
    SPIRV_SECTION_EXTENSIONS,
    SPIRV_SECTION_IMPORTS,
    SPIRV_SECTION_MEMORY_MODEL,
    SPIRV_SECTION_ENTRY_POINTS,
    SPIRV_SECTION_EXECUTION_MODES,
    SPIRV_SECTION_SOURCES, // OpString, OpSource
    SPIRV_SECTION_NAMES,
    SPIRV_SECTION_PROCESSES,
    SPIRV_SECTION_ANNOTATIONS,
    SPIRV_SECTION_GLOBALS,      // types, constants, variables
    SPIRV_SECTION_DECLARATIONS, // functions without a body
    SPIRV_SECTION_FUNCTIONS,
    SPIRV_SECTION_COUNT,
} SpirvSection;

typedef struct SpirvBuilder {
    Compile *compile;
    Arena *arena;
    uint8_t version;        // 0x13 for 1.3
    uint8_t needed_version; // the newest that spirv_derive_requirements met with no extension to stand in
    const char *needed_by;  // the name of what needs it
    SpirvId bound;
    WordVec sections[SPIRV_SECTION_COUNT];
    WordVec *code; // where spirv_op and spirv_statement write: the functions' section, until it is redirected
    BytesMap interned;
    Map capabilities;
    VEC(const char *) extensions;
    WordVec scratch;
} SpirvBuilder;

// Operands in place, for any function here that ends in (words, count): SPIRV_WORDS(pointer, value).
#define SPIRV_WORDS(...)                                                                                     \
    (const uint32_t[]){__VA_ARGS__}, (uint32_t)(sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

void spirv_builder_init(SpirvBuilder *b, Compile *compile, uint8_t version);
WordVec spirv_finish(SpirvBuilder *b); // the header and every section

static inline SpirvId spirv_new_id(SpirvBuilder *b)
{
    return b->bound++;
}

// An instruction in pieces: `start = spirv_begin(...)`, any additions, then spirv_end.
uint32_t spirv_begin(SpirvBuilder *b, WordVec *stream, SpvOp op);
void spirv_add(SpirvBuilder *b, WordVec *stream, const uint32_t *words, uint32_t count);
void spirv_add_string(SpirvBuilder *b, WordVec *stream, const char *text, size_t length);
void spirv_end(SpirvBuilder *b, WordVec *stream, uint32_t start);
void spirv_insert(SpirvBuilder *b, WordVec *stream, uint32_t at, const uint32_t *words, uint32_t count);

// A whole instruction; `words` include its result type and id.
void spirv_emit(SpirvBuilder *b, SpirvSection section, SpvOp op, const uint32_t *words, uint32_t count);
void spirv_statement(SpirvBuilder *b, SpvOp op, const uint32_t *words, uint32_t count);
// An instruction with a result, which gets a new id.
SpirvId spirv_op(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words, uint32_t count);
SpirvId spirv_extended_op(SpirvBuilder *b, SpirvId set, uint32_t op, SpirvId type, const uint32_t *words,
                          uint32_t count);
// The same among the globals, never shared: variables, specialization constants, and (with a `type` of 0)
// structs and other types that are decorated.
SpirvId spirv_global(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words, uint32_t count);

// These give the same id for the same operands.
SpirvId spirv_type(SpirvBuilder *b, SpvOp op, const uint32_t *words, uint32_t count);
SpirvId spirv_constant(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words,
                       uint32_t count); // or OpUndef
SpirvId spirv_type_int(SpirvBuilder *b, uint32_t width, bool is_signed);
SpirvId spirv_type_pointer(SpirvBuilder *b, SpvStorageClass storage, SpirvId pointee);
// `bits` must already be extended as the type's signedness asks.
SpirvId spirv_constant_bits(SpirvBuilder *b, SpirvId type, uint32_t width, uint64_t bits);
SpirvId spirv_constant_uint(SpirvBuilder *b, uint32_t value);
SpirvId spirv_string(SpirvBuilder *b, const char *text, size_t length);
SpirvId spirv_import(SpirvBuilder *b, const char *set);

// For recursive types: the pointer may be used as a member before spirv_define_pointer gives its pointee.
// From then on spirv_type_pointer returns it.
SpirvId spirv_forward_pointer(SpirvBuilder *b, SpvStorageClass storage);
void spirv_define_pointer(SpirvBuilder *b, SpirvId pointer, SpvStorageClass storage, SpirvId pointee);

void spirv_name(SpirvBuilder *b, SpirvId target, const char *name);
void spirv_member_name(SpirvBuilder *b, SpirvId type, uint32_t member, const char *name);
// `words` are the decoration and its operands.
void spirv_decorate(SpirvBuilder *b, SpirvId target, const uint32_t *words, uint32_t count);
void spirv_decorate_member(SpirvBuilder *b, SpirvId type, uint32_t member, const uint32_t *words,
                           uint32_t count);

// Declares a capability once, with the extension that provides it at this version.
void spirv_require_capability(SpirvBuilder *b, SpvCapability capability);
bool spirv_has_capability(const SpirvBuilder *b, SpvCapability capability); // declared or implied
void spirv_require_extension(SpirvBuilder *b, const char *name);
bool spirv_has_extension(const SpirvBuilder *b, const char *name);
// Declares what the grammar says that the instructions so far need. Rules outside the grammar, such as
// Int64 for a 64-bit type, are the caller's.
void spirv_derive_requirements(SpirvBuilder *b);

#endif
