// What `#pragma warning` and `#pragma dxc diagnostic` say, kept by token so that it can be asked later.

#ifndef KILN_SYNTAX_WARNING_RULES_H
#define KILN_SYNTAX_WARNING_RULES_H

#include "core/base/compile.h"

typedef enum WarningAction { WARNING_DEFAULT, WARNING_DISABLED, WARNING_IS_ERROR } WarningAction;

// Rules are numbered from 1. Each overrides the chain that starts at `outer`.
typedef struct WarningRule {
    uint32_t outer;
    WarningAction action;
    const Name *warning; // a peer's number or name for it, or Kiln's code
} WarningRule;

// From this token on, this chain is in force.
typedef struct WarningSpan {
    Loc first;
    uint32_t first_report; // the same moment, for the preprocessor's own warnings, which have no token
    uint32_t rule;
} WarningSpan;

typedef struct WarningRules {
    VEC(WarningRule) rules;
    VEC(WarningSpan) spans;
} WarningRules;

#endif
