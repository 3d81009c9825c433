// What a well-typed program may still not do. Each file here holds the rules of one topic, and only reports.

#ifndef KILN_CHECK_RULES_RULES_H
#define KILN_CHECK_RULES_RULES_H

#include "core/check/expression.h"
#include "core/check/rules/codes.h"

#define RULE_ERROR(c, ...) report_error((c)->compile, __VA_ARGS__)

// Either callback may be NULL. Each sees a node before its parts.
typedef struct Visitor {
    void (*statement)(void *context, const Stmt *stmt);
    void (*expression)(void *context, const Expr *expr);
    void *context;
} Visitor;

// rules.c
void visit_statement(const Visitor *visitor, const Stmt *stmt);
void visit_expression(const Visitor *visitor, const Expr *expr);
const Expr *place_root(const Expr *place); // the variable, or whatever else, that it is a part of
uint32_t decl_language_version(Checker *c, Decl *decl);
// Whether the type, or one that its values hold, passes the test. Pointers and handles hold nothing.
bool type_holds(Checker *c, const Type *type, bool (*test)(const Type *));

typedef enum Visibility { VISIBILITY_PRIVATE, VISIBILITY_INTERNAL, VISIBILITY_PUBLIC } Visibility;
Visibility visibility_of(Checker *c, Decl *decl);
bool type_is_resource(const Type *type); // unlike a pointer or a DescriptorHandle, it has no bytes to store

// Of one declaration, without its members
void rules_check_member(Checker *c, Decl *decl);
void rules_check_redeclaration(Checker *c, Decl *decl);
void rules_check_modifiers(Checker *c, Decl *decl);
void rules_check_visibility(Checker *c, Decl *decl);
void rules_check_generics(Checker *c, Decl *decl);
void rules_check_inheritance(Checker *c, Decl *decl);
void rules_check_derivatives(Checker *c, Decl *decl);
void rules_check_variable(Checker *c, Decl *variable);
void rules_check_parameters(Checker *c, Decl *function);

// Of one body
void rules_check_returns(Context *x, const Body *body);
void rules_check_expressions(Context *x, const Body *body);
void rules_check_optional_bounds(Context *x, const Body *body);
void rules_check_derivative_flow(Context *x, const Body *body);

#endif
