// Turns an entry point's attributes into execution modes and its workgroup size.

#include "core/layout/program.h"
#include "core/layout/semantics.h"

#include <strings.h>

enum {
    HULL = STAGE_BIT(HULL),
    DOMAIN = STAGE_BIT(DOMAIN),
    TESSELLATION = HULL | DOMAIN,
    GEOMETRY = STAGE_BIT(GEOMETRY),
    FRAGMENT = STAGE_BIT(FRAGMENT),
    MESH = STAGE_BIT(MESH),
    GROUPS = STAGE_BIT(COMPUTE) | STAGE_BIT(AMPLIFICATION) | MESH,
    ALL = 0xFFFF,
    NO_MODE = 0xFFFF,
};

typedef struct ModeRow {
    char attribute[36];
    char value[16]; // "#" passes the attribute's number to the mode
    uint16_t stages, mode;
} ModeRow;

static const ModeRow mode_rows[] = {
    {"domain", "tri", TESSELLATION, SpvExecutionModeTriangles},
    {"domain", "quad", TESSELLATION, SpvExecutionModeQuads},
    {"domain", "isoline", TESSELLATION, SpvExecutionModeIsolines},
    {"partitioning", "integer", HULL, SpvExecutionModeSpacingEqual},
    {"partitioning", "fractional_even", HULL, SpvExecutionModeSpacingFractionalEven},
    {"partitioning", "fractional_odd", HULL, SpvExecutionModeSpacingFractionalOdd},
    {"outputtopology", "point", HULL, SpvExecutionModePointMode},
    {"outputtopology", "line", HULL, NO_MODE},
    {"outputtopology", "triangle_cw", HULL, SpvExecutionModeVertexOrderCw},
    {"outputtopology", "triangle_ccw", HULL, SpvExecutionModeVertexOrderCcw},
    {"outputtopology", "point", DOMAIN, NO_MODE},
    {"outputtopology", "line", DOMAIN, NO_MODE},
    {"outputtopology", "triangle_cw", DOMAIN, NO_MODE},
    {"outputtopology", "triangle_ccw", DOMAIN, NO_MODE},
    {"outputtopology", "point", MESH, SpvExecutionModeOutputPoints},
    {"outputtopology", "line", MESH, SpvExecutionModeOutputLinesEXT},
    {"outputtopology", "triangle", MESH, SpvExecutionModeOutputTrianglesEXT},
    {"outputcontrolpoints", "#", HULL, SpvExecutionModeOutputVertices},
    {"maxvertexcount", "#", GEOMETRY, SpvExecutionModeOutputVertices},
    {"instance", "#", GEOMETRY, SpvExecutionModeInvocations},
    {"earlydepthstencil", "", FRAGMENT, SpvExecutionModeEarlyFragmentTests},
    {"vk::post_depth_coverage", "", FRAGMENT, SpvExecutionModePostDepthCoverage},
    {"vk::post_depth_coverage", "", FRAGMENT, SpvExecutionModeEarlyFragmentTests},
    {"vk::early_and_late_tests", "", FRAGMENT, SpvExecutionModeEarlyAndLateFragmentTestsAMD},
    {"vk::depth_unchanged", "", FRAGMENT, SpvExecutionModeDepthUnchanged},
    {"vk::stencil_ref_unchanged_front", "", FRAGMENT, SpvExecutionModeStencilRefUnchangedFrontAMD},
    {"vk::stencil_ref_greater_equal_front", "", FRAGMENT, SpvExecutionModeStencilRefGreaterFrontAMD},
    {"vk::stencil_ref_less_equal_front", "", FRAGMENT, SpvExecutionModeStencilRefLessFrontAMD},
    {"vk::stencil_ref_unchanged_back", "", FRAGMENT, SpvExecutionModeStencilRefUnchangedBackAMD},
    {"vk::stencil_ref_greater_equal_back", "", FRAGMENT, SpvExecutionModeStencilRefGreaterBackAMD},
    {"vk::stencil_ref_less_equal_back", "", FRAGMENT, SpvExecutionModeStencilRefLessBackAMD},
    {"waveopsincludehelperlanes", "", FRAGMENT, SpvExecutionModeMaximallyReconvergesKHR},
    {"waveopsincludehelperlanes", "", FRAGMENT, SpvExecutionModeRequireFullQuadsKHR},
    {"maximallyreconverges", "", ALL, SpvExecutionModeMaximallyReconvergesKHR},
    {"quadderivatives", "", ALL, SpvExecutionModeQuadDerivativesKHR},
    {"requirefullquads", "", ALL, SpvExecutionModeRequireFullQuadsKHR},
    {"derivativegroupquad", "", GROUPS, SpvExecutionModeDerivativeGroupQuadsNV},
    {"derivativegrouplinear", "", GROUPS, SpvExecutionModeDerivativeGroupLinearNV},
};

