// Writes a module: its functions, then each entry point with what those turned out to use.

#include "core/spirv/emitter.h"

#include <string.h>

typedef struct StageFacts {
    uint16_t model, capability;
    bool has_workgroup;
} StageFacts;

static const StageFacts stages[] = {
    [KILN_STAGE_VERTEX] = {SpvExecutionModelVertex, SpvCapabilityShader, false},
    [KILN_STAGE_HULL] = {SpvExecutionModelTessellationControl, SpvCapabilityTessellation, false},
    [KILN_STAGE_DOMAIN] = {SpvExecutionModelTessellationEvaluation, SpvCapabilityTessellation, false},
    [KILN_STAGE_GEOMETRY] = {SpvExecutionModelGeometry, SpvCapabilityGeometry, false},
    [KILN_STAGE_FRAGMENT] = {SpvExecutionModelFragment, SpvCapabilityShader, false},
    [KILN_STAGE_COMPUTE] = {SpvExecutionModelGLCompute, SpvCapabilityShader, true},
    [KILN_STAGE_AMPLIFICATION] = {SpvExecutionModelTaskEXT, SpvCapabilityMeshShadingEXT, true},
    [KILN_STAGE_MESH] = {SpvExecutionModelMeshEXT, SpvCapabilityMeshShadingEXT, true},
    [KILN_STAGE_RAY_GENERATION] = {SpvExecutionModelRayGenerationKHR, SpvCapabilityRayTracingKHR, false},
    [KILN_STAGE_INTERSECTION] = {SpvExecutionModelIntersectionKHR, SpvCapabilityRayTracingKHR, false},
    [KILN_STAGE_ANY_HIT] = {SpvExecutionModelAnyHitKHR, SpvCapabilityRayTracingKHR, false},
    [KILN_STAGE_CLOSEST_HIT] = {SpvExecutionModelClosestHitKHR, SpvCapabilityRayTracingKHR, false},
    [KILN_STAGE_MISS] = {SpvExecutionModelMissKHR, SpvCapabilityRayTracingKHR, false},
    [KILN_STAGE_CALLABLE] = {SpvExecutionModelCallableKHR, SpvCapabilityRayTracingKHR, false},
};

static StageFacts stage_of(const Emitter *e, const IrEntryPoint *entry)
{
    StageFacts facts = stages[entry->stage];
    if (entry->is_nv_mesh) {
        facts.model = entry->stage == KILN_STAGE_MESH ? SpvExecutionModelMeshNV : SpvExecutionModelTaskNV;
        facts.capability = SpvCapabilityMeshShadingNV;
    }
    if (facts.capability == SpvCapabilityRayTracingKHR && e->target.nv_ray_tracing)
        facts.capability = SpvCapabilityRayTracingNV;
    return facts;
}

typedef struct EntryWriter {
    Emitter *e;
    const IrEntryPoint *entry;
    SpirvId function;
    Map seen; // functions and globals
    BytesMap modes;
    WordVec interface;
    IrRef derivative;
    bool has_derivative_group;
} EntryWriter;

static bool is_first_sight(EntryWriter *w, SpirvId id)
{
    bool is_first = !map_get(&w->seen, id);
    map_put(w->e->arena, &w->seen, id, true);
    return is_first;
}

static void add_mode(EntryWriter *w, SpvOp op, const uint32_t *words, uint32_t count)
{
    MapValue *written = bytes_map_insert(w->e->arena, &w->modes, words, count * sizeof *words);
    if (written->number++)
        return;
    w->has_derivative_group |= words[0] == SpvExecutionModeDerivativeGroupQuadsNV ||
                               words[0] == SpvExecutionModeDerivativeGroupLinearNV;
    WordVec *section = &w->e->b->sections[SPIRV_SECTION_EXECUTION_MODES];
    uint32_t start = spirv_begin(w->e->b, section, op);
    spirv_add(w->e->b, section, &w->function, 1);
    spirv_add(w->e->b, section, words, count);
    spirv_end(w->e->b, section, start);
}

static void add_to_interface(EntryWriter *w, SpirvId variable, SpvStorageClass storage)
{
    if (w->e->target.version >= 0x14 || storage == SpvStorageClassInput || storage == SpvStorageClassOutput)
        VEC_PUSH(w->e->arena, &w->interface, variable);
}

