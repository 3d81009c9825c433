// The order of the passes.

#include "core/passes/pipeline.h"

#include "core/ir/text.h"
#include "core/ir/verify.h"
#include "core/layout/layout.h"
#include "core/options/options.h"
#include "core/passes/passes.h"

#include <stdio.h>

// What a step needs in order to run.
typedef enum Need { ALWAYS, OPTIMIZING, DERIVATIVES, CALLS, LOCALS, LOOPS, REQUIREMENTS, WGSL } Need;

typedef struct Step {
    char name[28];
    Need need;
    void (*run)(IrModule *module);
} Step;

static void promote_again(IrModule *module)
{
    pass_remove_dead_code(module);
    pass_promote(module);
    pass_fold(module);
}

static const Step steps[] = {
    {"define interface", ALWAYS, layout_define_interface},
    {"differentiate", DERIVATIVES, pass_differentiate},
    {"initialize globals", ALWAYS, pass_initialize_globals},
    {"remove unused functions", ALWAYS, pass_remove_unused_functions},

    // Each function shrinks once, before it is copied for every call.
    {"promote in callees", CALLS, pass_promote},
    {"inline", CALLS, pass_inline},
    {"localize globals", ALWAYS, pass_localize_globals},

    // These run at every level, since whether a shader is accepted must not depend on it: resources
    // have to be traced to their globals, and some operands have to be constants. The second round
    // takes the arrays whose indices the first has made constant.
    {"promote", ALWAYS, pass_promote},
    {"fold", ALWAYS, pass_fold},
    {"promote again", LOCALS, promote_again},
    {"unroll", LOOPS, pass_unroll},
    {"remove dead code", ALWAYS, pass_remove_dead_code},
    {"report requirements", REQUIREMENTS, pass_report_requirements},
    {"resolve resources", ALWAYS, layout_resolve_resources},

    // Dissolving scopes first shows more ifs that can be selects.
    {"propagate precise", ALWAYS, pass_propagate_precise},
    {"flatten exits", OPTIMIZING, pass_flatten_exits},
    {"number values", OPTIMIZING, pass_number_values},
    {"clean up", ALWAYS, pass_clean_up},
    {"remove empty types", WGSL, pass_remove_empty_types},
};

static bool is_met(const IrModule *module, Need need)
{
    switch (need) {
    case OPTIMIZING: return module->compile->options->optimization > 0;
    case DERIVATIVES: return module->has_derivatives || ir_module_has(module, IR_DETACH);
    case CALLS: return ir_module_has(module, IR_CALL);
    case LOCALS: return module->has_locals;
    case LOOPS: return ir_module_has(module, IR_LOOP);
    case REQUIREMENTS: return ir_module_has(module, IR_REQUIRE);
    case WGSL: return module->compile->options->target == KILN_TARGET_WGSL;
    default: return true;
    }
}

void passes_check(IrModule *module, const char *after)
{
    if (module->compile->options->dump_ir) {
        Text text = {.arena = module->arena};
        text_printf(&text, "// after %s\n", after);
        ir_print(&text, module);
        (void)fputs(text_string(&text), stderr);
    }
#ifdef KILN_VERIFY
    ir_verify(module, after);
#endif
}

void passes_run(IrModule *module)
{
    module->keeps_fields = false;
    passes_check(module, "lowering");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (!is_met(module, steps[i].need))
            continue;
        steps[i].run(module);
        if (module->compile->error_count)
            return;
        passes_check(module, steps[i].name);
    }
}
