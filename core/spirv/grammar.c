// Look-ups in the generated grammar tables, and the decoding of operands by them.

#include "core/spirv/grammar.h"

#include <string.h>

typedef struct KindRow {
    uint32_t name;
    uint16_t first_entry, entry_count; // sorted by value
    uint16_t first_name, name_count;   // sorted by spelling
    uint8_t category;
} KindRow;

typedef struct NameRow {
    uint32_t name;
    uint16_t entry;
} NameRow;

#include "spirv_tables.inc"

const SpirvEntry *spirv_find(SpirvKind kind, uint32_t value)
{
    const SpirvEntry *rows = entries + kinds[kind].first_entry;
    uint32_t low = 0, high = kinds[kind].entry_count;
    if (value < high)
        high = value + 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (rows[middle].value == value)
            return &rows[middle];
        if (rows[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const SpirvEntry *spirv_find_name(SpirvKind kind, const char *name, size_t length)
{
    const NameRow *rows = names + kinds[kind].first_name;
    uint32_t low = 0, high = kinds[kind].name_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        const char *spelling = strings + rows[middle].name;
        int order = strncmp(spelling, name, length);
        if (order == 0 && strlen(spelling) == length)
            return &entries[rows[middle].entry];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const SpirvEntry *spirv_find_qualified_name(const char *name, size_t length)
{
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        const char *prefix = strings + kinds[kind].name;
        size_t skipped = strlen(prefix);
        if (skipped >= length || memcmp(name, prefix, skipped) != 0)
            continue;
        const SpirvEntry *entry = spirv_find_name((SpirvKind)kind, name + skipped, length - skipped);
        if (entry)
            return entry;
    }
    return NULL;
}

bool spirv_knows_extension(const char *name)
{
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (strcmp(strings + extensions[i], name) == 0)
            return true;
    return false;
}

const char *spirv_entry_name(const SpirvEntry *entry)
{
    return strings + entry->name;
}

const char *spirv_entry_extension(const SpirvEntry *entry)
{
    return entry->extension ? strings + entry->extension : NULL;
}

const SpirvOperandSpec *spirv_entry_operands(const SpirvEntry *entry)
{
    return operand_specs + entry->operands;
}

const uint16_t *spirv_entry_capabilities(const SpirvEntry *entry)
{
    return capabilities + entry->capabilities;
}

bool spirv_entry_has_type(const SpirvEntry *instruction)
{
    return instruction->operand_count && spirv_entry_operands(instruction)->kind == SPIRV_KIND_IdResultType;
}

bool spirv_entry_has_result(const SpirvEntry *instruction)
{
    return spirv_entry_has_type(instruction) ||
           (instruction->operand_count && spirv_entry_operands(instruction)->kind == SPIRV_KIND_IdResult);
}

const char *spirv_value_name(SpirvKind kind, uint32_t value)
{
    const SpirvEntry *entry = spirv_find(kind, value);
    return entry ? spirv_entry_name(entry) : "?";
}

const char *spirv_kind_name(SpirvKind kind)
{
    return strings + kinds[kind].name;
}

SpirvCategory spirv_kind_category(SpirvKind kind)
{
    return (SpirvCategory)kinds[kind].category;
}

typedef struct Decoder {
    const uint32_t *words;
    uint32_t next, count;
    bool wide_cases;
    SpirvOperandVisitor *visit;
    void *context;
    const char *error;
} Decoder;

static void decode_operands(Decoder *d, const SpirvEntry *entry, uint32_t first);

static void take_words(Decoder *d, SpirvKind kind, uint32_t count)
{
    if (count > d->count - d->next) {
        d->error = "an operand is missing";
        return;
    }
    d->visit(d->context, &(SpirvOperand){kind, d->next, count, NULL});
    d->next += count;
}

static void decode_string(Decoder *d)
{
    const char *text = (const char *)(d->words + d->next);
    const char *end = memchr(text, 0, (size_t)(d->count - d->next) * 4);
    if (end)
        take_words(d, SPIRV_KIND_LiteralString, (uint32_t)(end - text) / 4 + 1);
    else
        d->error = "a string has no end";
}

static const SpirvEntry *visit_enumerant(Decoder *d, SpirvKind kind, uint32_t index, uint32_t value)
{
    const SpirvEntry *entry = spirv_find(kind, value);
    if (entry)
        d->visit(d->context, &(SpirvOperand){kind, index, 1, entry});
    else
        d->error = "an operand has a value that Kiln does not know";
    return entry;
}

static void decode_enumerant(Decoder *d, SpirvKind kind)
{
    uint32_t index = d->next++, word = d->words[index];
    bool is_mask = kinds[kind].category == SPIRV_CATEGORY_MASK;
    if (is_mask && word == 0) {
        d->visit(d->context, &(SpirvOperand){kind, index, 1, NULL});
        return;
    }
    do {
        uint32_t value = is_mask ? word & -word : word;
        const SpirvEntry *entry = visit_enumerant(d, kind, index, value);
        if (entry)
            decode_operands(d, entry, 0);
        word -= value;
    } while (word && !d->error);
}

static void decode_constant_operation(Decoder *d)
{
    uint32_t index = d->next++;
    const SpirvEntry *entry = visit_enumerant(d, SPIRV_KIND_Opcode, index, d->words[index]);
    if (entry && entry->value != SpvOpSpecConstantOp && spirv_entry_has_type(entry))
        decode_operands(d, entry, 2);
    else
        d->error = "a specialization constant has an operation that it cannot";
}

static void decode_operand(Decoder *d, SpirvKind kind)
{
    switch (kind) {
    case SPIRV_KIND_LiteralString: decode_string(d); break;
    case SPIRV_KIND_LiteralContextDependentNumber: take_words(d, kind, d->count - d->next); break;
    case SPIRV_KIND_LiteralSpecConstantOpInteger: decode_constant_operation(d); break;
    case SPIRV_KIND_PairLiteralIntegerIdRef:
        take_words(d, SPIRV_KIND_LiteralInteger, d->wide_cases ? 2 : 1);
        take_words(d, SPIRV_KIND_IdRef, 1);
        break;
    case SPIRV_KIND_PairIdRefLiteralInteger:
    case SPIRV_KIND_PairIdRefIdRef:
        take_words(d, SPIRV_KIND_IdRef, 1);
        take_words(d, kind == SPIRV_KIND_PairIdRefIdRef ? SPIRV_KIND_IdRef : SPIRV_KIND_LiteralInteger, 1);
        break;
    default:
        if (kinds[kind].category >= SPIRV_CATEGORY_VALUE)
            decode_enumerant(d, kind);
        else
            take_words(d, kind, 1);
    }
}

static void decode_operands(Decoder *d, const SpirvEntry *entry, uint32_t first)
{
    const SpirvOperandSpec *specs = spirv_entry_operands(entry);
    for (uint32_t i = first; i < entry->operand_count && !d->error; i++) {
        if (d->next == d->count) {
            if (specs[i].quantifier == SPIRV_ONE)
                d->error = "an operand is missing";
            continue;
        }
        do
            decode_operand(d, (SpirvKind)specs[i].kind);
        while (specs[i].quantifier == SPIRV_ANY && d->next < d->count && !d->error);
    }
}

const char *spirv_visit_operands(const uint32_t *words, bool wide_cases, SpirvOperandVisitor *visit,
                                 void *context)
{
    Decoder d = {words, 1, words[0] >> 16, wide_cases, visit, context, NULL};
    const SpirvEntry *entry = visit_enumerant(&d, SPIRV_KIND_Opcode, 0, words[0] & 0xFFFF);
    if (!entry)
        return "Kiln does not know this opcode";
    decode_operands(&d, entry, 0);
    return d.error || d.next == d.count ? d.error : "it has too many operands";
}
