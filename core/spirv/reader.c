// Splits a SPIR-V binary into instructions, checking each against the grammar.

#include "core/spirv/reader.h"

#include "core/spirv/codes.h"

#include <string.h>

enum { MAXIMUM_ID_BOUND = 0x3FFFFF };

void spirv_reject(const SpirvModule *module, const SpirvInstruction *instruction, const char *format, ...)
{
    Text text = {.arena = module->compile->arena};
    if (instruction && spirv_find(SPIRV_KIND_Opcode, instruction->op))
        text_printf(&text, "%s at byte %u: ", spirv_value_name(SPIRV_KIND_Opcode, instruction->op),
                    instruction->offset);
    else if (instruction)
        text_printf(&text, "opcode %u at byte %u: ", instruction->op, instruction->offset);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    report_fatal(module->compile, 0, CODE_SPIRV_MALFORMED, "%s", text_string(&text));
}

uint32_t spirv_operand(const SpirvModule *module, const SpirvInstruction *instruction, uint32_t index)
{
    if (index >= instruction->operand_count)
        spirv_reject(module, instruction, "an operand is missing");
    return instruction->operands[index];
}

const char *spirv_operand_string(const SpirvModule *module, const SpirvInstruction *instruction,
                                 uint32_t *index)
{
    spirv_operand(module, instruction, *index);
    const char *text = (const char *)(instruction->operands + *index);
    const char *end = memchr(text, 0, (size_t)(instruction->operand_count - *index) * 4);
    if (!end)
        spirv_reject(module, instruction, "a string has no end");
    *index += (uint32_t)(end - text) / 4 + 1;
    return text;
}

const SpirvInstruction *spirv_find_definition(const SpirvModule *module, uint32_t id)
{
    uint32_t index = id < module->definitions.count ? module->definitions.items[id] : 0;
    return index ? &module->instructions.items[index - 1] : NULL;
}

const SpirvInstruction *spirv_definition(const SpirvModule *module, const SpirvInstruction *user, uint32_t id)
{
    const SpirvInstruction *definition = spirv_find_definition(module, id);
    if (!definition)
        spirv_reject(module, user, "id %u is not defined", id);
    return definition;
}

static void read_header(SpirvModule *module, const void *bytes, size_t size)
{
    if (size < SPIRV_HEADER_WORDS * sizeof(uint32_t) || size > UINT32_MAX)
        spirv_reject(module, NULL, "this is not a SPIR-V module: it has %zu bytes", size);
    uint32_t *words = arena_copy(module->compile->arena, bytes, size);
    if (words[0] == __builtin_bswap32(SPIRV_MAGIC))
        for (size_t i = 0; i < size / 4; i++)
            words[i] = __builtin_bswap32(words[i]);
    if (words[0] != SPIRV_MAGIC)
        spirv_reject(module, NULL, "this is not a SPIR-V module: byte 0 does not start the magic number");
    if (size % 4)
        spirv_reject(module, NULL, "the module ends at byte %zu, in the middle of a word", size);
    if ((words[1] & ~0xFF00U) != 0x10000 || words[1] > 0x10600)
        spirv_reject(module, NULL, "the version at byte 4 is not one of SPIR-V 1.0 to 1.6");
    module->words = words;
    module->version = (uint8_t)(0x10 | (words[1] >> 8 & 15));
    module->generator = words[2];
}

static void define_result(SpirvModule *module, const SpirvInstruction *instruction)
{
    uint32_t id = instruction->result;
    if (id == 0 || id >= module->words[3] || id > MAXIMUM_ID_BOUND)
        spirv_reject(module, instruction, "id %u is out of bounds", id);
    if (spirv_find_definition(module, id))
        spirv_reject(module, instruction, "id %u is defined twice", id);
    while (module->definitions.count <= id)
        VEC_PUSH(module->compile->arena, &module->definitions, 0);
    module->definitions.items[id] = module->instructions.count + 1;
}

static bool has_wide_cases(const SpirvModule *module, const SpirvInstruction *instruction)
{
    if (instruction->op != SpvOpSwitch)
        return false;
    const SpirvInstruction *selector = spirv_find_definition(module, spirv_operand(module, instruction, 0));
    const SpirvInstruction *type = selector ? spirv_find_definition(module, selector->type) : NULL;
    return type && type->op == SpvOpTypeInt && type->operands[0] > 32;
}

static void note_operand(void *context, const SpirvOperand *operand)
{
    SpirvModule *module = context;
    if (operand->entry && operand->entry->is_new)
        module->uses_new_grammar = true;
}

static void read_instruction(SpirvModule *module, uint32_t at, uint32_t end)
{
    const uint32_t *words = module->words + at;
    uint32_t count = words[0] >> 16;
    SpirvInstruction instruction = {.op = (SpvOp)(words[0] & 0xFFFF),
                                    .operands = words + 1,
                                    .operand_count = count - 1,
                                    .offset = at * 4};
    if (count == 0 || count > end - at)
        spirv_reject(module, &instruction,
                     count ? "it runs past the end of the module" : "its word count is 0");
    const char *error =
        spirv_visit_operands(words, has_wide_cases(module, &instruction), note_operand, module);
    if (error)
        spirv_reject(module, &instruction, "%s", error);

    const SpirvEntry *entry = spirv_find(SPIRV_KIND_Opcode, instruction.op);
    if (spirv_entry_has_type(entry))
        instruction.type = *instruction.operands++;
    if (spirv_entry_has_result(entry)) {
        instruction.result = *instruction.operands++;
        define_result(module, &instruction);
    }
    instruction.operand_count = (uint32_t)(words + count - instruction.operands);
    VEC_PUSH(module->compile->arena, &module->instructions, instruction);
}

SpirvModule *spirv_read(Compile *compile, const void *bytes, size_t size)
{
    SpirvModule *module = ARENA_NEW(compile->arena, SpirvModule);
    module->compile = compile;
    read_header(module, bytes, size);
    uint32_t end = (uint32_t)(size / 4);
    for (uint32_t at = SPIRV_HEADER_WORDS; at < end; at += module->words[at] >> 16)
        read_instruction(module, at, end);
    module->bound = module->definitions.count ? module->definitions.count : 1;
    return module;
}
