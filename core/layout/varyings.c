// Splits a parameter into leaves, and works out what each one is from its semantic and modifiers.

#include "core/layout/varyings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT_VARYINGS = 4096 };

// A semantic or location on an aggregate numbers everything inside it.
typedef struct Numbering {
    const char *semantic;
    uint32_t next;
    Loc loc;
} Numbering;

typedef struct Inherited {
    VaryingRate rate;
    Numbering *semantic, *location;
    Varying *whole;
    IrMatrixOrder order;
    const Annotation *builtin;
    uint32_t interpolation, blend_index;
    bool is_invariant;
} Inherited;

uint32_t varying_location_count(const IrType *type)
{
    uint32_t count = 0;
    switch (type->kind) {
    case IR_TYPE_VECTOR: return scalar_bits(type->scalar) == 64 && type->count > 2 ? 2 : 1;
    case IR_TYPE_MATRIX:
    case IR_TYPE_ARRAY: return type->count * varying_location_count(type->element);
    case IR_TYPE_STRUCT:
        for (uint32_t i = 0; i < type->count; i++)
            count += varying_location_count(type->fields[i].type);
        return count;
    default: return 1;
    }
}

uint32_t varying_scalar_count(const IrType *type)
{
    if (type->kind == IR_TYPE_MATRIX || type->kind == IR_TYPE_ARRAY)
        return type->count * varying_scalar_count(type->element);
    return type->kind == IR_TYPE_VECTOR ? type->count : 1;
}

static Numbering *read_semantic(Arena *arena, const Name *text)
{
    char *name = arena_string(arena, text->text, text->length);
    size_t length = text->length;
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    Numbering *numbering = ARENA_NEW(arena, Numbering);
    *numbering = (Numbering){name, (uint32_t)strtoul(name + length, NULL, 10), 0};
    name[length] = '\0';
    for (size_t i = 0; i < length; i++)
        name[i] = (char)toupper((unsigned char)name[i]);
    return numbering;
}

static uint32_t interpolation_of(const Name *modifier)
{
    static const struct {
        char name[16];
        IrInterpolation bit;
    } modifiers[] = {
        {"nointerpolation", IR_INTERPOLATE_FLAT}, {"flat", IR_INTERPOLATE_FLAT},
        {"pervertex", IR_INTERPOLATE_FLAT},       {"noperspective", IR_INTERPOLATE_NO_PERSPECTIVE},
        {"centroid", IR_INTERPOLATE_CENTROID},    {"sample", IR_INTERPOLATE_SAMPLE}};
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (name_is(modifier, modifiers[i].name))
            return modifiers[i].bit;
    }
    return 0;
}

static void check_blend_index(const Signature *signature, const Annotation *index, const Annotation *list)
{
    Compile *compile = signature->program->compile;
    if (signature->entry->stage != KILN_STAGE_FRAGMENT || !signature->is_output)
        report_error(compile, index->loc, CODE_BAD_LOCATION,
                     "only a fragment shader's outputs have an index");
    else if (!annotation_find(list, "vk::location") && !signature->program->is_slang)
        report_error(compile, index->loc, CODE_BAD_LOCATION, "vk::index needs a vk::location beside it");
    else if (index->values[0].integer != 0 && index->values[0].integer != 1)
        report_error(compile, index->loc, CODE_BAD_LOCATION, "the index of a blend source is 0 or 1");
}

enum { MOST_LOCATION = 65535 };

static void inherit(const Signature *signature, Inherited *inherited, const Annotation *list)
{
    Arena *arena = signature->program->arena;
    for (const Annotation *each = list; each; each = each->next) {
        if (!each->count) {
            inherited->interpolation |= interpolation_of(each->name);
            inherited->is_invariant |= name_is(each->name, "precise") || name_is(each->name, "invariant");
        } else if (name_is(each->name, "semantic") && !inherited->semantic) {
            inherited->semantic = read_semantic(arena, each->values[0].text);
            inherited->semantic->loc = each->loc;
        } else if (name_is(each->name, "vk::location") || name_is(each->name, "layout::location")) {
            if ((uint64_t)each->values[0].integer > MOST_LOCATION)
                report_error(signature->program->compile, each->loc, CODE_BAD_LOCATION,
                             "a location must be from 0 to %d", MOST_LOCATION);
            inherited->location = ARENA_NEW(arena, Numbering);
            inherited->location->next = (uint32_t)each->values[0].integer;
        } else if (name_is(each->name, "vk::index") || name_is(each->name, "layout::index")) {
            check_blend_index(signature, each, list);
            inherited->blend_index = (uint32_t)each->values[0].integer;
        } else if (name_is(each->name, "vk::builtin") && each->values[0].text) {
            inherited->builtin = each;
        }
    }
}

