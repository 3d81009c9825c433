#include "core/layout/numbers.h"

static uint64_t range_key(char class, uint32_t set)
{
    return ((uint64_t)set << 3 | (class == 'b'   ? 1U
                                  : class == 's' ? 2U
                                  : class == 't' ? 3U
                                  : class == 'u' ? 4U
                                                 : 0U))
           << 32;
}

Binding *numbers_holder(const ProgramLayout *program, char class, uint32_t set, uint32_t index)
{
    return map_get_pointer(&program->taken, range_key(class, set) | index);
}

uint32_t numbers_first_gap(ProgramLayout *program, char class, uint32_t set, uint32_t from, uint32_t count)
{
    uint64_t key = range_key(class, set) | from;
    uint32_t start = from + (uint32_t)map_get(&program->first_free, key);
    while (numbers_holder(program, class, set, start))
        start++;
    map_put(program->arena, &program->first_free, key, start - from);
    for (uint32_t index = start; index - start < count; index++) {
        if (numbers_holder(program, class, set, index))
            start = index + 1;
    }
    return start;
}

uint32_t numbers_shift(const ProgramLayout *program, char class, uint32_t space)
{
    int32_t shift = 0;
    return options_find_shift(program->options, class, space, &shift) ? (uint32_t)shift : 0;
}

// dxc sets a number aside for each element of an array in a struct, though the array takes only the first.
uint32_t numbers_width(const ProgramLayout *program, const Binding *binding)
{
    const Slot *slot = binding->slot, *outer = slot->parent;
    while (outer && outer->kind == SLOT_ARRAY)
        outer = outer->parent;
    bool is_field = outer && outer->kind == SLOT_STRUCT && outer->parent->kind != SLOT_BLOCK;
    return !program->is_slang && is_field && slot->descriptor_count &&
                   slot->descriptor_count <= LIMIT_ELEMENTS
               ? slot->descriptor_count
               : 1;
}

void numbers_claim(ProgramLayout *program, Binding *binding, uint32_t set, uint32_t index)
{
    if (binding->shifted_class) {
        map_put_pointer(program->arena, &program->taken, range_key(binding->shifted_class, set) | index,
                        binding);
        index += numbers_shift(program, binding->shifted_class, set);
        const Binding *holder = numbers_holder(program, 0, set, index);
        if (holder && holder->shifted_class && holder->shifted_class != binding->shifted_class)
            report_error(program->compile, binding->slot->loc, CODE_BAD_BINDING,
                         "the shifts give '%s' the binding of '%s'", binding->slot->name->text,
                         holder->slot->name->text);
    }
    if (set > INT32_MAX || index > INT32_MAX)
        report_error(program->compile, binding->slot->loc, CODE_BAD_BINDING,
                     "a set or a binding must be from 0 to %d", INT32_MAX);
    for (uint32_t i = 0, width = numbers_width(program, binding); i < width; i++)
        map_put_pointer(program->arena, &program->taken, range_key(0, set) | (index + i), binding);
    if (!map_get(&program->used_sets, set))
        map_put(program->arena, &program->used_sets, set, SET_SHARED);
    binding->set = set;
    binding->index = index;
    binding->is_assigned = true;
}

void numbers_claim_first_free(ProgramLayout *program, Binding *binding, uint32_t set)
{
    numbers_claim(program, binding, set, numbers_first_gap(program, binding->shifted_class, set, 0, 1));
}

uint32_t numbers_first_free_sets(const ProgramLayout *program, uint32_t start, uint32_t count)
{
    for (uint32_t set = start; set - start < count; set++) {
        if (map_get(&program->used_sets, set))
            start = set + 1;
    }
    return start;
}

// The places that the options give the heaps stay free, whether or not the heaps are used.
void numbers_reserve_heaps(ProgramLayout *program)
{
    const Options *options = program->options;
    const BindingOption heaps[] = {options->bind_resource_heap, options->bind_sampler_heap,
                                   options->bind_counter_heap};
    for (size_t i = 0; program->scope && i < COUNT_OF(heaps); i++) {
        if (heaps[i].given)
            map_put_pointer(program->arena, &program->taken, range_key(0, heaps[i].set) | heaps[i].binding,
                            &program->scope->companion);
    }
}
