// Gives each resource its descriptor set and binding, as dxc or slangc would.
//
// A group is a run of bindings that get consecutive numbers: usually all those of one parameter. The groups
// that the source or the options place go first, and the others take the first gap, in order of declaration.

#include "core/layout/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

typedef struct Group {
    Slot *owner; // whose annotations place it
    VEC(Binding *) bindings;
    VEC(Slot *) blocks; // parameter blocks, which take whole sets
    bool is_counter;
    bool has_set, has_sets; // the bindings' set is stated; the blocks' sets are assigned
    uint32_t set;
} Group;

typedef struct Binder {
    ProgramLayout *program;
    VEC(Group *) groups;
    VEC(Binding *) wishes;    // WGSL's split samplers, which want the binding after their image's
    VEC(Binding *) leftovers; // WGSL: those for which the source has no valid place
} Binder;

typedef struct Register {
    char class; // 0 if only a space is stated
    uint32_t index, space;
    bool has_space;
    Loc loc;
} Register;

// Reading the source

// A number that is out of range stays so, rather than wrap around.
static uint32_t narrow(uint64_t number)
{
    return number > INT32_MAX ? (uint32_t)INT32_MAX + 1 : (uint32_t)number;
}

static uint32_t stated_number(const Annotation *annotation, uint32_t index)
{
    return narrow((uint64_t)annotation->values[index].integer);
}

static Register read_register(const Annotation *annotation)
{
    Register stated = {.loc = annotation->loc};
    for (uint32_t i = 0; i < annotation->count; i++) {
        const char *text = annotation->values[i].text ? annotation->values[i].text->text : "";
        if (!strncasecmp(text, "space", 5)) {
            stated.space = narrow(strtoul(text + 5, NULL, 10));
            stated.has_space = true;
        } else if (text[0] && (!text[1] || isdigit((unsigned char)text[1]))) {
            stated.class = (char)tolower((unsigned char)text[0]);
            stated.index = narrow(strtoul(text + 1, NULL, 10));
        }
    }
    return stated;
}

// The register of that class, or else the first that places a resource.
static bool find_register(const Slot *slot, char class, Register *found)
{
    bool any = false;
    for (const Annotation *each = annotation_find(slot->annotations, "register"); each;
         each = annotation_find(each->next, "register")) {
        Register stated = read_register(each);
        if (stated.class != 'c' && (!any || (stated.class == class && found->class != class))) {
            *found = stated;
            any = true;
        }
    }
    return any;
}

bool slot_states_place(const Slot *slot)
{
    Register stated;
    return annotation_find(slot->annotations, "vk::binding") || find_register(slot, 0, &stated);
}

// Forming groups

static Group *new_group(Binder *binder, Slot *owner)
{
    Group *group = ARENA_NEW(binder->program->arena, Group);
    group->owner = owner;
    VEC_PUSH(binder->program->arena, &binder->groups, group);
    return group;
}

static char shifted_class(const ProgramLayout *program, const Group *group, const Slot *slot)
{
    if (!program->is_slang || slot->type->combined || group->owner->owns_set)
        return 0;
    char class = slot_register_class(slot);
    VEC_EACH (shift, &program->options->register_shifts) {
        if (shift->register_class == class)
            return class;
    }
    return 0;
}

static void add_bindings(Binder *binder, Group *group, Slot *slot)
{
    ProgramLayout *program = binder->program;
    if (program->is_wgsl && slot->space == IR_SPACE_PUSH_CONSTANT && slot->data) {
        slot->binding.set = UINT32_MAX;
        VEC_PUSH(program->arena, &binder->leftovers, &slot->binding);
    }
    if (!slot_has_binding(slot))
        return;
    slot->binding.shifted_class = shifted_class(program, group, slot);
    VEC_PUSH(program->arena, &group->bindings, &slot->binding);

    bool counter_is_stated =
        slot->type->kind == IR_TYPE_BUFFER && slot_annotation(slot, "vk::counter_binding");
    if (!slot_has_eager_companion(program, slot) && !counter_is_stated)
        return;
    if (slot->type->kind == IR_TYPE_BUFFER && (!program->is_slang || counter_is_stated)) {
        group = new_group(binder, slot);
        group->is_counter = true;
    }
    slot->companion.shifted_class = slot->binding.shifted_class;
    VEC_PUSH(program->arena, &group->bindings, &slot->companion);
}

static void collect(Binder *binder, Group *group, Slot *slot);

static void collect_members(Binder *binder, Group *group, Slot *slot)
{
    for (uint32_t i = 0; i < slot->member_count; i++) {
        Slot *member = slot->members[i];
        bool is_variable = slot->parent && annotation_find(slot->parent->annotations, "cbuffer");
        if (member)
            collect(binder, is_variable && slot_states_place(member) ? new_group(binder, member) : group,
                    member);
    }
}

