// Refuses an operation in a stage that Vulkan does not allow it in. Dead code is gone by now, so a function
// that several stages share may hold what only one of them reaches.

#include "core/layout/program.h"

#define IN(stage) (1U << KILN_STAGE_##stage)

enum {
    IN_WORKGROUPS = IN(COMPUTE) | IN(AMPLIFICATION) | IN(MESH),
    IN_HITS = IN(INTERSECTION) | IN(ANY_HIT) | IN(CLOSEST_HIT),
    IN_TRACERS = IN(RAY_GENERATION) | IN(CLOSEST_HIT) | IN(MISS),
    IN_RAYS = IN_HITS | IN_TRACERS | IN(CALLABLE),
};

typedef struct StageLimit {
    uint32_t code, stages;
    char action[36];
} StageLimit;

static const StageLimit opcode_limits[] = {
    {SpvOpIgnoreIntersectionKHR, IN(ANY_HIT), "ignore a hit"},
    {SpvOpTerminateRayKHR, IN(ANY_HIT), "end a ray's search"},
    {SpvOpReportIntersectionKHR, IN(INTERSECTION), "report a hit"},
    {SpvOpTraceRayKHR, IN_TRACERS, "call TraceRay"},
    {SpvOpTraceRayMotionNV, IN_TRACERS, "call TraceMotionRay"},
    {SpvOpExecuteCallableKHR, IN_TRACERS | IN(CALLABLE), "call another shader"},
    {SpvOpSetMeshOutputsEXT, IN(MESH), "set a mesh's counts"},
    {SpvOpEmitMeshTasksEXT, IN(AMPLIFICATION), "dispatch meshes"},
    {SpvOpIsHelperInvocationEXT, IN(FRAGMENT), "ask for helper lanes"},
    {SpvOpBeginInvocationInterlockEXT, IN(FRAGMENT), "interlock"},
    {SpvOpEndInvocationInterlockEXT, IN(FRAGMENT), "interlock"},
};

static const StageLimit builtin_limits[] = {
    {SpvBuiltInNumWorkgroups, IN_WORKGROUPS, "count its groups"},
    {SpvBuiltInLaunchIdKHR, IN_RAYS, "read the index of a ray"},
    {SpvBuiltInLaunchSizeKHR, IN_RAYS, "read the number of rays"},
    {SpvBuiltInWorldRayOriginKHR, IN_HITS | IN(MISS), "read the current ray"},
    {SpvBuiltInWorldRayDirectionKHR, IN_HITS | IN(MISS), "read the current ray"},
    {SpvBuiltInRayTminKHR, IN_HITS | IN(MISS), "read the current ray"},
    {SpvBuiltInRayTmaxKHR, IN_HITS | IN(MISS), "read the current ray"},
    {SpvBuiltInIncomingRayFlagsKHR, IN_HITS | IN(MISS), "read the current ray"},
    {SpvBuiltInObjectRayOriginKHR, IN_HITS, "read the current hit"},
    {SpvBuiltInObjectRayDirectionKHR, IN_HITS, "read the current hit"},
    {SpvBuiltInInstanceCustomIndexKHR, IN_HITS, "read the current hit"},
    {SpvBuiltInInstanceId, IN_HITS, "read the current hit"},
    {SpvBuiltInObjectToWorldKHR, IN_HITS, "read the current hit"},
    {SpvBuiltInWorldToObjectKHR, IN_HITS, "read the current hit"},
    {SpvBuiltInRayGeometryIndexKHR, IN_HITS, "read the current hit"},
    {SpvBuiltInHitKindKHR, IN(ANY_HIT) | IN(CLOSEST_HIT), "read the kind of a hit"},
};

static const StageLimit discarding = {0, IN(FRAGMENT), "discard"};
static const StageLimit waiting = {0, IN_WORKGROUPS | IN(HULL), "have a barrier for its group"};
static const StageLimit sharing = {0, IN_WORKGROUPS, "use groupshared memory"};

static const StageLimit *find_limit(const StageLimit *limits, size_t count, int64_t code)
{
    for (size_t i = 0; i < count; i++)
        if (limits[i].code == code)
            return &limits[i];
    return NULL;
}

static const StageLimit *assembly_limit(const IrAssembly *assembly)
{
    const StageLimit *limit = NULL;
    for (const IrAssemblyItem *item = assembly->items; !limit && item < assembly->items + assembly->count;
         item++) {
        if (item->kind != IR_ASSEMBLY_OPCODE)
            continue;
        const SpirvEntry *named =
            item->name ? spirv_find_name(SPIRV_KIND_Opcode, item->name->text, item->name->length) : NULL;
        limit = find_limit(opcode_limits, COUNT_OF(opcode_limits), named ? named->value : item->number);
    }
    return limit;
}

static const StageLimit *limit_of(const IrModule *module, IrRef ref)
{
    const IrInst *inst = ir_inst(module, ref);
    IrRef first = ir_operand(module, ref, 0);
    int64_t number = 0;
    switch (inst->op) {
    case IR_ASSEMBLY: return assembly_limit(inst->assembly);
    case IR_DISCARD: return &discarding;
    case IR_BUILTIN:
        ir_as_integer(module, first, &number);
        return find_limit(builtin_limits, COUNT_OF(builtin_limits), number);
    case IR_BARRIER:
        ir_as_integer(module, first, &number);
        return number & IR_BARRIER_SYNCHRONIZE || number == IR_BARRIER_GROUP_MEMORY ? &waiting : NULL;
    default:
        return ir_op(module, first) == IR_GLOBAL &&
                       ir_inst(module, first)->global->space == IR_SPACE_WORKGROUP
                   ? &sharing
                   : NULL;
    }
}

void stage_limits_check(ProgramLayout *program, const IrEntryPoint *entry, IrRef ref)
{
    const StageLimit *limit = limit_of(program->module, ref);
    if (limit && !(limit->stages >> entry->stage & 1))
        report_error(program->compile, ir_inst(program->module, ref)->loc, CODE_WRONG_STAGE,
                     "a shader of the %s stage cannot %s", kiln_stage_name(entry->stage), limit->action);
}