// What dxc demands. slangc has defaults for those that it does not mark.
static const struct {
    char attribute[20];
    uint16_t stages;
    bool in_slang;
} required_attributes[] = {
    {"numthreads", GROUPS, false},        {"outputtopology", MESH, true},  {"domain", DOMAIN, false},
    {"outputcontrolpoints", HULL, false}, {"outputtopology", HULL, false}, {"maxvertexcount", GEOMETRY, true},
};

static void apply_attribute(ProgramLayout *program, IrEntryPoint *entry, const Annotation *attribute)
{
    const char *value = attribute->count && attribute->values[0].text ? attribute->values[0].text->text : "";
    bool is_known = false, is_applied = false;
    for (const ModeRow *row = mode_rows; row < mode_rows + COUNT_OF(mode_rows); row++) {
        if (!(row->stages >> entry->stage & 1) || !name_is(attribute->name, row->attribute))
            continue;
        is_known = true;
        if (row->value[0] == '#' && attribute->count && attribute->values[0].integer >= 0)
            decorations_add_number(program, &entry->modes, row->mode, (uint32_t)attribute->values[0].integer);
        else if (strcasecmp(row->value, value) != 0)
            continue;
        else if (row->mode != NO_MODE)
            decorations_add(program, &entry->modes, row->mode);
        is_applied = true;
    }
    if (is_known && !is_applied)
        report_error(program->compile, attribute->loc, CODE_BAD_STAGE_ATTRIBUTE,
                     "the %s stage of Vulkan has no %s '%s'", kiln_stage_name(entry->stage),
                     attribute->name->text, value);
    if (name_is(attribute->name, "vk::spvexecutionmode") && attribute->count)
        decorations_add(program, &entry->modes, (uint32_t)attribute->values[0].integer);
}

static void set_workgroup_size(ProgramLayout *program, EntryLayout *layout)
{
    const Annotation *threads = annotation_find(layout->annotations, "numthreads");
    for (uint32_t i = 0; i < 3; i++) {
        const AnnotationValue *value = threads && i < threads->count ? &threads->values[i] : NULL;
        if (value && value->kind == ANNOTATION_EXPRESSION) {
            layout->entry->workgroup_size[i] = value->value;
            continue;
        }
        int64_t size = !value ? 1 : value->kind == ANNOTATION_REAL ? (int64_t)value->real : value->integer;
        if (size < 1 || size > INT32_MAX)
            report_error(program->compile, threads->loc, CODE_BAD_STAGE_ATTRIBUTE,
                         "each size of a thread group must be positive");
        layout->entry->workgroup_size[i] = ir_uint(program->module, (uint32_t)size);
    }
}

void modes_from_attributes(ProgramLayout *program, EntryLayout *layout)
{
    IrEntryPoint *entry = layout->entry;
    for (size_t i = 0; i < COUNT_OF(required_attributes); i++) {
        if (required_attributes[i].stages >> entry->stage & 1 &&
            (!program->is_slang || required_attributes[i].in_slang) &&
            !annotation_find(layout->annotations, required_attributes[i].attribute))
            report_error(program->compile, layout->loc, CODE_MISSING_STAGE_ATTRIBUTE,
                         "the %s entry point '%s' needs a [%s] attribute", kiln_stage_name(entry->stage),
                         entry->name->text, required_attributes[i].attribute);
    }
    if (entry->stage == KILN_STAGE_FRAGMENT)
        decorations_add(program, &entry->modes, SpvExecutionModeOriginUpperLeft);
    for (const Annotation *each = layout->annotations; each; each = each->next)
        apply_attribute(program, entry, each);
    if (entry->stage == KILN_STAGE_GEOMETRY && !annotation_find(layout->annotations, "instance"))
        decorations_add_number(program, &entry->modes, SpvExecutionModeInvocations, 1);
    if (GROUPS >> entry->stage & 1)
        set_workgroup_size(program, layout);
}
