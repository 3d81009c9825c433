// Recognizes a builtin by its name, and gives an instruction's pointers the pointees that SPIR-V demands.

#include "core/kernel/builtins/lower.h"

#include <string.h>

void builtin_reject(const BuiltinCall *call)
{
    ll_fail(call->module, CODE_KERNEL_INVALID, "the builtin '%s' does not take these arguments",
            call->symbol->name);
}

LlValue *builtin_argument(const BuiltinCall *call, uint32_t index)
{
    if (index >= call->count)
        builtin_reject(call);
    return call->arguments[index];
}

bool builtin_is_unsigned(const BuiltinCall *call, uint32_t index)
{
    return index < call->symbol->parameters.count && call->symbol->parameters.items[index].is_unsigned;
}

// OpenCL's truth is 1 in a scalar, and all ones in a vector.
LlValue *builtin_widen_test(LlBuilder *b, LlValue *test, LlType *type)
{
    return ll_resize(b, test, type, type->kind == LL_TYPE_VECTOR);
}

void builtin_add_suffixes(LlValue *instruction, const char *name)
{
    if (strstr(name, "_sat"))
        instruction->flags |= LL_SATURATED;
    for (size_t i = 0; i < COUNT_OF(builtin_roundings); i++)
        if (strstr(name, builtin_roundings[i]))
            instruction->detail = (uint8_t)(i + 1);
}

// A letter for the result, then one for each operand, of which the last repeats.
//   e, d, q, r, s  an event, a device event, a queue, a reservation, a sampler   p, w  a pipe to read, to
//   write E, D  a pointer to events, to device events      B, H, I  a pointer to bytes, halves, 32-bit
//   integers R, L  a pointer to the type of the result, of the last operand      J  to an integer for each
//   lane S, V  a pointer to the scalar of the result, of the first operand
typedef struct Shape {
    uint16_t first, last;
    char letters[14];
} Shape;

static const Shape shapes[] = {
    {SpvOpAtomicStore, SpvOpAtomicStore, ".L."},
    {SpvOpAtomicLoad, SpvOpAtomicXor, ".R."},
    {SpvOpAtomicFMinEXT, SpvOpAtomicFMaxEXT, ".R."},
    {SpvOpAtomicFAddEXT, SpvOpAtomicFAddEXT, ".R."},
    {SpvOpAtomicFlagTestAndSet, SpvOpAtomicFlagClear, ".I."},
    {SpvOpGroupAsyncCopy, SpvOpGroupAsyncCopy, "e.....e"},
    {SpvOpGroupWaitEvents, SpvOpGroupWaitEvents, "...E"},
    {SpvOpGenericCastToPtrExplicit, SpvOpGenericCastToPtrExplicit, "BB."},
    {SpvOpSampledImage, SpvOpSampledImage, "..s"},
    {SpvOpConstantSampler, SpvOpConstantSampler, "s."},
    {SpvOpReadPipe, SpvOpReadPipe, ".p."},
    {SpvOpWritePipe, SpvOpWritePipe, ".w."},
    {SpvOpReservedReadPipe, SpvOpReservedReadPipe, ".pr."},
    {SpvOpReservedWritePipe, SpvOpReservedWritePipe, ".wr."},
    {SpvOpReserveReadPipePackets, SpvOpReserveReadPipePackets, "rp."},
    {SpvOpReserveWritePipePackets, SpvOpReserveWritePipePackets, "rw."},
    {SpvOpCommitReadPipe, SpvOpCommitReadPipe, ".pr."},
    {SpvOpCommitWritePipe, SpvOpCommitWritePipe, ".wr."},
    {SpvOpIsValidReserveId, SpvOpIsValidReserveId, ".r"},
    {SpvOpGroupReserveReadPipePackets, SpvOpGroupReserveReadPipePackets, "r.p."},
    {SpvOpGroupReserveWritePipePackets, SpvOpGroupReserveWritePipePackets, "r.w."},
    {SpvOpGroupCommitReadPipe, SpvOpGroupCommitReadPipe, "..pr."},
    {SpvOpGroupCommitWritePipe, SpvOpGroupCommitWritePipe, "..wr."},
    {SpvOpEnqueueMarker, SpvOpEnqueueMarker, ".q.D"},
    {SpvOpEnqueueKernel, SpvOpEnqueueKernel, ".q...DD.B."},
    {SpvOpGetKernelNDrangeSubGroupCount, SpvOpGetKernelNDrangeMaxSubGroupSize, "...B."},
    {SpvOpGetKernelWorkGroupSize, SpvOpGetKernelPreferredWorkGroupSizeMultiple, "..B."},
    {SpvOpRetainEvent, SpvOpReleaseEvent, ".d"},
    {SpvOpCreateUserEvent, SpvOpCreateUserEvent, "d"},
    {SpvOpIsValidEvent, SpvOpCaptureEventProfilingInfo, ".d."},
    {SpvOpGetDefaultQueue, SpvOpGetDefaultQueue, "q"},
    {SpvOpSaveMemoryINTEL, SpvOpRestoreMemoryINTEL, "BB"},
    {SpvOpPtrEqual, SpvOpPtrNotEqual, ".B"},
};

