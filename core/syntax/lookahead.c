// Settles the grammar's ambiguities by looking ahead, and by asking what a name is only when the tokens
// cannot tell.

#include "core/syntax/grammar.h"

#include <string.h>

// Bounds each scan for a `>`, so that a long list of comparisons costs linear time.
enum { LONGEST_ANGLES = 512 };

Loc scan_group(const Parser *p, Loc loc)
{
    _Static_assert(TOKEN_RIGHT_PAREN == TOKEN_LEFT_PAREN + 1 &&
                       TOKEN_RIGHT_BRACKET == TOKEN_LEFT_BRACKET + 1 &&
                       TOKEN_RIGHT_BRACE == TOKEN_LEFT_BRACE + 1,
                   "a closing bracket follows its opening one");
    int opening = (int)kind_at(p, loc), depth = 0;
    for (; loc < p->end; loc++) {
        int kind = p->tokens[loc].kind;
        depth += (kind == opening) - (kind == opening + 1);
        if (!depth)
            return loc + 1;
        if (kind == TOKEN_SEMICOLON && opening == TOKEN_LEFT_BRACKET)
            break;
    }
    return 0;
}

static bool follows_template_name(const Parser *p, Loc loc)
{
    return kind_at(p, loc - 2) != TOKEN_DOT && kind_at(p, loc - 1) == TOKEN_IDENTIFIER &&
           map_get(&p->compile->template_names, MAP_KEY(token_at(p, loc - 1)->text));
}

// When the list ends inside a `>>` or `>=`, the result is that token. Only a template's may hold a condition.
Loc scan_angles(const Parser *p, Loc loc)
{
    Loc start = loc;
    int depth = 0;
    for (int steps = 0; loc && steps < LONGEST_ANGLES; steps++) {
        switch (kind_at(p, loc)) {
        case TOKEN_LESS: depth++; break;
        case TOKEN_GREATER: depth--; break;
        case TOKEN_SHIFT_RIGHT: depth -= 2; break;
        case TOKEN_GREATER_EQUAL: return depth == 1 ? loc : 0;
        case TOKEN_LEFT_PAREN:
        case TOKEN_LEFT_BRACKET: loc = scan_group(p, loc); continue;
        case TOKEN_END:
        case TOKEN_SEMICOLON:
        case TOKEN_LEFT_BRACE:
        case TOKEN_RIGHT_BRACE:
        case TOKEN_RIGHT_PAREN:
        case TOKEN_RIGHT_BRACKET:
        case TOKEN_ASSIGN: return 0;
        case TOKEN_QUESTION:
        case TOKEN_AND:
        case TOKEN_OR:
            if (!follows_template_name(p, start))
                return 0;
            break;
        default: break;
        }
        if (depth <= 0)
            return loc + !depth;
        loc++;
    }
    return 0;
}

bool starts_operand(const Parser *p, Loc loc)
{
    TokenKind kind = kind_at(p, loc);
    if (kind != TOKEN_IDENTIFIER)
        return kind == TOKEN_NUMBER || kind == TOKEN_STRING || kind == TOKEN_CHARACTER;
    Keyword keyword = keyword_at(p, loc);
    bool may_be_infix = p->is_slang && (keyword == KEYWORD_IS || keyword == KEYWORD_AS);
    return !may_be_infix || kind_at(p, loc + 1) != TOKEN_IDENTIFIER;
}

static bool is_name_at(const Parser *p, Loc loc)
{
    return loc && kind_at(p, loc) == TOKEN_IDENTIFIER && starts_operand(p, loc);
}

bool is_integer_name(const Parser *p, Loc loc)
{
    static const char stems[][12] = {"int", "uint", "dword", "min16int", "min16uint", "min12int"};
    const char *name = token_spelling(token_at(p, loc));
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        size_t length = strlen(stems[i]);
        if (!strncmp(name, stems[i], length) && (!name[length] || strchr("12346", name[length])))
            return true;
    }
    return false;
}

