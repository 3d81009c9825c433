// Resource resolution. Follows each parameter through accesses, loads and extractions to the code that uses
// it, and there names the bound global. A resource that flows anywhere else becomes a token: see tokens.c.

#include "core/layout/layout.h"
#include "core/layout/resolver.h"
#include "core/layout/varyings.h"

static bool bears_resources(const IrType *type)
{
    return type && has_resources(type->kind == IR_TYPE_PLACE ? type->element : type);
}

void resolver_set_path(Resolver *resolver, IrRef ref, Path path)
{
    IrModule *module = resolver->module;
    const IrType *type = ir_type_of(module, ref);
    if (path.slot) {
        ir_records_put(&resolver->paths, ref, &path, sizeof path);
        VEC_PUSH(module->arena, &resolver->resolved, ref);
    } else if (type->kind == IR_TYPE_PLACE) {
        ir_replace(module, ref, path.data ? path.data : ir_local(&resolver->builder, type->element, NULL));
    } else {
        ir_replace(module, ref, path.data ? ir_load(&resolver->builder, path.data) : ir_zero(module, type));
    }
}

static IrRef element_of(Resolver *resolver, IrRef global, Path path)
{
    return path.slot->is_arrayed ? ir_access_at(&resolver->builder, global, path.index) : global;
}

static IrRef place_of(Resolver *resolver, Path path)
{
    Slot *slot = path.slot;

    if (resolver->entry && slot->type->access == IR_ACCESS_ORDERED)
        resolver->entry->uses_ordered_view = true;
    return element_of(resolver, variable_of_slot(resolver->program, slot), path);
}

static Path content_of(Resolver *resolver, Path path)
{
    const Slot *slot = path.slot;
    if (slot->kind != SLOT_BLOCK)
        return (Path){.data = place_of(resolver, path)};
    Path content = {.slot = slot->members[0], .index = path.index};
    if (slot->data) {
        content.data = place_of(resolver, path);
        if (slot->data->kind != IR_TYPE_STRUCT)
            content.data = ir_access(&resolver->builder, content.data, 0);
    }
    return content;
}

static IrRef flat_index(Resolver *resolver, IrRef outer, uint32_t count, IrRef inner)
{
    IrBuilder *b = &resolver->builder;
    IrModule *module = resolver->module;
    if (!outer)
        return inner;
    IrRef start = ir_binary(b, IR_MULTIPLY, ir_convert(b, outer, SCALAR_U32), ir_uint(module, count));
    IrRef index = ir_binary(b, IR_ADD, start, ir_convert(b, inner, SCALAR_U32));
    bool diverges = ir_op(module, outer) == IR_NON_UNIFORM || ir_op(module, inner) == IR_NON_UNIFORM;
    return diverges ? ir_unary(b, IR_NON_UNIFORM, index) : index;
}

// The index of a field, or of a spread array's element, must be a constant in range.
Path resolver_step(Resolver *resolver, Path path, IrRef index)
{
    IrBuilder *b = &resolver->builder;
    const Slot *slot = path.slot;
    int64_t number = 0;
    ir_as_integer(resolver->module, index, &number);
    if (slot->kind == SLOT_STRUCT) {
        uint32_t field = slot->data_fields[number];
        return (Path){slot->members[number], path.index,
                      field ? ir_access(b, path.data, field - 1) : IR_NONE};
    }
    IrRef data = slot->data ? ir_access_at(b, path.data, index) : IR_NONE;
    if (slot->is_spread)
        return (Path){slot->members[number], path.index, data};
    return (Path){slot->members[0], flat_index(resolver, path.index, slot->type->count, index), data};
}

static Path path_of_parameter(Resolver *resolver, const ParameterSource *source)
{
    Path scope = {.slot = source->slot};
    if (source->slot->kind == SLOT_STREAM)
        return scope;
    const Slot *content = source->slot->members[0];
    Path whole = content->data_fields[source->field] ? content_of(resolver, scope)
                                                     : (Path){.slot = scope.slot->members[0]};
    Path path = resolver_step(resolver, whole, ir_uint(resolver->module, source->field));
    return path.slot && path.slot->is_implicit ? content_of(resolver, path) : path;
}