// Which capability a built-in needs can depend on the stage.
static void require_builtin(const EntryWriter *w, int32_t builtin)
{
    KilnStage stage = w->entry->stage;
    SpirvBuilder *b = w->e->b;
    if (builtin != SpvBuiltInLayer && builtin != SpvBuiltInViewportIndex)
        return;
    if (stage == KILN_STAGE_VERTEX || stage == KILN_STAGE_HULL || stage == KILN_STAGE_DOMAIN) {
        if (b->version < 0x15)
            spirv_require_capability(b, SpvCapabilityShaderViewportIndexLayerEXT);
        else
            spirv_require_capability(b, builtin == SpvBuiltInLayer ? SpvCapabilityShaderLayer
                                                                   : SpvCapabilityShaderViewportIndex);
    } else if (stage != KILN_STAGE_MESH) {
        spirv_require_capability(b, builtin == SpvBuiltInLayer ? SpvCapabilityGeometry
                                                               : SpvCapabilityMultiViewport);
    }
}

static void add_global(EntryWriter *w, IrRef global)
{
    SpirvId variable = emit_value(w->e, global);
    if (!is_first_sight(w, variable))
        return;
    add_to_interface(w, variable, emit_storage_class(w->e, global));
    require_builtin(w, ir_inst(w->e->module, global)->global->builtin);
}

static void add_reachable(EntryWriter *w, IrRef function)
{
    if (!is_first_sight(w, w->e->values[function].id))
        return;
    FunctionUses *uses = map_get_pointer(&w->e->uses, function);
    VEC_EACH (global, &uses->globals)
        add_global(w, *global);
    for (uint32_t i = 0; i < uses->variables.count; i += 2)
        add_to_interface(w, uses->variables.items[i], uses->variables.items[i + 1]);
    VEC_EACH (mode, &uses->modes)
        add_mode(w, mode->op, mode->words.items, mode->words.count);
    if (uses->derivative)
        w->derivative = uses->derivative;
    VEC_EACH (callee, &uses->callees)
        add_reachable(w, *callee);
}

// A size that is specialized counts as its default.
static uint32_t workgroup_extent(const EntryWriter *w, uint32_t axis)
{
    const IrModule *m = w->e->module;
    IrRef size = w->entry->workgroup_size[axis];
    if (size && ir_op(m, size) == IR_SPECIALIZATION)
        size = ir_inst(m, size)->global->initializer;
    int64_t extent;
    return size && ir_as_integer(m, size, &extent) ? (uint32_t)extent : 1;
}

static SpirvId workgroup_extent_id(const EntryWriter *w, uint32_t axis, bool must_be_unsigned)
{
    Emitter *e = w->e;
    IrRef size = w->entry->workgroup_size[axis];
    if (!size || ir_is_constant(e->module, size))
        return spirv_constant_uint(e->b, workgroup_extent(w, axis));
    SpirvId id = emit_value(e, size), zero = spirv_constant_uint(e->b, 0);
    if (!must_be_unsigned || ir_type_of(e->module, size)->scalar == SCALAR_U32)
        return id;
    return spirv_constant(e->b, SpvOpSpecConstantOp, emit_scalar_type(e, SCALAR_U32, 1),
                          SPIRV_WORDS(SpvOpIAdd, id, zero));
}

static void add_workgroup_size(EntryWriter *w)
{
    Emitter *e = w->e;
    bool is_specialized = false, takes_ids = e->target.version >= 0x16 || e->compile->dialect->is_slang;
    for (uint32_t axis = 0; axis < 3; axis++)
        is_specialized |=
            w->entry->workgroup_size[axis] && !ir_is_constant(e->module, w->entry->workgroup_size[axis]);
    uint32_t ids[4] = {SpvExecutionModeLocalSizeId};
    for (uint32_t axis = 0; axis < 3 && is_specialized; axis++)
        ids[1 + axis] = workgroup_extent_id(w, axis, !takes_ids);
    if (is_specialized && takes_ids) {
        add_mode(w, SpvOpExecutionModeId, ids, 4);
        return;
    }
    add_mode(w, SpvOpExecutionMode,
             SPIRV_WORDS(SpvExecutionModeLocalSize, workgroup_extent(w, 0), workgroup_extent(w, 1),
                         workgroup_extent(w, 2)));
    if (is_specialized) {
        SpirvId size =
            spirv_global(e->b, SpvOpSpecConstantComposite, emit_scalar_type(e, SCALAR_U32, 3), ids + 1, 3);
        spirv_decorate(e->b, size, SPIRV_WORDS(SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize));
    }
}