static void report_misplaced(const Signature *signature, Varying *varying, const char *name)
{
    report_error(signature->program->compile, varying->loc, CODE_BAD_SEMANTIC,
                 "'%s' cannot be an %s of the %s stage", name, signature->is_output ? "output" : "input",
                 kiln_stage_name(signature->entry->stage));
    varying->is_absent = true;
}

static void check_builtin_type(const Signature *signature, const Varying *varying)
{
    const ProgramLayout *program = signature->program;
    const SystemValue *system = varying->system;
    const IrType *type = varying->type, *inner = ir_type_without_arrays(type);
    bool fits = inner->kind == IR_TYPE_SCALAR || inner->kind == IR_TYPE_VECTOR;
    if (fits && (system->flags & SYSTEM_PACKED))
        fits = scalar_is_float(inner->scalar);
    else if (fits && system->builtin == SpvBuiltInPosition && signature->is_output && !program->is_slang)
        fits = type == ir_type_vector(program->module, SCALAR_F32, 4) &&
               !annotation_find(varying->annotations, "one_row");
    else if (fits && (system->flags & SYSTEM_BY_ATTRIBUTE) && system->scalar == SCALAR_U32)
        fits = scalar_is_integer(inner->scalar) && varying_scalar_count(type) == system->width;
    else if (fits && program->is_slang && scalar_is_float(inner->scalar) &&
             scalar_is_integer((Scalar)system->scalar))
        fits = false;
    else if (fits && system->array_count != 1)
        fits = varying_scalar_count(type) <= (system->array_count ? system->array_count : system->width);
    if (!fits)
        report_error(program->compile, varying->loc, CODE_SEMANTIC_TYPE, "'%s' has the wrong type for %s",
                     varying->name->text, system->name);
}

static void become_builtin(const Signature *signature, Varying *varying, const SystemValue *system)
{
    varying->system = system;
    varying->builtin = system->builtin;
    if (signature->entry->stage == KILN_STAGE_FRAGMENT) {
        if (system->builtin == SpvBuiltInPosition)
            varying->builtin = SpvBuiltInFragCoord;
        else if (system->builtin == SpvBuiltInPrimitiveShadingRateKHR)
            varying->builtin = SpvBuiltInShadingRateKHR;
        else if (system->builtin == SpvBuiltInBaryCoordKHR &&
                 (varying->interpolation & IR_INTERPOLATE_NO_PERSPECTIVE))
            varying->builtin = SpvBuiltInBaryCoordNoPerspKHR;
    }
    if (!(system->flags & SYSTEM_PER_VERTEX) && signature->entry->stage != KILN_STAGE_MESH)
        varying->rate.count = 0;
    check_builtin_type(signature, varying);
    if (signature->entry->stage == KILN_STAGE_MESH && signature->is_output &&
        varying->rate.per_primitive == ((system->flags & SYSTEM_PER_VERTEX) != 0))
        report_error(signature->program->compile, varying->loc, CODE_BAD_SEMANTIC,
                     "%s belongs with a mesh's %s", system->name,
                     varying->rate.per_primitive ? "vertices" : "primitives");
    if (signature->program->is_wgsl && !(system->flags & SYSTEM_IN_WGSL))
        report_error(signature->program->compile, varying->loc, CODE_UNSUPPORTED, "WGSL has no %s",
                     system->name);
}

// Decides whether it is a builtin, absent, or an ordinary varying.
static void classify(const Signature *signature, Varying *varying, const Annotation *attribute)
{
    const ProgramLayout *program = signature->program;
    KilnStage stage = signature->entry->stage;
    const char *name = attribute ? attribute->values[0].text->text : varying->semantic;
    if (!name || (!attribute && strncmp(name, "SV_", 3) != 0))
        return;
    if (!attribute && !strcmp(name, "SV_TARGET")) {
        if (stage != KILN_STAGE_FRAGMENT && program->is_slang)
            varying->is_absent = stage == KILN_STAGE_COMPUTE;
        else if (stage != KILN_STAGE_FRAGMENT || !signature->is_output)
            report_misplaced(signature, varying, "SV_Target");
        return;
    }
    const SystemValue *system = system_value_find(name, attribute != NULL);
    if (!system || ((system->flags & SYSTEM_SLANG_ONLY) && !program->is_slang)) {
        report_error(program->compile, varying->loc, CODE_BAD_SEMANTIC, "'%s' is not a known %s", name,
                     attribute ? "builtin" : "system value");
        varying->is_absent = true;
        return;
    }
    bool is_patch_data = varying->rate.per_patch && (system->flags & SYSTEM_PER_VERTEX);
    if ((signature->is_output ? system->outputs : system->inputs) >> stage & 1 && !is_patch_data)
        become_builtin(signature, varying, system);
    else if ((system->flags & SYSTEM_VANISHES) && stage == KILN_STAGE_FRAGMENT && !signature->is_output)
        varying->is_absent = true;
    else if (!(system->flags & SYSTEM_PASSES) || (program->is_slang && system->scalar == SCALAR_BOOL) ||
             (stage == KILN_STAGE_FRAGMENT && signature->is_output))
        report_misplaced(signature, varying, system->name);
}