// Finds an operand's path. A parameter that is only ordinary data is replaced with its place instead.
static bool find_path(Resolver *resolver, IrRef ref, uint32_t index, Path *path)
{
    IrModule *module = resolver->module;
    IrRef operand = ir_operand(module, ref, index);
    const IrInst *inst = operand ? ir_inst(module, operand) : NULL;
    if (inst && inst->op == IR_GLOBAL && inst->global->space == IR_SPACE_PARAMETER) {
        const ParameterSource *source = map_get_pointer(&resolver->program->sources, operand);
        if (!source || !source->slot)
            return false;
        ir_insert_before(&resolver->builder, ref);
        *path = path_of_parameter(resolver, source);
        if (path->slot && path->slot->type->kind == IR_TYPE_OPAQUE)
            *path = (Path){.data = place_of(resolver, *path)};
        if (!path->slot)
            ir_set_operand(module, ref, index,
                           path->data ? path->data : ir_local(&resolver->builder, inst->type->element, NULL));
        return path->slot;
    }
    const Path *known =
        inst && bears_resources(inst->type) ? ir_records_get(&resolver->paths, operand) : NULL;
    if (known)
        *path = *known;
    return known;
}

// Steps that lead from one path to another

static bool picks_one_slot(const Resolver *resolver, const Slot *slot, IrRef index)
{
    int64_t number;
    return !slot->is_spread ||
           (ir_as_integer(resolver->module, index, &number) && (uint64_t)number < slot->member_count);
}

static bool follow_step(Resolver *resolver, IrRef ref, Path path)
{
    IrModule *module = resolver->module;
    switch (ir_op(module, ref)) {
    case IR_LOAD:
    case IR_DETACH: break;
    case IR_ACCESS:
    case IR_EXTRACT:
        if (!picks_one_slot(resolver, path.slot, ir_operand(module, ref, 1)))
            return false;
        path = resolver_step(resolver, path, ir_operand(module, ref, 1));
        break;
    case IR_BUFFER_CONTENT: path = content_of(resolver, path); break;
    case IR_NON_UNIFORM:
        if (path.index)
            path.index = ir_unary(&resolver->builder, IR_NON_UNIFORM, path.index);
        break;
    default: return false;
    }
    resolver_set_path(resolver, ref, path);
    return true;
}

static void resolve_heap_handle(Resolver *resolver, IrRef ref)
{
    ProgramLayout *program = resolver->program;
    const IrType *type = ir_type_of(resolver->module, ref);
    IrRef by_kind = ir_operand(resolver->module, ref, 1);
    if (by_kind && !ir_is_constant(resolver->module, by_kind))
        report_error(program->compile, ir_inst(resolver->module, ref)->loc, CODE_UNSUPPORTED,
                     "BindlessDescriptorOptions must be a constant");
    program->heaps_by_kind |= by_kind && ir_is_number(resolver->module, by_kind, 1);
    Slot *slot = map_get_pointer(&program->heap_slots, type->id);
    if (!slot) {
        slot = slot_new_heap(program, type);
        slot->loc = ir_inst(resolver->module, ref)->loc;
        map_put_pointer(program->arena, &program->heap_slots, type->id, slot);
        VEC_PUSH(program->arena, &program->heaps, slot);
    }
    resolver_set_path(resolver, ref, (Path){.slot = slot, .index = ir_operand(resolver->module, ref, 0)});
}

// Uses

static IrRef byte_place(Resolver *resolver, IrRef ref, Path path)
{
    IrBuilder *b = &resolver->builder;
    const IrType *type = ir_type_of(b->module, ref)->element;
    IrRef offset = ir_convert(b, ir_operand(b->module, ref, 1), SCALAR_U32);
    uint32_t size = memory_stride(&resolver->program->memory, type, IR_LAYOUT_C, IR_ORDER_DEFAULT);
    IrRef elements = element_of(resolver, variable_of_alias(resolver->program, path.slot, type), path);
    return ir_access_at(b, elements, ir_binary(b, IR_DIVIDE, offset, ir_uint(b->module, size)));
}

static IrRef buffer_stride(Resolver *resolver, const Slot *slot)
{
    ProgramLayout *program = resolver->program;
    IrMatrixOrder order = slot->order;
    return ir_uint(resolver->module,
                   memory_stride(&program->memory, slot->type->element, slot_rule(program, slot), order));
}