// A word that only introduces the type which follows.
static bool is_type_prefix(const Parser *p, Loc loc)
{
    Keyword keyword = keyword_at(p, loc);
    if (keyword == KEYWORD_NONE || !is_name_at(p, loc + 1))
        return false;
    if (keyword == KEYWORD_UNSIGNED || keyword == KEYWORD_SIGNED)
        return is_integer_name(p, loc + 1);
    if (keyword == KEYWORD_EACH || keyword == KEYWORD_EXPAND || keyword == KEYWORD_DYN ||
        keyword == KEYWORD_SOME)
        return p->is_slang;
    return (keyword >= KEYWORD_CONST && keyword <= KEYWORD_REORDERCOHERENT) || keyword == KEYWORD_TYPENAME ||
           keyword == KEYWORD_STRUCT || keyword == KEYWORD_ENUM;
}

// The start of a type, up to its suffixes.
static Loc scan_type_head(const Parser *p, Loc loc)
{
    while (is_type_prefix(p, loc))
        loc++;
    loc += kind_at(p, loc) == TOKEN_SCOPE;
    if (kind_at(p, loc) != TOKEN_IDENTIFIER)
        return 0;
    Keyword keyword = keyword_at(p, loc++);
    if ((keyword == KEYWORD_DECLTYPE || keyword == KEYWORD_FUNCTYPE) && kind_at(p, loc) == TOKEN_LEFT_PAREN)
        return scan_group(p, loc);
    return loc;
}

Loc scan_type(const Parser *p, Loc loc)
{
    for (loc = scan_type_head(p, loc); loc;) {
        TokenKind kind = kind_at(p, loc);
        if (kind == TOKEN_SCOPE || (kind == TOKEN_DOT && p->is_slang)) {
            loc += 1 + (keyword_at(p, loc + 1) == KEYWORD_TEMPLATE);
            loc = kind_at(p, loc) == TOKEN_IDENTIFIER ? loc + 1 : 0;
        } else if (kind == TOKEN_LESS) {
            loc = scan_angles(p, loc);
        } else if (kind == TOKEN_LEFT_BRACKET) {
            loc = scan_group(p, loc);
        } else if (kind == TOKEN_STAR && p->is_slang) {
            loc++;
        } else if (p->is_slang && (kind == TOKEN_AMPERSAND ||
                                   (kind == TOKEN_ARROW && kind_at(p, loc - 1) == TOKEN_RIGHT_PAREN))) {
            loc = scan_type_head(p, loc + 1);
        } else {
            break;
        }
    }
    return loc;
}

Loc scan_expression(const Parser *p, Loc loc)
{
    for (;;) {
        TokenKind kind = kind_at(p, loc);
        Loc after = 0;
        if (kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACKET || kind == TOKEN_LEFT_BRACE) {
            after = scan_group(p, loc);
            if (!after)
                return loc;
        } else if (kind == TOKEN_LESS && kind_at(p, loc - 1) == TOKEN_IDENTIFIER) {
            after = scan_angles(p, loc);
            after = starts_operand(p, after) ? 0 : after;
        } else if (kind == TOKEN_END || kind == TOKEN_COMMA || kind == TOKEN_SEMICOLON ||
                   kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET || kind == TOKEN_RIGHT_BRACE) {
            return loc;
        }
        loc = after ? after : loc + 1;
    }
}

// What the path `a::b.c` at `loc` names.
static NameClass classify_path(Parser *p, Loc loc)
{
    enum { LONGEST_PATH = 16 };
    Node path[LONGEST_PATH];
    bool is_global = kind_at(p, loc) == TOKEN_SCOPE;
    loc += is_global;
    if (kind_at(p, loc) != TOKEN_IDENTIFIER)
        return NAME_UNKNOWN;
    path[0] =
        (Node){.kind = is_global ? NODE_GLOBAL_NAME : NODE_NAME, .loc = loc, .name = token_at(p, loc)->text};
    Node *last = path;
    for (; last + 1 < path + LONGEST_PATH && kind_at(p, loc + 2) == TOKEN_IDENTIFIER; last++, loc += 2) {
        TokenKind separator = kind_at(p, loc + 1);
        if (separator != TOKEN_SCOPE && separator != TOKEN_DOT)
            break;
        last[1] = (Node){.kind = NODE_MEMBER,
                         .loc = loc + 2,
                         .is_scoped = separator == TOKEN_SCOPE,
                         .name = token_at(p, loc + 2)->text,
                         .left = last};
    }
    return names_classify(p, last);
}