static bool has_locations(const Signature *signature, const Varying *varying)
{
    KilnStage stage = signature->entry->stage;
    return stage < KILN_STAGE_COMPUTE || (stage == KILN_STAGE_MESH && varying->rate.count);
}

static void finish_ordinary(Signature *signature, Varying *varying, const Inherited *inherited)
{
    const ProgramLayout *program = signature->program;
    if (!varying->semantic && !program->is_slang &&
        !annotation_find(varying->annotations, "vk::ext_decorate"))
        report_error(program->compile, varying->loc, CODE_MISSING_SEMANTIC, "'%s' needs a semantic",
                     varying->name->text);
    else if (!has_locations(signature, varying) && program->is_slang && signature->is_output &&
             signature->entry->stage == KILN_STAGE_COMPUTE)
        varying->is_absent = true;
    else if (!has_locations(signature, varying) && !annotation_find(varying->annotations, "vk::ext_decorate"))
        report_misplaced(signature, varying, varying->semantic ? varying->semantic : varying->name->text);

    if (inherited->location) {
        varying->has_stated_location = true;
        varying->location = (int32_t)inherited->location->next;
        inherited->location->next += varying_location_count(varying->type);
    } else if (varying->semantic && !strcmp(varying->semantic, "SV_TARGET") &&
               signature->entry->stage == KILN_STAGE_FRAGMENT) {
        varying->location = (int32_t)varying->semantic_index;
    }
}

// Whether one variable of the target can hold the type.
static bool is_whole(const Signature *signature, const IrType *type)
{
    if (type->kind != IR_TYPE_ARRAY && type->kind != IR_TYPE_MATRIX)
        return true;
    const IrType *inner = ir_type_without_arrays(type);
    if (signature->program->is_wgsl || signature->program->options->pack_signature ||
        !ir_type_is_numeric(inner) || inner->scalar == SCALAR_BOOL)
        return false;
    return inner->kind != IR_TYPE_MATRIX ||
           (scalar_is_float(inner->scalar) && (inner == type || !signature->program->is_slang));
}

// slangc gives each column of a column-major matrix a location. dxc always passes rows.
static bool passes_columns(const ProgramLayout *program, const IrType *type, IrMatrixOrder order)
{
    return program->is_slang && type->kind == IR_TYPE_MATRIX && scalar_is_float(type->scalar) &&
           !memory_is_row_major(program->module, order);
}

// slangc counts a matrix's locations by the default order, even if it states another.
static uint32_t locations_of(const ProgramLayout *program, const Varying *leaf)
{
    uint32_t count = varying_location_count(leaf->type);
    if (leaf->whole != leaf || !passes_columns(program, leaf->type, IR_ORDER_DEFAULT))
        return count;
    return leaf->type->element->count > count ? leaf->type->element->count : count;
}

static Varying *declare(Signature *signature, const IrField *source, Inherited inherited);

static void declare_members(Signature *signature, Varying *varying, Inherited inherited)
{
    ProgramLayout *program = signature->program;
    const IrType *type = varying->type;
    varying->member_count = type->count;
    varying->members = ARENA_ARRAY(program->arena, Varying *, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        IrField member = {.name = varying->name, .type = type->element};
        if (type->kind == IR_TYPE_STRUCT)
            member = type->fields[i];
        member.loc = member.loc ? member.loc : varying->loc;
        varying->members[i] = declare(signature, &member, inherited);
        varying->members[i]->is_member = true;
    }
}

// What keeps a type from passing between stages, or NULL.
static const char *flaw_of(const IrType *type)
{
    const IrType *inner = ir_type_without_arrays(type);
    if (type->kind == IR_TYPE_ARRAY && !type->count)
        return "an array of unknown size";
    if (type->role >= IR_ROLE_MESH_VERTICES && type->role <= IR_ROLE_MESH_PRIMITIVES)
        return "an output of a mesh shader";
    if (inner->role == IR_ROLE_EXISTENTIAL)
        return "a value of an interface type";
    if (name_is(inner->name, "DifferentialPair") || name_is(inner->name, "DifferentialPtrPair"))
        return "a differential pair";
    return ir_type_is_handle(inner) ? "a resource" : NULL;
}