// Replaces an operation on a buffer or stream. Returns false for any other.
static bool expand_operation(Resolver *resolver, IrRef ref, Path path)
{
    ProgramLayout *program = resolver->program;
    IrModule *module = resolver->module;
    IrBuilder *b = &resolver->builder;
    IrRef second = ir_operand(module, ref, 1), result = IR_NONE;
    switch (ir_op(module, ref)) {
    case IR_BUFFER_COUNTER:
        result = ir_access(b, element_of(resolver, variable_of_companion(program, path.slot), path), 0);
        break;
    case IR_BUFFER_STRIDE: result = buffer_stride(resolver, path.slot); break;
    case IR_BYTES_PLACE: result = byte_place(resolver, ref, path); break;
    case IR_BYTES_LOAD:
        result = bytes_load(program, b, place_of(resolver, path), second, ir_type_of(module, ref));
        break;
    case IR_BYTES_STORE:
        bytes_store(program, b, place_of(resolver, path), second, ir_operand(module, ref, 2));
        break;
    case IR_STREAM_APPEND:
        varying_write(b, path.slot->vertex, IR_NONE, second);
        build_spirv_instruction(b, SpvOpEmitVertex, NULL, 0);
        break;
    case IR_STREAM_RESTART: build_spirv_instruction(b, SpvOpEndPrimitive, NULL, 0); break;
    default: return false;
    }
    if (result)
        ir_replace(module, ref, result);
    else
        ir_remove(module, ref);
    return true;
}

// Whether it works on the resource itself, and does not just pass it on.
static bool consumes_handles(IrOp op)
{
    return (op >= IR_BUFFER_CONTENT && op <= IR_STREAM_RESTART) ||
           (op >= IR_IMAGE_SAMPLE && op <= IR_IMAGE_LOD) || op == IR_ASSEMBLY;
}

static void bind_operand(Resolver *resolver, IrRef ref, uint32_t index, Path path)
{
    IrModule *module = resolver->module;
    IrBuilder *b = &resolver->builder;
    Slot *slot = path.slot;
    if (slot->kind != SLOT_RESOURCE && !(slot->kind == SLOT_BLOCK && slot->data)) {
        report_error(resolver->program->compile, b->loc, CODE_UNSUPPORTED,
                     "inline SPIR-V takes resources only one at a time");
        return;
    }
    bool wants_place = ir_type_of(module, ir_operand(module, ref, index))->kind == IR_TYPE_PLACE;
    IrRef place = place_of(resolver, path);
    ir_set_operand(module, ref, index,
                   wants_place || slot->type->kind == IR_TYPE_BUFFER ? place : ir_load(b, place));
    IrOp op = ir_op(module, ref);
    bool samples = op == IR_IMAGE_SAMPLE || op == IR_IMAGE_GATHER || op == IR_IMAGE_LOD;
    if (samples && index == 0 && slot_has_eager_companion(resolver->program, slot) &&
        !ir_operand(module, ref, 1))
        ir_set_operand(
            module, ref, 1,
            ir_load(b, element_of(resolver, variable_of_companion(resolver->program, slot), path)));
}

static bool waits_for_token(const Resolver *resolver, IrRef ref)
{
    IrModule *module = resolver->module;
    bool consumes = consumes_handles(ir_op(module, ref));
    for (uint32_t i = 0; i < ir_inst(module, ref)->count; i++) {
        IrRef operand = ir_operand(module, ref, i);
        if (map_get(&resolver->pending_places, operand) ||
            (consumes && map_get(&resolver->declared_types, operand)))
            return true;
    }
    return false;
}

static void defer(Resolver *resolver, IrRef ref)
{
    IrModule *module = resolver->module;
    if (ir_type_of(module, ref)->kind == IR_TYPE_PLACE) {
        map_put(module->arena, &resolver->pending_places, ref, true);
        VEC_PUSH(module->arena, &resolver->resolved, ref);
        return;
    }
    VEC_PUSH(module->arena, &resolver->pending_uses, ref);
    if (bears_resources(ir_type_of(module, ref)))
        token_retype(resolver, ref);
}