static const Shape extended_shapes[] = {
    {OpenCLstd_fract, OpenCLstd_fract, ".R"},
    {OpenCLstd_modf, OpenCLstd_modf, ".R"},
    {OpenCLstd_sincos, OpenCLstd_sincos, ".R"},
    {OpenCLstd_frexp, OpenCLstd_frexp, ".J"},
    {OpenCLstd_lgamma_r, OpenCLstd_lgamma_r, ".J"},
    {OpenCLstd_remquo, OpenCLstd_remquo, ".J"},
    {OpenCLstd_vloadn, OpenCLstd_vloadn, ".S"},
    {OpenCLstd_vstoren, OpenCLstd_vstoren, ".V"},
    {OpenCLstd_vload_half, OpenCLstd_vstorea_halfn_r, ".H"},
    {OpenCLstd_printf, OpenCLstd_printf, ".B"},
};

static LlType *handle_for(LlModule *module, char letter)
{
    static const char letters[] = "edqrspw";
    static const char names[][20] = {"opencl.event_t",      "opencl.clk_event_t", "opencl.queue_t",
                                     "opencl.reserve_id_t", "opencl.sampler_t",   "opencl.pipe_ro_t",
                                     "opencl.pipe_wo_t"};
    const char *found = strchr(letters, letter);
    return found ? handle_struct_named(module, names[found - letters]) : NULL;
}

static LlType *pointee_for(LlModule *module, char letter, LlType *type, LlValue *const *operands,
                           uint32_t count)
{
    switch (letter) {
    case 'E':
    case 'D': return ll_pointer(module, handle_for(module, letter == 'E' ? 'e' : 'd'), LL_PRIVATE);
    case 'B': return ll_integer(module, 8);
    case 'H': return ll_float(module, 16);
    case 'I': return ll_integer(module, 32);
    case 'J': return ll_with_scalar(module, type, ll_integer(module, 32));
    case 'R': return type;
    case 'S': return ll_scalar(type);
    case 'V': return ll_scalar(operands[0]->type);
    case 'L': return operands[count - 1]->type;
    default: return handle_for(module, letter);
    }
}

static LlValue *build_shaped(LlBuilder *b, const Shape *table, size_t rows, uint32_t key, LlValue *shape)
{
    LlModule *module = b->module;
    const char *letters = ".";
    for (size_t i = rows; i--;)
        if (table[i].first <= key && key <= table[i].last)
            letters = table[i].letters;

    LlType *type = shape->type,
           *pointee = ll_is_pointer(type) ? pointee_for(module, *letters, type, NULL, 0) : NULL;
    LlValue **operands = ARENA_ARRAY(module->arena, LlValue *, shape->operand_count);
    for (uint32_t i = 0; i < shape->operand_count; i++) {
        letters += letters[1] != 0;
        LlValue *operand = operands[i] = shape->operands[i];
        if (!ll_is_pointer(operand->type))
            continue;
        LlType *wanted = pointee_for(module, *letters, type, shape->operands, shape->operand_count);
        if (wanted)
            operands[i] = ll_view(b, operand, wanted);
    }
    LlValue *value = ll_spirv(b, shape->spirv, pointee ? ll_pointer(module, pointee, type->space) : type,
                              operands, shape->operand_count);
    value->bits = shape->bits;
    return ll_cast(b, LL_BITCAST, value, type);
}

LlValue *builtin_instruction(LlBuilder *b, uint32_t opcode, LlType *type, LlValue *const *operands,
                             uint32_t count)
{
    LlValue shape = {.spirv = (uint16_t)opcode, .operands = (LlValue **)operands, .operand_count = count};
    shape.type = type ? type : ll_void(b->module);
    return build_shaped(b, shapes, COUNT_OF(shapes), opcode, &shape);
}

LlValue *builtin_extended(LlBuilder *b, uint32_t number, LlType *type, LlValue *const *operands,
                          uint32_t count)
{
    LlValue shape = {.spirv = SpvOpExtInst,
                     .bits = number,
                     .type = type,
                     .operands = (LlValue **)operands,
                     .operand_count = count};
    return build_shaped(b, extended_shapes, COUNT_OF(extended_shapes), number, &shape);
}

const SpirvEntry *builtin_variable_named(const char *name)
{
    name = name ? builtin_after(name, BUILTIN_VARIABLE_PREFIX) : NULL;
    return name ? spirv_find_name(SPIRV_KIND_BuiltIn, name, strcspn(name, ".")) : NULL;
}

// The name has a dot that the input's own variable lacks, so the two can stand side by side.
LlGlobal *builtin_input(LlModule *module, uint32_t variable, LlType *type)
{
    const char *name = arena_printf(module->arena, BUILTIN_VARIABLE_PREFIX "%s.input",
                                    spirv_value_name(SPIRV_KIND_BuiltIn, variable));
    LlGlobal *input = ll_find_global(module, name);
    if (input && input->value.op == LL_VARIABLE)
        return input;
    const Builtin *row = builtin_for_variable(variable);
    input = ll_new_global(module, name);
    ll_define_variable(module, input, row ? builtin_variable_type(module, row) : type, LL_INPUT);
    input->constant = true;
    return input;
}

