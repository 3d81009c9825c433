// What OpenCL runtimes read from metadata: kernels' arguments and modes, versions, and lines.

#include "core/kernel/from_spirv/lifter.h"
#include "core/options/options.h"

#include <string.h>

static LlMeta *attach_node(Lifter *l, LlAttachment **list, const char *name)
{
    LlMeta *node = ll_attached(*list, name);
    if (!node)
        ll_attach(l->module, list, name, node = ll_new_meta(l->module, LL_META_NODE));
    return node;
}

// Adds an empty node to a named list of the module's.
static LlMeta *add_named(Lifter *l, const char *name)
{
    LlMeta *list = attach_node(l, &l->module->named_metadata, name);
    VEC_PUSH(l->arena, &list->operands, ll_new_meta(l->module, LL_META_NODE));
    return VEC_LAST(&list->operands);
}

static void add_named_pair(Lifter *l, const char *name, uint32_t first, uint32_t second)
{
    LlMeta *node = add_named(l, name);
    ll_add_meta_value(l->module, node, ll_int32(l->module, first));
    ll_add_meta_value(l->module, node, ll_int32(l->module, second));
}

static const char *opencl_type_name(Lifter *l, LlType *type)
{
    Handle handle;
    if (handle_describe(l->module, type, &handle)) {
        if (handle.op == SpvOpTypePipe)
            return "int";
        const char *name = handle_struct_name(l->module, &handle, true),
                   *bare = builtin_after(name, "opencl.");
        return bare && handle.op == SpvOpTypeImage
                   ? arena_printf(l->arena, "%.*s_t", (int)(strlen(bare) - strlen("_ro_t")), bare)
               : bare ? bare
                      : name;
    }
    if (ll_is_pointer(type))
        return arena_printf(l->arena, "%s*", opencl_type_name(l, type->element));
    const char *tag = type->name ? builtin_after(type->name, "struct.") : NULL;
    return tag ? arena_printf(l->arena, "struct %s", tag) : symbol_type_name(l->module, type, false);
}

static void describe_argument(Lifter *l, LlGlobal *kernel, const LlValue *argument)
{
    static const char accesses[][11] = {"read_only", "write_only", "read_write"};
    LlModule *module = l->module;
    LlAttachment **list = &kernel->value.attachments;
    Handle handle = {.op = SpvOpNop};
    bool is_handle = handle_describe(module, argument->type, &handle),
         by_value = argument->flags & LL_HAS(BY_VALUE);
    bool accessed = is_handle && (handle.op == SpvOpTypeImage || handle.op == SpvOpTypePipe);
    const char *type = opencl_type_name(l, by_value ? argument->element : argument->type);

    ll_add_meta_value(module, attach_node(l, list, "kernel_arg_addr_space"),
                      ll_int32(module, is_handle ? accessed : argument->type->space));
    ll_add_meta_string(module, attach_node(l, list, "kernel_arg_access_qual"),
                       accessed ? accesses[handle.numbers[handle.number_count - 1] % 3] : "none");
    ll_add_meta_string(module, attach_node(l, list, "kernel_arg_type"), type);
    ll_add_meta_string(module, attach_node(l, list, "kernel_arg_base_type"), type);
    ll_add_meta_string(module, attach_node(l, list, "kernel_arg_type_qual"),
                       handle.op == SpvOpTypePipe           ? "pipe"
                       : argument->flags & LL_HAS(NO_ALIAS) ? "restrict"
                                                            : "");
    if (module->compile->options->kernel_arg_names)
        ll_add_meta_string(module, attach_node(l, list, "kernel_arg_name"),
                           argument->name ? argument->name : "");
}

static void describe_vector_hint(Lifter *l, LlMeta *node, uint32_t hint)
{
    enum { FIRST_FLOAT = 4, LAST_FLOAT = 6 };
    LlModule *module = l->module;
    uint32_t kind = hint & 0xffff, lanes = hint >> 16;
    if (kind > LAST_FLOAT)
        lift_reject(l, "has a bad vector type hint");
    LlType *type = kind < FIRST_FLOAT ? ll_integer(module, 8U << kind) : ll_float(module, 1U << kind);
    ll_add_meta_value(module, node, ll_undefined(module, lanes > 1 ? ll_vector(module, type, lanes) : type));
    ll_add_meta_value(module, node, ll_int32(module, kind < FIRST_FLOAT));
}

// Modes that OpenCL C has attributes for are the kernel's metadata, and the rest the module's.
static void describe_mode(Lifter *l, LlGlobal *kernel)
{
    LlModule *module = l->module;
    uint32_t mode = lift_word(l, 1);
    mode = mode == SpvExecutionModeLocalSizeId       ? SpvExecutionModeLocalSize
           : mode == SpvExecutionModeLocalSizeHintId ? SpvExecutionModeLocalSizeHint
                                                     : mode;
    LlMeta *node = NULL;
    for (size_t i = 0; i < COUNT_OF(builtin_modes); i++)
        if (builtin_modes[i].mode == mode)
            node = attach_node(l, &kernel->value.attachments, builtin_modes[i].name);
    if (!node) {
        ll_add_meta_value(module, node = add_named(l, "spirv.ExecutionMode"), &kernel->value);
        ll_add_meta_value(module, node, ll_int32(module, mode));
    }
    for (uint32_t i = 2; i < l->at->operand_count; i++) {
        if (mode == SpvExecutionModeVecTypeHint)
            describe_vector_hint(l, node, lift_word(l, i));
        else if (mode == SpvExecutionModeFPFastMathDefault && i == 2)
            ll_add_meta_value(module, node, ll_undefined(module, lift_type(l, lift_word(l, i))));
        else
            ll_add_meta_value(module, node,
                              ll_int32(module, l->at->op == SpvOpExecutionModeId
                                                   ? (uint32_t)lift_number(l, lift_word(l, i))
                                                   : lift_word(l, i)));
    }
}

