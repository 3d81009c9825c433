// Binds the descriptor heaps that the code uses, once every parameter has its place.

#include "core/layout/numbers.h"

static void bind_heap_variable(ProgramLayout *program, Binding *binding, uint32_t set, uint32_t index)
{
    numbers_claim(program, binding, set, index);
    if (!binding->global)
        return;
    IrGlobal *global = ir_inst(program->module, binding->global)->global;
    global->set = (int32_t)set;
    global->binding = (int32_t)index;
}

typedef enum Heap { HEAP_RESOURCES, HEAP_SAMPLERS, HEAP_COUNTERS } Heap;

static void bind_hlsl_heap(ProgramLayout *program, Heap heap, BindingOption place)
{
    VEC_EACH (each, &program->heaps) {
        Slot *slot = *each;
        Binding *binding = heap == HEAP_COUNTERS ? &slot->companion : &slot->binding;
        if ((heap == HEAP_COUNTERS && !binding->global) ||
            (slot->type->kind == IR_TYPE_SAMPLER) != (heap == HEAP_SAMPLERS))
            continue;
        if (!place.given)
            place = (BindingOption){true, numbers_first_gap(program, 0, program->default_set, 0, 1),
                                    program->default_set};
        bind_heap_variable(program, binding, place.set, place.binding);
    }
}

// With SPV_EXT_descriptor_heap, a heap is a built-in and takes no binding.
static void use_builtin_heap(ProgramLayout *program, const Binding *binding, bool is_sampler)
{
    if (binding->global)
        ir_inst(program->module, binding->global)->global->builtin =
            is_sampler ? SpvBuiltInSamplerHeapEXT : SpvBuiltInResourceHeapEXT;
}

// Counts through sampled and storage images, uniform and storage texel buffers, and uniform and storage
// buffers.
static uint32_t descriptor_kind(const IrType *type)
{
    if (type->kind == IR_TYPE_IMAGE)
        return (type->dimension == IR_DIM_BUFFER ? 2 : 0) + (type->access != IR_ACCESS_READ);
    return type->buffer == IR_BUFFER_CONSTANT ? 4 : 5;
}

// slangc gives its heaps a set of their own: samplers, combined images, and one mutable binding for the rest.
static void bind_slang_heaps(ProgramLayout *program)
{
    if (!program->is_wgsl && options_list_has(&program->options->capabilities, "spvDescriptorHeapEXT")) {
        VEC_EACH (each, &program->heaps) {
            use_builtin_heap(program, &(*each)->binding, (*each)->type->kind == IR_TYPE_SAMPLER);
            use_builtin_heap(program, &(*each)->companion, (*each)->type->combined);
        }
        return;
    }
    enum { SAMPLERS, COMBINED_IMAGES, OTHERS, COUNTERS, COUNTERS_BY_KIND = 8 };
    uint32_t counters = program->heaps_by_kind ? COUNTERS_BY_KIND : COUNTERS;
    uint32_t set = numbers_first_free_sets(program, program->options->bindless_space, 1);
    VEC_EACH (each, &program->heaps) {
        Slot *slot = *each;
        uint32_t index = slot->type->kind == IR_TYPE_SAMPLER ? SAMPLERS
                         : slot->type->combined              ? COMBINED_IMAGES
                         : program->heaps_by_kind            ? OTHERS + descriptor_kind(slot->type)
                                                             : OTHERS;
        if (slot->binding.global)
            bind_heap_variable(program, &slot->binding, set, index);
        if (slot->companion.global)
            bind_heap_variable(program, &slot->companion, set, slot->type->combined ? SAMPLERS : counters);
    }
}

void heaps_assign(ProgramLayout *program)
{
    if (program->is_slang) {
        bind_slang_heaps(program);
        return;
    }
    bind_hlsl_heap(program, HEAP_RESOURCES, program->options->bind_resource_heap);
    bind_hlsl_heap(program, HEAP_SAMPLERS, program->options->bind_sampler_heap);
    bind_hlsl_heap(program, HEAP_COUNTERS, program->options->bind_counter_heap);
}
