// What the parts of the text reader share.

#ifndef KILN_KERNEL_TEXT_PARSER_H
#define KILN_KERNEL_TEXT_PARSER_H

#include "core/kernel/llvm/build.h"

#include <string.h>

// Punctuation is its own character.
enum {
    LL_TOKEN_END = 256,
    LL_TOKEN_WORD,
    LL_TOKEN_LABEL,
    LL_TOKEN_NUMBER,
    LL_TOKEN_STRING,
    LL_TOKEN_LOCAL,    // %name
    LL_TOKEN_GLOBAL,   // @name
    LL_TOKEN_METADATA, // !name
    LL_TOKEN_HASH,     // #name
    LL_TOKEN_COMDAT,   // $name
};

typedef struct LlToken {
    int kind;
    bool starts_line;
    bool numbered;    // a name that is an unquoted number
    uint32_t length;  // of the text,
    const char *text; // which has no sigil, quotes or escapes
} LlToken;

typedef struct LlGroupUse {
    LlGlobal *function;
    uint64_t group;
} LlGroupUse;

typedef struct LlParser {
    LlModule *module;
    Arena *arena;
    const char *start, *next, *end;
    LlToken token;
    bool tracks_position;

    BytesMap types, numbered_globals;
    Map metadata, groups;
    VEC(LlGroupUse) group_uses;
    LlValueVec forward_globals;
    LlValueVec stack; // operands being collected

    // The function being read.
    BytesMap named_locals;
    Map numbered_locals;
    LlValueVec forward_locals;
    uint64_t next_number;
} LlParser;

typedef struct LlAttributes {
    uint32_t bits;
    uint8_t alignment;
    LlType *type;
} LlAttributes;

// ---- lexer.c ----
void ll_advance(LlParser *p);
_Noreturn void ll_expected(LlParser *p, const char *what);
void ll_expect(LlParser *p, int punctuation);
uint64_t ll_token_number(const LlToken *token);
uint64_t ll_parse_count(LlParser *p);
const char *ll_take_text(LlParser *p, int kind);
void ll_skip_group(LlParser *p); // from an opening bracket to its partner

// ---- parse_values.c ----
bool ll_at_type(const LlParser *p);
LlType *ll_parse_type(LlParser *p);
LlType *ll_named_type(LlParser *p, const LlToken *name);
uint32_t ll_parse_address_space(LlParser *p);
LlValue *ll_parse_value(LlParser *p, LlType *type);
LlValue *ll_parse_typed_value(LlParser *p);
LlValue *ll_local_named(LlParser *p, const LlToken *name, LlType *type);
LlGlobal *ll_global_named(LlParser *p, const LlToken *name);
bool ll_parse_attribute(LlParser *p, LlAttributes *attributes);
void ll_parse_parameter_attributes(LlParser *p, LlAttributes *attributes);
LlMeta *ll_parse_metadata(LlParser *p);
void ll_parse_attachment(LlParser *p, LlAttachment **list, bool keep_all);

// ---- parse_code.c ----
LlOp ll_token_op(const LlToken *token); // LL_FORWARD if it is none
LlValue *ll_parse_expression(LlParser *p, LlOp op);
void ll_parse_body(LlParser *p, LlGlobal *function);
LlValue *ll_define_local(LlParser *p, const LlToken *name, LlValue *value);

static inline bool ll_token_is(const LlToken *token, const char *text)
{
    return token->text[0] == text[0] && strlen(text) == token->length &&
           memcmp(token->text, text, token->length) == 0;
}

static inline bool ll_at_word(const LlParser *p, const char *word)
{
    return p->token.kind == LL_TOKEN_WORD && ll_token_is(&p->token, word);
}

static inline bool ll_accept_word(LlParser *p, const char *word)
{
    if (!ll_at_word(p, word))
        return false;
    ll_advance(p);
    return true;
}

static inline bool ll_accept(LlParser *p, int kind)
{
    if (p->token.kind != kind)
        return false;
    ll_advance(p);
    return true;
}

#endif
