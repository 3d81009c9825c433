// Literals, and the types that their spellings ask for.

#include "core/base/dialect.h"
#include "core/options/options.h"
#include "core/syntax/grammar.h"
#include "core/syntax/literal.h"

static Node *finish_literal(Parser *p, Node *node, const char *problem)
{
    if (problem) {
        report_error(p->compile, p->loc, CODE_BAD_LITERAL, "%.64s %s", p->token.text->text, problem);
        node->kind = NODE_ERROR;
    }
    advance(p);
    return node;
}

static Scalar integer_scalar(const Parser *p, const NumberLiteral *number)
{
    // One `l` means 64 bits only from HLSL 202x on.
    bool is_wide = number->width &&
                   (number->width != 'l' || (!p->is_slang && p->compile->options->hlsl_version == HLSL_202X));
    bool may_be_unsigned = number->is_unsigned || !number->is_decimal;
    if (!is_wide && !number->is_unsigned && number->integer <= INT32_MAX)
        return SCALAR_I32;
    if (!is_wide && may_be_unsigned && number->integer <= UINT32_MAX)
        return SCALAR_U32;
    return number->is_unsigned || number->integer > INT64_MAX ? SCALAR_U64 : SCALAR_I64;
}

static Scalar real_scalar(const Parser *p, const NumberLiteral *number)
{
    if (number->width == 'h' && p->compile->dialect->half_is_16_bit)
        return SCALAR_F16;
    return number->width == 'l' ? SCALAR_F64 : SCALAR_F32;
}

Node *parse_number(Parser *p)
{
    NumberLiteral number;
    const char *problem = literal_number(p->arena, p->token.text, &number);
    Node *node = node_new(p, number.is_float ? NODE_REAL : NODE_INTEGER);
    node->has_suffix = number.width || number.is_unsigned;
    node->scalar = number.is_float ? real_scalar(p, &number) : integer_scalar(p, &number);
    if (number.is_float)
        node->real = number.real;
    else
        node->integer = number.integer;
    return finish_literal(p, node, problem);
}

Node *parse_character(Parser *p)
{
    uint32_t value = 0;
    const char *problem = literal_character(p->token.text, &value);
    Node *node = node_new(p, NODE_INTEGER);
    node->integer = value;
    node->scalar = p->is_slang ? SCALAR_U32 : SCALAR_I32;
    node->has_suffix = p->is_slang;
    return finish_literal(p, node, problem);
}

// string { string }
Node *parse_string(Parser *p)
{
    Node *node = node_new(p, NODE_STRING);
    Text value = {.arena = p->arena};
    while (at(p, TOKEN_STRING))
        finish_literal(p, node, literal_string(p->token.text, &value));
    node->name = name_intern(p->compile->names, value.bytes, value.length);
    return node;
}
