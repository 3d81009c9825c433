// Makes the globals that the back ends see. A resource gets one only when code reaches it.

#include "core/layout/program.h"

#include <ctype.h>

void decorations_add(ProgramLayout *program, IrDecorations *list, uint32_t code)
{
    VEC_EACH (known, list) {
        if (known->code == code)
            return;
    }
    VEC_PUSH(program->arena, list, (IrDecoration){.code = code});
}

static void add_with_operand(ProgramLayout *program, IrDecorations *list, uint32_t code, IrRef operand)
{
    VEC_PUSH(program->arena, list,
             (IrDecoration){code, 1, arena_copy(program->arena, &operand, sizeof operand)});
}

void decorations_add_number(ProgramLayout *program, IrDecorations *list, uint32_t code, uint32_t number)
{
    add_with_operand(program, list, code, ir_literal(program->module, number));
}

void decorations_add_text(ProgramLayout *program, IrDecorations *list, uint32_t code, const char *text)
{
    add_with_operand(program, list, code, ir_string(program->module, name_of(program->compile->names, text)));
}

static IrRef decoration_operand(ProgramLayout *program, const AnnotationValue *value, bool is_id)
{
    if (value->kind == ANNOTATION_TEXT)
        return ir_string(program->module, value->text);
    if (value->kind == ANNOTATION_EXPRESSION)
        return value->value;
    uint32_t number = (uint32_t)value->integer;
    return is_id ? ir_uint(program->module, number) : ir_literal(program->module, number);
}

