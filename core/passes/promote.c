// Splits local variables into parts, and turns the parts into SSA values.
//
// A first walk builds a tree of the parts that the code names, and records what is done to each. Every
// part then gets a fate: it is split further, becomes a value, or stays in memory as a local of its own.
// Each construct carries the values that are written inside it, as results and block parameters. A
// second walk rewrites the code. Folding and dead-code removal later drop what was carried in vain.

#include "core/passes/analysis.h"

enum { SPLIT_LIMIT = 128 }; // elements; a longer array is treated as if any index could reach it

typedef enum Use {
    USE_ESCAPES = 1,      // something other than a load or store needs its place
    USE_INDEXED = 2,      // by an index that is not known, or as a vector
    USE_CHANGED_PART = 4, // something inside it is stored, or escapes, on its own
    USE_MERGES = 8,       // stored in another block than its local's, so its values meet at joins
    USE_PRECISE = 16,
} Use;

typedef enum Fate { FATE_SPLIT, FATE_VALUE, FATE_MEMORY } Fate;

// Parts and regions are named by their indices, and 0 is none.
typedef struct Part {
    const IrType *type;
    IrRef local;
    uint32_t parent, children;
    uint32_t holder; // the part around this one, or this one, that is not split
    uint32_t depth, last_region;
    IrRef value; // its current value, or its own local
    uint8_t uses, fate;
} Part;

typedef struct Region {
    uint32_t parent, depth;
    uint32_t carried; // a list of Links to the parts that the construct writes and did not declare
} Region;

typedef struct Link {
    uint32_t part, next;
} Link;

typedef struct Write {
    uint32_t part, region;
} Write;

typedef struct Promoter {
    IrModule *module;
    IrBuilder b;
    IrTable parts_of; // of places: twice a part, plus 1 if the place is somewhere inside that part
    IrTable regions_of;
    VEC(Part) parts;
    VEC(Region) regions;
    VEC(Link) links;
    VEC(Write) writes;
    WordVec roots;
    IrRefs stack;
} Promoter;

#define EACH_CARRIED(each, p, region)                                                                        \
    for (uint32_t link = (p)->regions.items[region].carried, each;                                           \
         link && ((each) = (p)->links.items[link].part, true); link = (p)->links.items[link].next)

static Part *part_at(const Promoter *p, uint32_t index)
{
    return &p->parts.items[index];
}

static uint32_t children_of(Promoter *p, uint32_t index)
{
    if (!part_at(p, index)->children) {
        Part whole = *part_at(p, index);
        part_at(p, index)->children = p->parts.count;
        for (uint32_t i = 0; i < whole.type->count; i++)
            VEC_PUSH(p->module->arena, &p->parts,
                     (Part){.type = ir_type_member(p->module, whole.type, i),
                            .local = whole.local,
                            .parent = index,
                            .depth = whole.depth});
    }
    return part_at(p, index)->children;
}

static void note_change(Promoter *p, uint32_t entry)
{
    for (uint32_t at = entry & 1 ? entry / 2 : part_at(p, entry / 2)->parent; at; at = part_at(p, at)->parent)
        part_at(p, at)->uses |= USE_CHANGED_PART;
}

static void note_local(Promoter *p, IrRef local, uint32_t region)
{
    const IrInst *inst = ir_inst(p->module, local);
    ir_table_set(&p->parts_of, local, p->parts.count * 2);
    VEC_PUSH(p->module->arena, &p->roots, p->parts.count);
    VEC_PUSH(p->module->arena, &p->parts,
             (Part){.type = inst->type->element,
                    .local = local,
                    .depth = p->regions.items[region].depth,
                    .uses = inst->flags & IR_FLAG_PRECISE ? USE_PRECISE : 0});
}

static void note_access(Promoter *p, IrRef access, uint32_t entry)
{
    const IrType *type = part_at(p, entry / 2)->type;
    int64_t index;
    bool splits =
        type->kind == IR_TYPE_STRUCT || (type->kind != IR_TYPE_VECTOR && type->count <= SPLIT_LIMIT);
    if (!(entry & 1) && splits && ir_as_integer(p->module, ir_operand(p->module, access, 1), &index) &&
        index >= 0 && index < type->count) {
        ir_table_set(&p->parts_of, access, (children_of(p, entry / 2) + (uint32_t)index) * 2);
    } else {
        part_at(p, entry / 2)->uses |= USE_INDEXED;
        ir_table_set(&p->parts_of, access, entry | 1);
    }
}

