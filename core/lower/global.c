// Variables at module scope, static members and static locals.

#include "core/lower/context.h"

#include <stdlib.h>

typedef enum GlobalForm {
    GLOBAL_UNFINISHED, // its initializer is being lowered
    GLOBAL_VALUE,
    GLOBAL_PLACE,
    GLOBAL_BUFFER,   // a cbuffer, whose name stands for its content
    GLOBAL_COMPUTED, // a constant that holds handles, and so is computed at each use
} GlobalForm;

typedef struct Global {
    GlobalForm form;
    IrRef ref;
    const Type *type;
} Global;

static bool has_effects(const Lowering *l, IrRef block)
{
    IR_EACH (each, l->module, block)
        if (ir_op_traits(ir_op(l->module, each)) & (IR_TRAIT_WRITES | IR_TRAIT_CONSTRUCT))
            return true;
    return false;
}

// Gives a constant, or else a function that computes the value. With a NULL `type`, the value keeps its exact
// one.
static Value lower_initializer(Lowering *l, const Expr *expr, const TypeList *arguments, const Type *type)
{
    IrRef function = lower_helper_function(l, "initializer", ir_type_void(l->module));
    IrFunction *details = ir_inst(l->module, function)->function;
    l->module->functions.count--;

    Detour detour;
    lower_begin_detour(l, &detour, details->body, arguments);
    Value value = lower_exact(l, expr);
    if (type)
        value = (Value){lower_convert(l, value, type), type};
    IrRef constant = ir_as_module_constant(l->module, value.ref);
    if (!constant || (type && has_effects(l, details->body))) {
        ir_return(&l->builder, value.ref);
        details->result = ir_type_of(l->module, value.ref);
        VEC_PUSH(l->arena, &l->module->functions, function);
        constant = function;
    }
    value.ref = constant;
    lower_end_detour(l, &detour);
    return value;
}

IrRef lower_module_constant(Lowering *l, const Expr *expr, const TypeList *arguments)
{
    IrRef value = lower_initializer(l, expr, arguments, NULL).ref;
    return ir_op(l->module, value) == IR_FUNCTION ? IR_NONE : value;
}

static IrGlobal *describe(Lowering *l, IrRef global, Ref variable)
{
    IrGlobal *details = ir_inst(l->module, global)->global;
    details->annotations = lower_annotations(l, check_annotations(l->checker, variable), variable.arguments);
    details->order = lower_matrix_order(details->annotations, variable.decl);
    return details;
}

static IrGlobal *define_place(Lowering *l, Global *global, Ref variable, const IrType *type, IrSpace space)
{
    global->form = GLOBAL_PLACE;
    global->ref = ir_global(l->module, variable.decl->name, type, space, variable.decl->loc);
    return describe(l, global->ref, variable);
}

static void define_constant(Lowering *l, Global *global, Ref variable)
{
    const Expr *initializer = check_initializer(l->checker, variable);
    lower_stop_on_error(l);
    if (!initializer && variable.decl->flags & DECL_EXTERN)
        lower_fail(l, variable.decl->loc, CODE_NO_DEFINITION, "'%s' is declared but never defined",
                   variable.decl->name->text);
    Value value = initializer ? lower_initializer(l, initializer, variable.arguments, NULL)
                              : (Value){ir_zero(l->module, lower_type(l, global->type)), global->type};
    const IrType *type = lower_type(l, value.type);
    *global = (Global){GLOBAL_VALUE, value.ref, value.type};
    if (ir_op(l->module, value.ref) != IR_FUNCTION)
        return;
    if (ir_type_holds_handles(type)) {
        global->form = GLOBAL_COMPUTED;
        return;
    }
    IrGlobal *details = define_place(l, global, variable, type, IR_SPACE_PRIVATE);
    details->initializer = value.ref;
    details->is_constant = true;
}

static void define_private(Lowering *l, Global *global, Ref variable)
{
    const IrType *type = lower_type(l, global->type);
    IrGlobal *details = define_place(l, global, variable, type, IR_SPACE_PRIVATE);
    const Expr *initializer = check_initializer(l->checker, variable);
    lower_stop_on_error(l);
    if (initializer)
        details->initializer = lower_initializer(l, initializer, variable.arguments, global->type).ref;
    else if (!ir_type_holds_handles(type) && !annotation_find(details->annotations, "vk::ext_storage_class"))
        details->initializer = ir_zero(l->module, type);
}

static void define_specialization(Lowering *l, Global *global, Ref variable)
{
    const Expr *initializer = check_initializer(l->checker, variable);
    lower_stop_on_error(l);
    IrRef initial = initializer ? lower_initializer(l, initializer, variable.arguments, global->type).ref
                                : ir_zero(l->module, lower_type(l, global->type));
    if (ir_op(l->module, initial) != IR_CONSTANT)
        lower_fail(l, variable.decl->loc, CODE_NOT_CONSTANT,
                   "a specialization constant must be a scalar whose default is a constant");
    global->form = GLOBAL_VALUE;
    global->ref = ir_specialization(l->module, variable.decl->name, initial, variable.decl->loc);
    describe(l, global->ref, variable);
}

