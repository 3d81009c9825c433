// The order of the passes, and what several of them need.

#include "core/kernel/legalize/legalize.h"

#include "core/kernel/text/text.h"
#include "core/options/options.h"

#include <string.h>

bool kernel_allows_extension(const LlModule *module, const char *name)
{
    const StringList *list = &module->compile->options->spirv_ext;
    bool allowed = false;
    for (uint32_t i = 0; i < list->count; i++) {
        const char *entry = list->items[i];
        if (*entry && (strcmp(entry + 1, name) == 0 || strcmp(entry + 1, "all") == 0))
            allowed = *entry == '+';
    }
    return allowed;
}

LlGlobal *legalize_helper(LlModule *module, const char *name, const char *text)
{
    if (!ll_find_global(module, name)) {
        const char *mark = strchr(text, '$');
        ll_read_helper(module,
                       arena_printf(module->arena, "%.*s%s%s", (int)(mark - text), text, name, mark + 1));
    }
    LlGlobal *helper = ll_find_global(module, name);
    if (helper->value.op != LL_FUNCTION)
        ll_fail(module, CODE_KERNEL_INVALID, "the name '%s' is reserved", name);
    return helper;
}

// A pass may add functions, which it then visits too.
static void each_function(LlModule *module, void (*pass)(LlModule *module, LlGlobal *function))
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i]->blocks.count)
            pass(module, module->functions.items[i]);
}

void kernel_legalize(LlModule *module)
{
    each_function(module, legalize_order_blocks);
    each_function(module, legalize_constants);
    each_function(module, legalize_calls);
    legalize_called_kernels(module);
    // A builtin may have been declared with types that its instructions do not take.
    ll_verify(module);
    each_function(module, legalize_operations);
    legalize_sizes(module);
    legalize_wide_integers(module);
    legalize_pointers(module);
}