static void note_use(Promoter *p, IrRef user, uint32_t operand, uint32_t entry, uint32_t region)
{
    const IrInst *inst = ir_inst(p->module, user);
    Part *part = part_at(p, entry / 2);
    if (inst->op == IR_ACCESS) {
        note_access(p, user, entry);
    } else if (inst->op == IR_STORE && operand == 0) {
        part->uses |= inst->parent != ir_inst(p->module, part->local)->parent ? USE_MERGES : 0;
        note_change(p, entry);
        if (p->regions.items[region].depth > part->depth)
            VEC_PUSH(p->module->arena, &p->writes, (Write){entry / 2, region});
    } else if (inst->op != IR_LOAD) {
        part->uses |= USE_ESCAPES;
        note_change(p, entry);
    }
}

static void survey(Promoter *p, IrRef block, uint32_t region)
{
    IrModule *module = p->module;
    IR_EACH (each, module, block) {
        const IrInst *inst = ir_inst(module, each);
        uint32_t traits = ir_op_traits(inst->op);
        if (inst->op == IR_LOCAL)
            note_local(p, each, region);
        for (uint32_t i = 0; !(traits & IR_TRAIT_EACH) && i < inst->count; i++) {
            uint32_t entry = ir_table_get(&p->parts_of, ir_operand(module, each, i));
            if (entry)
                note_use(p, each, i, entry, region);
        }
        if (traits & IR_TRAIT_CONSTRUCT) {
            uint32_t inner = p->regions.count;
            ir_table_set(&p->regions_of, each, inner);
            VEC_PUSH(module->arena, &p->regions,
                     (Region){.parent = region, .depth = p->regions.items[region].depth + 1});
            for (uint32_t i = 0; i < ir_block_count(module, each); i++)
                survey(p, ir_block(module, each, i), inner);
        }
    }
}

static Fate choose_fate(const Part *part)
{
    const IrType *type = part->type;
    if (part->uses & USE_ESCAPES || type->kind == IR_TYPE_RAY_QUERY)
        return FATE_MEMORY;
    if (!(part->uses & USE_CHANGED_PART)) // values meet field by field, so that no join holds a struct
        return type->kind == IR_TYPE_STRUCT && type->count && part->uses & USE_MERGES ? FATE_SPLIT
                                                                                      : FATE_VALUE;
    if (!(part->uses & USE_INDEXED))
        return FATE_SPLIT;
    return type->kind == IR_TYPE_VECTOR || ir_type_holds_handles(type) ? FATE_VALUE : FATE_MEMORY;
}

static bool escapes_inside(const Promoter *p, const Part *part)
{
    for (uint32_t i = 0; part->children && i < part->type->count; i++)
        if (escapes_inside(p, part_at(p, part->children + i)))
            return true;
    return part->uses & USE_ESCAPES;
}

static void decide(Promoter *p, uint32_t index, uint32_t holder, uint8_t inherited)
{
    Part *part = part_at(p, index);
    part->uses |= inherited;
    inherited = part->uses & (USE_MERGES | USE_PRECISE);
    if (!holder) {
        part->fate = choose_fate(part);
        if (part->fate == FATE_VALUE && part->uses & USE_CHANGED_PART && escapes_inside(p, part))
            part->fate = FATE_MEMORY;
        holder = part->fate == FATE_SPLIT ? 0 : index;
    }
    part->holder = holder;
    p->module->has_locals |= part->fate == FATE_MEMORY;
    uint32_t count = part->type->count;
    uint32_t children = holder ? part->children : children_of(p, index);
    for (uint32_t i = 0; children && i < count; i++)
        decide(p, children + i, holder, inherited);
}

// Regions are numbered in program order, so one that is still open holds every region with a later number.
static void carry(Promoter *p, uint32_t index, uint32_t region)
{
    const Part *written = part_at(p, index);
    if (!written->holder) {
        for (uint32_t i = 0; i < written->type->count; i++)
            carry(p, written->children + i, region);
        return;
    }
    Part *part = part_at(p, written->holder);
    if (part->fate != FATE_VALUE)
        return;
    for (uint32_t at = region; p->regions.items[at].depth > part->depth && at > part->last_region;
         at = p->regions.items[at].parent) {
        VEC_PUSH(p->module->arena, &p->links, (Link){written->holder, p->regions.items[at].carried});
        p->regions.items[at].carried = p->links.count - 1;
    }
    part->last_region = region > part->last_region ? region : part->last_region;
}