static void resolve_operand(Resolver *resolver, IrRef ref, uint32_t index)
{
    IrModule *module = resolver->module;
    Path path;
    bool has_path = find_path(resolver, ref, index, &path), consumes = consumes_handles(ir_op(module, ref));
    IrRef operand = ir_operand(module, ref, index);
    if (!operand || !bears_resources(ir_type_of(module, operand)) ||
        ir_op(module, operand) == IR_TYPE_OPERAND)
        return;
    bool is_constant = !has_path && ir_op_traits(ir_op(module, operand)) & IR_TRAIT_MODULE;
    ir_insert_before(&resolver->builder, ref);
    if (has_path && consumes)
        bind_operand(resolver, ref, index, path);
    else if (has_path)
        ir_set_operand(module, ref, index, token_of_path(resolver, path, ir_type_of(module, operand)));
    else if (is_constant)
        ir_set_operand(module, ref, index, token_of_constant(resolver, operand));

    else if (!consumes && ir_op(module, operand) == IR_ASSEMBLY)
        report_error(resolver->program->compile, resolver->builder.loc, CODE_UNSUPPORTED,
                     "a resource that inline SPIR-V makes cannot be chosen at run time");
}

void resolver_visit(void *context, IrRef ref)
{
    Resolver *resolver = context;
    IrModule *module = resolver->module;
    const IrInst *inst = ir_inst(module, ref);
    IrEntryPoint *entry = resolver->entry ? resolver->entry->entry : NULL;
    if (entry)
        stage_limits_check(resolver->program, entry, ref);
    if (stage_operation_resolve(resolver->program, entry, ref))
        return;
    if (inst->op == IR_HEAP_HANDLE) {
        resolve_heap_handle(resolver, ref);
        return;
    }
    if (consumes_handles(inst->op))
        token_replace_unset(resolver, ref);
    if (resolver->declared_types.count && waits_for_token(resolver, ref)) {
        defer(resolver, ref);
        return;
    }
    Path path;
    if (find_path(resolver, ref, 0, &path)) {
        ir_insert_before(&resolver->builder, ref);
        if (follow_step(resolver, ref, path) || expand_operation(resolver, ref, path))
            return;
    }
    for (uint32_t i = inst->count; i-- > 0;)
        resolve_operand(resolver, ref, i);
    if (inst->op != IR_ASSEMBLY && !consumes_handles(inst->op) && bears_resources(inst->type))
        token_retype(resolver, ref);
}

static EntryLayout *entry_of(const ProgramLayout *program, IrRef function)
{
    VEC_EACH (each, &program->entries) {
        if ((*each)->entry->function == function)
            return *each;
    }
    return program->entries.count ? program->entries.items[0] : NULL;
}

// Static variables and functions that were not inlined hold and return tokens.
static void retype_declarations(Resolver *resolver)
{
    IrModule *module = resolver->module;
    VEC_EACH (ref, &module->globals) {
        IrInst *inst = ir_inst(module, *ref);
        if (inst->op != IR_GLOBAL || inst->global->space == IR_SPACE_PARAMETER ||
            !bears_resources(inst->type))
            continue;
        token_retype(resolver, *ref);
        if (inst->global->initializer)
            inst->global->initializer = token_of_constant(resolver, inst->global->initializer);
    }
    VEC_EACH (ref, &module->functions) {
        IrFunction *function = ir_inst(module, *ref)->function;
        function->result = token_type(resolver, function->result);
    }
}

void layout_resolve_resources(IrModule *module)
{
    ProgramLayout *program = module->layout;
    Resolver resolver = {
        .program = program, .module = module, .builder = {.module = module}, .paths.indices.module = module};
    retype_declarations(&resolver);
    VEC_EACH (function, &module->functions) {
        resolver.entry = entry_of(program, *function);
        if (program->has_mesh_outputs)
            mesh_outputs_resolve(program, *function);
        ir_walk(module, ir_inst(module, *function)->function->body, resolver_visit, &resolver);
    }
    token_dispatch_uses(&resolver);
    VEC_EACH (ref, &resolver.resolved)
        ir_remove(module, *ref);

    if (program->heaps.count)
        heaps_assign(program);
    if (program->options->preserve_bindings && program->scope)
        variable_keep_all(program, program->scope);
    thin_matrices_spread(program);
    stage_operations_finish(program);
}
