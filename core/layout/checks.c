// Finds the mistakes in a program's parameters that only layout can see.

#include "core/layout/program.h"

typedef struct Checker {
    ProgramLayout *program;
    const Slot *push_constant;
    bool has_subpass_inputs;
} Checker;

static bool states_offset(const IrField *field)
{
    return annotation_find(field->annotations, "packoffset") ||
           annotation_find(field->annotations, "register");
}

static void check_overlaps(ProgramLayout *program, const Slot *block)
{
    const IrType *data = block->data;
    IrLayoutRule rule = slot_rule(program, block);
    for (uint32_t i = 1; data->kind == IR_TYPE_STRUCT && i < data->count; i++) {
        const IrField *field = &data->fields[i];
        if (!states_offset(field))
            continue;
        const uint32_t *offsets = memory_layout(&program->memory, data, rule, IR_ORDER_DEFAULT)->offsets;
        uint32_t size = memory_layout(&program->memory, field->type, rule, field->order)->size;
        for (uint32_t j = 0; j < i; j++) {
            const IrField *other = &data->fields[j];
            uint32_t other_size = memory_layout(&program->memory, other->type, rule, other->order)->size;
            if (offsets[i] < offsets[j] + other_size && offsets[j] < offsets[i] + size) {
                report_error(program->compile, (offsets[i] == offsets[j] ? other : field)->loc,
                             CODE_OFFSET_OVERLAP, "'%s' at offset %u overlaps '%s'", field->name->text,
                             offsets[i], other->name->text);
                break;
            }
        }
    }
}

static void check_parameter_block(ProgramLayout *program, const Slot *slot)
{
    const Annotation *binding = annotation_with_value(slot->annotations, "vk::binding");
    if (binding && binding->values[0].integer)
        report_error(program->compile, binding->loc, CODE_BAD_BINDING,
                     "'%s' takes a whole set, so its binding must be 0", slot->name->text);
    for (const Slot *outer = slot->parent; outer; outer = outer->parent) {
        if (outer->kind == SLOT_ARRAY)
            report_error(program->compile, outer->loc, CODE_BAD_PARAMETER,
                         "an array cannot hold parameter blocks");
    }
}

static void check_block(Checker *checker, const Slot *slot)
{
    ProgramLayout *program = checker->program;
    if (slot->data)
        check_overlaps(program, slot);
    if (slot->type->buffer == IR_BUFFER_PARAMETER_BLOCK)
        check_parameter_block(program, slot);
    if (program->is_slang || slot->space == IR_SPACE_UNIFORM || slot->space == IR_SPACE_STORAGE ||
        !slot->parent)
        return;
    const Annotation *binding = annotation_find(slot->annotations, "vk::binding");
    if (binding)
        report_error(program->compile, binding->loc, CODE_BAD_BINDING, "a %s cannot have a binding",
                     slot->space == IR_SPACE_PUSH_CONSTANT ? "push constant block" : "shader record");
    if (slot->space != IR_SPACE_PUSH_CONSTANT)
        return;
    if (checker->push_constant && !program->options->is_library) {
        const Annotation *attribute = annotation_find(slot->annotations, "vk::push_constant");
        report_error(program->compile, attribute ? attribute->loc : slot->loc, CODE_SECOND_PUSH_CONSTANT,
                     "a shader can have only one push constant block");
        report_note(program->compile, checker->push_constant->loc, "the first is here");
    }
    checker->push_constant = slot;
}

static void check_resource(ProgramLayout *program, const Slot *slot)
{
    const IrType *type = slot->type;
    if (type->kind == IR_TYPE_BUFFER && has_resources(type->element))
        report_error(program->compile, slot->loc, CODE_BAD_PARAMETER,
                     "the elements of the structured buffer '%s' cannot hold resources", slot->name->text);
    const Annotation *attachment = annotation_find(slot->annotations, "vk::input_attachment_index");
    if (attachment && !program->is_slang &&
        (type->kind != IR_TYPE_IMAGE || type->dimension != IR_DIM_SUBPASS))
        report_error(program->compile, attachment->loc, CODE_BAD_BINDING,
                     "only a SubpassInput can have an input attachment index");
}

static bool is_subpass_input(const IrType *type)
{
    return type && type->kind == IR_TYPE_IMAGE && type->dimension == IR_DIM_SUBPASS;
}

static void refuse_subpass_input(void *context, IrRef ref)
{
    IrModule *module = context;
    const IrInst *inst = ir_inst(module, ref);
    if (inst->op == IR_LOAD && inst->loc && is_subpass_input(inst->type))
        report_error(module->compile, inst->loc, CODE_WRONG_STAGE,
                     "only a fragment shader can read a subpass input");
}

static void check_slot(Checker *checker, const Slot *slot)
{
    if (!slot)
        return;
    if (slot->kind == SLOT_BLOCK)
        check_block(checker, slot);
    else if (slot->kind == SLOT_RESOURCE)
        check_resource(checker->program, slot);
    checker->has_subpass_inputs |= is_subpass_input(slot->type);
    for (uint32_t i = 0; i < slot->member_count; i++)
        check_slot(checker, slot->members[i]);
}

void parameters_check(ProgramLayout *program)
{
    Checker checker = {.program = program};
    check_slot(&checker, program->scope);
    bool may_be_fragment = !program->entries.count;
    VEC_EACH (entry, &program->entries) {
        check_slot(&checker, (*entry)->scope);
        may_be_fragment |= (*entry)->entry->stage == KILN_STAGE_FRAGMENT;
    }
    if (!checker.has_subpass_inputs || may_be_fragment)
        return;
    IrModule *module = program->module;
    VEC_EACH (function, &module->functions)
        ir_walk(module, ir_inst(module, *function)->function->body, refuse_subpass_input, module);
}
