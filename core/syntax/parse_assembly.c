// Slang's spirv_asm blocks.

#include "core/syntax/grammar.h"

#include <string.h>

static Node *item_new(Parser *p, AssemblyItemKind kind)
{
    Node *item = node_new(p, NODE_ASSEMBLY_ITEM);
    item->item = kind;
    return item;
}

static Node *parse_quoted(Parser *p, AssemblyItemKind kind)
{
    Node *item = item_new(p, kind);
    advance(p);
    item->left = kind == ASSEMBLY_TYPE ? parse_named_type(p) : parse_primary(p);
    // Operands are separated only by spaces, so no suffix that could start the next one is taken.
    while (at(p, TOKEN_DOT) || at(p, TOKEN_SCOPE) || (kind == ASSEMBLY_TYPE && at(p, TOKEN_STAR))) {
        if (accept_token(p, TOKEN_STAR))
            item->left = node_over(p, NODE_POINTER, item->left);
        else
            item->left = parse_member(p, item->left);
    }
    if (kind == ASSEMBLY_TYPE)
        item->left = parse_array_suffixes(p, item->left);
    return item;
}

// 'builtin' '(' name ':' type ')'
static Node *parse_builtin(Parser *p)
{
    Node *item = item_new(p, ASSEMBLY_BUILTIN);
    parser_move(p, p->loc + 2);
    item->name = expect_name(p);
    expect(p, TOKEN_COLON);
    item->left = parse_type(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return item;
}

static Node *parse_literal_word(Parser *p)
{
    Node *item = item_new(p, ASSEMBLY_NUMBER);
    bool is_negative = accept_token(p, TOKEN_MINUS);
    if (!at(p, TOKEN_NUMBER)) {
        parser_fail(p, "a number");
        return item;
    }
    // Enumerants such as 2D start with a digit.
    const Name *spelling = p->token.text;
    if (spelling->length == 2 && spelling->text[1] == 'D') {
        item->item = ASSEMBLY_WORD;
        item->name = spelling;
        advance(p);
        return item;
    }
    Node *number = parse_number(p);
    if (number->kind == NODE_REAL || number->integer > UINT32_MAX)
        report_error(p->compile, number->loc, CODE_BAD_LITERAL, "a literal operand is an integer of 32 bits");
    item->integer = (uint32_t)(is_negative ? -number->integer : number->integer);
    return item;
}

static Node *parse_operand(Parser *p)
{
    Node *item;
    switch (p->token.kind) {
    case TOKEN_DOLLAR: return parse_quoted(p, ASSEMBLY_VALUE);
    case TOKEN_DOLLAR_DOLLAR: return parse_quoted(p, ASSEMBLY_TYPE);
    case TOKEN_AMPERSAND: return parse_quoted(p, ASSEMBLY_PLACE);
    case TOKEN_BANG: return parse_quoted(p, ASSEMBLY_IMMEDIATE);
    case TOKEN_MINUS:
    case TOKEN_NUMBER: return parse_literal_word(p);
    case TOKEN_STRING:
        item = item_new(p, ASSEMBLY_STRING);
        item->name = parse_string(p)->name;
        return item;
    case TOKEN_PIPE: item = item_new(p, ASSEMBLY_OR); break;
    case TOKEN_PERCENT:
        advance(p);
        item = item_new(p, ASSEMBLY_ID);
        break;
    default:
        if (name_is(p->token.text, "builtin") && followed_by(p, TOKEN_LEFT_PAREN))
            return parse_builtin(p);
        item = item_new(p, ASSEMBLY_WORD);
    }
    if (item->item != ASSEMBLY_OR && !at(p, TOKEN_IDENTIFIER) && !at(p, TOKEN_NUMBER))
        parser_fail(p, "an operand");
    item->name = p->token.text;
    advance(p);
    if (item->item == ASSEMBLY_WORD && at(p, TOKEN_LEFT_PAREN))
        parser_refuse(p, arena_printf(p->arena, "the operand '%s(...)'", item->name->text));
    return item;
}

static bool at_instruction_end(const Parser *p)
{
    return at(p, TOKEN_SEMICOLON) || at(p, TOKEN_RIGHT_BRACE) || at(p, TOKEN_END);
}

// [ operand [ ':' operand ] '=' ] opcode { operand }
static void parse_instruction(Parser *p, NodeVec *items)
{
    Node *opcode = parse_operand(p), *result = NULL, *type = NULL;
    if (at(p, TOKEN_COLON) || at(p, TOKEN_ASSIGN)) {
        result = opcode;
        type = accept_token(p, TOKEN_COLON) ? parse_operand(p) : NULL;
        expect(p, TOKEN_ASSIGN);
        opcode = parse_operand(p);
        // In `%x = OpConstant $$int 1` the type comes first. An OpType has none, though it may name others.
        if (!type && at(p, TOKEN_DOLLAR_DOLLAR) && opcode->name &&
            strncmp(opcode->name->text, "OpType", 6) != 0)
            type = parse_operand(p);
    }
    if (opcode->item != ASSEMBLY_WORD && opcode->item != ASSEMBLY_NUMBER && !p->failed)
        report_error(p->compile, opcode->loc, CODE_EXPECTED, "expected an opcode");
    opcode->item = ASSEMBLY_OPCODE;
    PARSER_PUSH(p, items, opcode);
    if (type)
        PARSER_PUSH(p, items, type);
    if (result)
        PARSER_PUSH(p, items, result);
    while (!at_instruction_end(p))
        PARSER_PUSH(p, items, parse_operand(p));
}

// 'spirv_asm' [ ':' type ] '{' [ instruction ] { ';' [ instruction ] } '}'
Node *parse_assembly(Parser *p)
{
    Node *node = node_new(p, NODE_ASSEMBLY);
    advance(p);
    if (accept_token(p, TOKEN_COLON))
        node->left = parse_type(p);
    expect(p, TOKEN_LEFT_BRACE);
    do {
        if (!at_instruction_end(p))
            parse_instruction(p, &node->items);
    } while (accept_token(p, TOKEN_SEMICOLON));
    expect(p, TOKEN_RIGHT_BRACE);
    return node;
}
