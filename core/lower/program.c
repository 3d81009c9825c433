// Lowering's main loop, and what its other files share: errors, annotations and memo tables.

#include "core/lower/context.h"

#include <stdarg.h>

enum { MOST_INSTANTIATION_NOTES = 8 };

static bool is_generic(const Instance *instance)
{
    return instance->ref.arguments && instance->ref.arguments->count > 0;
}

static void note_instantiations(Lowering *l)
{
    uint32_t notes = 0;
    for (const Instance *each = l->instance; each; each = each->caller) {
        // Of a long chain, the outermost links show how it began, and have the shortest names.
        if (!is_generic(each) || !each->call || each->depth > MOST_INSTANTIATION_NOTES)
            continue;
        report_note(l->compile, each->call, "in '%s', instantiated here", ref_text(l->checker, each->ref));
        if (++notes == MOST_INSTANTIATION_NOTES)
            break;
    }
}

void lower_fail(Lowering *l, Loc loc, uint16_t code, const char *format, ...)
{
    Text message = {.arena = l->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);

    if (!loc)
        loc = l->builder.loc;
    if (!loc && l->instance)
        loc = l->instance->call;
    // What the checker has refused explains whatever goes wrong after it.
    if (l->compile->error_count == 0)
        report_error(l->compile, loc, code, "%s", text_string(&message));
    note_instantiations(l);
    compile_stop(l->compile);
}

void lower_stop_on_error(Lowering *l)
{
    if (l->compile->error_count == 0)
        return;
    note_instantiations(l);
    compile_stop(l->compile);
}

void lower_begin_detour(Lowering *l, Detour *detour, IrRef block, const TypeList *arguments)
{
    compile_enter(l->compile, l->builder.loc);
    *detour = (Detour){l->builder, l->frame, {.arguments = arguments, .depth = l->frame->depth + 1}};
    l->frame = &detour->own;
    ir_insert_at_end(&l->builder, block);
}

void lower_end_detour(Lowering *l, const Detour *detour)
{
    l->builder = detour->builder;
    l->frame = detour->frame;
    compile_leave(l->compile);
}

IrRef lower_helper_function(Lowering *l, const char *name, const IrType *result)
{
    IrRef function = ir_function(l->module, name_of(l->compile->names, name), result, 0);
    ir_inst(l->module, function)->function->inlining = IR_INLINE_ALWAYS;
    return function;
}

MapValue *lower_memo(Lowering *l, BytesMap *map, Ref ref, const void *extra, uint32_t number)
{
    const TypeList *arguments = ref.arguments && ref.arguments->count ? ref.arguments : NULL;
    uint64_t key[] = {MAP_KEY(ref.decl), MAP_KEY(arguments), MAP_KEY(extra),
                      (uint64_t)ref.derivative << 32 | number};
    return bytes_map_insert(l->arena, map, key, sizeof key);
}

static bool needs_lowering(const AnnotationValue *value)
{
    return value->kind == ANNOTATION_EXPRESSION && value->expression && value->expression->type &&
           value->expression->kind < EXPR_TYPE && lower_is_numeric(value->expression->type);
}

static bool has_expressions(const Annotation *list)
{
    for (; list; list = list->next)
        for (uint32_t i = 0; i < list->count; i++)
            if (needs_lowering(&list->values[i]))
                return true;
    return false;
}

static void lower_annotation_value(Lowering *l, AnnotationValue *value, const TypeList *arguments)
{
    IrRef value_ref = lower_module_constant(l, value->expression, arguments);
    if (!value_ref)
        return;
    value->value = value_ref;
    if (ir_as_integer(l->module, value_ref, &value->integer)) {
        value->kind = ANNOTATION_INTEGER;
        value->real = (double)value->integer;
    }
}

const Annotation *lower_annotations(Lowering *l, const Annotation *list, const TypeList *arguments)
{
    if (!has_expressions(list))
        return list;
    Annotation *first = NULL, **link = &first;
    for (; list; list = list->next) {
        Annotation *copy = arena_copy(l->arena, list, sizeof *list);
        copy->values = ARENA_ARRAY(l->arena, AnnotationValue, list->count);
        for (uint32_t i = 0; i < list->count; i++) {
            copy->values[i] = list->values[i];
            if (needs_lowering(&copy->values[i]))
                lower_annotation_value(l, &copy->values[i], arguments);
        }
        *link = copy;
        link = &copy->next;
    }
    return first;
}

static IrRef lower_root(Lowering *l, Ref function)
{
    IrRef result = lower_instance(l, check_resolve(l->checker, function), NULL)->function;
    IrRef body = ir_inst(l->module, result)->function->body;
    IR_EACH (parameter, l->module, body)
        if (ir_op(l->module, parameter) == IR_PARAMETER)
            lower_expose(l, ir_type_of(l->module, parameter));
    return result;
}

static void lower_entry_point(Lowering *l, const EntryPoint *source)
{
    IrEntryPoint *entry = ARENA_NEW(l->arena, IrEntryPoint);
    entry->name = source->name;
    entry->stage = source->stage;
    entry->function = lower_root(l, source->function);
    if (source->patch_function.decl)
        entry->patch_function = lower_root(l, source->patch_function);
    VEC_PUSH(l->arena, &l->module->entry_points, entry);
}

static void lower_next_body(Lowering *l)
{
    uint32_t first = --l->pending.count;
    lower_instance_body(l, l->pending.items[first]);
    for (uint32_t end = l->pending.count; first + 1 < end; first++, end--) {
        Instance *earlier = l->pending.items[first];
        l->pending.items[first] = l->pending.items[end - 1];
        l->pending.items[end - 1] = earlier;
    }
}

// Bodies reach new instances and give existentials new dynamic types, which make dispatchers reach more.
// The search is depth-first, so that runaway instantiation meets its limit before it has branched, and in the
// order of the calls, which is the order that inlined code will be walked in.
static void lower_reachable(Lowering *l)
{
    do {
        while (l->pending.count)
            lower_next_body(l);
    } while (lower_extend_dispatchers(l) || lower_extend_derivative_rules(l));
}

// An entry point initializes the globals that it reads.
static void read_on_entry(Lowering *l, Ref variable)
{
    VEC_EACH (entry, &l->module->entry_points) {
        ir_insert_at_start(&l->builder, ir_inst(l->module, (*entry)->function)->function->body);
        Place place = lower_global(l, variable);
        place_read(l, &place);
    }
}

IrModule *lower_program(Compile *compile, Program *program)
{
    IrModule *module = ir_module_new(compile);
    module->keeps_names =
        compile->options->target == KILN_TARGET_WGSL || compile->options->debug_info != DEBUG_INFO_NONE;
    Frame frame = {0};
    Lowering lowering = {.compile = compile,
                         .arena = compile->arena,
                         .checker = program->checker,
                         .module = module,
                         .builder = {.module = module},
                         .frame = &frame,
                         .layouts = {.module = module}};
    Lowering *l = &lowering;

    VEC_EACH (parameter, &program->parameters)
        lower_declare_global(l, *parameter);
    VEC_EACH (entry, &program->entry_points)
        lower_entry_point(l, entry);
    VEC_EACH (function, &program->exports)
        ir_inst(module, lower_root(l, *function))->function->exported = true;
    VEC_EACH (variable, &program->effectful_statics)
        lower_declare_global(l, *variable);
    lower_reachable(l);
    VEC_EACH (variable, &program->effectful_statics)
        read_on_entry(l, *variable);

    lower_finish_dispatchers(l);
    lower_finish_existentials(l);
    lower_order_globals(l, &program->parameters);
    return module;
}