void lift_kernel_metadata(Lifter *l, LlGlobal *kernel, uint32_t id)
{
    static const char always[][24] = {"kernel_arg_type_qual", "kernel_arg_base_type", "kernel_arg_type",
                                      "kernel_arg_access_qual", "kernel_arg_addr_space"};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        attach_node(l, &kernel->value.attachments, always[i]);
    for (uint32_t i = 0; i < kernel->content->member_count; i++)
        describe_argument(l, kernel, &kernel->arguments[i]);
    for (const Note *note = l->slots[id].notes; note; note = note->next) {
        lift_move_to(l, note->instruction);
        if (l->at->op == SpvOpExecutionMode || l->at->op == SpvOpExecutionModeId)
            describe_mode(l, kernel);
    }
}

void lift_module_metadata(Lifter *l)
{
    enum { MAJOR = 100000, MINOR = 1000, WARNING = 2, DEBUG_VERSION = 3 };
    uint32_t language = 0, version = 0;
    bool may_fuse = true;
    VEC_EACH (each, &l->spirv->instructions) {
        may_fuse &= each->op != SpvOpExecutionMode || each->operands[1] != SpvExecutionModeContractionOff;
        if (each->op == SpvOpSource) {
            language = each->operands[0];
            version = each->operands[1];
        }
    }
    if (may_fuse)
        attach_node(l, &l->module->named_metadata, "opencl.enable.FP_CONTRACT");
    add_named_pair(l, "spirv.Source", language, version);
    add_named_pair(l, "spirv.MemoryModel", l->module->pointer_bits / 32, SpvMemoryModelOpenCL);
    add_named_pair(l, "opencl.spir.version", version < 2 * MAJOR ? 1 : 2, version < 2 * MAJOR ? 2 : 0);
    if (language == SpvSourceLanguageOpenCL_C)
        add_named_pair(l, "opencl.ocl.version", version / MAJOR, version % MAJOR / MINOR);
    if (!l->unit)
        return;
    LlMeta *flag = add_named(l, "llvm.module.flags"),
           *units = attach_node(l, &l->module->named_metadata, "llvm.dbg.cu");
    ll_add_meta_value(l->module, flag, ll_int32(l->module, WARNING));
    ll_add_meta_string(l->module, flag, "Debug Info Version");
    ll_add_meta_value(l->module, flag, ll_int32(l->module, DEBUG_VERSION));
    VEC_PUSH(l->arena, &units->operands, l->unit);
}

static LlMeta *debug_node(Lifter *l, LlMetaKind kind, LlMeta *first)
{
    LlMeta *node = ll_new_meta(l->module, kind);
    VEC_PUSH(l->arena, &node->operands, first);
    return node;
}

static LlMeta *debug_file(Lifter *l, uint32_t id)
{
    LlMeta *file = map_get_pointer(&l->files, id);
    if (file)
        return file;
    const SpirvInstruction *string = spirv_definition(l->spirv, l->at, id);
    if (string->op != SpvOpString)
        lift_reject(l, "needs an OpString as its file");
    map_put_pointer(l->arena, &l->files, id, file = ll_new_meta(l->module, LL_META_FILE));
    ll_add_meta_string(l->module, file, spirv_operand_string(l->spirv, string, &(uint32_t){0}));
    ll_add_meta_string(l->module, file, ".");
    return file;
}

static void start_routine(Lifter *l, LlMeta *file)
{
    if (!l->unit) {
        l->unit = debug_node(l, LL_META_UNIT, file);
        l->signature = debug_node(l, LL_META_SIGNATURE, ll_new_meta(l->module, LL_META_NODE));
    }
    l->routine = debug_node(l, LL_META_ROUTINE, file);
    ll_add_meta_string(l->module, l->routine, l->b.function->value.name);
    VEC_PUSH(l->arena, &l->routine->operands, l->signature);
    VEC_PUSH(l->arena, &l->routine->operands, l->unit);
    ll_attach(l->module, &l->b.function->value.attachments, "dbg", l->routine);
}

// Without a file, the location is in the function's own.
LlAttachment *lift_location(Lifter *l, uint32_t file, uint32_t line, uint32_t column)
{
    if (!l->routine)
        start_routine(l, debug_file(l, file));
    LlMeta *scope = l->routine;
    if (file && debug_file(l, file) != scope->operands.items[0]) {
        scope = debug_node(l, LL_META_SCOPE, debug_file(l, file));
        VEC_PUSH(l->arena, &scope->operands, l->routine);
    }
    LlAttachment *location = NULL;
    ll_attach(l->module, &location, "dbg", debug_node(l, LL_META_LOCATION, scope));
    location->node->line = line;
    location->node->column = column > UINT16_MAX ? 0 : column;
    return location;
}