static void add_derivative_group(EntryWriter *w)
{
    Emitter *e = w->e;
    if (!stages[w->entry->stage].has_workgroup)
        report_fatal(e->compile, ir_inst(e->module, w->derivative)->loc, CODE_SPIRV_OPERAND,
                     "a %s shader has no derivatives, so it must name the level that it samples",
                     kiln_stage_name(w->entry->stage));
    bool is_square = workgroup_extent(w, 0) % 2 == 0 && workgroup_extent(w, 1) % 2 == 0;
    add_mode(w, SpvOpExecutionMode,
             SPIRV_WORDS(is_square || e->compile->dialect->is_slang
                             ? SpvExecutionModeDerivativeGroupQuadsNV
                             : SpvExecutionModeDerivativeGroupLinearNV));
}

// slangc takes triangles where no parameter names a primitive.
static void add_input_primitive(EntryWriter *w)
{
    for (uint32_t mode = SpvExecutionModeInputPoints; mode <= SpvExecutionModeInputTrianglesAdjacency; mode++)
        if (bytes_map_find(&w->modes, &mode, sizeof mode))
            return;
    add_mode(w, SpvOpExecutionMode, SPIRV_WORDS(SpvExecutionModeTriangles));
}

static void add_modes(EntryWriter *w)
{
    Emitter *e = w->e;
    for (uint32_t i = 0; i < w->entry->modes.count; i++) {
        WordVec words = {0};
        SpirvKind last = emit_parameters(e, SPIRV_KIND_ExecutionMode, &w->entry->modes.items[i], &words);
        add_mode(w,
                 spirv_kind_category(last) == SPIRV_CATEGORY_ID ? SpvOpExecutionModeId : SpvOpExecutionMode,
                 words.items, words.count);
    }
    if (w->entry->stage == KILN_STAGE_GEOMETRY)
        add_input_primitive(w);
    if (stages[w->entry->stage].has_workgroup)
        add_workgroup_size(w);
    if (w->derivative && w->entry->stage != KILN_STAGE_FRAGMENT && !w->has_derivative_group)
        add_derivative_group(w);
    if (e->options->maximal_reconvergence)
        add_mode(w, SpvOpExecutionMode, SPIRV_WORDS(SpvExecutionModeMaximallyReconvergesKHR));
    Denormals denormals[] = {e->options->denormals_16, e->options->denormals_32, e->options->denormals_64};
    for (uint32_t i = 0; i < COUNT_OF(denormals); i++) {
        uint32_t mode = denormals[i] == DENORMALS_PRESERVE ? SpvExecutionModeDenormPreserve
                                                           : SpvExecutionModeDenormFlushToZero;
        if (denormals[i] != DENORMALS_ANY)
            add_mode(w, SpvOpExecutionMode, SPIRV_WORDS(mode, 16U << i));
    }
}

static void emit_entry_point(Emitter *e, const IrEntryPoint *entry)
{
    EntryWriter w = {.e = e, .entry = entry, .function = emit_value(e, entry->function)};
    for (uint32_t i = 0; i < entry->interface.count; i++)
        add_global(&w, entry->interface.items[i]);
    add_reachable(&w, entry->function);
    add_modes(&w);

    WordVec *section = &e->b->sections[SPIRV_SECTION_ENTRY_POINTS];
    uint32_t start = spirv_begin(e->b, section, SpvOpEntryPoint);
    spirv_add(e->b, section, SPIRV_WORDS(stage_of(e, entry).model, w.function));
    spirv_add_string(e->b, section, entry->name->text, entry->name->length);
    spirv_add(e->b, section, w.interface.items, w.interface.count);
    spirv_end(e->b, section, start);
}

static void export_function(Emitter *e, IrRef ref)
{
    const Name *name = ir_inst(e->module, ref)->function->name;
    WordVec words = {0};
    VEC_PUSH(e->arena, &words, SpvDecorationLinkageAttributes);
    spirv_add_string(e->b, &words, name->text, name->length);
    VEC_PUSH(e->arena, &words, SpvLinkageTypeExport);
    spirv_decorate(e->b, emit_value(e, ref), words.items, words.count);
}

static void emit_code(Emitter *e)
{
    IrModule *m = e->module;
    VEC_EACH (entry, &m->entry_points) {
        spirv_require_capability(e->b, stage_of(e, *entry).capability);
        emit_value(e, (*entry)->function);
    }
    VEC_EACH (global, &m->globals)
        if (ir_inst(m, *global)->global->keep && ir_inst(m, *global)->global->space != IR_SPACE_PARAMETER)
            emit_value(e, *global);
    if (m->entry_points.count == 0) {
        spirv_require_capability(e->b, SpvCapabilityLinkage);
        VEC_EACH (function, &m->functions)
            if (ir_inst(m, *function)->function->exported)
                export_function(e, *function);
    }
    for (uint32_t i = 0; i < e->pending_functions.count; i++)
        emit_function(e, e->pending_functions.items[i]);
    VEC_EACH (entry, &m->entry_points)
        emit_entry_point(e, *entry);
}

