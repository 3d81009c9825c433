// The back end from top to bottom: legalize, emit, then whatever the options ask of SPIRV-Tools.

#include "core/spirv/spirv.h"

#include "core/passes/passes.h"
#include "core/spirv/emitter.h"
#include "core/spirv/tools.h"

static void legalize(IrModule *module, LaidTypes *laid)
{
    spirv_legalize_addresses(module);
    spirv_legalize_images(module);
    spirv_legalize_buffers(module, laid);

    spirv_legalize_queries(module);
    spirv_legalize_operations(module);
    pass_remove_dead_code(module);

    spirv_mark_non_uniform(module);
}

static bool needs_scalar_layout(const IrModule *module)
{
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (ir_inst(module, module->globals.items[i])->global->rule >= IR_LAYOUT_SCALAR)
            return true;
    return ir_module_has(module, IR_DEREFERENCE) ||
           module->compile->options->buffer_layout >= BUFFER_RULES_DX;
}

static bool validate(Compile *compile, WordVec words, SpirvEnvironment environment)
{
    const char *message;
    SpirvVerdict verdict = spirv_validate(compile, words, environment, &message);
    if (verdict == SPIRV_INVALID)
        report_fatal(compile, 0, CODE_SPIRV_INVALID, "the SPIR-V is not valid: %s", message);
    return verdict == SPIRV_VALID;
}

KilnBytes spirv_compile(IrModule *module, bool *validated)
{
    Compile *compile = module->compile;
    const Options *options = compile->options;
    LaidTypes laid = {.module = module, .layouts = {.module = module}};
    legalize(module, &laid);

    SpirvTarget target = {.version = (uint8_t)(0x10 | (options->spirv_version >> 8 & 15)),
                          .vulkan_memory_model = options->vulkan_memory_model,
                          .nv_ray_tracing = !options_allow_extension(options, "SPV_KHR_ray_tracing") &&
                                            options_allow_extension(options, "SPV_NV_ray_tracing")};
    WordVec words;
    while (!spirv_emit_module(module, &laid, &target, &words))
        continue;

    SpirvEnvironment environment = {.is_vulkan = options->target_env != ENVIRONMENT_UNIVERSAL_1_5 &&
                                                 module->entry_points.count,
                                    .scalar_block_layout = needs_scalar_layout(module)};
    if (options->spirv_opt)
        words = spirv_optimize(compile, words, environment, false);
    *validated = options->validate && validate(compile, words, environment);
    if (options->target != KILN_TARGET_SPIRV_ASM)
        return (KilnBytes){words.items, words.count * sizeof *words.items};
    Text listing = spirv_disassemble(compile, words);
    return (KilnBytes){listing.bytes, listing.length};
}
