// Decides whether a warning is shown, hidden or an error. Builds name warnings as slangc and dxc do.

#include "core/check/codes.h"
#include "core/check/rules/codes.h"
#include "core/driver/driver.h"
#include "core/layout/codes.h"
#include "core/syntax/codes.h"

#include <stdio.h>
#include <string.h>

typedef struct WarningAlias {
    uint16_t code;
    char name[30]; // slangc's number, fxc's number, or what follows dxc's -W
} WarningAlias;

static const WarningAlias aliases[] = {
    {CODE_EXTRA_TOKENS, "15103"},
    {CODE_EXTRA_TOKENS, "extra-tokens"},
    {CODE_MACRO_REDEFINED, "15400"},
    {CODE_MACRO_REDEFINED, "macro-redefined"},
    {CODE_WARNING_DIRECTIVE, "15901"},
    {CODE_WARNING_DIRECTIVE, "#warnings"},
    {CODE_BAD_PASTE, "invalid-token-paste"},
    {CODE_TRUNCATION, "3206"},
    {CODE_TRUNCATION, "conversion"},
    {CODE_NARROWING, "30081"},
    {CODE_UNKNOWN_ATTRIBUTE, "31000"},
    {CODE_UNKNOWN_ATTRIBUTE, "unknown-attributes"},
    {CODE_UNKNOWN_ATTRIBUTE, "ignored-attributes"},
    {CODE_MISSING_RETURN, "41010"},
    {CODE_MISSING_RETURN, "return-type"},
    {CODE_BINDING_OVERLAP, "39001"},
    {CODE_PLACE_UNUSED, "39029"},
    {CODE_PLACE_UNUSED, "38010"},
};

static bool names_warning(const char *name, uint16_t code)
{
    for (const WarningAlias *alias = aliases; alias < aliases + COUNT_OF(aliases); alias++)
        if (alias->code == code && !strcmp(alias->name, name))
            return true;
    char own[8];
    snprintf(own, sizeof own, "W%04u", (unsigned)code);
    return !strcmp(name, own) || !strcmp(name, "all") || !strcmp(name, "everything");
}

static bool list_names_warning(const StringList *list, uint16_t code)
{
    VEC_EACH (name, list)
        if (names_warning(*name, code))
            return true;
    return false;
}

static uint32_t rule_at(const WarningRules *rules, Loc loc, uint32_t report)
{
    uint32_t low = 0, high = rules->spans.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const WarningSpan *span = &rules->spans.items[middle];
        if (loc ? span->first <= loc : span->first_report <= report)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? rules->spans.items[low - 1].rule : 0;
}

static WarningAction action_of_pragmas(const KilnScan *scan, const Diagnostic *warning)
{
    const WarningRules *rules = &scan->warning_rules;
    uint32_t report = (uint32_t)(warning - scan->compile.diagnostics.items);
    for (uint32_t number = rule_at(rules, warning->loc, report); number;) {
        const WarningRule *rule = &rules->rules.items[number - 1];
        if (names_warning(rule->warning->text, warning->code))
            return rule->action;
        number = rule->outer;
    }
    return WARNING_DEFAULT;
}

WarningAction driver_warning_action(const KilnScan *scan, const Diagnostic *warning)
{
    const Options *options = &scan->options;
    WarningAction action = action_of_pragmas(scan, warning);
    if (action != WARNING_DEFAULT)
        return action;
    if (options->no_warnings || list_names_warning(&options->warnings_disabled, warning->code))
        return WARNING_DISABLED;
    return list_names_warning(&options->warnings_as_errors, warning->code) ? WARNING_IS_ERROR
                                                                           : WARNING_DEFAULT;
}
