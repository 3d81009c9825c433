// See compile.h.

#include "tests/unit/support/compile.h"

#include "core/base/arena.h"

#include <string.h>

static bool read_test_file(void *context, const char *path, KilnBytes *contents)
{
    const TestCompile *test = context;
    for (const TestFile *file = test->files; file < test->files + COUNT_OF(test->files) && file->path;
         file++) {
        if (!strcmp(file->path, path)) {
            *contents = (KilnBytes){file->text, file->size ? file->size : strlen(file->text)};
            return true;
        }
    }
    return false;
}

const KilnScanResult *test_scan(TestCompile *test)
{
    test->owns_session = !test->session;
    if (test->owns_session)
        test->session = kiln_session_new(test->memory_limit);
    test->request.inputs = &test->files[0].path;
    test->request.input_count = 1;
    test->scan = kiln_scan(test->session, &test->request, &(KilnFiles){read_test_file, test});
    return kiln_scan_result(test->scan);
}

const KilnResult *test_compile(TestCompile *test)
{
    if (!test->scan)
        test_scan(test);
    return kiln_finish(test->scan);
}

void test_release(TestCompile *test)
{
    kiln_scan_free(test->scan);
    if (test->owns_session)
        kiln_session_free(test->session);
}
