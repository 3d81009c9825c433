// Writes preprocessed tokens back as text.

#include "core/syntax/literal.h"
#include "core/syntax/preprocess.h"
#include "core/syntax/token.h"

#include <string.h>

enum { PACKING = TOKEN_PACKS_ROW_MAJOR | TOKEN_PACKS_COLUMN_MAJOR, MOST_BLANK_LINES = 8 };

typedef struct Printer {
    Compile *compile;
    Text *output;
    bool line_markers;
    SourceLine place; // what the output's current line stands for
} Printer;

static void end_line(Printer *printer)
{
    const Text *output = printer->output;
    if (output->length && output->bytes[output->length - 1] != '\n') {
        text_add_char(printer->output, '\n');
        printer->place.line++;
    }
}

static void start_line(Printer *printer, const Token *token)
{
    SourceLine place = source_locate(printer->compile, token->position);
    end_line(printer);
    bool is_near = place.path == printer->place.path && place.line - printer->place.line <= MOST_BLANK_LINES;
    for (; is_near && printer->place.line < place.line; printer->place.line++)
        text_add_char(printer->output, '\n');
    if (!is_near && printer->line_markers) {
        text_printf(printer->output, "#line %u ", place.line);
        literal_add_quoted(printer->output, place.path);
        text_add_char(printer->output, '\n');
    }
    printer->place = place;
    text_printf(printer->output, "%*s", place.column < 200 ? (int)place.column - 1 : 0, "");
}

static bool stands_alone(const Token *token)
{
    return !token->text && strchr("()[]{},;", *token_spelling(token));
}

// Tokens that a macro brought together must not lex as one.
static bool could_merge(const Token *left, const Token *right)
{
    if (stands_alone(left) || stands_alone(right))
        return false;
    if (left->kind == TOKEN_NUMBER || right->kind == TOKEN_NUMBER)
        return left->kind != TOKEN_MINUS;
    return !left->text == !right->text;
}

void preprocess_print(Compile *compile, PreprocessedFile file, bool line_markers, Text *output)
{
    static const char version_names[][8] = {"legacy", "2025", "2026", "202c"};
    Printer printer = {.compile = compile, .output = output, .line_markers = line_markers};
    if (file.version != compile->options->slang_version)
        text_printf(output, "#language slang %s\n", version_names[file.version]);
    uint8_t packing = 0;
    for (Loc loc = file.first; loc < file.end; loc++) {
        const Token *token = &compile->tokens.items[loc];
        bool repacks = (token->flags & PACKING) != packing;
        if (repacks) {
            packing = token->flags & PACKING;
            end_line(&printer);
            text_printf(output, "#pragma pack_matrix(%s_major)",
                        packing == TOKEN_PACKS_ROW_MAJOR ? "row" : "column");
        }
        if (repacks || loc == file.first || token->flags & TOKEN_STARTS_LINE)
            start_line(&printer, token);
        else if (token->flags & TOKEN_FOLLOWS_SPACE || could_merge(token - 1, token))
            text_add_char(output, ' ');
        text_add(output, token_spelling(token));
    }
    end_line(&printer);
}
