// The three spellings of SPIR-V's opaque types in LLVM: `target("spirv.Pipe", 0)`, a pointer to
// `spirv.Pipe._0`, and a pointer to `opencl.pipe_ro_t`.

#include "core/kernel/builtins/table.h"

#include <stdlib.h>
#include <string.h>

typedef struct HandleKind {
    uint16_t op;
    char name[22], opencl[12];
    bool has_element;
    uint8_t number_count, space;
} HandleKind;

static const HandleKind kinds[] = {
    {SpvOpTypeImage, "Image", "image", true, IMAGE_FIELDS, LL_GLOBAL_SPACE},
    {SpvOpTypeSampledImage, "SampledImage", "", true, IMAGE_FIELDS, LL_GLOBAL_SPACE},
    {SpvOpTypeSampler, "Sampler", "sampler", false, 0, LL_CONSTANT_SPACE},
    {SpvOpTypeEvent, "Event", "event", false, 0, LL_PRIVATE},
    {SpvOpTypeDeviceEvent, "DeviceEvent", "clk_event", false, 0, LL_PRIVATE},
    {SpvOpTypeQueue, "Queue", "queue", false, 0, LL_PRIVATE},
    {SpvOpTypeReserveId, "ReserveId", "reserve_id", false, 0, LL_PRIVATE},
    {SpvOpTypePipeStorage, "PipeStorage", "", false, 0, LL_GLOBAL_SPACE},
    {SpvOpTypePipe, "Pipe", "pipe", false, 1, LL_GLOBAL_SPACE},
    {SpvOpTypeCooperativeMatrixKHR, "CooperativeMatrixKHR", "", true, 4, LL_GLOBAL_SPACE},
};

static const struct {
    char name[7];
    uint8_t kind, bits;
} elements[] = {
    {"void", LL_TYPE_VOID, 0},      {"float", LL_TYPE_FLOAT, 32},  {"half", LL_TYPE_FLOAT, 16},
    {"double", LL_TYPE_FLOAT, 64},  {"uint", LL_TYPE_INTEGER, 32}, {"int", LL_TYPE_INTEGER, 32},
    {"ulong", LL_TYPE_INTEGER, 64}, {"long", LL_TYPE_INTEGER, 64}, {"short", LL_TYPE_INTEGER, 16},
    {"char", LL_TYPE_INTEGER, 8},
};

static const char accesses[][4] = {"_ro", "_wo", "_rw"};

static const HandleKind *kind_of(SpvOp op)
{
    const HandleKind *kind = kinds;
    while (kind->op != op)
        kind++;
    return kind;
}

static const HandleKind *kind_named(const char *name, const char **rest)
{
    name = builtin_after(name, "spirv.");
    for (size_t i = 0; name && i < COUNT_OF(kinds); i++)
        if ((*rest = builtin_after(name, kinds[i].name)) && (**rest == 0 || **rest == '.'))
            return &kinds[i];
    return NULL;
}

// spirv.Name._element_number_number...
static bool parse_spirv_name(LlModule *module, const char *name, Handle *handle)
{
    const HandleKind *kind = kind_named(name, &name);
    if (!kind)
        return false;
    *handle = (Handle){.op = kind->op, .number_count = kind->number_count};
    name += strspn(name, "._");
    for (size_t i = 0; kind->has_element && !handle->element && i < COUNT_OF(elements); i++)
        if (builtin_after(name, elements[i].name))
            handle->element = ll_simple_type(module, elements[i].kind, elements[i].bits);
    for (uint32_t i = 0; i < kind->number_count; i++) {
        char *end;
        handle->numbers[i] = (uint32_t)strtoul(name + strcspn(name, "0123456789"), &end, 10);
        name = end;
    }
    return handle->element || !kind->has_element;
}

// opencl.image2d_array_ro_t, and the like
static bool parse_opencl_name(LlModule *module, const char *name, Handle *handle)
{
    const HandleKind *kind = NULL;
    name = builtin_after(name, "opencl.");
    for (size_t i = 0; name && !kind && i < COUNT_OF(kinds); i++)
        if (kinds[i].opencl[0] && builtin_after(name, kinds[i].opencl))
            kind = &kinds[i];
    if (!kind)
        return false;

    *handle = (Handle){.op = kind->op, .number_count = kind->number_count};
    for (uint32_t i = 0; kind->number_count && i < COUNT_OF(accesses); i++)
        if (strstr(name, accesses[i]))
            handle->numbers[kind->number_count - 1] = i;
    if (kind->op != SpvOpTypeImage)
        return true;
    char dimensions = name[strlen(kind->opencl)];
    handle->element = ll_void(module);
    handle->numbers[IMAGE_DIM] = strstr(name, "_buffer") ? SpvDimBuffer : (uint32_t)(dimensions - '1');
    handle->numbers[IMAGE_ARRAYED] = strstr(name, "_array") != NULL;
    handle->numbers[IMAGE_DEPTH] = strstr(name, "_depth") != NULL;
    handle->numbers[IMAGE_MULTISAMPLED] = strstr(name, "_msaa") != NULL;
    return dimensions >= '1' && dimensions <= '3';
}