static void add_inline_decoration(ProgramLayout *program, IrGlobal *global, const Annotation *annotation,
                                  bool is_id)
{
    uint32_t code = (uint32_t)annotation->values[0].integer, count = annotation->count - 1;
    int32_t *field = code == SpvDecorationLocation        ? &global->location
                     : code == SpvDecorationBuiltIn       ? &global->builtin
                     : code == SpvDecorationBinding       ? &global->binding
                     : code == SpvDecorationDescriptorSet ? &global->set
                                                          : NULL;
    if (field && count) {
        *field = (int32_t)annotation->values[1].integer;
        return;
    }
    IrRef *operands = ARENA_ARRAY(program->arena, IrRef, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = decoration_operand(program, &annotation->values[i + 1], is_id);
    VEC_PUSH(program->arena, &global->decorations, (IrDecoration){code, count, operands});
}

void variable_decorate(ProgramLayout *program, IrRef global, const Annotation *annotations)
{
    for (const Annotation *each = annotations; each; each = each->next) {
        bool is_id = name_is(each->name, "vk::ext_decorate_id");
        if (each->count && (is_id || name_is(each->name, "vk::ext_decorate") ||
                            name_is(each->name, "vk::ext_decorate_string")))
            add_inline_decoration(program, ir_inst(program->module, global)->global, each, is_id);
    }
}

IrRef variable_new_for_stage(ProgramLayout *program, const Name *name, const IrType *type,
                             uint32_t storage_class, Loc loc)
{
    IrSpace space = storage_class == SpvStorageClassInput    ? IR_SPACE_INPUT
                    : storage_class == SpvStorageClassOutput ? IR_SPACE_OUTPUT
                                                             : IR_SPACE_OTHER;
    IrRef ref = ir_global(program->module, name, type, space, loc);
    IrGlobal *global = ir_inst(program->module, ref)->global;
    global->storage_class = storage_class;
    global->access = space == IR_SPACE_INPUT ? IR_ACCESS_READ : IR_ACCESS_READ_WRITE;
    bool is_unoptimized = !program->is_slang && (!program->options->optimization ||
                                                 program->options->debug_info == DEBUG_INFO_FULL);
    global->keep = space != IR_SPACE_OTHER && (program->options->preserve_interface || is_unoptimized);
    return ref;
}

void variable_add_to_interface(ProgramLayout *program, IrEntryPoint *entry, IrRef global)
{
    VEC_EACH (known, &entry->interface) {
        if (*known == global)
            return;
    }
    VEC_PUSH(program->arena, &entry->interface, global);
}

// The peers' spellings differ from SPIR-V's in case and underscores.
static bool spells_format(const char *text, const char *format)
{
    for (; *text; text++) {
        if (*text != '_' && tolower((unsigned char)*text) != tolower((unsigned char)*format++))
            return false;
    }
    return !*format;
}

static bool find_format(const char *text, uint32_t *format)
{
    for (*format = 0; *format <= SpvImageFormatR64i; ++*format) {
        if (spells_format(text, spirv_value_name(SPIRV_KIND_ImageFormat, *format)))
            return true;
    }
    *format = spells_format(text, "r11g11b10f") ? SpvImageFormatR11fG11fB10f : SpvImageFormatUnknown;
    return *format || spells_format(text, "bgra8");
}

static bool stated_format(ProgramLayout *program, const Slot *slot, uint32_t *format)
{
    const Annotation *stated = slot_annotation(slot, "vk::image_format");
    stated = stated ? stated : slot_annotation(slot, "format");
    if (stated && stated->count && stated->values[0].text) {
        if (!find_format(stated->values[0].text->text, format))
            report_error(program->compile, stated->loc, CODE_BAD_IMAGE_FORMAT, "'%s' is not an image format",
                         stated->values[0].text->text);
        return true;
    }
    enum { PREFIX = sizeof "layout::" - 1 };
    for (const Annotation *each = slot->annotations; each; each = each->next) {
        if (each->name->length > PREFIX && each->name->text[PREFIX - 1] == ':' &&
            find_format(each->name->text + PREFIX, format))
            return true;
    }
    *format = slot->type->format;
    return *format != SpvImageFormatUnknown;
}

static uint32_t image_format(ProgramLayout *program, const Slot *slot)
{
    static const uint8_t inferred[SCALAR_COUNT][4] = {
        [SCALAR_BOOL] = {SpvImageFormatR32ui, SpvImageFormatRg32ui, 0, SpvImageFormatRgba32ui},
        [SCALAR_I16] = {SpvImageFormatR16i, SpvImageFormatRg16i, 0, SpvImageFormatRgba16i},
        [SCALAR_U16] = {SpvImageFormatR16ui, SpvImageFormatRg16ui, 0, SpvImageFormatRgba16ui},
        [SCALAR_I32] = {SpvImageFormatR32i, SpvImageFormatRg32i, 0, SpvImageFormatRgba32i},
        [SCALAR_U32] = {SpvImageFormatR32ui, SpvImageFormatRg32ui, 0, SpvImageFormatRgba32ui},
        [SCALAR_I64] = {SpvImageFormatR64i},
        [SCALAR_U64] = {SpvImageFormatR64ui},
        [SCALAR_F16] = {SpvImageFormatR16f, SpvImageFormatRg16f, 0, SpvImageFormatRgba16f},
        [SCALAR_F32] = {SpvImageFormatR32f, SpvImageFormatRg32f, 0, SpvImageFormatRgba32f},
    };
    uint32_t format;
    if (stated_format(program, slot, &format))
        return format;
    const IrType *texel = slot->type->element;
    if (slot->type->access == IR_ACCESS_READ || program->options->unknown_image_format ||
        (texel->kind != IR_TYPE_SCALAR && texel->kind != IR_TYPE_VECTOR))
        return SpvImageFormatUnknown;
    // Floats can stand for many formats, so slangc leaves the choice to the application.
    if (program->is_slang && !program->is_wgsl && texel->scalar == SCALAR_F32)
        return SpvImageFormatUnknown;
    return inferred[texel->scalar][ir_type_width(texel) - 1];
}

static void add_type_name(Text *text, const IrType *type)
{
    text_add(text, ir_type_is_numeric(type) ? scalar_spelling(type->scalar)
                   : type->name             ? type->name->text
                                            : "");
    if (type->kind == IR_TYPE_VECTOR)
        text_printf(text, "%u", type->count);
    else if (type->kind == IR_TYPE_MATRIX)
        text_printf(text, "%ux%u", type->count, type->element->count);
}

// The resource's HLSL type as SPV_GOOGLE_user_type spells it, such as "rwtexture2darray:<float4>".
static const char *user_type_of(ProgramLayout *program, const Slot *slot)
{
    static const char accesses[][18] = {"", "rw", "w", "rasterizerordered"};
    static const char images[][13] = {"texture1d",   "texture2d", "texture3d",
                                      "texturecube", "buffer",    "subpassinput"};
    static const char buffers[][24] = {
        "constantbuffer",         "texturebuffer",           "parameterblock",   "structuredbuffer",
        "appendstructuredbuffer", "consumestructuredbuffer", "byteaddressbuffer"};
    const IrType *type = slot->type;
    if (type->kind == IR_TYPE_ACCELERATION_STRUCTURE)
        return "raytracingaccelerationstructure";
    if (!slot->parent || annotation_find(slot->annotations, "cbuffer"))
        return type->buffer == IR_BUFFER_TEXTURE ? "tbuffer" : "cbuffer";
    Text text = {.arena = program->arena};
    bool is_image = type->kind == IR_TYPE_IMAGE;
    if (is_image || (type->buffer != IR_BUFFER_APPEND && type->buffer != IR_BUFFER_CONSUME))
        text_add(&text, accesses[type->access]);
    text_printf(&text, "%s%s%s", is_image ? images[type->dimension] : buffers[type->buffer],
                type->multisampled ? "ms" : "", type->arrayed ? "array" : "");
    if (is_image || type->buffer != IR_BUFFER_BYTE_ADDRESS) {
        text_add(&text, ":<");
        add_type_name(&text, type->element);
        text_add_char(&text, '>');
    }
    return text_string(&text);
}

static void decorate_resource(ProgramLayout *program, const Slot *slot, IrGlobal *global)
{
    if (slot_annotation(slot, "globallycoherent") || slot_annotation(slot, "coherent"))
        decorations_add(program, &global->decorations, SpvDecorationCoherent);
    if (program->options->reflect_decorations && slot->type->kind != IR_TYPE_SAMPLER &&
        slot->type->kind != IR_TYPE_OPAQUE)
        decorations_add_text(program, &global->decorations, SpvDecorationUserTypeGOOGLE,
                             user_type_of(program, slot));
    if (slot->type->kind != IR_TYPE_IMAGE)
        return;
    global->format = image_format(program, slot);
    const Annotation *attachment = slot_annotation(slot, "vk::input_attachment_index");
    if (attachment && attachment->count)
        decorations_add_number(program, &global->decorations, SpvDecorationInputAttachmentIndex,
                               (uint32_t)attachment->values[0].integer);
}

static IrRef bound_global(ProgramLayout *program, const Binding *binding, const Name *name,
                          const IrType *content, IrSpace space)
{
    const Slot *slot = binding->slot;
    if (slot->is_arrayed) {
        IrType array = {.kind = IR_TYPE_ARRAY,
                        .element = content,
                        .count = slot->descriptor_count,
                        .count_value = slot->descriptor_count_value};
        content = ir_type_intern(program->module, &array);
    }
    IrRef ref = ir_global(program->module, name, content, space, slot->loc);
    IrGlobal *global = ir_inst(program->module, ref)->global;
    global->descriptor_rank = slot->is_arrayed;
    if (space != IR_SPACE_PUSH_CONSTANT && space != IR_SPACE_SHADER_RECORD) {
        global->set = (int32_t)binding->set;
        global->binding = (int32_t)binding->index;
    }
    return ref;
}

static IrRef resource_global(ProgramLayout *program, const Slot *slot, const IrType *content)
{
    bool is_emulated = program->is_wgsl && slot->space == IR_SPACE_PUSH_CONSTANT;
    IrRef ref = bound_global(program, &slot->binding, slot->name, content,
                             is_emulated ? IR_SPACE_UNIFORM : slot->space);
    IrGlobal *global = ir_inst(program->module, ref)->global;
    global->annotations = slot->annotations;
    global->access = slot->type->access;
    if (global->access == IR_ACCESS_READ && slot_register_class(slot) == 'u')
        global->access = IR_ACCESS_READ_WRITE;
    global->is_constant = global->access == IR_ACCESS_READ || slot->space == IR_SPACE_HANDLE;
    if (slot->type->kind == IR_TYPE_BUFFER) {
        global->rule = slot_rule(program, slot);
        global->order = slot->order;
    }
    decorate_resource(program, slot, global);
    variable_decorate(program, ref, slot->annotations);
    return ref;
}

// A block must be a struct.
static const IrType *block_content(ProgramLayout *program, const Slot *slot)
{
    if (slot->data->kind == IR_TYPE_STRUCT)
        return slot->data;
    IrField *field = ARENA_NEW(program->arena, IrField);
    *field = (IrField){.name = name_of(program->compile->names, "value"),
                       .type = slot->data,
                       .loc = slot->loc,
                       .order = slot->order};
    IrType *wrapper = ir_type_struct(program->module, slot->name);
    ir_type_set_fields(program->module, wrapper, field, 1);
    return wrapper;
}

static const IrType *slot_content(ProgramLayout *program, const Slot *slot)
{
    const IrType *type = slot->type;
    if (slot->kind == SLOT_BLOCK)
        return block_content(program, slot);
    if (type->kind == IR_TYPE_BUFFER)
        return ir_type_array(program->module, type->element, 0);
    if (!slot_has_eager_companion(program, slot))
        return type;
    IrType image = *type;
    image.combined = false;
    return ir_type_intern(program->module, &image);
}

IrRef variable_of_slot(ProgramLayout *program, Slot *slot)
{
    if (!slot->binding.global)
        slot->binding.global = resource_global(program, slot, slot_content(program, slot));
    return slot->binding.global;
}

static const IrType *counter_content(ProgramLayout *program)
{
    NameTable *names = program->compile->names;
    const IrType *counter = ir_type_scalar(program->module, SCALAR_I32);
    if (program->is_slang)
        return ir_type_array(program->module, counter, 0);
    IrField *field = ARENA_NEW(program->arena, IrField);
    *field = (IrField){.name = name_of(names, "counter"), .type = counter};
    IrType *content = ir_type_struct(program->module, name_of(names, "BufferCounter"));
    ir_type_set_fields(program->module, content, field, 1);
    return content;
}

static IrRef counter_global(ProgramLayout *program, Slot *slot)
{
    NameTable *names = program->compile->names;
    const IrType *content = counter_content(program);

    bindings_assign_counter(program, slot);
    const Name *name = name_of(names, arena_printf(program->arena, "counter.var.%s", slot->name->text));
    IrRef ref = bound_global(program, &slot->companion, name, content, IR_SPACE_STORAGE);
    IrGlobal *global = ir_inst(program->module, ref)->global;
    global->rule = IR_LAYOUT_STD430;
    if (program->options->reflect_decorations && !program->is_wgsl) {
        IrGlobal *buffer = ir_inst(program->module, variable_of_slot(program, slot))->global;
        add_with_operand(program, &buffer->decorations, SpvDecorationCounterBuffer, ref);
        global->keep = true;
    }
    global->access = IR_ACCESS_READ_WRITE;
    return ref;
}

static IrRef sampler_global(ProgramLayout *program, Slot *slot)
{
    IrType sampler = {.kind = IR_TYPE_SAMPLER, .comparison = slot->type->comparison};
    const char *name = arena_printf(program->arena, "%s_sampler", slot->name->text);
    IrRef ref = bound_global(program, &slot->companion, name_of(program->compile->names, name),
                             ir_type_intern(program->module, &sampler), IR_SPACE_HANDLE);
    ir_inst(program->module, ref)->global->is_constant = true;
    return ref;
}

IrRef variable_of_companion(ProgramLayout *program, Slot *slot)
{
    if (!slot->companion.global) {
        bool is_image = slot->type->kind == IR_TYPE_IMAGE;
        slot->companion.global = is_image ? sampler_global(program, slot) : counter_global(program, slot);
    }
    return slot->companion.global;
}

// Atomics on a byte-address buffer need its memory as another type, so a second variable shares the binding.
IrRef variable_of_alias(ProgramLayout *program, Slot *byte_buffer, const IrType *element)
{
    IrRef words = variable_of_slot(program, byte_buffer);
    if (element == byte_buffer->type->element)
        return words;
    uint64_t key = (uint64_t)3 << 62 | (uint64_t)words << 8 | element->scalar;
    IrRef alias = (IrRef)map_get(&program->shared_globals, key);
    if (!alias) {
        alias = resource_global(program, byte_buffer, ir_type_array(program->module, element, 0));
        map_put(program->arena, &program->shared_globals, key, alias);
        decorations_add(program, &ir_inst(program->module, words)->global->decorations, SpvDecorationAliased);
        decorations_add(program, &ir_inst(program->module, alias)->global->decorations, SpvDecorationAliased);
    }
    return alias;
}

void variable_keep_all(ProgramLayout *program, Slot *slot)
{
    if (slot_has_binding(slot)) {
        ir_inst(program->module, variable_of_slot(program, slot))->global->keep = true;
        if (slot_has_eager_companion(program, slot))
            ir_inst(program->module, variable_of_companion(program, slot))->global->keep = true;
    }
    for (uint32_t i = 0; i < slot->member_count; i++) {
        if (slot->members[i])
            variable_keep_all(program, slot->members[i]);
    }
}
