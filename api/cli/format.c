// Formats diagnostics, depfiles and C arrays.

#include "api/cli/format.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

// Of a longer line, only this much on each side of the caret is shown.
enum { EXCERPT_RADIUS = 160 };

// Source text must not be able to steer the terminal.
static void add_printable(Text *text, const char *string, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_add_char(text,
                      iscntrl((unsigned char)string[i]) && !strchr("\t\n", string[i]) ? '?' : string[i]);
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xC0) != 0x80;
}

static void add_excerpt(Text *text, const KilnDiagnostic *diagnostic)
{
    const char *line = diagnostic->source_line;
    size_t length = strcspn(line, "\r\n"), caret = diagnostic->column ? diagnostic->column - 1 : 0;
    caret = caret < length ? caret : length;
    size_t start = caret > EXCERPT_RADIUS ? caret - EXCERPT_RADIUS : 0;
    size_t end = length - caret > EXCERPT_RADIUS ? caret + EXCERPT_RADIUS : length;
    size_t before = text->length;
    text_printf(text, "%5u", diagnostic->line);
    int margin = (int)(text->length - before);
    text_add(text, " | ");
    add_printable(text, line + start, end - start);
    text_printf(text, "\n%*s | ", margin, "");
    for (size_t i = start; i < caret; i++)
        if (starts_character(line[i]))
            text_add_char(text, line[i] == '\t' ? '\t' : ' ');
    text_add_char(text, '^');
    for (size_t i = caret + 1; i < caret + diagnostic->width && i < end; i++)
        if (starts_character(line[i]))
            text_add_char(text, '~');
}

void format_diagnostics(Text *text, Workspace *workspace, const Outcome *outcome)
{
    for (uint32_t i = 0; i < outcome->diagnostics.count; i++) {
        const KilnDiagnostic *diagnostic = &outcome->diagnostics.items[i];
        const char *file = diagnostic->file ? workspace_caller_path(workspace, diagnostic->file) : "kiln";
        add_printable(text, file, strlen(file));
        if (diagnostic->line)
            text_printf(text, ":%u:%u", diagnostic->line, diagnostic->column);
        text_printf(text, ": %s", severity_name(diagnostic->severity));
        if (*diagnostic->code)
            text_printf(text, "[%s]", diagnostic->code);
        text_add(text, ": ");
        add_printable(text, diagnostic->message, strlen(diagnostic->message));
        if (diagnostic->source_line) {
            text_add_char(text, '\n');
            add_excerpt(text, diagnostic);
        }
        if (diagnostic->hint) {
            text_add(text, diagnostic->source_line ? " " : "\n      | ");
            add_printable(text, diagnostic->hint, strlen(diagnostic->hint));
        }
        text_add_char(text, '\n');
    }
}

static void add_make_path(Text *text, const char *path)
{
    for (; *path; path++) {
        if (strchr(" \t\n#:", *path))
            text_add_char(text, '\\');
        else if (*path == '$')
            text_add_char(text, '$');
        text_add_char(text, *path);
    }
}

void format_depfile(Text *text, const Strings *targets, const Strings *dependencies)
{
    for (uint32_t i = 0; i < targets->count; i++) {
        add_make_path(text, targets->items[i]);
        text_add_char(text, ':');
        for (uint32_t j = 0; j < dependencies->count; j++) {
            text_add_char(text, ' ');
            add_make_path(text, dependencies->items[j]);
        }
        text_add_char(text, '\n');
    }
}

static void add_identifier(Text *text, const char *name)
{
    if (!*name || isdigit((unsigned char)*name))
        text_add_char(text, '_');
    for (; *name; name++)
        text_add_char(text, isalnum((unsigned char)*name) ? *name : '_');
}

// Little-endian, and padded with zeros.
static void add_numbers(Text *text, KilnBytes bytes, size_t width)
{
    enum { BYTES_PER_LINE = 16 };
    static const char digits[] = "0123456789abcdef";
    const uint8_t *data = bytes.data;
    for (size_t at = 0; at < bytes.size; at += width) {
        text_add(text, at % BYTES_PER_LINE ? " 0x" : "\n    0x");
        for (size_t i = at + width; i-- > at;) {
            uint8_t byte = i < bytes.size ? data[i] : 0;
            text_add_char(text, digits[byte >> 4]);
            text_add_char(text, digits[byte & 15]);
        }
        text_add_char(text, ',');
    }
}

static void add_string_literal(Text *text, KilnBytes bytes)
{
    const uint8_t *data = bytes.data;
    text_add(text, "\n    \"");
    for (size_t i = 0; i < bytes.size; i++) {
        if (data[i] == '\n')
            text_add(text, "\\n\"\n    \"");
        else if (!isprint(data[i]) || strchr("\"\\?", data[i]))
            text_printf(text, "\\%03o", data[i]);
        else
            text_add_char(text, (char)data[i]);
    }
    text_add_char(text, '"');
}

void format_embedded(Text *text, Embedding embedding, const char *variable, KilnBytes bytes)
{
    static const struct {
        char type[16];
        uint8_t width;
    } elements[] = {
        [EMBED_DXC_HEADER] = {"unsigned char", 1},
        [EMBED_TEXT] = {"char", 0},
        [EMBED_U8] = {"uint8_t", 1},
        [EMBED_U16] = {"uint16_t", 2},
        [EMBED_U32] = {"uint32_t", 4},
        [EMBED_U64] = {"uint64_t", 8},
        [EMBED_BUILD_HEADER] = {"uint8_t", 1},
    };
    text_printf(text, "const %s ", elements[embedding].type);
    add_identifier(text, variable);
    text_add(text, "[] =");
    if (embedding == EMBED_TEXT) {
        add_string_literal(text, bytes);
    } else {
        text_add(text, " {");
        add_numbers(text, bytes, elements[embedding].width);
        text_add(text, "\n}");
    }
    text_add(text, ";\n");
    if (embedding != EMBED_DXC_HEADER && embedding != EMBED_BUILD_HEADER) {
        text_add(text, "\nconst size_t ");
        add_identifier(text, variable);
        text_printf(text, "_sizeInBytes = %zu;\n", bytes.size);
    }
}

void complain(const char *kind, const char *format, ...)
{
    Arena arena = {0};
    Text text = {.arena = &arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "kiln: %s: %s\n", kind, text_string(&text));
    arena_free(&arena);
}