static void define_buffer(Lowering *l, Global *global, Ref variable)
{
    bool is_texture = variable.decl->flags & DECL_TEXTURE_BUFFER;
    IrType pattern = {.kind = IR_TYPE_BUFFER,
                      .element = lower_type(l, global->type),
                      .buffer = is_texture ? IR_BUFFER_TEXTURE : IR_BUFFER_CONSTANT};
    IrGlobal *details =
        define_place(l, global, variable, ir_type_intern(l->module, &pattern), IR_SPACE_PARAMETER);
    Annotation *marker = ARENA_NEW(l->arena, Annotation);
    *marker = (Annotation){.name = name_of(l->compile->names, "cbuffer"),
                           .loc = variable.decl->loc,
                           .next = (Annotation *)details->annotations};
    details->annotations = marker;
    global->form = GLOBAL_BUFFER;
}

static void define(Lowering *l, Global *global, Ref variable)
{
    static const uint8_t spaces[] = {[STORAGE_GROUPSHARED] = IR_SPACE_WORKGROUP,
                                     [STORAGE_PARAMETER] = IR_SPACE_PARAMETER,
                                     [STORAGE_INPUT] = IR_SPACE_INPUT,
                                     [STORAGE_OUTPUT] = IR_SPACE_OUTPUT};
    Storage storage = check_storage(l->checker, variable.decl);
    if (variable.decl->kind == DECL_BUFFER)
        define_buffer(l, global, variable);
    else if (storage == STORAGE_CONSTANT)
        define_constant(l, global, variable);
    else if (storage == STORAGE_PRIVATE)
        define_private(l, global, variable);
    else if (storage == STORAGE_SPECIALIZATION)
        define_specialization(l, global, variable);
    else
        define_place(l, global, variable, lower_type(l, global->type), (IrSpace)spaces[storage]);
    if (storage == STORAGE_PARAMETER)
        lower_expose(l, ir_type_of(l->module, global->ref));
}

static const Global *find_global(Lowering *l, Ref variable)
{
    MapValue *memo = lower_memo(l, &l->globals, variable, NULL, 0);
    const Global *known = memo->pointer;
    if (known && known->form == GLOBAL_UNFINISHED)
        lower_fail(l, variable.decl->loc, CODE_CIRCULAR_CONSTANT, "the value of '%s' depends on itself",
                   variable.decl->name->text);
    if (known)
        return known;

    Ref definition = check_resolve(l->checker, variable);
    lower_stop_on_error(l);
    if (definition.decl != variable.decl)
        return memo->pointer = (void *)find_global(l, definition);

    Global *global = memo->pointer = ARENA_NEW(l->arena, Global);
    global->type = check_variable_type(l->checker, variable);
    Loc use = l->builder.loc;
    if (!check_is_prelude(l->checker, variable.decl))
        l->builder.loc = variable.decl->loc;
    define(l, global, variable);
    l->builder.loc = use;
    return global;
}

void lower_declare_global(Lowering *l, Ref variable)
{
    find_global(l, variable);
}

Place lower_global(Lowering *l, Ref variable)
{
    IrBuilder *b = &l->builder;
    const Global *global = find_global(l, variable);
    if (global->form == GLOBAL_PLACE)
        return place_in_memory(global->ref, global->type);
    if (global->form == GLOBAL_COMPUTED)
        return place_of_value(ir_call(b, global->ref, NULL, 0), global->type);
    if (global->form == GLOBAL_VALUE)
        return place_of_value(global->ref, global->type);
    const IrType *content = ir_type_place(l->module, lower_type(l, global->type));
    return place_in_memory(IR_BUILD(b, IR_BUFFER_CONTENT, content, ir_load(b, global->ref)), global->type);
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// Globals are made as they are met. Bindings follow the order of the parameters, and initializers run in
// that of the source.
void lower_order_globals(Lowering *l, const RefVec *parameters)
{
    IrRefs *globals = &l->module->globals;
    Map positions = {0};
    for (uint32_t i = 0; i < parameters->count; i++)
        map_put(l->arena, &positions, find_global(l, parameters->items[i])->ref, i + 1);

    uint64_t *keys = ARENA_ARRAY(l->arena, uint64_t, globals->count);
    for (uint32_t i = 0; i < globals->count; i++) {
        IrRef global = globals->items[i];
        uint64_t position = map_get(&positions, global);
        if (!position)
            position = (uint64_t)parameters->count + 1 + ir_inst(l->module, global)->loc;
        keys[i] = position << 32 | global;
    }
    qsort(keys, globals->count, sizeof *keys, compare_keys);
    for (uint32_t i = 0; i < globals->count; i++)
        globals->items[i] = (IrRef)keys[i];
}
