// Kernels as entry points: the variables that each can reach, and the modes that its metadata asks for.

#include "core/kernel/to_spirv/emitter.h"
#include "core/options/options.h"

#include <string.h>

// What a function's code or a variable's initializer names.
typedef struct Reach {
    LlValueVec named;
    bool must_not_fuse;
    const LlGlobal *last_kernel; // to come here
} Reach;

typedef struct Graph {
    Emitter *e;
    Map reaches, seen;
    Map modes; // those already given
} Graph;

static void note_named(Graph *g, Reach *reach, LlValue *value)
{
    bool global = value->op == LL_VARIABLE || value->op == LL_FUNCTION;
    if ((!global && !(value->operand_count && ll_is_constant(value))) ||
        map_get_pointer(&g->seen, MAP_KEY(value)) == reach)
        return;
    map_put_pointer(g->e->arena, &g->seen, MAP_KEY(value), reach);
    if (global)
        VEC_PUSH(g->e->arena, &reach->named, value);
    for (uint32_t i = 0; i < value->operand_count; i++)
        note_named(g, reach, value->operands[i]);
}

// The front end marks the sums that may be fused, so one that it left unmarked must not be.
static bool is_unfused_sum(const LlValue *value)
{
    return (value->op == LL_FADD || value->op == LL_FSUB) && !(value->flags & LL_CONTRACT) &&
           (value->operands[0]->op == LL_FMUL || value->operands[1]->op == LL_FMUL);
}

static Reach *reach_of(Graph *g, LlGlobal *global)
{
    Reach *reach = map_get_pointer(&g->reaches, MAP_KEY(global));
    if (reach)
        return reach;
    map_put_pointer(g->e->arena, &g->reaches, MAP_KEY(global), reach = ARENA_NEW(g->e->arena, Reach));
    reach->must_not_fuse = global->value.op == LL_FUNCTION && !global->blocks.count;
    if (global->initializer)
        note_named(g, reach, global->initializer);
    VEC_EACH (block, &global->blocks) {
        for (const LlValue *each = (*block)->first; each; each = each->next) {
            reach->must_not_fuse |= is_unfused_sum(each);
            for (uint32_t i = 0; i < each->operand_count; i++)
                note_named(g, reach, each->operands[i]);
        }
    }
    return reach;
}

// Before SPIR-V 1.4, an interface lists only inputs. Returns whether contraction must be off.
static bool emit_entry_point(Graph *g, LlGlobal *kernel)
{
    Emitter *e = g->e;
    WordVec *stream = &e->b.sections[SPIRV_SECTION_ENTRY_POINTS];
    uint32_t start = spirv_begin(&e->b, stream, SpvOpEntryPoint);
    const char *name = kernel->value.name ? kernel->value.name : "";
    spirv_add(&e->b, stream, SPIRV_WORDS(SpvExecutionModelKernel, kernel->value.id));
    spirv_add_string(&e->b, stream, name, strlen(name));

    bool must_not_fuse = false;
    LlValueVec pending = {0};
    VEC_PUSH(e->arena, &pending, &kernel->value);
    while (pending.count) {
        LlValue *next = pending.items[--pending.count];
        Reach *reach = reach_of(g, ll_as_global(next));
        if (reach->last_kernel == kernel)
            continue;
        reach->last_kernel = kernel;
        must_not_fuse |= reach->must_not_fuse;
        if (next->op == LL_VARIABLE && next->id && (e->version >= 0x14 || next->type->space == LL_INPUT))
            spirv_add(&e->b, stream, &next->id, 1);
        VEC_EACH (named, &reach->named)
            VEC_PUSH(e->arena, &pending, *named);
    }
    spirv_end(&e->b, stream, start);
    return must_not_fuse;
}

static uint32_t vector_hint(const LlValue *example)
{
    const LlType *scalar = ll_scalar(example->type);
    uint32_t size = (uint32_t)__builtin_ctz(scalar->bits | 64);
    uint32_t kind = scalar->kind == LL_TYPE_INTEGER ? size - 3 : size;
    return kind | (example->type->kind == LL_TYPE_VECTOR ? ll_lanes(example->type) << 16 : 0);
}

