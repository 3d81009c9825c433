// Statements.

#include "core/base/dialect.h"
#include "core/syntax/grammar.h"

static Node *parse_statement(Parser *p);

// Makes a node at the statement's keyword, and passes it.
static Node *take_keyword(Parser *p, NodeKind kind)
{
    Node *node = node_new(p, kind);
    advance(p);
    return node;
}

static Node *end_statement(Parser *p, Node *statement)
{
    expect(p, TOKEN_SEMICOLON);
    return statement;
}

// A statement with an error is left out, unless it declares names that later ones will use.
static void parse_statement_into(Parser *p, NodeVec *items)
{
    Loc start = p->loc;
    Node *statement = parse_statement(p);
    if (p->failed && statement->kind != NODE_DECLARATIONS) {
        statement = node_new(p, NODE_ERROR);
        statement->loc = start;
    }
    PARSER_PUSH(p, items, statement);
    if (p->failed)
        parser_recover(p, start);
}

// block: '{' { statement } '}'
Node *parse_block(Parser *p)
{
    uint32_t scope = p->shadowed.count;
    Node *block = node_new(p, NODE_BLOCK);
    expect(p, TOKEN_LEFT_BRACE);
    while (!at(p, TOKEN_RIGHT_BRACE) && !at(p, TOKEN_END))
        parse_statement_into(p, &block->items);
    expect(p, TOKEN_RIGHT_BRACE);
    names_restore(p, scope);
    return block;
}

static Node *block_of(Parser *p, Node *first, Node *second)
{
    Node *block = node_new(p, NODE_BLOCK);
    block->loc = first->loc;
    PARSER_PUSH(p, &block->items, first);
    PARSER_PUSH(p, &block->items, second);
    return block;
}

// Conditions

// condition: expression | { modifier } type name '=' value. Returns the declaration, if it is one.
static Node *parse_condition(Parser *p, Node *statement)
{
    if (p->is_slang || !at_declaration(p)) {
        statement->condition = parse_expression(p);
        return NULL;
    }
    Node *declarations = node_new(p, NODE_DECLARATIONS);
    Modifiers modifiers = {0};
    parse_modifiers(p, &modifiers);
    Node *type = parse_type(p);
    Decl *variable = parser_new_decl(p, DECL_VARIABLE, (Container){NULL, &declarations->decls}, &modifiers);
    statement->condition = node_new(p, NODE_NAME);
    statement->condition->name = variable->name = expect_name(p);
    variable->type = type;
    names_declare(p, variable->name, NAME_VALUE);
    expect(p, TOKEN_ASSIGN);
    variable->value = parse_value(p);
    return declarations;
}

// A loop whose condition declares a variable becomes `for (...; ; ...) { T x = e; if (x) body else break; }`.
static void move_condition_inside(Parser *p, Node *loop, Node *declaration)
{
    Node *test = node_over(p, NODE_IF, loop->body);
    test->condition = loop->condition;
    test->right = node_new(p, NODE_BREAK);
    loop->kind = NODE_FOR;
    loop->condition = NULL;
    loop->body = block_of(p, declaration, test);
}

// 'if' '(' ( condition | 'let' name '=' expression ) ')' statement [ 'else' statement ]
static Node *parse_if(Parser *p, Node *node)
{
    uint32_t scope = p->shadowed.count;
    expect(p, TOKEN_LEFT_PAREN);
    if (p->is_slang && followed_by(p, TOKEN_IDENTIFIER) && accept_keyword(p, KEYWORD_LET)) {
        node->name = expect_name(p);
        names_declare(p, node->name, NAME_VALUE);
        expect(p, TOKEN_ASSIGN);
    }
    Node *declaration = parse_condition(p, node);
    expect(p, TOKEN_RIGHT_PAREN);
    node->left = parse_statement(p);
    if (accept_keyword(p, KEYWORD_ELSE))
        node->right = parse_statement(p);
    names_restore(p, scope);
    return declaration ? block_of(p, declaration, node) : node;
}

// 'switch' '(' condition ')' statement
static Node *parse_switch(Parser *p, Node *node)
{
    expect(p, TOKEN_LEFT_PAREN);
    Node *declaration = parse_condition(p, node);
    expect(p, TOKEN_RIGHT_PAREN);
    if (at(p, TOKEN_LEFT_BRACE) || p->is_slang) {
        node->items = parse_block(p)->items;
    } else {
        // Here a label is a statement of its own, so the one that it labels follows it.
        do
            PARSER_PUSH(p, &node->items, parse_statement(p));
        while (VEC_LAST(&node->items)->kind == NODE_CASE || VEC_LAST(&node->items)->kind == NODE_DEFAULT);
    }
    return declaration ? block_of(p, declaration, node) : node;
}

// Loops