// A parameter block numbers its own bindings from 0, and they wait in a group of their own for its set.
static void collect_block(Binder *binder, Group *outer, Slot *block)
{
    ProgramLayout *program = binder->program;
    VEC_PUSH(program->arena, &outer->blocks, block);
    Group inner = {.owner = block};
    add_bindings(binder, &inner, block);
    collect_members(binder, &inner, block);
    for (uint32_t i = 0; i < inner.bindings.count; i++)
        inner.bindings.items[i]->index = i;
    VEC_EACH (nested, &inner.blocks)
        VEC_PUSH(program->arena, &outer->blocks, *nested);
}

static void collect(Binder *binder, Group *group, Slot *slot)
{
    if (slot->owns_set) {
        collect_block(binder, group, slot);
    } else if (binder->program->is_slang) {
        add_bindings(binder, group, slot);
        collect_members(binder, group, slot);
    } else {
        collect_members(binder, group, slot);
        add_bindings(binder, group, slot);
    }
}

// dxc binds the resources in a cbuffer one by one, before the buffer itself.
static void collect_parameter(Binder *binder, Slot *slot)
{
    Slot *content = slot->kind == SLOT_BLOCK ? slot->members[0] : NULL;
    if (binder->program->is_slang || !content || !annotation_find(slot->annotations, "cbuffer")) {
        collect(binder, new_group(binder, slot), slot);
        return;
    }
    for (uint32_t i = 0; i < content->member_count; i++) {
        if (content->members[i])
            collect_parameter(binder, content->members[i]);
    }
    add_bindings(binder, new_group(binder, slot), slot);
}

// slangc binds the loose uniforms first, and dxc where the first of them is declared.
static void collect_scope(Binder *binder, Slot *scope)
{
    if (!scope)
        return;
    const Slot *content = scope->members[0];
    if (binder->program->is_slang)
        add_bindings(binder, new_group(binder, scope), scope);
    for (uint32_t i = 0; i < content->member_count; i++) {
        if (!binder->program->is_slang && content->data_fields[i] == 1)
            add_bindings(binder, new_group(binder, scope), scope);
        if (content->members[i])
            collect_parameter(binder, content->members[i]);
    }
}

// Placing groups

static void bind_block_members(ProgramLayout *program, Slot *slot, uint32_t set, uint32_t first)
{
    if (slot_has_binding(slot)) {
        numbers_claim(program, &slot->binding, set, first + slot->binding.index);
        if (slot_has_eager_companion(program, slot))
            numbers_claim(program, &slot->companion, set, first + slot->companion.index);
    }
    for (uint32_t i = 0; i < slot->member_count; i++) {
        if (slot->members[i] && !slot->members[i]->owns_set)
            bind_block_members(program, slot->members[i], set, first);
    }
}

static void place_blocks(ProgramLayout *program, Group *group, uint32_t set)
{
    VEC_EACH (block, &group->blocks) {
        map_put(program->arena, &program->used_sets, set, SET_OWNED);
        (*block)->binding.set = set;
        bind_block_members(program, *block, set++, 0);
    }
    group->has_sets = true;
}

// Vulkan lets variables share a binding, and applications pair t0 with s0 that way. WGSL does not.
static void claim_stated(Binder *binder, Binding *binding, uint32_t set, uint32_t index)
{
    ProgramLayout *program = binder->program;
    const Slot *slot = binding->slot;
    const Binding *holder = numbers_holder(program, binding->shifted_class, set, index);
    if (program->is_wgsl && binding == &slot->companion) {
        *binding = (Binding){.slot = binding->slot, .set = set, .index = index};
        VEC_PUSH(program->arena, &binder->wishes, binding);
        return;
    }
    if (holder && program->is_wgsl && !slot_annotation(slot, "vk::binding") &&
        slot_register_class(holder->slot) != slot_register_class(slot)) {
        report_warning(program->compile, slot->loc, CODE_BINDING_MOVED,
                       "WGSL cannot share a binding between '%s' and '%s', so '%s' takes a free one",
                       holder->slot->name->text, slot->name->text, slot->name->text);
        binding->set = set;
        VEC_PUSH(program->arena, &binder->leftovers, binding);
        return;
    }
    if (holder && program->is_slang)
        report_warning(program->compile, slot->loc, CODE_BINDING_OVERLAP, "'%s' has the same binding as '%s'",
                       slot->name->text, holder->slot->name->text);
    numbers_claim(program, binding, set, index);
}

static void place_run(Binder *binder, Group *group, char class, uint32_t set, uint32_t index)
{
    VEC_EACH (binding, &group->bindings) {
        if ((*binding)->shifted_class != class)
            continue;
        claim_stated(binder, *binding, set, index);
        index += numbers_width(binder->program, *binding);
    }
}

