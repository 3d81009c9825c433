// Parses and records macro definitions.

#include "core/syntax/preprocessor.h"

typedef struct Definition {
    Preprocessor *preprocessor;
    Macro *macro;
    TokenVec parameters;
    Map many_parameters; // a name's index plus 1, past the first FEW_PARAMETERS
} Definition;

enum { FEW_PARAMETERS = 16 };

// The parameter's index plus 1, or 0.
static uint32_t find_parameter(const Definition *definition, const Name *name)
{
    for (uint32_t i = 0; i < definition->parameters.count && i < FEW_PARAMETERS; i++)
        if (definition->parameters.items[i].text == name)
            return i + 1;
    return (uint32_t)map_get(&definition->many_parameters, MAP_KEY(name));
}

static bool fail(Definition *definition, const Token *token, const char *message)
{
    PREPROCESS_ERROR(definition->preprocessor, token->position, CODE_BAD_MACRO, "%s", message);
    return false;
}

// parameters: '(' [ name { ',' name } ] ')', where the last may be '...' or name '...'
static bool parse_parameters(Definition *definition)
{
    Compile *compile = definition->preprocessor->compile;
    Lexer *lexer = &definition->preprocessor->lexer;
    Token token;
    lexer_next(lexer, &token);
    do {
        Token name;
        lexer_next(lexer, &name);
        if (name.kind == TOKEN_RIGHT_PAREN && !definition->parameters.count)
            return true;
        if (name.kind == TOKEN_ELLIPSIS) {
            token = name;
            name.text = name_of(compile->names, "__VA_ARGS__");
        } else if (name.kind == TOKEN_IDENTIFIER) {
            lexer_next(lexer, &token);
        } else {
            return fail(definition, &name, "expected the name of a macro parameter");
        }
        if (find_parameter(definition, name.text))
            return fail(definition, &name, "the macro already has a parameter of this name");
        VEC_PUSH(compile->arena, &definition->parameters, name);
        if (definition->parameters.count > FEW_PARAMETERS)
            map_put(compile->arena, &definition->many_parameters, MAP_KEY(name.text),
                    definition->parameters.count);
        if (token.kind == TOKEN_ELLIPSIS) {
            definition->macro->is_variadic = true;
            lexer_next(lexer, &token);
        }
    } while (token.kind == TOKEN_COMMA && !definition->macro->is_variadic);
    return token.kind == TOKEN_RIGHT_PAREN ||
           fail(definition, &token, "expected ')' after the macro's parameters");
}

static bool parse_body(Definition *definition, TokenVec *body)
{
    Preprocessor *preprocessor = definition->preprocessor;
    Macro *macro = definition->macro;
    Token token;
    for (lexer_next(&preprocessor->lexer, &token); token.kind != TOKEN_END;
         lexer_next(&preprocessor->lexer, &token)) {
        bool is_quoted = token.kind == TOKEN_HASH && macro->kind == MACRO_FUNCTION;
        uint8_t flags = body->count ? token.flags : 0;
        if (is_quoted)
            lexer_next(&preprocessor->lexer, &token);
        uint32_t parameter = token.kind == TOKEN_IDENTIFIER ? find_parameter(definition, token.text) : 0;
        if (parameter) {
            token.kind = is_quoted ? TOKEN_QUOTED_PARAMETER : TOKEN_PARAMETER;
            token.position = parameter - 1;
        } else if (is_quoted) {
            return fail(definition, &token, "'#' must be followed by a macro parameter");
        }
        token.flags = flags;
        macro->has_paste |= token.kind == TOKEN_HASH_HASH;
        VEC_PUSH(preprocessor->compile->arena, body, token);
    }
    bool dangles = macro->has_paste &&
                   (body->items[0].kind == TOKEN_HASH_HASH || VEC_LAST(body).kind == TOKEN_HASH_HASH);
    return !dangles || fail(definition, &token, "'##' cannot stand at either end of a macro");
}

Macro *macro_parse(Preprocessor *preprocessor)
{
    Arena *arena = preprocessor->compile->arena;
    Definition definition = {.preprocessor = preprocessor};
    Token name;
    lexer_next(&preprocessor->lexer, &name);
    if (name.kind != TOKEN_IDENTIFIER || token_keyword(&name) == KEYWORD_DEFINED) {
        fail(&definition, &name, "expected the name of a macro");
        return NULL;
    }

    Macro *macro = definition.macro = ARENA_NEW(arena, Macro);
    bool has_parameters =
        lexer_peek(&preprocessor->lexer) == '(' && !(preprocessor->lexer.flags & TOKEN_FOLLOWS_SPACE);
    *macro = (Macro){
        .name = name.text, .position = name.position, .kind = has_parameters ? MACRO_FUNCTION : MACRO_OBJECT};
    definition.parameters = expand_take_buffer(preprocessor);
    TokenVec body = expand_take_buffer(preprocessor);
    bool is_valid = (!has_parameters || parse_parameters(&definition)) && parse_body(&definition, &body);
    macro->parameter_count = definition.parameters.count;
    macro->body = arena_copy(arena, body.items, body.count * sizeof(Token));
    macro->body_count = body.count;
    expand_return_buffer(preprocessor, body);
    expand_return_buffer(preprocessor, definition.parameters);
    return is_valid ? macro : NULL;
}

static bool macros_match(const Macro *a, const Macro *b)
{
    if (a->kind != b->kind || a->parameter_count != b->parameter_count || a->is_variadic != b->is_variadic ||
        a->body_count != b->body_count)
        return false;
    for (uint32_t i = 0; i < a->body_count; i++)
        if (a->body[i].kind != b->body[i].kind || a->body[i].text != b->body[i].text)
            return false;
    return true;
}

void macro_define(Preprocessor *preprocessor, Macro *macro)
{
    const Macro *earlier = macro_find(preprocessor, macro->name);
    if (earlier && macro->position && !macros_match(earlier, macro)) {
        PREPROCESS_WARNING(preprocessor, macro->position, CODE_MACRO_REDEFINED, "the macro '%s' is redefined",
                           macro->name->text);
        if (earlier->position)
            report_at(preprocessor->compile, SEVERITY_NOTE, earlier->position, 0, "it was defined here");
    }
    macro_filter_add(&preprocessor->macro_filter, macro->name);
    map_put_pointer(preprocessor->compile->arena, &preprocessor->macros, MAP_KEY(macro->name), macro);
}
