// How messages speak of the syntax tree.

#include "core/syntax/ast.h"

const char *operator_spelling(Operator op)
{
    static const char spellings[][3] = {"",   "+",  "-",  "*", "/",  "%",  "&",  "|",  "^",  "<<",
                                        ">>", "==", "!=", "<", "<=", ">",  ">=", "&&", "||", ",",
                                        "+",  "-",  "!",  "~", "++", "--", "*",  "&"};
    _Static_assert(COUNT_OF(spellings) == OPERATOR_ADDRESS_OF + 1, "one spelling for each Operator");
    return spellings[op];
}

const char *decl_kind_text(const Decl *decl)
{
    static const char texts[][24] = {
        [DECL_MODULE] = "a module",
        [DECL_IMPORT] = "an import",
        [DECL_NAMESPACE] = "a namespace",
        [DECL_USING] = "a 'using'",
        [DECL_VARIABLE] = "a variable",
        [DECL_PARAMETER] = "a parameter",
        [DECL_FUNCTION] = "a function",
        [DECL_CONSTRUCTOR] = "a constructor",
        [DECL_SUBSCRIPT] = "a subscript",
        [DECL_PROPERTY] = "a property",
        [DECL_ACCESSOR] = "an accessor",
        [DECL_STRUCT] = "a struct",
        [DECL_INTERFACE] = "an interface",
        [DECL_EXTENSION] = "an extension",
        [DECL_ENUM] = "an enum",
        [DECL_ENUM_CASE] = "an enum's case",
        [DECL_TYPEDEF] = "a type alias",
        [DECL_ASSOCIATED_TYPE] = "an associated type",
        [DECL_GENERIC_TYPE] = "a type parameter",
        [DECL_GENERIC_VALUE] = "a value parameter",
        [DECL_BUFFER] = "a constant buffer",
        [DECL_STATIC_ASSERT] = "a static assertion",
    };
    return texts[decl->kind];
}
