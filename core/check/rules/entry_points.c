// What an entry point's own declaration may not have. core/layout judges its inputs and outputs.

#include "core/check/rules/rules.h"

void rules_check_entry_point(Checker *c, const EntryPoint *entry)
{
    Decl *function = entry->function.decl;
    const Signature *signature = check_signature(c, entry->function);
    if (type_holds(c, signature->result, type_is_handle) && entry->stage == KILN_STAGE_COMPUTE)
        RULE_ERROR(c, function->loc, CODE_BAD_ENTRY_POINT, "an entry point cannot return a resource");
}