static void emit_memory_model(Emitter *e)
{
    bool has_addresses = spirv_has_capability(e->b, SpvCapabilityPhysicalStorageBufferAddresses);
    if (e->target.vulkan_memory_model)
        spirv_require_capability(e->b, SpvCapabilityVulkanMemoryModel);
    spirv_emit(
        e->b, SPIRV_SECTION_MEMORY_MODEL, SpvOpMemoryModel,
        SPIRV_WORDS(has_addresses ? SpvAddressingModelPhysicalStorageBuffer64 : SpvAddressingModelLogical,
                    e->target.vulkan_memory_model ? SpvMemoryModelVulkan : SpvMemoryModelGLSL450));
}

// slangc raises the version to what the code needs, where dxc refuses the code.
static bool fit_target(const Emitter *e, SpirvTarget *target)
{
    SpirvBuilder *b = e->b;
    if (spirv_has_capability(b, SpvCapabilityMeshShadingEXT) && b->needed_version < 0x14) {
        b->needed_version = 0x14;
        b->needed_by = "a mesh or amplification shader";
    }
    if (e->compile->dialect->is_slang && b->needed_version < 0x14 &&
        (e->heaps[0] || e->heaps[1] || spirv_has_capability(b, SpvCapabilityRayTracingKHR) ||
         spirv_has_capability(b, SpvCapabilityRayQueryKHR)))
        b->needed_version = 0x14;
    if (b->needed_version > target->version && !e->compile->dialect->is_slang)
        report_fatal(e->compile, 0, CODE_SPIRV_VERSION,
                     "%s needs SPIR-V 1.%d; choose a newer -fspv-target-env", b->needed_by,
                     b->needed_version & 15);
    if (b->needed_version > target->version)
        target->version = b->needed_version;
    target->vulkan_memory_model |= spirv_has_capability(b, SpvCapabilityVulkanMemoryModel) ||
                                   spirv_has_capability(b, SpvCapabilityCooperativeMatrixKHR) ||
                                   spirv_has_capability(b, SpvCapabilityCooperativeVectorNV);
    return target->version == e->target.version &&
           target->vulkan_memory_model == e->target.vulkan_memory_model;
}

// The extension to declare for what `name` provides. Some have an older twin with the same instructions.
static const char *allowed_extension(const Emitter *e, const char *name)
{
    static const char twins[][2][40] = {
        {"SPV_KHR_compute_shader_derivatives", "SPV_NV_compute_shader_derivatives"},
        {"SPV_KHR_fragment_shader_barycentric", "SPV_NV_fragment_shader_barycentric"},
        {"SPV_KHR_physical_storage_buffer", "SPV_EXT_physical_storage_buffer"},
        {"SPV_GOOGLE_decorate_string", "SPV_GOOGLE_hlsl_functionality1"},
    };
    if (options_allow_extension(e->options, name) ||
        bytes_map_find(&e->named_extensions, name, strlen(name)) ||
        (e->debug && strcmp(name, "SPV_KHR_non_semantic_info") == 0) ||
        (e->options->vulkan_memory_model && strcmp(name, "SPV_KHR_vulkan_memory_model") == 0))
        return name;
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        if (strcmp(name, twins[i][0]) == 0 && options_allow_extension(e->options, twins[i][1]))
            return twins[i][1];
    report_fatal(e->compile, 0, CODE_SPIRV_EXTENSION,
                 "the shader needs %s, which is not among the allowed extensions", name);
}

bool spirv_emit_module(IrModule *module, LaidTypes *laid, SpirvTarget *target, WordVec *words)
{
    SpirvBuilder b;
    spirv_builder_init(&b, module->compile, target->version);
    Emitter e = {.b = &b,
                 .code = b.code,
                 .target = *target,
                 .module = module,
                 .compile = module->compile,
                 .arena = b.arena,
                 .options = module->compile->options,
                 .laid = laid};
    e.values = ARENA_ARRAY(e.arena, EmittedValue, module->inst_count);
    spirv_require_capability(&b, SpvCapabilityShader);
    emit_debug_module(&e);
    emit_code(&e);
    emit_memory_model(&e);
    spirv_derive_requirements(&b);
    if (!fit_target(&e, target))
        return false;
    VEC_EACH (name, &b.extensions)
        *name = allowed_extension(&e, *name);
    *words = spirv_finish(&b);
    return true;
}