static bool check_type(const Signature *signature, Varying *varying)
{
    const IrType *type = varying->type;
    Compile *compile = signature->program->compile;
    if (signature->leaves.count > LIMIT_VARYINGS ||
        (type->kind == IR_TYPE_ARRAY && type->count > LIMIT_VARYINGS))
        report_fatal(compile, varying->loc, CODE_LIMIT, "a stage has more than %d inputs or outputs",
                     LIMIT_VARYINGS);
    const char *flaw = flaw_of(type);
    if (!flaw)
        return true;
    report_error(compile, varying->loc, CODE_BAD_VARYING_TYPE, "'%s' cannot pass between stages, as it is %s",
                 varying->name->text, flaw);
    varying->is_leaf = varying->is_absent = true;
    return false;
}

static Varying *declare(Signature *signature, const IrField *source, Inherited inherited)
{
    ProgramLayout *program = signature->program;
    inherit(signature, &inherited, source->annotations);
    inherited.order = source->order ? source->order : inherited.order;
    Varying *varying = ARENA_NEW(program->arena, Varying);
    *varying = (Varying){.type = source->type,
                         .name = source->name ? source->name : name_of(program->compile->names, "value"),
                         .annotations = source->annotations,
                         .loc = source->loc,
                         .rate = inherited.rate,
                         .semantic = inherited.semantic ? inherited.semantic->semantic : NULL,
                         .semantic_index = inherited.semantic ? inherited.semantic->next : 0,
                         .location = IR_UNSET,
                         .blend_index = inherited.blend_index,
                         .interpolation = inherited.interpolation,
                         .is_invariant = inherited.is_invariant};
    if (!check_type(signature, varying))
        return varying;
    if (varying->type->kind == IR_TYPE_ARRAY && annotation_find(source->annotations, "pervertex") &&
        signature->entry->stage == KILN_STAGE_FRAGMENT) {
        inherited.rate = (VaryingRate){.count = varying->type->count, .per_vertex = true};
        IrField vertex = {.name = varying->name, .type = varying->type->element, .loc = varying->loc};
        varying->vertices = declare(signature, &vertex, inherited);
        return varying;
    }
    bool is_struct = ir_type_without_arrays(varying->type)->kind == IR_TYPE_STRUCT;
    if (inherited.builtin || inherited.semantic)
        varying->loc = inherited.builtin ? inherited.builtin->loc : inherited.semantic->loc;
    if (!is_struct) {
        varying->whole = inherited.whole = inherited.whole ? inherited.whole : varying;
        classify(signature, varying, inherited.builtin);
    }
    if (!varying->system && !varying->is_absent && passes_columns(program, varying->type, inherited.order)) {
        const IrType *type = varying->type;
        IrField columns = {.name = varying->name, .loc = varying->loc, .order = IR_ORDER_ROW_MAJOR};
        columns.type = ir_type_matrix(program->module, type->scalar, type->element->count, type->count);
        varying->columns = declare(signature, &columns, inherited);
        return varying;
    }
    if (is_struct || (!varying->system && !varying->is_absent && !is_whole(signature, varying->type))) {
        declare_members(signature, varying, inherited);
        return varying;
    }
    varying->is_leaf = true;
    varying->location_count = locations_of(program, varying);
    if (inherited.semantic)
        inherited.semantic->next += varying_location_count(varying->type);
    if (!varying->system && !varying->is_absent)
        finish_ordinary(signature, varying, &inherited);
    if (!varying->is_absent)
        VEC_PUSH(program->arena, &signature->leaves, varying);
    return varying;
}

Varying *varying_declare(Signature *signature, const IrParameter *source, const IrType *type,
                         VaryingRate rate)
{
    IrField field = {.name = source->name,
                     .type = type,
                     .annotations = source->annotations,
                     .loc = source->loc,
                     .order = source->order};
    return declare(signature, &field, (Inherited){.rate = rate});
}

Varying *varying_declare_builtin(Signature *signature, const SystemValue *system, const IrType *type,
                                 VaryingRate rate, Loc loc)
{
    ProgramLayout *program = signature->program;
    Varying *varying = ARENA_NEW(program->arena, Varying);
    *varying = (Varying){.type = type,
                         .name = name_of(program->compile->names, system->name),
                         .loc = loc,
                         .rate = rate,
                         .is_leaf = true,
                         .system = system,
                         .builtin = system->builtin,
                         .location = IR_UNSET};
    varying->whole = varying;
    VEC_PUSH(program->arena, &signature->leaves, varying);
    return varying;
}