// The mode's operands are the node's, from `first`. Missing sizes are 1. A mode is given once, and
// one that needs what is not allowed is left out.
static void emit_mode(Graph *g, const LlGlobal *kernel, uint32_t mode, const LlMeta *node, uint32_t first)
{
    Emitter *e = g->e;
    const SpirvEntry *entry = spirv_find(SPIRV_KIND_ExecutionMode, mode);
    if (!entry)
        ll_fail(e->module, CODE_UNSUPPORTED, "execution mode %u is not supported", mode);
    bool per_type = mode >= SpvExecutionModeDenormPreserve;
    uint64_t key =
        (uint64_t)kernel->value.id << 32 | mode << 8 | (per_type ? (uint8_t)ll_meta_number(node, first) : 0);
    bool takes_ids =
        entry->operand_count && spirv_kind_category(spirv_entry_operands(entry)[0].kind) == SPIRV_CATEGORY_ID;
    if ((mode != SpvExecutionModeSubgroupSize && !kernel_is_available(e, entry)) || map_get(&g->modes, key))
        return;
    map_put(e->arena, &g->modes, key, 1);
    kernel_require_entry(e, entry);

    WordVec words = {0};
    spirv_add(&e->b, &words, SPIRV_WORDS(kernel->value.id, mode));
    for (uint32_t i = 0; i < entry->operand_count; i++) {
        LlValue *operand = ll_meta_value(node, first + i);
        uint32_t word = operand ? ll_meta_number(node, first + i) : 1;
        if (operand && operand->op == LL_UNDEFINED)
            word = takes_ids ? kernel_emit_type(e, operand->type) : vector_hint(operand);
        else if (takes_ids)
            word = spirv_constant_uint(&e->b, word);
        VEC_PUSH(e->arena, &words, word);
    }
    if (takes_ids)
        kernel_require_version(e, 0x12, spirv_entry_name(entry));
    spirv_emit(&e->b, SPIRV_SECTION_EXECUTION_MODES, takes_ids ? SpvOpExecutionModeId : SpvOpExecutionMode,
               words.items, words.count);
}

static void emit_named_mode(Graph *g, const LlGlobal *kernel, const char *name, const LlMeta *node,
                            uint32_t first)
{
    for (size_t i = 0; name && node && i < COUNT_OF(builtin_modes); i++)
        if (strcmp(name, builtin_modes[i].name) == 0)
            emit_mode(g, kernel, builtin_modes[i].mode, node, first);
}

static LlGlobal *described_kernel(const LlMeta *node)
{
    LlValue *value = ll_meta_value(node, 0);
    bool is_kernel = value && value->op == LL_FUNCTION && ll_as_global(value)->convention == LL_SPIR_KERNEL;
    return is_kernel && ll_as_global(value)->blocks.count ? ll_as_global(value) : NULL;
}

// !spirv.ExecutionMode lists (kernel, mode, operands...), and SPIR 1.2's !opencl.kernels (kernel, (name,
// operands...)...).
static void emit_module_modes(Graph *g)
{
    const LlMeta *modes = ll_attached(g->e->module->named_metadata, "spirv.ExecutionMode");
    for (uint32_t i = 0; modes && i < modes->operands.count; i++) {
        const LlMeta *node = modes->operands.items[i];
        if (described_kernel(node))
            emit_mode(g, described_kernel(node), ll_meta_number(node, 1), node, 2);
    }
    const LlMeta *kernels = ll_attached(g->e->module->named_metadata, "opencl.kernels");
    for (uint32_t i = 0; kernels && i < kernels->operands.count; i++) {
        const LlMeta *node = kernels->operands.items[i];
        for (uint32_t part = 1; described_kernel(node) && part < node->operands.count; part++)
            emit_named_mode(g, described_kernel(node), ll_meta_string(node->operands.items[part], 0),
                            node->operands.items[part], 1);
    }
}

void kernel_emit_entry_points(Emitter *e)
{
    Graph graph = {.e = e}, *g = &graph;
    LlGlobalVec kernels = {0};
    VEC_EACH (function, &e->module->functions)
        if ((*function)->convention == LL_SPIR_KERNEL && (*function)->blocks.count)
            VEC_PUSH(e->arena, &kernels, *function);

    VEC_EACH (kernel, &kernels) {
        e->module->position = (*kernel)->value.position;
        for (const LlAttachment *each = (*kernel)->value.attachments; each; each = each->next)
            emit_named_mode(g, *kernel, each->name, each->node, 0);
    }
    emit_module_modes(g);

    FpContract contract = e->module->compile->options->fp_contract;
    VEC_EACH (kernel, &kernels) {
        bool must_not_fuse = emit_entry_point(g, *kernel);
        if (contract == FP_CONTRACT_OFF || (contract == FP_CONTRACT_ON && must_not_fuse))
            emit_mode(g, *kernel, SpvExecutionModeContractionOff, NULL, 0);
    }
}
