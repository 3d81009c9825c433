// Encodes instructions into a module's sections, and shares equal types, constants and strings.

#include "core/spirv/builder.h"

#include <string.h>

enum { MAXIMUM_WORD_COUNT = 0xFFFF, MAXIMUM_NAME_LENGTH = 1024, UNREGISTERED_GENERATOR = 0 };

void spirv_builder_init(SpirvBuilder *b, Compile *compile, uint8_t version)
{
    *b = (SpirvBuilder){.compile = compile, .arena = compile->arena, .version = version, .bound = 1};
    b->code = &b->sections[SPIRV_SECTION_FUNCTIONS];
}

WordVec spirv_finish(SpirvBuilder *b)
{
    WordVec *extensions = &b->sections[SPIRV_SECTION_EXTENSIONS];
    VEC_EACH (name, &b->extensions) {
        uint32_t start = spirv_begin(b, extensions, SpvOpExtension);
        spirv_add_string(b, extensions, *name, strlen(*name));
        spirv_end(b, extensions, start);
    }
    size_t size = SPIRV_HEADER_WORDS;
    for (int i = 0; i < SPIRV_SECTION_COUNT; i++)
        size += b->sections[i].count;
    WordVec module = {0};
    VEC_RESERVE(b->arena, &module, size);
    uint32_t version = (uint32_t)(b->version >> 4) << 16 | (uint32_t)(b->version & 15) << 8;
    spirv_add(b, &module, SPIRV_WORDS(SPIRV_MAGIC, version, UNREGISTERED_GENERATOR, b->bound, 0));
    for (int i = 0; i < SPIRV_SECTION_COUNT; i++)
        spirv_add(b, &module, b->sections[i].items, b->sections[i].count);
    return module;
}

uint32_t spirv_begin(SpirvBuilder *b, WordVec *stream, SpvOp op)
{
    VEC_PUSH(b->arena, stream, op);
    return stream->count - 1;
}

void spirv_add(SpirvBuilder *b, WordVec *stream, const uint32_t *words, uint32_t count)
{
    if (count == 0)
        return;
    VEC_RESERVE(b->arena, stream, (size_t)stream->count + count);
    memcpy(stream->items + stream->count, words, count * sizeof *words);
    stream->count += count;
}

void spirv_insert(SpirvBuilder *b, WordVec *stream, uint32_t at, const uint32_t *words, uint32_t count)
{
    if (count == 0)
        return;
    VEC_RESERVE(b->arena, stream, (size_t)stream->count + count);
    memmove(stream->items + at + count, stream->items + at, (stream->count - at) * sizeof *words);
    memcpy(stream->items + at, words, count * sizeof *words);
    stream->count += count;
}

void spirv_add_string(SpirvBuilder *b, WordVec *stream, const char *text, size_t length)
{
    size_t count = length / 4 + 1;
    VEC_RESERVE(b->arena, stream, stream->count + count);
    stream->items[stream->count + count - 1] = 0;
    memcpy(stream->items + stream->count, text, length);
    stream->count += (uint32_t)count;
}

void spirv_end(SpirvBuilder *b, WordVec *stream, uint32_t start)
{
    uint32_t count = stream->count - start;
    if (count > MAXIMUM_WORD_COUNT)
        report_fatal(b->compile, 0, CODE_LIMIT, "an %s would have %u words, past SPIR-V's limit of %d",
                     spirv_value_name(SPIRV_KIND_Opcode, stream->items[start]), count, MAXIMUM_WORD_COUNT);
    stream->items[start] |= count << 16;
}

// Writes an instruction whose operands are `head` and then `words`.
static void write_instruction(SpirvBuilder *b, WordVec *stream, SpvOp op, const uint32_t *head,
                              uint32_t head_count, const uint32_t *words, uint32_t count)
{
    uint32_t start = spirv_begin(b, stream, op);
    spirv_add(b, stream, head, head_count);
    spirv_add(b, stream, words, count);
    spirv_end(b, stream, start);
}

static void write_with_string(SpirvBuilder *b, SpirvSection section, SpvOp op, const uint32_t *head,
                              uint32_t head_count, const char *text, size_t length)
{
    WordVec *stream = &b->sections[section];
    uint32_t start = spirv_begin(b, stream, op);
    spirv_add(b, stream, head, head_count);
    spirv_add_string(b, stream, text, length);
    spirv_end(b, stream, start);
}

void spirv_emit(SpirvBuilder *b, SpirvSection section, SpvOp op, const uint32_t *words, uint32_t count)
{
    write_instruction(b, &b->sections[section], op, NULL, 0, words, count);
}

void spirv_statement(SpirvBuilder *b, SpvOp op, const uint32_t *words, uint32_t count)
{
    write_instruction(b, b->code, op, NULL, 0, words, count);
}

SpirvId spirv_op(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words, uint32_t count)
{
    SpirvId id = spirv_new_id(b);
    write_instruction(b, b->code, op, SPIRV_WORDS(type, id), words, count);
    return id;
}

SpirvId spirv_extended_op(SpirvBuilder *b, SpirvId set, uint32_t op, SpirvId type, const uint32_t *words,
                          uint32_t count)
{
    SpirvId id = spirv_new_id(b);
    write_instruction(b, b->code, SpvOpExtInst, SPIRV_WORDS(type, id, set, op), words, count);
    return id;
}

