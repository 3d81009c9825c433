// The parser. Declarations are parsed first; a body stays a range of tokens until the checker, which
// knows what each name is, asks for it. Asking twice gives two separate trees.

#ifndef KILN_SYNTAX_PARSER_H
#define KILN_SYNTAX_PARSER_H

#include "core/syntax/ast.h"

typedef enum NameClass {
    NAME_UNKNOWN,
    NAME_VALUE,
    NAME_GENERIC_VALUE, // a function, or an overload set, that may take <arguments>
    NAME_TYPE,
    NAME_GENERIC_TYPE,
    NAME_NAMESPACE,
} NameClass;

// Says what a NODE_NAME, a NODE_GLOBAL_NAME or a NODE_MEMBER of such is, outside the text being parsed. The
// parser itself tracks what that text declares, and guesses from the tokens that follow an unknown name.
typedef struct NameOracle {
    NameClass (*classify)(void *context, const Node *name);
    void *context;
} NameOracle;

// Appends the declarations in a range of preprocessed tokens to a module's members.
void parse_declarations(Compile *compile, TokenRange range, Decl *module);

// Lexes a piece of the prelude, which is Slang with template<...> allowed, and parses it likewise.
void parse_prelude(Compile *compile, const char *text, uint32_t length, Decl *module);

// Lexes and parses a type or an expression that the request spells, such as a specialization argument.
Node *parse_text(Compile *compile, const char *text, const NameOracle *oracle);

Node *parse_body(Compile *compile, Arena *arena, TokenRange range, const NameOracle *oracle); // a NODE_BLOCK
Node *parse_deferred(Compile *compile, TokenRange range, const NameOracle *oracle);

#endif