static bool is_type_class(NameClass class)
{
    return class == NAME_TYPE || class == NAME_GENERIC_TYPE;
}

static bool is_value_class(NameClass class)
{
    return class == NAME_VALUE || class == NAME_GENERIC_VALUE;
}

bool is_modifier_at(const Parser *p, Loc loc)
{
    Keyword keyword = keyword_at(p, loc);
    if (keyword < KEYWORD_CONST || !is_name_at(p, loc + 1))
        return false;
    if (keyword < KEYWORD_LINE)
        return true;
    // In `point p;` the word is a type.
    return is_name_at(p, loc + 2) || is_name_at(p, scan_type(p, loc + 1));
}

static bool has_comma(const Parser *p, Loc begin, Loc end)
{
    Loc loc = scan_expression(p, begin);
    return loc < end && kind_at(p, loc) == TOKEN_COMMA;
}

// `S<a && b> s;`, where scan_angles stops.
static bool declares_with_condition(Parser *p)
{
    if (!followed_by(p, TOKEN_LESS) || classify_path(p, p->loc) != NAME_GENERIC_TYPE)
        return false;
    Loc loc = p->loc;
    while (loc < p->loc + LONGEST_ANGLES && kind_at(p, loc) != TOKEN_SEMICOLON &&
           kind_at(p, loc) != TOKEN_ASSIGN)
        loc++;
    return kind_at(p, loc - 2) == TOKEN_GREATER && is_name_at(p, loc - 1);
}

// Among statements.
bool at_declaration(Parser *p)
{
    if (at(p, TOKEN_LEFT_PAREN) && p->token.flags & TOKEN_HAS_TUPLES) {
        Loc end = scan_group(p, p->loc);
        return is_name_at(p, end) && has_comma(p, p->loc + 1, end);
    }
    Keyword keyword = token_keyword(&p->token);
    if (keyword == KEYWORD_NO_DIFF && !is_modifier_at(p, p->loc + 1) &&
        !is_name_at(p, scan_type(p, p->loc + 1)))
        return false; // no_diff f(x);
    if (is_modifier_at(p, p->loc) || at_aggregate(p) || keyword == KEYWORD_TYPEDEF)
        return true;
    if (p->is_slang && (keyword == KEYWORD_TRY || keyword == KEYWORD_NEW || keyword == KEYWORD_EXPAND ||
                        keyword == KEYWORD_EACH))
        return false;
    if (keyword == KEYWORD_STATIC_ASSERT || keyword == KEYWORD_C_STATIC_ASSERT)
        return followed_by(p, TOKEN_LEFT_PAREN);
    if (keyword == KEYWORD_TEMPLATE || keyword == KEYWORD_GENERIC)
        return followed_by(p, TOKEN_LESS) && (p->has_templates || keyword == KEYWORD_GENERIC);
    Loc end = scan_type(p, p->loc);
    if (!is_name_at(p, end))
        return !end && declares_with_condition(p);
    if (kind_at(p, end - 1) == TOKEN_IDENTIFIER || kind_at(p, end - 1) == TOKEN_RIGHT_BRACKET)
        return true;

    // `a * b` and `a < b > c`
    NameClass class = classify_path(p, p->loc);
    TokenKind after = kind_at(p, end + 1);
    return is_type_class(class) ||
           (!is_value_class(class) &&
            (kind_at(p, end - 1) != TOKEN_STAR || after == TOKEN_ASSIGN || after == TOKEN_SEMICOLON));
}

