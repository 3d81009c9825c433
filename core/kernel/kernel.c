// Picks the reader and the writer.

#include "core/kernel/kernel.h"

#include "core/kernel/bitcode/bitcode.h"
#include "core/kernel/from_spirv/from_spirv.h"
#include "core/kernel/legalize/legalize.h"
#include "core/kernel/text/text.h"
#include "core/kernel/to_spirv/to_spirv.h"
#include "core/options/options.h"
#include "core/spirv/tools.h"
#include "core/syntax/sources.h"

#include <string.h>

// Without a triple, the data layout says how wide pointers are.
static void find_pointer_size(LlModule *module)
{
    const char *triple = module->triple && *module->triple ? module->triple : NULL;
    module->position = 0;
    if (triple && strncmp(triple, "spir", strlen("spir")) != 0)
        ll_fail(module, CODE_KERNEL_INEXPRESSIBLE,
                "the target is '%s', and a kernel's must be spir, spir64, spirv32 or spirv64", triple);
    if (triple)
        module->pointer_bits = strncmp(triple + strspn(triple, "spirv"), "64", 2) == 0 ? 64 : 32;
    else
        module->pointer_bits = module->data_layout && strstr(module->data_layout, "p:32") ? 32 : 64;
}

static void read_llvm(LlModule *module, KilnBytes input)
{
    if (ll_is_bitcode(input.data, input.size)) {
        ll_read_bitcode(module, input.data, input.size);
    } else {
        if (input.size >= 4 && memcmp(input.data, "\x03\x02\x23\x07", 4) == 0)
            ll_fail(module, CODE_KERNEL_SYNTAX,
                    "this is SPIR-V, not LLVM IR; -r translates in that direction");
        const SourceFile *file = sources_text(&(Sources){.compile = module->compile},
                                              &(LoadedFile){.path = module->path, .bytes = input});
        module->text_start = file->start;
        ll_read_text(module, file->text, file->size);
    }
    find_pointer_size(module);
    ll_verify(module);
}

static KilnBytes translate_to_spirv(LlModule *module, KilnBytes input, bool as_text, bool *validated)
{
    const StringList *extensions = &module->compile->options->spirv_ext;
    for (uint32_t i = 0; i < extensions->count; i++)
        if (extensions->items[i][0] != '+' && extensions->items[i][0] != '-')
            report_fatal(module->compile, 0, CODE_REQUEST, "the extension '%s' needs a + or a - before it",
                         extensions->items[i]);
    read_llvm(module, input);
    kernel_legalize(module);
    WordVec words = kernel_to_spirv(module);
    if (module->compile->options->validate) {
        const char *message;
        SpirvVerdict verdict = spirv_validate(module->compile, words, (SpirvEnvironment){0}, &message);
        if (verdict == SPIRV_INVALID)
            report_fatal(module->compile, 0, CODE_KERNEL_INVALID, "%s gives invalid SPIR-V: %s", module->path,
                         message);
        *validated = verdict == SPIRV_VALID;
    }
    if (as_text) {
        Text text = spirv_disassemble(module->compile, words);
        return (KilnBytes){text.bytes, text.length};
    }
    return (KilnBytes){words.items, words.count * sizeof(uint32_t)};
}

static KilnBytes translate_to_llvm(LlModule *module, KilnBytes input, bool as_text)
{
    uint32_t version = module->compile->options->llvm_version;
    if (version < LL_OLDEST_VERSION)
        report_fatal(module->compile, 0, CODE_REQUEST,
                     "LLVM %u is older than %d, the oldest that Kiln writes", version, LL_OLDEST_VERSION);
    Text out = {.arena = module->arena};
    if (module->compile->options->list_spec_constants) {
        kernel_list_spec_constants(module, input.data, input.size, &out);
    } else {
        kernel_from_spirv(module, input.data, input.size);
        (as_text ? ll_write_text : ll_write_bitcode)(module, version, &out);
    }
    return (KilnBytes){text_string(&out), out.length};
}

KilnBytes kernel_translate(Compile *compile, const char *path, KilnBytes input, KilnLanguage language,
                           KilnTarget target, bool *validated)
{
    LlModule module = {.compile = compile, .arena = compile->arena, .path = path};
    bool to_llvm = target == KILN_TARGET_LLVM || target == KILN_TARGET_LLVM_BITCODE;
    if (input.size > INT32_MAX)
        report_fatal(compile, 0, CODE_LIMIT, "%s is larger than 2 GiB", path);
    if (target != KILN_TARGET_NONE && to_llvm != (language == KILN_LANGUAGE_SPIRV))
        report_fatal(compile, 0, CODE_REQUEST, "%s is %s already", path, to_llvm ? "LLVM IR" : "SPIR-V");
    if (language == KILN_LANGUAGE_LLVM)
        return translate_to_spirv(&module, input, target == KILN_TARGET_SPIRV_ASM, validated);
    return translate_to_llvm(&module, input, target == KILN_TARGET_LLVM);
}