static void place_by_option(Binder *binder, Group *group)
{
    const ProgramLayout *program = binder->program;
    const Slot *owner = group->owner;
    Register stated = {0};
    if (!owner->parent) {
        report_error(program->compile, 0, CODE_BAD_BINDING, "-fvk-bind-register needs -fvk-bind-globals too");
        return;
    }
    if (!find_register(owner, 0, &stated) || !stated.class) {
        report_error(program->compile, owner->loc, CODE_BAD_BINDING,
                     "-fvk-bind-register needs a register on '%s'", owner->name->text);
        return;
    }
    VEC_EACH (each, &program->options->register_bindings) {
        if (each->register_class == stated.class && each->index == stated.index &&
            each->space == stated.space) {
            place_run(binder, group, 0, each->set, each->binding);
            return;
        }
    }
    report_error(program->compile, owner->loc, CODE_BAD_BINDING, "no -fvk-bind-register places '%s'",
                 owner->name->text);
}

static const char register_classes[] = {0, 'b', 's', 't', 'u'};

static bool slang_takes_register(ProgramLayout *program, const Slot *slot, const Register *stated)
{
    const IrType *type = ir_type_without_arrays(slot->type);
    int32_t shift;
    bool lacks_shift = program->options->register_shifts.count && stated->class &&
                       !options_find_shift(program->options, stated->class, stated->space, &shift);
    if (type->combined || lacks_shift)
        report_warning(program->compile, stated->loc, CODE_PLACE_UNUSED,
                       "as in slangc, the register does not place '%s': %s", slot->name->text,
                       type->combined ? "it is a combined sampler" : "others have a shift, and it has none");
    return !type->combined && !lacks_shift;
}

static void place_by_register(Binder *binder, Group *group)
{
    ProgramLayout *program = binder->program;
    Register stated = {0};

    for (size_t i = 0; i < COUNT_OF(register_classes); i++) {
        char class = register_classes[i];
        if (!find_register(group->owner, class, &stated))
            return;
        if (program->is_slang && !slang_takes_register(program, group->owner, &stated))
            continue;
        group->has_set = true;
        group->set = stated.has_space ? stated.space : program->default_set;
        if (!stated.class)
            break;
        bool follows_image = annotation_find(group->owner->annotations, "vk::combinedimagesampler");
        uint32_t shift =
            program->is_slang ? 0 : numbers_shift(program, follows_image ? 't' : stated.class, group->set);
        if (!class || class == stated.class)
            place_run(binder, group, class, group->set, stated.index + shift);
    }
    if (group->has_set && stated.has_space && !group->bindings.count)
        place_blocks(program, group, stated.space);
}

// slangc keeps the register of a block that needs no descriptor from the other parameters.
static void reserve_idle_register(ProgramLayout *program, const Group *group)
{
    Slot *block = group->owner;
    Register stated = {0};
    if (!program->is_slang || program->is_wgsl || program->options->register_shifts.count ||
        block->kind != SLOT_BLOCK || !block->data || slot_has_binding(block) || group->bindings.count ||
        !find_register(block, 0, &stated) || !stated.class)
        return;
    block->idle.slot = block;
    numbers_claim(program, &block->idle, stated.has_space ? stated.space : program->default_set,
                  stated.index);
}

static void place_stated(Binder *binder, Group *group)
{
    ProgramLayout *program = binder->program;
    const Options *options = program->options;
    const Slot *owner = group->owner;
    const Annotation *stated = annotation_with_value(owner->annotations, "vk::binding");
    if (group->is_counter) {
        stated = slot_annotation(owner, "vk::counter_binding");
        uint32_t set = owner->binding.is_assigned ? owner->binding.set : program->default_set;
        if (stated && stated->count)
            numbers_claim(program, group->bindings.items[0], set, stated_number(stated, 0));
    } else if (owner == program->scope && options->bind_globals.given && group->bindings.count) {
        group->bindings.items[0]->shifted_class = 0;
        place_run(binder, group, 0, options->bind_globals.set, options->bind_globals.binding);
    } else if (options->register_bindings.count && group->bindings.count) {
        place_by_option(binder, group);
    } else if (stated && group->bindings.count && group->bindings.items[0]->shifted_class) {
        report_warning(program->compile, stated->loc, CODE_PLACE_UNUSED,
                       "as in slangc, vk::binding does not place '%s': its register class has a shift",
                       owner->name->text);
        place_by_register(binder, group);
    } else if (stated) {
        uint32_t set = stated->count > 1 ? stated_number(stated, 1) : program->default_set;
        place_run(binder, group, 0, set, stated_number(stated, 0));
        group->has_set = true;
        group->set = set;
        if (!group->bindings.count)
            place_blocks(program, group, set);
    } else {
        place_by_register(binder, group);
    }
}

