// The build id, alone in its file because it changes with every edit.

#include "build_id.h"

#include "core/kiln.h"

const char *kiln_build_id(void)
{
    return KILN_BUILD_ID;
}