static const Name *name_of_part(const Promoter *p, const Part *part)
{
    if (!part->parent)
        return ir_inst(p->module, part->local)->name;
    const Part *whole = part_at(p, part->parent);
    if (whole->type->kind != IR_TYPE_STRUCT)
        return name_of_part(p, whole);
    return whole->type->fields[part - part_at(p, whole->children)].name;
}

static void set_value(Promoter *p, Part *part, IrRef value)
{
    part->value = value;
    if (part->uses & USE_PRECISE)
        ir_add_flags(p->module, value, IR_FLAG_PRECISE);
    if (p->module->keeps_names)
        ir_name_value(p->module, value, name_of_part(p, part));
}

static void declare(Promoter *p, Part *part)
{
    if (part->fate == FATE_VALUE) {
        part->value = ir_undefined(p->module, part->type);
    } else if (part->fate == FATE_MEMORY) {
        part->value = ir_local(&p->b, part->type, name_of_part(p, part));
        ir_add_flags(p->module, part->value, ir_inst(p->module, part->local)->flags);
    } else {
        for (uint32_t i = 0; i < part->type->count; i++)
            declare(p, part_at(p, part->children + i));
    }
}

static IrRef read_part(Promoter *p, const Part *part)
{
    if (part->fate != FATE_SPLIT)
        return part->fate == FATE_VALUE ? part->value : ir_load(&p->b, part->value);
    uint32_t start = p->stack.count;
    for (uint32_t i = 0; i < part->type->count; i++)
        VEC_PUSH(p->module->arena, &p->stack, read_part(p, part_at(p, part->children + i)));
    p->stack.count = start;
    return ir_build(&p->b, IR_CONSTRUCT, part->type, p->stack.items + start, part->type->count);
}

static void write_part(Promoter *p, Part *part, IrRef value)
{
    if (part->fate == FATE_VALUE)
        set_value(p, part, value);
    else if (part->fate == FATE_MEMORY)
        ir_store(&p->b, part->value, value);
    else
        for (uint32_t i = 0; i < part->type->count; i++)
            write_part(p, part_at(p, part->children + i), ir_extract(&p->b, value, i));
}

// The part that a place names exactly, unless the place is inside a part that is not split.
static Part *whole_part(const Promoter *p, IrRef place)
{
    uint32_t entry = ir_table_get(&p->parts_of, place);
    Part *part = part_at(p, entry / 2);
    return !(entry & 1) && (!part->holder || part->holder == entry / 2) ? part : NULL;
}

static IrRef read_place(Promoter *p, IrRef place)
{
    const Part *part = whole_part(p, place);
    if (part)
        return read_part(p, part);
    return ir_extract_at(&p->b, read_place(p, ir_operand(p->module, place, 0)),
                         ir_operand(p->module, place, 1));
}

static void write_place(Promoter *p, IrRef place, IrRef value)
{
    Part *part = whole_part(p, place);
    if (part) {
        write_part(p, part, value);
        return;
    }
    IrRef outer = ir_operand(p->module, place, 0);
    IrRef whole = read_place(p, outer);
    write_place(p, outer,
                IR_BUILD(&p->b, IR_INSERT, ir_type_of(p->module, whole), whole,
                         ir_operand(p->module, place, 1), value));
}

static void rewrite_memory(Promoter *p, IrRef ref)
{
    IrModule *module = p->module;
    IrOp op = ir_op(module, ref);
    IrRef place = op == IR_LOAD || op == IR_STORE ? ir_operand(module, ref, 0) : ref;
    uint32_t entry = ir_table_get(&p->parts_of, place);
    if (!entry)
        return;
    Part *part = part_at(p, entry / 2);
    if (part->holder && part_at(p, part->holder)->fate == FATE_MEMORY) {
        if (op == IR_ACCESS && whole_part(p, ref))
            ir_replace(module, ref, part->value);
        return;
    }
    ir_insert_before(&p->b, ref);
    if (op == IR_LOCAL)
        declare(p, part);
    else if (op == IR_STORE)
        write_place(p, place, ir_operand(module, ref, 1));
    else if (op == IR_LOAD)
        ir_replace(module, ref, read_place(p, place));
    ir_remove(module, ref);
}

static void pass_carried(Promoter *p, IrRef from, uint32_t region)
{
    EACH_CARRIED (part, p, region)
        ir_add_operand(p->module, from, part_at(p, part)->value);
}

