// What passes keep beside the instructions: tables by IrRef, and sets by content.

#include "core/ir/tables.h"

#include <string.h>

void ir_table_add_page(IrTable *table, uint32_t page)
{
    IrModule *module = table->module;
    if (page >= table->page_count) {
        uint32_t count = page + (module->inst_count >> IR_TABLE_PAGE_BITS) + 2;
        uint32_t **pages = ARENA_ARRAY(module->arena, uint32_t *, count);
        for (uint32_t i = 0; i < table->page_count; i++)
            pages[i] = table->pages[i];
        table->pages = pages;
        table->page_count = count;
    }
    struct IrTables *tables = module->tables;
    size_t size = IR_TABLE_PAGE_SIZE * sizeof(uint32_t);
    table->pages[page] = tables->free_pages.count
                             ? memset(tables->free_pages.items[--tables->free_pages.count], 0, size)
                             : arena_alloc(module->arena, size);
}

void ir_table_release(IrTable *table)
{
    for (uint32_t i = 0; i < table->page_count; i++) {
        if (table->pages[i])
            VEC_PUSH(table->module->arena, &table->module->tables->free_pages, table->pages[i]);
        table->pages[i] = NULL;
    }
}

void ir_records_put(IrRecords *records, IrRef ref, const void *record, size_t size)
{
    Arena *arena = records->indices.module->arena;
    VEC_PUSH(arena, &records->copies, arena_copy(arena, record, size));
    ir_table_set(&records->indices, ref, records->copies.count);
}

bool ir_inst_equal(const IrInst *left, const IrInst *right)
{
    if (left->op != right->op || left->type != right->type || left->bits != right->bits ||
        left->count != right->count)
        return false;
    for (uint32_t i = 0; i < left->count; i++)
        if (left->operands[i] != right->operands[i])
            return false;
    return true;
}

static uint32_t hash_inst(const IrInst *inst)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15;
    uint64_t hash = (inst->bits ^ inst->bits >> 29 ^ (uint64_t)inst->op << 40) * multiplier + inst->type->id;
    for (uint32_t i = 0; i < inst->count; i++)
        hash = hash * multiplier + inst->operands[i];
    return (uint32_t)(hash * multiplier >> 32);
}

// The hash is here so that probing and growing need not visit the instructions.
struct IrSetSlot {
    IrRef ref;
    uint32_t hash;
};

// Without a pattern, the first free slot for the hash.
static IrSetSlot *find_slot(const IrModule *module, const IrSet *set, const IrInst *pattern, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        IrSetSlot *slot = &set->slots[at & (set->capacity - 1)];
        if (!slot->ref ||
            (slot->hash == hash && pattern && ir_inst_equal(ir_inst(module, slot->ref), pattern)))
            return slot;
    }
}

void ir_set_release(IrModule *module, IrSet *set)
{
    arena_give_back(module->arena, set->slots, set->capacity * sizeof(IrSetSlot));
    *set = (IrSet){0};
}

static void grow_set(IrModule *module, IrSet *set)
{
    IrSet grown = {.count = set->count, .capacity = set->capacity ? set->capacity * 2 : 128};
    grown.slots = ARENA_ARRAY(module->arena, IrSetSlot, grown.capacity);
    for (uint32_t i = 0; i < set->capacity; i++)
        if (set->slots[i].ref)
            *find_slot(module, &grown, NULL, set->slots[i].hash) = set->slots[i];
    ir_set_release(module, set);
    *set = grown;
}

IrRef ir_set_find(const IrModule *module, const IrSet *set, const IrInst *pattern)
{
    return set->capacity ? find_slot(module, set, pattern, hash_inst(pattern))->ref : IR_NONE;
}

IrRef *ir_set_place(IrModule *module, IrSet *set, const IrInst *pattern)
{
    if (set->count >= set->capacity / 4 * 3)
        grow_set(module, set);
    uint32_t hash = hash_inst(pattern);
    IrSetSlot *slot = find_slot(module, set, pattern, hash);
    set->count += !slot->ref;
    slot->hash = hash;
    return &slot->ref;
}
