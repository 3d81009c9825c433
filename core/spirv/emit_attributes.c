// dxc's attributes that put something straight into the module: vk::ext_capability, vk::ext_extension
// and vk::ext_decorate. Layout has already turned a variable's decorations into the IR's.

#include "core/spirv/emitter.h"

#include <string.h>

void emit_named_extension(Emitter *e, const char *name)
{
    bytes_map_insert(e->arena, &e->named_extensions, name, strlen(name));
    spirv_require_extension(e->b, name);
}

void emit_required_by(Emitter *e, const Annotation *annotations)
{
    for (const Annotation *each = annotations; each; each = each->next) {
        if (each->count != 1)
            continue;
        if (name_is(each->name, "vk::ext_capability"))
            spirv_require_capability(e->b, (SpvCapability)each->values[0].integer);
        else if (name_is(each->name, "vk::ext_extension") && each->values[0].text)
            emit_named_extension(e, each->values[0].text->text);
    }
}

// These belong to the stage variable that a member becomes.
static bool places_member(int64_t decoration)
{
    return decoration == SpvDecorationLocation || decoration == SpvDecorationComponent ||
           decoration == SpvDecorationBuiltIn;
}

static void write_decoration(Emitter *e, SpvOp op, const uint32_t *target, uint32_t count,
                             const Annotation *annotation)
{
    WordVec *section = &e->b->sections[SPIRV_SECTION_ANNOTATIONS];
    uint32_t start = spirv_begin(e->b, section, op);
    spirv_add(e->b, section, target, count);
    for (uint32_t i = 0; i < annotation->count; i++) {
        const AnnotationValue *value = &annotation->values[i];
        if (value->kind == ANNOTATION_TEXT)
            spirv_add_string(e->b, section, value->text->text, value->text->length);
        else
            VEC_PUSH(e->arena, section, (uint32_t)value->integer);
    }
    spirv_end(e->b, section, start);
}

void emit_stated_decorations(Emitter *e, const Annotation *annotations, const uint32_t *target,
                             uint32_t count, bool has_offset)
{
    bool is_member = count == 2;
    emit_required_by(e, annotations);
    for (const Annotation *each = annotations; each; each = each->next) {
        if (each->count == 0 || (is_member && places_member(each->values[0].integer)))
            continue;
        if (has_offset && each->values[0].integer == SpvDecorationOffset)
            continue;
        if (name_is(each->name, "vk::ext_decorate"))
            write_decoration(e, is_member ? SpvOpMemberDecorate : SpvOpDecorate, target, count, each);
        else if (name_is(each->name, "vk::ext_decorate_string"))
            write_decoration(e, is_member ? SpvOpMemberDecorateString : SpvOpDecorateString, target, count,
                             each);
    }
}
