// Pragmas. Those for other tools are ignored, as in C.

#include "core/syntax/preprocessor.h"

#include <string.h>

static Token next_token(Preprocessor *preprocessor)
{
    Token token;
    expand_next(preprocessor, &token);
    return token;
}

static void include_once(Preprocessor *preprocessor)
{
    OpenFile *open = &VEC_LAST(&preprocessor->files);
    uint64_t identity = MAP_KEY(sources_identity(preprocessor->sources, open->file));
    if (!map_get(&preprocessor->included_once, identity)) {
        map_put_pointer(preprocessor->compile->arena, &preprocessor->included_once, identity, open->file);
    } else if (map_get_pointer(&preprocessor->included_once, identity) != open->file) {
        // It was read before, by another path.
        preprocessor->lexer.next = preprocessor->lexer.file->text + preprocessor->lexer.file->size;
        preprocessor->conditionals.count = open->outer_conditionals;
    }
}

// 'pack_matrix' '(' ( 'row_major' | 'column_major' ) ')'
static void pack_matrix(Preprocessor *preprocessor)
{
    Token opening = next_token(preprocessor), order = next_token(preprocessor);
    if (opening.kind == TOKEN_LEFT_PAREN && name_is(order.text, "row_major"))
        preprocessor->packing = TOKEN_PACKS_ROW_MAJOR;
    else if (opening.kind == TOKEN_LEFT_PAREN && name_is(order.text, "column_major"))
        preprocessor->packing = TOKEN_PACKS_COLUMN_MAJOR;
    else
        PREPROCESS_ERROR(preprocessor, order.position, CODE_BAD_PRAGMA,
                         "expected '(row_major)' or '(column_major)'");
}

// Warnings

void pragma_set_warning_rule(Preprocessor *preprocessor, uint32_t rule)
{
    Compile *compile = preprocessor->compile;
    if (rule != preprocessor->warning_rule)
        VEC_PUSH(compile->arena, &preprocessor->rules->spans,
                 (WarningSpan){compile->tokens.count, compile->diagnostics.count, rule});
    preprocessor->warning_rule = rule;
}

static void add_rule(Preprocessor *preprocessor, WarningAction action, const Name *warning)
{
    WarningRules *rules = preprocessor->rules;
    VEC_PUSH(preprocessor->compile->arena, &rules->rules,
             (WarningRule){preprocessor->warning_rule, action, warning});
    pragma_set_warning_rule(preprocessor, rules->rules.count);
}

static bool push_or_pop(Preprocessor *preprocessor, const Token *word)
{
    WordVec *pushed = &preprocessor->pushed_rules;
    if (name_is(word->text, "push"))
        VEC_PUSH(preprocessor->compile->arena, pushed, preprocessor->warning_rule);
    else if (!name_is(word->text, "pop"))
        return false;
    else if (pushed->count)
        pragma_set_warning_rule(preprocessor, pushed->items[--pushed->count]);
    else
        PREPROCESS_WARNING(preprocessor, word->position, CODE_BAD_PRAGMA, "this 'pop' has no 'push'");
    return true;
}

static WarningAction action_named(const Name *word)
{
    if (name_is(word, "disable") || name_is(word, "ignored"))
        return WARNING_DISABLED;
    return name_is(word, "error") || name_is(word, "fatal") ? WARNING_IS_ERROR : WARNING_DEFAULT;
}

// 'warning' '(' ( 'push' | 'pop' | action ':' { number } { ';' action ':' { number } } ) ')'
static void control_by_number(Preprocessor *preprocessor)
{
    Token token = next_token(preprocessor);
    while (token.kind == TOKEN_LEFT_PAREN || token.kind == TOKEN_SEMICOLON) {
        Token action = next_token(preprocessor);
        if (push_or_pop(preprocessor, &action) || next_token(preprocessor).kind != TOKEN_COLON)
            return;
        for (token = next_token(preprocessor); token.text || token.kind == TOKEN_COMMA;
             token = next_token(preprocessor))
            if (token.text)
                add_rule(preprocessor, action_named(action.text), token.text);
    }
}

// 'dxc' 'diagnostic' ( 'push' | 'pop' | action "-Wname" )
static void control_by_name(Preprocessor *preprocessor)
{
    if (!name_is(next_token(preprocessor).text, "diagnostic"))
        return;
    Token action = next_token(preprocessor);
    if (push_or_pop(preprocessor, &action))
        return;
    Token flag = next_token(preprocessor);
    size_t prefix = strlen("\"-W");
    if (flag.kind == TOKEN_STRING && !strncmp(flag.text->text, "\"-W", prefix))
        add_rule(preprocessor, action_named(action.text),
                 name_intern(preprocessor->compile->names, flag.text->text + prefix,
                             flag.text->length - prefix - 1));
}

// Macros

// ( 'push_macro' | 'pop_macro' ) '(' string ')'
static void save_or_restore_macro(Preprocessor *preprocessor, bool saves)
{
    Compile *compile = preprocessor->compile;
    Token opening = next_token(preprocessor), string = next_token(preprocessor);
    if (opening.kind != TOKEN_LEFT_PAREN || string.kind != TOKEN_STRING) {
        PREPROCESS_ERROR(preprocessor, string.position, CODE_BAD_PRAGMA,
                         "expected a macro's name, as '(\"NAME\")'");
        return;
    }
    const Name *name = name_intern(compile->names, string.text->text + 1, string.text->length - 2);
    struct SavedMacro {
        Macro *macro;
        struct SavedMacro *earlier;
    } *latest = map_get_pointer(&preprocessor->saved_macros, MAP_KEY(name));
    if (saves) {
        struct SavedMacro saved = {macro_find(preprocessor, name), latest};
        latest = arena_copy(compile->arena, &saved, sizeof saved);
    } else if (latest) {
        map_put_pointer(compile->arena, &preprocessor->macros, MAP_KEY(name), latest->macro);
        latest = latest->earlier;
    }
    map_put_pointer(compile->arena, &preprocessor->saved_macros, MAP_KEY(name), latest);
}

void pragma_run(Preprocessor *preprocessor)
{
    Token word;
    expand_read(preprocessor, &word);
    if (name_is(word.text, "once"))
        include_once(preprocessor);
    else if (name_is(word.text, "pack_matrix"))
        pack_matrix(preprocessor);
    else if (name_is(word.text, "warning"))
        control_by_number(preprocessor);
    else if (name_is(word.text, "dxc") || name_is(word.text, "clang"))
        control_by_name(preprocessor);
    else if (name_is(word.text, "push_macro") || name_is(word.text, "pop_macro"))
        save_or_restore_macro(preprocessor, name_is(word.text, "push_macro"));
}