bool at_cast(Parser *p)
{
    Loc end = scan_type(p, p->loc + 1);
    if (end && keyword_at(p, end) == KEYWORD_CONST)
        end++;
    if (!end || kind_at(p, end) != TOKEN_RIGHT_PAREN)
        return false;
    TokenKind next = kind_at(p, end + 1), last = kind_at(p, end - 1);
    if (starts_operand(p, end + 1) || next == TOKEN_BANG || next == TOKEN_TILDE || next == TOKEN_LEFT_BRACE)
        return true;
    bool is_prefix = next == TOKEN_PLUS || next == TOKEN_MINUS || next == TOKEN_INCREMENT ||
                     next == TOKEN_DECREMENT || next == TOKEN_SCOPE ||
                     (p->is_slang && (next == TOKEN_STAR || next == TOKEN_AMPERSAND));
    if (!is_prefix && next != TOKEN_LEFT_PAREN)
        return false;
    Keyword first = keyword_at(p, p->loc + 1);
    if (is_type_prefix(p, p->loc + 1))
        return first != KEYWORD_EACH && first != KEYWORD_EXPAND && first != KEYWORD_NO_DIFF;
    if (last == TOKEN_STAR || first == KEYWORD_DECLTYPE)
        return true;
    NameClass class = classify_path(p, p->loc + 1);
    if (class == NAME_GENERIC_TYPE && last == TOKEN_IDENTIFIER && kind_at(p, end - 3) == TOKEN_GREATER)
        class = NAME_UNKNOWN; // Outer<T>::member
    return is_type_class(class) ||
           (class == NAME_UNKNOWN && (next == TOKEN_LEFT_PAREN || last == TOKEN_GREATER));
}

bool at_lambda(const Parser *p)
{
    Loc first = p->loc + 1;
    bool may_be = kind_at(p, first) == TOKEN_RIGHT_PAREN || kind_at(p, first) == TOKEN_IDENTIFIER;
    Loc end = p->is_slang && may_be ? scan_group(p, p->loc) : 0;
    return end && kind_at(p, end) == TOKEN_FAT_ARROW;
}

static bool looks_like_swizzle(const Node *node)
{
    return node->kind == NODE_MEMBER && !node->is_scoped && node->name->length <= 4 &&
           (strspn(node->name->text, "xyzw") == node->name->length ||
            strspn(node->name->text, "rgba") == node->name->length);
}

// The tokens that follow generic arguments, and seldom a `>` that compares.
static bool follows_generic(const Parser *p, Loc loc)
{
    switch (kind_at(p, loc)) {
    case TOKEN_END:
    case TOKEN_LEFT_PAREN:
    case TOKEN_RIGHT_PAREN:
    case TOKEN_LEFT_BRACKET:
    case TOKEN_RIGHT_BRACKET:
    case TOKEN_RIGHT_BRACE:
    case TOKEN_DOT:
    case TOKEN_SCOPE:
    case TOKEN_COMMA:
    case TOKEN_SEMICOLON:
    case TOKEN_COLON:
    case TOKEN_QUESTION:
    case TOKEN_AND:
    case TOKEN_OR:
    case TOKEN_EQUAL:
    case TOKEN_NOT_EQUAL: return true;
    case TOKEN_GREATER:
    case TOKEN_SHIFT_RIGHT: return p->in_angles;
    default: return false;
    }
}

bool at_generic_arguments(Parser *p, const Node *left)
{
    if (left->parenthesized ||
        (left->kind != NODE_NAME && left->kind != NODE_GLOBAL_NAME && left->kind != NODE_MEMBER))
        return false;
    NameClass class = names_classify(p, left);
    if (class == NAME_GENERIC_TYPE || class == NAME_VALUE)
        return class == NAME_GENERIC_TYPE;
    Loc end = scan_angles(p, p->loc);
    if (!end || class != NAME_UNKNOWN)
        return end;
    // f(v.x < a, b > (c))
    if (looks_like_swizzle(left) && has_comma(p, p->loc + 1, end))
        return is_type_class(classify_path(p, p->loc + 1));
    return follows_generic(p, end) || (p->defers && follows_template_name(p, p->loc));
}

// Whether an argument that may be a type or a value must be read as a type.
bool at_type_argument(Parser *p)
{
    Loc end = scan_type(p, p->loc);
    TokenKind next = kind_at(p, end);
    if (!end || !(next == TOKEN_COMMA || next == TOKEN_GREATER || next == TOKEN_SHIFT_RIGHT ||
                  next == TOKEN_GREATER_EQUAL || next == TOKEN_RIGHT_PAREN || next == TOKEN_END))
        return false;
    if (at_keyword(p, KEYWORD_TRUE) || at_keyword(p, KEYWORD_FALSE))
        return false;
    return kind_at(p, end - 1) != TOKEN_RIGHT_BRACKET || !is_value_class(classify_path(p, p->loc));
}