static Node *parse_simple_statement(Parser *p, Modifier *attributes)
{
    if (!at_declaration(p)) {
        Node *node = node_new(p, at(p, TOKEN_SEMICOLON) ? NODE_EMPTY : NODE_EXPRESSION);
        node->modifiers = attributes;
        if (node->kind == NODE_EXPRESSION)
            node->left = parse_expression(p);
        return end_statement(p, node);
    }
    Node *node = node_new(p, NODE_DECLARATIONS);
    parse_declaration(p, (Container){NULL, &node->decls}, attributes);
    return node;
}

// 'for' '(' ( simple-statement | ';' ) [ condition ] ';' [ expression ] ')' statement
// 'while' '(' condition ')' statement
static Node *parse_loop(Parser *p, Node *loop)
{
    uint32_t scope = p->shadowed.count;
    bool is_for = loop->kind == NODE_FOR;
    expect(p, TOKEN_LEFT_PAREN);
    if (is_for && !accept_token(p, TOKEN_SEMICOLON))
        loop->left = parse_simple_statement(p, NULL);
    Node *declaration = is_for && at(p, TOKEN_SEMICOLON) ? NULL : parse_condition(p, loop);
    if (is_for) {
        expect(p, TOKEN_SEMICOLON);
        loop->right = at(p, TOKEN_RIGHT_PAREN) ? NULL : parse_expression(p);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    loop->body = parse_statement(p);
    if (declaration)
        move_condition_inside(p, loop, declaration);
    if (!p->compile->dialect->for_variable_leaks)
        names_restore(p, scope);
    return loop;
}

// 'catch' [ parameters ] statement
static Node *parse_catch(Parser *p, Node *body)
{
    uint32_t scope = p->shadowed.count;
    Node *handler = take_keyword(p, NODE_CATCH);
    handler->body = body;
    if (at(p, TOKEN_LEFT_PAREN)) {
        Decl holder = {.kind = DECL_FUNCTION};
        parse_parameters(p, &holder);
        if (holder.parameters.count > 1)
            report_error(p->compile, handler->loc, CODE_EXPECTED, "'catch' takes one parameter");
        if (holder.parameters.count) {
            handler->decl = holder.parameters.items[0];
            handler->decl->parent = NULL;
            names_declare(p, handler->decl->name, NAME_VALUE);
        }
    }
    handler->left = parse_statement(p);
    names_restore(p, scope);
    return handler;
}

// 'do' statement ( 'while' '(' expression ')' ';' | catch { catch } )
static Node *parse_do(Parser *p, Node *loop)
{
    Node *body = loop->body = parse_statement(p);
    if (p->is_slang && at_keyword(p, KEYWORD_CATCH)) {
        while (at_keyword(p, KEYWORD_CATCH))
            body = parse_catch(p, body);
        return body;
    }
    if (!accept_keyword(p, KEYWORD_WHILE))
        parser_fail(p, "'while'");
    expect(p, TOKEN_LEFT_PAREN);
    loop->condition = parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return end_statement(p, loop);
}

// '$' 'for' '(' name 'in' 'Range' '(' [ assignment ',' ] assignment ')' ')' statement
static Node *parse_compile_time_for(Parser *p)
{
    uint32_t scope = p->shadowed.count;
    Node *loop = take_keyword(p, NODE_COMPILE_TIME_FOR);
    advance(p);
    expect(p, TOKEN_LEFT_PAREN);
    loop->name = expect_name(p);
    if (!accept_keyword(p, KEYWORD_IN) || !name_is(p->token.text, "Range"))
        parser_fail(p, "'in Range'");
    advance(p);
    expect(p, TOKEN_LEFT_PAREN);
    loop->right = parse_assignment(p);
    if (accept_token(p, TOKEN_COMMA)) {
        loop->left = loop->right;
        loop->right = parse_assignment(p);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    expect(p, TOKEN_RIGHT_PAREN);
    names_declare(p, loop->name, NAME_VALUE);
    loop->body = parse_statement(p);
    names_restore(p, scope);
    return loop;
}

// Slang's own

static bool at_case_label(const Parser *p)
{
    return at_keyword(p, KEYWORD_CASE) || (at_keyword(p, KEYWORD_DEFAULT) && followed_by(p, TOKEN_COLON));
}

// ( '__target_switch' | '__stage_switch' ) '{' { ( 'case' name | 'default' ) ':' { statement } } '}'
static Node *parse_target_switch(Parser *p)
{
    bool is_by_stage = at_keyword(p, KEYWORD_STAGE_SWITCH);
    Node *node = take_keyword(p, NODE_TARGET_SWITCH);
    node->is_scoped = is_by_stage;
    expect(p, TOKEN_LEFT_BRACE);
    while (at_case_label(p)) {
        uint32_t scope = p->shadowed.count;
        Node *block = node_new(p, NODE_BLOCK);
        while (at_case_label(p)) {
            accept_keyword(p, KEYWORD_CASE);
            Node *label = node_new(p, NODE_LABEL);
            label->name = expect_name(p);
            label->body = block;
            PARSER_PUSH(p, &node->items, label);
            expect(p, TOKEN_COLON);
        }
        while (!at_case_label(p) && !at(p, TOKEN_RIGHT_BRACE) && !at(p, TOKEN_END))
            parse_statement_into(p, &block->items);
        names_restore(p, scope);
    }
    expect(p, TOKEN_RIGHT_BRACE);
    return node;
}

// '__intrinsic_asm' string { ',' assignment } ';' becomes a call of that name.
static Node *parse_intrinsic_text(Parser *p)
{
    Node *call = node_over(p, NODE_CALL, node_named(p, NODE_NAME, p->token.text));
    Node *statement = take_keyword(p, NODE_EXPRESSION);
    statement->left = call;
    do
        PARSER_PUSH(p, &call->items, parse_assignment(p));
    while (accept_token(p, TOKEN_COMMA));
    return end_statement(p, statement);
}

// NULL if the word is a name here.
static Node *parse_slang_statement(Parser *p)
{
    Keyword keyword = token_keyword(&p->token);
    if (keyword == KEYWORD_TARGET_SWITCH || keyword == KEYWORD_STAGE_SWITCH)
        return parse_target_switch(p);
    if (keyword == KEYWORD_INTRINSIC_ASM)
        return parse_intrinsic_text(p);
    if (at(p, TOKEN_DOLLAR) && keyword_at(p, p->loc + 1) == KEYWORD_FOR)
        return parse_compile_time_for(p);
    if ((keyword != KEYWORD_DEFER && keyword != KEYWORD_THROW) || followed_by(p, TOKEN_ASSIGN) ||
        followed_by(p, TOKEN_DOT))
        return NULL;
    Node *node = take_keyword(p, keyword == KEYWORD_DEFER ? NODE_DEFER : NODE_THROW);
    if (keyword == KEYWORD_DEFER) {
        node->body = parse_statement(p);
    } else {
        node->left = parse_expression(p);
        expect(p, TOKEN_SEMICOLON);
    }
    return node;
}

// Jumps and labels

// 'break' [ name ] ';' | 'continue' ';' | 'discard' ';' | 'return' [ expression ] ';'
static Node *parse_jump(Parser *p, NodeKind kind)
{
    Node *node = take_keyword(p, kind);
    if (kind == NODE_RETURN && !at(p, TOKEN_SEMICOLON))
        node->left = parse_expression(p);
    if (kind == NODE_BREAK && p->is_slang && at(p, TOKEN_IDENTIFIER))
        node->name = expect_name(p);
    return end_statement(p, node);
}

// 'case' expression ':' | 'default' ':'
static Node *parse_case(Parser *p)
{
    Node *node = take_keyword(p, at_keyword(p, KEYWORD_CASE) ? NODE_CASE : NODE_DEFAULT);
    if (node->kind == NODE_CASE)
        node->left = parse_assignment(p);
    expect(p, TOKEN_COLON);
    return node;
}

// name ':' statement
static Node *parse_label(Parser *p)
{
    Node *label = node_named(p, NODE_LABEL, p->token.text);
    parser_move(p, p->loc + 2);
    label->body = parse_statement(p);
    return label;
}

static Node *parse_control(Parser *p, NodeKind kind, Modifier *attributes, Node *(*rule)(Parser *, Node *))
{
    Node *node = take_keyword(p, kind);
    node->modifiers = attributes;
    return rule(p, node);
}

static Node *parse_unattributed(Parser *p, Modifier *attributes)
{
    switch (token_keyword(&p->token)) {
    case KEYWORD_IF: return parse_control(p, NODE_IF, attributes, parse_if);
    case KEYWORD_SWITCH: return parse_control(p, NODE_SWITCH, attributes, parse_switch);
    case KEYWORD_FOR: return parse_control(p, NODE_FOR, attributes, parse_loop);
    case KEYWORD_WHILE: return parse_control(p, NODE_WHILE, attributes, parse_loop);
    case KEYWORD_DO: return parse_control(p, NODE_DO, attributes, parse_do);
    case KEYWORD_RETURN: return parse_jump(p, NODE_RETURN);
    case KEYWORD_BREAK: return parse_jump(p, NODE_BREAK);
    case KEYWORD_CONTINUE: return parse_jump(p, NODE_CONTINUE);
    case KEYWORD_DISCARD: return parse_jump(p, NODE_DISCARD);
    default: break;
    }
    if (at(p, TOKEN_LEFT_BRACE))
        return parse_block(p);
    if (at_case_label(p))
        return parse_case(p);
    if (p->is_slang && at(p, TOKEN_IDENTIFIER) && followed_by(p, TOKEN_COLON))
        return parse_label(p);
    Node *statement = p->is_slang ? parse_slang_statement(p) : NULL;
    return statement ? statement : parse_simple_statement(p, attributes);
}

static Node *parse_statement(Parser *p)
{
    Modifier *attributes = NULL;
    compile_enter(p->compile, p->loc);
    parse_attributes(p, &attributes);
    Node *statement = parse_unattributed(p, attributes);
    compile_leave(p->compile);
    return statement;
}