static void receive_carried(Promoter *p, IrOp op, uint32_t region)
{
    EACH_CARRIED (index, p, region) {
        Part *part = part_at(p, index);
        set_value(p, part, ir_emit(&p->b, &(IrInst){.op = op, .type = part->type}));
    }
}

static bool is_fallen_into(const IrModule *module, IrRef construct, uint32_t index)
{
    return index &&
           ir_op(module, ir_terminator(module, ir_block(module, construct, index - 1))) == IR_FALLTHROUGH;
}

// A case that is fallen into takes parameters, after those it has, and the switch passes them too.
static void pass_to_cases(Promoter *p, IrRef construct, uint32_t region)
{
    IrModule *module = p->module;
    ir_ensure_default(module, construct);
    IrInst *inst = ir_inst(module, construct);
    uint32_t cases = ir_block_count(module, construct);
    const IrRef *old = arena_copy(module->arena, inst->operands, inst->count * sizeof(IrRef));
    old += inst->count = 1 + cases;
    for (uint32_t i = 0; i < cases; i++) {
        for (IrRef at = ir_inst(module, ir_block(module, construct, i))->first;
             ir_op(module, at) == IR_PARAMETER; at = ir_next(module, at))
            ir_add_operand(module, construct, *old++);
        if (is_fallen_into(module, construct, i))
            pass_carried(p, construct, region);
    }
}

static void rewrite_block(Promoter *p, IrRef block);

static void rewrite_construct(Promoter *p, IrRef construct)
{
    IrModule *module = p->module;
    IrOp op = ir_op(module, construct);
    uint32_t region = ir_table_get(&p->regions_of, construct);
    uint32_t start = p->stack.count;
    EACH_CARRIED (part, p, region)
        VEC_PUSH(module->arena, &p->stack, part_at(p, part)->value);
    if (op == IR_LOOP)
        pass_carried(p, construct, region);
    else if (op == IR_SWITCH && p->stack.count > start)
        pass_to_cases(p, construct, region);

    for (uint32_t i = 0; i < ir_block_count(module, construct); i++) {
        if (op == IR_LOOP || is_fallen_into(module, construct, i)) {
            ir_insert_at_start(&p->b, ir_block(module, construct, i));
            receive_carried(p, IR_PARAMETER, region);
        } else {
            uint32_t at = start;
            EACH_CARRIED (part, p, region)
                part_at(p, part)->value = p->stack.items[at++];
        }
        rewrite_block(p, ir_block(module, construct, i));
    }
    p->stack.count = start;
    ir_insert_after(&p->b, construct);
    receive_carried(p, IR_RESULT, region);
}

static void rewrite_block(Promoter *p, IrRef block)
{
    IrModule *module = p->module;
    IR_EACH_SAFE (each, module, block) {
        IrOp op = ir_op(module, each);
        if (op >= IR_LOCAL && op <= IR_ACCESS)
            rewrite_memory(p, each);
        else if (ir_is_construct(module, each))
            rewrite_construct(p, each);
        else if (ir_is_jump(module, each))
            pass_carried(p, each, ir_table_get(&p->regions_of, ir_operand(module, each, 0)));
    }
}

static void promote_function(Promoter *p, IrRef body)
{
    p->parts.count = p->regions.count = p->links.count = 1;
    p->writes.count = p->roots.count = 0;
    survey(p, body, 0);
    bool changes = false;
    VEC_EACH (root, &p->roots) {
        decide(p, *root, 0, 0);
        changes |= part_at(p, *root)->fate != FATE_MEMORY;
    }
    if (!changes)
        return;
    VEC_EACH (write, &p->writes)
        carry(p, write->part, write->region);
    rewrite_block(p, body);
}

void pass_promote(IrModule *module)
{
    if (!module->has_locals)
        return;
    Promoter p = {.module = module,
                  .b = {.module = module},
                  .parts_of = {.module = module},
                  .regions_of = {.module = module}};
    VEC_PUSH(module->arena, &p.parts, (Part){0});
    VEC_PUSH(module->arena, &p.regions, (Region){0});
    VEC_PUSH(module->arena, &p.links, (Link){0});
    module->has_locals = false;
    VEC_EACH (function, &module->functions)
        promote_function(&p, ir_body(module, *function));
    ir_table_release(&p.parts_of);
    ir_table_release(&p.regions_of);
}