static bool is_waiting(const Binder *binder, const Binding *binding)
{
    if (binding->is_assigned)
        return false;
    VEC_EACH (leftover, &binder->leftovers) {
        if (*leftover == binding)
            return false;
    }
    return true;
}

static void place_rest(Binder *binder, Group *group)
{
    ProgramLayout *program = binder->program;
    uint32_t set = group->is_counter ? group->owner->binding.set
                   : group->has_set  ? group->set
                                     : program->default_set;
    for (size_t i = 0; i < COUNT_OF(register_classes); i++) {
        char class = register_classes[i];
        uint32_t count = 0, from = 0;
        VEC_EACH (binding, &group->bindings)
            count += (*binding)->shifted_class == class && is_waiting(binder, *binding)
                         ? numbers_width(program, *binding)
                         : 0;
        if (!count)
            continue;
        if (program->options->auto_shift_bindings && !group->is_counter)
            from = numbers_shift(program, slot_register_class(group->bindings.items[0]->slot), set);
        uint32_t index = numbers_first_gap(program, class, set, from, count);
        VEC_EACH (binding, &group->bindings) {
            if ((*binding)->shifted_class != class || !is_waiting(binder, *binding))
                continue;
            numbers_claim(program, *binding, set, index);
            index += numbers_width(program, *binding);
        }
    }
    if (group->blocks.count && !group->has_sets)
        place_blocks(program, group, numbers_first_free_sets(program, 0, group->blocks.count));
}

// Parameter blocks leave a set to the parameters outside them, if any needs one.
static void reserve_default_set(Binder *binder)
{
    ProgramLayout *program = binder->program;
    bool is_needed = false;
    VEC_EACH (group, &binder->groups)
        is_needed |=
            (*group)->bindings.count && !(*group)->has_set && !(*group)->bindings.items[0]->is_assigned;
    if (map_get(&program->used_sets, program->default_set) == SET_OWNED)
        program->default_set = numbers_first_free_sets(program, 0, 1);
    if (is_needed)
        map_put(program->arena, &program->used_sets, program->default_set, SET_SHARED);
}

// WGSL has no arrays of resources, so each element needs a binding. An array moves if those after it are
// taken.
static void make_room_for_elements(ProgramLayout *program, Binding *binding)
{

    uint32_t count = binding->slot->descriptor_count, set = binding->set, first = binding->index;
    if (!binding->is_assigned || count < 2 || count > LIMIT_ELEMENTS ||
        numbers_holder(program, 0, set, first + 1) == binding)
        return;
    if (numbers_first_gap(program, 0, set, first + 1, count - 1) != first + 1)
        first = numbers_first_gap(program, 0, set, 0, count);
    binding->shifted_class = 0;
    for (uint32_t i = count; i-- > 0;)
        numbers_claim(program, binding, set, first + i);
}

static void make_room_for_arrays(ProgramLayout *program, Slot *slot)
{
    if (!slot)
        return;
    make_room_for_elements(program, &slot->binding);
    make_room_for_elements(program, &slot->companion);
    for (uint32_t i = 0; i < slot->member_count; i++)
        make_room_for_arrays(program, slot->members[i]);
}

static void make_room_in_scopes(ProgramLayout *program)
{
    if (!program->is_wgsl)
        return;
    make_room_for_arrays(program, program->scope);
    VEC_EACH (entry, &program->entries)
        make_room_for_arrays(program, (*entry)->scope);
}

void bindings_assign(ProgramLayout *program)
{
    Binder binder = {.program = program};
    program->default_set = program->options->auto_binding_space;
    collect_scope(&binder, program->scope);
    VEC_EACH (entry, &program->entries)
        collect_scope(&binder, (*entry)->scope);

    VEC_EACH (group, &binder.groups) {
        reserve_idle_register(program, *group);
        place_stated(&binder, *group);
    }
    VEC_EACH (each, &binder.wishes) {
        Binding *wish = *each;
        if (numbers_holder(program, 0, wish->set, wish->index))
            VEC_PUSH(program->arena, &binder.leftovers, wish);
        else
            numbers_claim(program, wish, wish->set, wish->index);
    }
    numbers_reserve_heaps(program);
    make_room_in_scopes(program);
    reserve_default_set(&binder);
    VEC_EACH (group, &binder.groups)
        place_rest(&binder, *group);
    VEC_EACH (each, &binder.leftovers)
        numbers_claim_first_free(program, *each,
                                 (*each)->set == UINT32_MAX ? program->default_set : (*each)->set);
    make_room_in_scopes(program);
}

// An RWStructuredBuffer gets a counter only when code uses one. A heap's counters wait for the heap.
void bindings_assign_counter(ProgramLayout *program, Slot *slot)
{
    if (!slot->companion.is_assigned && slot->binding.is_assigned)
        numbers_claim_first_free(program, &slot->companion, slot->binding.set);
}
