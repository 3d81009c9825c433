// Builds the WGSL type whose members fall at the offsets that the buffer's layout rule gives.

#include "core/wgsl/stored.h"

#include "core/wgsl/codes.h"

#include <stdlib.h>

enum { UNIFORM_ALIGNMENT = 16 };

// Where a value lies.
typedef struct Site {
    IrLayoutRule rule; // IR_LAYOUT_DEFAULT where the host cannot see it
    IrMatrixOrder order;
    uint32_t alignment; // that every instance of it has
    const AtomicParts *atomics;
} Site;

static const Stored *stored_type(StoredTypes *types, const IrType *plain, Site site);

static uint32_t round_up(uint32_t value, uint32_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static Site site_inside(Site site, uint32_t member, uint32_t offset)
{
    while (offset % site.alignment)
        site.alignment /= 2;
    site.atomics = site.atomics ? site.atomics->members[member] : NULL;
    return site;
}

static bool is_uniform(const StoredTypes *types)
{
    return ir_inst(types->w->module, types->global)->global->space == IR_SPACE_UNIFORM;
}

static void require_layout(StoredTypes *types, bool is_possible)
{
    const IrInst *global = ir_inst(types->w->module, types->global);
    if (!is_possible)
        report_error(
            types->w->module->compile, global->loc, CODE_WGSL_LAYOUT,
            "WGSL cannot place the members of this buffer at the offsets that its layout gives them");
}

static Stored *new_stored(StoredTypes *types, StoredForm form, const IrType *plain, uint32_t member_count)
{
    Stored *stored = ARENA_NEW(types->w->module->arena, Stored);
    *stored = (Stored){.form = form, .plain = plain, .type = plain};
    stored->members = ARENA_ARRAY(types->w->module->arena, const Stored *, member_count);
    return stored;
}

static const Annotation *size_attribute(StoredTypes *types, uint32_t size)
{
    return wgsl_attribute(types->w, arena_printf(types->w->module->arena, "@size(%u)", size));
}

static const IrType *padded_type(StoredTypes *types, const IrType *element, uint32_t stride)
{
    IrModule *module = types->w->module;
    uint64_t key = (uint64_t)element->id << 32 | stride;
    IrType *padded = map_get_pointer(&types->padded, key);
    if (padded)
        return padded;
    IrField *field = ARENA_NEW(module->arena, IrField);
    *field = (IrField){.name = name_of(module->compile->names, "value"), .type = element};
    field->annotations = size_attribute(types, stride);
    padded = ir_type_struct(module, name_of(module->compile->names, "Padded"));
    ir_type_set_fields(module, padded, field, 1);
    map_put_pointer(module->arena, &types->padded, key, padded);
    return padded;
}

// A stride of 0 stands for WGSL's own.
static Stored *stored_sequence(StoredTypes *types, const IrType *plain, Site site, uint32_t stride)
{
    IrModule *module = types->w->module;
    const Stored *element =
        stored_type(types, ir_type_member(module, plain, 0), site_inside(site, 0, stride));
    uint32_t natural = round_up(element->size, element->alignment);
    stride = stride ? stride : natural;

    Stored *stored = new_stored(types, STORED_SEQUENCE, plain, 1);
    stored->members[0] = element;
    stored->is_padded = stride != natural;
    stored->size = stride * plain->count;
    stored->alignment = element->alignment;
    bool is_native_matrix = plain->kind == IR_TYPE_MATRIX && scalar_is_float(plain->scalar);
    if (plain->kind != IR_TYPE_VECTOR && element->form == STORED_PLAIN && !stored->is_padded) {
        stored->form = STORED_PLAIN;
    } else {
        IrType array = {.kind = IR_TYPE_ARRAY, .count = plain->count, .count_value = plain->count_value};
        array.element = stored->is_padded ? padded_type(types, element->type, stride) : element->type;
        stored->type = ir_type_intern(module, &array);
    }
    bool is_array = stored->form != STORED_PLAIN || !is_native_matrix;
    require_layout(types,
                   stride >= natural && !(is_array && is_uniform(types) && stride % UNIFORM_ALIGNMENT));
    return stored;
}

static Stored *stored_scalar_or_vector(StoredTypes *types, const IrType *plain, Site site)
{
    IrModule *module = types->w->module;
    uint32_t width = ir_type_width(plain);
    uint32_t size = scalar_bits(plain->scalar) / 8;
    uint32_t alignment = size * (width == 3 ? 4 : width);
    if (width > 1 && (site.atomics || alignment > site.alignment))
        return stored_sequence(types, plain, site, size);

    Stored *stored = new_stored(types, STORED_PLAIN, plain, 1);
    stored->size = size * width;
    stored->alignment = alignment;
    if (site.atomics) {
        const IrType *bits = ir_type_scalar(module, plain->scalar == SCALAR_I32 ? SCALAR_I32 : SCALAR_U32);
        stored->form = STORED_ATOMIC;
        stored->type = ir_type_intern(module, &(IrType){.kind = IR_TYPE_OPAQUE, .element = bits});
    } else if (plain->scalar == SCALAR_BOOL && site.rule) {
        stored->form = STORED_BOOL;
        stored->type = ir_type_with_scalar(module, plain, SCALAR_U32);
        stored->members[0] = width > 1 ? stored_type(types, ir_type_scalar(module, SCALAR_BOOL), site) : NULL;
    }
    require_layout(types, alignment <= site.alignment);
    return stored;
}

static uint32_t stride_at(StoredTypes *types, const IrType *plain, Site site)
{
    return site.rule ? memory_layout(&types->layouts, plain, site.rule, site.order)->stride : 0;
}

static Stored *stored_matrix(StoredTypes *types, const IrType *plain, Site site)
{
    IrModule *module = types->w->module;
    if (!site.rule || memory_is_row_major(module, site.order))
        return stored_sequence(types, plain, site, stride_at(types, plain, site));
    site.order = IR_ORDER_ROW_MAJOR;
    const Stored *inner =
        stored_type(types, ir_type_matrix(module, plain->scalar, plain->element->count, plain->count), site);
    Stored *stored = new_stored(types, STORED_TRANSPOSED, plain, 1);
    stored->members[0] = inner;
    stored->type = inner->type;
    stored->size = inner->size;
    stored->alignment = inner->alignment;
    return stored;
}

static int compare_keys(const void *left, const void *right)
{
    return *(const uint64_t *)left < *(const uint64_t *)right ? -1 : 1;
}

// Each key holds a field's offset above its index.
static uint64_t *fields_by_offset(StoredTypes *types, const IrType *plain, const MemoryLayout *layout)
{
    uint64_t *keys = ARENA_ARRAY(types->w->module->arena, uint64_t, plain->count);
    for (uint32_t i = 0; i < plain->count; i++)
        keys[i] = (uint64_t)(layout ? layout->offsets[i] : 0) << 32 | i;
    qsort(keys, plain->count, sizeof *keys, compare_keys);
    return keys;
}

typedef struct Fields {
    VEC(IrField) list;
    uint32_t start, end; // of the last
    bool differs;        // from the plain struct's
} Fields;

// Stretches the last field so that what follows, with that alignment, starts at `offset`.
static void pad_to(StoredTypes *types, Fields *fields, uint32_t offset, uint32_t alignment)
{
    IrModule *module = types->w->module;
    require_layout(types, offset >= fields->end);
    if (round_up(fields->end, alignment) == offset)
        return;
    if (!fields->list.count) {
        IrField padding = {.name = name_of(module->compile->names, "padding")};
        padding.type = ir_type_scalar(module, SCALAR_U32);
        VEC_PUSH(module->arena, &fields->list, padding);
    }
    VEC_LAST(&fields->list).annotations = size_attribute(types, offset - fields->start);
    fields->differs = true;
}

static const Name *stored_name(StoredTypes *types, const IrType *plain, Site site)
{
    IrModule *module = types->w->module;
    const char *suffix = site.atomics ? "atomic" : is_uniform(types) ? "uniform" : "storage";
    return name_of(module->compile->names,
                   arena_printf(module->arena, "%s_%s", plain->name ? plain->name->text : "Block", suffix));
}

static Stored *stored_struct(StoredTypes *types, const IrType *plain, Site site)
{
    IrModule *module = types->w->module;
    const MemoryLayout *layout =
        site.rule ? memory_layout(&types->layouts, plain, site.rule, site.order) : NULL;
    const uint64_t *keys = fields_by_offset(types, plain, layout);
    Stored *stored = new_stored(types, STORED_PLAIN, plain, plain->count);
    stored->positions = ARENA_ARRAY(module->arena, uint32_t, plain->count);
    stored->alignment = 1;
    Fields fields = {0};
    for (uint32_t n = 0; n < plain->count; n++) {
        uint32_t i = (uint32_t)keys[n];
        uint32_t offset = (uint32_t)(keys[n] >> 32);
        Site inner = site_inside(site, i, offset);
        inner.order = plain->fields[i].order;
        const Stored *member = stored->members[i] = stored_type(types, plain->fields[i].type, inner);
        if (!layout)
            offset = round_up(fields.end, member->alignment);
        pad_to(types, &fields, offset, member->alignment);
        bool is_aggregate = member->type->kind == IR_TYPE_STRUCT || member->type->kind == IR_TYPE_ARRAY;
        require_layout(types, !is_uniform(types) || !is_aggregate || offset % UNIFORM_ALIGNMENT == 0);

        stored->positions[i] = fields.list.count;
        VEC_PUSH(module->arena, &fields.list, (IrField){.name = plain->fields[i].name, .type = member->type});
        fields.start = offset;
        fields.end = offset + member->size;
        if (is_uniform(types) && member->type->kind == IR_TYPE_STRUCT && member->size % UNIFORM_ALIGNMENT)
            require_layout(types, n + 1 == plain->count ||
                                      keys[n + 1] >> 32 >= round_up(fields.end, UNIFORM_ALIGNMENT));
        fields.differs |= member->form != STORED_PLAIN || i != n;
        stored->alignment = member->alignment > stored->alignment ? member->alignment : stored->alignment;
    }
    stored->size = round_up(fields.end, stored->alignment);
    if (fields.differs) {
        IrType *type = ir_type_struct(module, stored_name(types, plain, site));
        ir_type_set_fields(module, type, fields.list.items, fields.list.count);
        stored->form = STORED_STRUCT;
        stored->type = type;
    }
    return stored;
}

static const Stored *stored_type(StoredTypes *types, const IrType *plain, Site site)
{
    uint64_t key = (uint64_t)plain->id << 32 | site.alignment << 16 | site.rule << 8 |
                   is_uniform(types) << 4 | (plain->kind == IR_TYPE_STRUCT ? 0 : site.order);
    const Stored *stored = site.atomics ? NULL : map_get_pointer(&types->known, key);
    if (stored)
        return stored;
    switch (plain->kind) {
    case IR_TYPE_STRUCT: stored = stored_struct(types, plain, site); break;
    case IR_TYPE_ARRAY: stored = stored_sequence(types, plain, site, stride_at(types, plain, site)); break;
    case IR_TYPE_MATRIX: stored = stored_matrix(types, plain, site); break;
    default: stored = stored_scalar_or_vector(types, plain, site); break;
    }
    if (!site.atomics)
        map_put_pointer(types->w->module->arena, &types->known, key, stored);
    return stored;
}

const Stored *wgsl_stored_global(StoredTypes *types, IrRef global, const AtomicParts *atomics)
{
    const IrInst *inst = ir_inst(types->w->module, global);
    IrLayoutRule rule = inst->global->space == IR_SPACE_WORKGROUP ? IR_LAYOUT_DEFAULT : inst->global->rule;
    types->global = global;
    return stored_type(types, inst->type->element,
                       (Site){rule, inst->global->order, UNIFORM_ALIGNMENT, atomics});
}