LlValue *builtin_work_item(BuiltinCall *call, uint32_t variable)
{
    LlBuilder *b = call->b;
    LlModule *module = call->module;
    LlGlobal *input =
        builtin_input(module, variable, call->count ? ll_vector(module, call->type, 3) : call->type);
    LlValue *value = ll_load(b, input->content, &input->value);
    if (!call->count)
        return ll_resize(b, value, call->type, false);

    const Builtin *row = builtin_for_variable(variable);
    LlValue *index = call->arguments[0],
            *outside = ll_number(module, ll_scalar(value->type), row && row->recipe[1] == '1');
    if (index->type->kind != LL_TYPE_INTEGER)
        builtin_reject(call);
    if (index->op == LL_NUMBER) {
        value = index->bits < ll_lanes(value->type) ? ll_extract(b, value, (uint32_t)index->bits) : outside;
    } else {
        LlValue *inside = ll_compare(b, LL_ULT, index, ll_number(module, index->type, ll_lanes(value->type)));
        index = ll_select(b, inside, index, ll_null(module, index->type));
        value = ll_select(b, inside, ll_build(b, LL_EXTRACTELEMENT, NULL, LL_LIST(value, index)), outside);
    }
    return ll_resize(b, value, call->type, false);
}

static bool row_has_name(const Builtin *row, const char *name)
{
    size_t same = 0;
    while (name[same] && name[same] == row->name[same])
        same++;
    const char *rest = row->name + same;
    return *rest == '*' || (!name[same] && (!*rest || strcmp(rest, "_explicit") == 0));
}

static const Symbol *describe(LlModule *module, const char *text)
{
    Symbol *symbol = symbol_demangle(module, text);
    const char *short_atomic = builtin_after(symbol->name, "atom_");
    const char *name = short_atomic ? arena_printf(module->arena, "atomic_%s", short_atomic) : symbol->name;
    for (uint32_t i = 0; i < builtin_row_count && !symbol->row; i++)
        if (symbol->mangled != (name[0] == '_') && row_has_name(&builtin_rows[i], name))
            symbol->row = &builtin_rows[i];
    return symbol;
}

// Where a pointer is opaque, the name still says what it points to.
static LlValue *apply_mangled_type(LlBuilder *b, LlValue *argument, const LlType *mangled)
{
    if (!mangled || !ll_is_pointer(mangled) || !mangled->element || !ll_is_pointer(argument->type) ||
        argument->op == LL_FUNCTION || handle_is(b->module, argument->type))
        return argument;
    return ll_view(b, argument, mangled->element);
}

// SYCL's half and bfloat16 are classes around one number.
static LlType *unwrapped(LlType *type)
{
    return type->kind == LL_TYPE_STRUCT && type->member_count == 1 && type->members[0]->bits
               ? type->members[0]
               : type;
}

LlValue *builtin_lower_call(LlBuilder *b, LlValue *call)
{
    LlModule *module = b->module;
    LlGlobal *callee = ll_callee(call);
    if (!callee->symbol)
        callee->symbol = describe(module, callee->value.name);
    const Symbol *symbol = callee->symbol;
    bool friendly = builtin_after(symbol->name, BUILTIN_PREFIX);
    if (!friendly && !symbol->mangled && !symbol->row && strcmp(symbol->name, "printf") != 0)
        return NULL;

    BuiltinCall view = {b, module, symbol, symbol->row, call->type, NULL, call->operand_count - 1};
    view.arguments = arena_copy(module->arena, call->operands, call->operand_count * sizeof(LlValue *));
    bool returns_in_memory =
        view.count && callee->content->member_count && callee->arguments[0].flags & LL_HAS(STRUCT_RETURN);
    if (returns_in_memory && callee->arguments[0].element) {
        view.type = unwrapped(callee->arguments[0].element);
        view.arguments++;
        view.count--;
    }
    for (uint32_t i = 0; i < view.count && i < symbol->parameters.count; i++)
        view.arguments[i] = apply_mangled_type(b, view.arguments[i], symbol->parameters.items[i].type);

    for (uint32_t i = 0, first = call->operand_count - 1 - view.count;
         first + i < callee->content->member_count; i++) {
        const LlValue *parameter = &callee->arguments[first + i];
        if (i < view.count && parameter->flags & LL_HAS(BY_VALUE) && parameter->element &&
            unwrapped(parameter->element)->bits)
            view.arguments[i] = ll_load(b, unwrapped(parameter->element), view.arguments[i]);
    }

    LlValue *result = friendly ? builtin_lower_friendly(&view) : builtin_lower_opencl(&view);
    if (!result)
        return NULL;
    if (view.type != call->type)
        return ll_store(b, result, call->operands[0]);
    if (call->type->kind != LL_TYPE_VOID && !ll_same_type(module, result->type, call->type))
        builtin_reject(&view);
    if (result->op == LL_SPIRV) {
        result->flags |= call->flags & LL_FAST_MATH;
        result->attachments = call->attachments;
    }
    return result;
}
