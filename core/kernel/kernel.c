#include "core/kernel/kernel.h"

KilnBytes kernel_translate(Compile *compile, const char *path, KilnBytes input, KilnLanguage language,
                           KilnTarget target)
{
    (void)input, (void)language, (void)target;
    report_fatal(compile, 0, CODE_UNSUPPORTED, "%s: translating kernels is not supported yet", path);
}
