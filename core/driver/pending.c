// Stands in for the stages that are not written yet; core/rules.mk says which.

#include "core/lower/lower.h"

#ifdef PENDING_check_program
#include "core/syntax/parser.h"
static void parse_all(Compile *compile, const Decl *decl)
{
    if (decl->body.end)
        parse_body(compile, decl->body, NULL);
    if (decl->value && decl->value->kind == NODE_DEFERRED)
        parse_deferred(compile, decl->value->range, NULL);
    VEC_EACH (member, &decl->members)
        parse_all(compile, *member);
}
Program *check_program(Compile *compile, const KilnRequest *request, Decl *const *modules, uint32_t count,
                       uint32_t input_count)
{
    (void)request, (void)input_count;
    for (uint32_t i = 0; i < count; i++)
        parse_all(compile, modules[i]);
    report_fatal(compile, 0, CODE_UNSUPPORTED, "the checker has not landed");
}
#endif
#ifdef PENDING_lower_program
IrModule *lower_program(Compile *compile, Program *program)
{
    (void)program;
    report_fatal(compile, 0, CODE_UNSUPPORTED, "lowering has not landed");
}
#endif
#ifdef PENDING_passes_run
void passes_run(IrModule *module)
{
    report_fatal(module->compile, 0, CODE_UNSUPPORTED, "the passes have not landed");
}
#endif
#ifdef PENDING_layout_reflect
const char *layout_reflect(IrModule *module)
{
    report_fatal(module->compile, 0, CODE_UNSUPPORTED, "reflection has not landed");
}
#endif
#ifdef PENDING_wgsl_compile
KilnBytes wgsl_compile(IrModule *module)
{
    report_fatal(module->compile, 0, CODE_UNSUPPORTED, "WGSL has not landed");
}
#endif
#ifdef PENDING_spirv_compile
KilnBytes spirv_compile(IrModule *module, bool *validated)
{
    (void)validated;
    report_fatal(module->compile, 0, CODE_UNSUPPORTED, "SPIR-V has not landed");
}
#endif
#ifdef PENDING_layout_define_interface
void layout_define_interface(IrModule *module)
{
    report_fatal(module->compile, 0, CODE_UNSUPPORTED, "layout has not landed");
}
#endif
#ifdef PENDING_layout_resolve_resources
void layout_resolve_resources(IrModule *module)
{
    report_fatal(module->compile, 0, CODE_UNSUPPORTED, "layout has not landed");
}
#endif
