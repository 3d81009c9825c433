// What a well-typed program may still not do.

#include "core/check/checker.h"

void rules_check_declaration(Checker *c, Decl *decl)
{
    (void)c, (void)decl;
}

void rules_check_entry_point(Checker *c, const EntryPoint *entry)
{
    (void)c, (void)entry;
}

void rules_check_body(Context *x, const Body *body)
{
    (void)x, (void)body;
}