static bool parse_name(LlModule *module, const char *name, Handle *handle)
{
    return parse_spirv_name(module, name, handle) || parse_opencl_name(module, name, handle);
}

bool handle_describe(LlModule *module, const LlType *type, Handle *handle)
{
    if (ll_is_pointer(type))
        return type->element && type->element->opaque && parse_name(module, type->element->name, handle);

    const char *rest;
    const HandleKind *kind =
        type->kind == LL_TYPE_TARGET && type->name ? kind_named(type->name, &rest) : NULL;
    if (!kind || type->member_count != kind->has_element || type->number_count > kind->number_count)
        return false;
    *handle = (Handle){.op = kind->op, .number_count = kind->number_count};
    handle->element = kind->has_element ? type->members[0] : NULL;
    for (uint32_t i = 0; i < type->number_count; i++)
        handle->numbers[i] = type->numbers[i];
    return true;
}

bool handle_is(LlModule *module, const LlType *type)
{
    return handle_describe(module, type, &(Handle){0});
}

LlType *handle_target_type(LlModule *module, const Handle *handle)
{
    Handle copy = *handle;
    LlType shape = {.kind = LL_TYPE_TARGET,
                    .name = arena_printf(module->arena, "spirv.%s", kind_of(handle->op)->name),
                    .members = &copy.element,
                    .member_count = handle->element != NULL,
                    .numbers = copy.numbers,
                    .number_count = handle->number_count};
    return ll_intern_type(module, &shape);
}

LlType *handle_struct_named(LlModule *module, const char *name)
{
    if (!parse_name(module, name, &(Handle){0}))
        return NULL;
    return ll_intern_type(module, &(LlType){.kind = LL_TYPE_STRUCT, .name = name, .opaque = true});
}

LlType *handle_struct(LlModule *module, const Handle *handle, bool as_opencl)
{
    const char *name = handle_struct_name(module, handle, as_opencl);
    return ll_intern_type(module, &(LlType){.kind = LL_TYPE_STRUCT, .name = name, .opaque = true});
}

uint32_t handle_address_space(const Handle *handle)
{
    return kind_of(handle->op)->space;
}

uint32_t handle_image_dimensions(const Handle *image)
{
    uint32_t dim = image->numbers[IMAGE_DIM];
    return dim == SpvDim3D ? 3 : dim == SpvDim1D || dim == SpvDimBuffer ? 1 : 2;
}

static void add_opencl_name(Text *name, const Handle *handle)
{
    const uint32_t *numbers = handle->numbers;
    text_printf(name, "opencl.%s", kind_of(handle->op)->opencl);
    if (handle->op == SpvOpTypeImage)
        text_printf(name, "%ud%s%s%s%s", handle_image_dimensions(handle),
                    numbers[IMAGE_DIM] == SpvDimBuffer ? "_buffer" : "",
                    numbers[IMAGE_ARRAYED] ? "_array" : "", numbers[IMAGE_MULTISAMPLED] ? "_msaa" : "",
                    numbers[IMAGE_DEPTH] == 1 ? "_depth" : "");
    if (handle->number_count)
        text_add(name, accesses[numbers[handle->number_count - 1] % COUNT_OF(accesses)]);
    text_add(name, "_t");
}

const char *handle_struct_name(LlModule *module, const Handle *handle, bool as_opencl)
{
    Text name = {.arena = module->arena};
    if (as_opencl && kind_of(handle->op)->opencl[0]) {
        add_opencl_name(&name, handle);
        return text_string(&name);
    }
    text_printf(&name, "spirv.%s%s", kind_of(handle->op)->name, handle->number_count ? "." : "");
    for (size_t i = 0; handle->element && i < COUNT_OF(elements); i++) {
        if (elements[i].kind == handle->element->kind && elements[i].bits == handle->element->bits) {
            text_printf(&name, "_%s", elements[i].name);
            break;
        }
    }
    for (uint32_t i = 0; i < handle->number_count; i++)
        text_printf(&name, "_%u", handle->numbers[i]);
    return text_string(&name);
}