SpirvId spirv_global(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words, uint32_t count)
{
    uint32_t head[] = {type, spirv_new_id(b)};
    write_instruction(b, &b->sections[SPIRV_SECTION_GLOBALS], op, type ? head : head + 1, type ? 2 : 1, words,
                      count);
    return head[1];
}

static MapValue *intern(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words, uint32_t count)
{
    b->scratch.count = 0;
    spirv_add(b, &b->scratch, SPIRV_WORDS(op, type));
    spirv_add(b, &b->scratch, words, count);
    return bytes_map_insert(b->arena, &b->interned, b->scratch.items, b->scratch.count * sizeof *words);
}

SpirvId spirv_constant(SpirvBuilder *b, SpvOp op, SpirvId type, const uint32_t *words, uint32_t count)
{
    MapValue *id = intern(b, op, type, words, count);
    if (!id->number)
        id->number = spirv_global(b, op, type, words, count);
    return (SpirvId)id->number;
}

SpirvId spirv_type(SpirvBuilder *b, SpvOp op, const uint32_t *words, uint32_t count)
{
    return spirv_constant(b, op, 0, words, count);
}

SpirvId spirv_type_int(SpirvBuilder *b, uint32_t width, bool is_signed)
{
    return spirv_type(b, SpvOpTypeInt, SPIRV_WORDS(width, is_signed));
}

SpirvId spirv_type_pointer(SpirvBuilder *b, SpvStorageClass storage, SpirvId pointee)
{
    return spirv_type(b, SpvOpTypePointer, SPIRV_WORDS(storage, pointee));
}

SpirvId spirv_constant_bits(SpirvBuilder *b, SpirvId type, uint32_t width, uint64_t bits)
{
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return spirv_constant(b, SpvOpConstant, type, words, width > 32 ? 2 : 1);
}

SpirvId spirv_constant_uint(SpirvBuilder *b, uint32_t value)
{
    return spirv_constant_bits(b, spirv_type_int(b, 32, false), 32, value);
}

static SpirvId intern_string(SpirvBuilder *b, SpirvSection section, SpvOp op, const char *text, size_t length)
{
    b->scratch.count = 0;
    spirv_begin(b, &b->scratch, op);
    spirv_add_string(b, &b->scratch, text, length);
    MapValue *slot =
        bytes_map_insert(b->arena, &b->interned, b->scratch.items, b->scratch.count * sizeof(uint32_t));
    if (!slot->number) {
        SpirvId id = spirv_new_id(b);
        write_with_string(b, section, op, &id, 1, text, length);
        slot->number = id;
    }
    return (SpirvId)slot->number;
}

SpirvId spirv_string(SpirvBuilder *b, const char *text, size_t length)
{
    return intern_string(b, SPIRV_SECTION_SOURCES, SpvOpString, text, length);
}

SpirvId spirv_import(SpirvBuilder *b, const char *set)
{
    if (b->version < 0x16 && strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0)
        spirv_require_extension(b, "SPV_KHR_non_semantic_info");
    return intern_string(b, SPIRV_SECTION_IMPORTS, SpvOpExtInstImport, set, strlen(set));
}

SpirvId spirv_forward_pointer(SpirvBuilder *b, SpvStorageClass storage)
{
    SpirvId id = spirv_new_id(b);
    spirv_emit(b, SPIRV_SECTION_GLOBALS, SpvOpTypeForwardPointer, SPIRV_WORDS(id, storage));
    return id;
}

void spirv_define_pointer(SpirvBuilder *b, SpirvId pointer, SpvStorageClass storage, SpirvId pointee)
{
    spirv_emit(b, SPIRV_SECTION_GLOBALS, SpvOpTypePointer, SPIRV_WORDS(pointer, storage, pointee));
    intern(b, SpvOpTypePointer, 0, SPIRV_WORDS(storage, pointee))->number = pointer;
}

void spirv_name(SpirvBuilder *b, SpirvId target, const char *name)
{
    write_with_string(b, SPIRV_SECTION_NAMES, SpvOpName, &target, 1, name,
                      strnlen(name, MAXIMUM_NAME_LENGTH));
}

void spirv_member_name(SpirvBuilder *b, SpirvId type, uint32_t member, const char *name)
{
    write_with_string(b, SPIRV_SECTION_NAMES, SpvOpMemberName, SPIRV_WORDS(type, member), name,
                      strnlen(name, MAXIMUM_NAME_LENGTH));
}

void spirv_decorate(SpirvBuilder *b, SpirvId target, const uint32_t *words, uint32_t count)
{
    write_instruction(b, &b->sections[SPIRV_SECTION_ANNOTATIONS], SpvOpDecorate, &target, 1, words, count);
}

void spirv_decorate_member(SpirvBuilder *b, SpirvId type, uint32_t member, const uint32_t *words,
                           uint32_t count)
{
    write_instruction(b, &b->sections[SPIRV_SECTION_ANNOTATIONS], SpvOpMemberDecorate,
                      SPIRV_WORDS(type, member), words, count);
}
