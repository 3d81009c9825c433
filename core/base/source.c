// Source files, and the way from a position back to a file, line and column.

#include "core/base/compile.h"

SourceFile *source_add(Compile *compile, const char *path, const char *text, uint32_t size)
{
    uint64_t start = 1;
    if (compile->files.count)
        start += (uint64_t)VEC_LAST(&compile->files)->start + VEC_LAST(&compile->files)->size;
    if (start + size >= UINT32_MAX)
        report_fatal(compile, 0, CODE_LIMIT, "the sources are larger than the limit of 4 GiB");
    SourceFile *file = ARENA_NEW(compile->arena, SourceFile);
    *file = (SourceFile){.path = path, .text = text, .size = size, .start = (SourcePosition)start};
    VEC_PUSH(compile->arena, &compile->files, file);
    return file;
}

static SourceFile *source_file_at(const Compile *compile, SourcePosition position)
{
    uint32_t low = 0, high = compile->files.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (compile->files.items[middle]->start <= position)
            low = middle + 1;
        else
            high = middle;
    }
    SourceFile *file = low ? compile->files.items[low - 1] : NULL;
    return file && position - file->start <= file->size ? file : NULL;
}

static void source_index_lines(Arena *arena, SourceFile *file)
{
    VEC_PUSH(arena, &file->line_starts, 0);
    for (uint32_t i = 0; i < file->size; i++)
        if (file->text[i] == '\n' || (file->text[i] == '\r' && file->text[i + 1] != '\n'))
            VEC_PUSH(arena, &file->line_starts, i + 1);
}

// How many of the sorted words are at most `word`.
static uint32_t count_up_to(const WordVec *sorted, uint32_t word)
{
    uint32_t low = 0, high = sorted->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sorted->items[middle] <= word)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SourceLine source_locate(Compile *compile, SourcePosition position)
{
    SourceFile *file = source_file_at(compile, position);
    if (!file)
        return (SourceLine){0};
    if (!file->line_starts.count)
        source_index_lines(compile->arena, file);
    uint32_t offset = position - file->start;
    uint32_t line = count_up_to(&file->line_starts, offset);
    SourceLine place = {file, file->path, line, offset - file->line_starts.items[line - 1] + 1};

    uint32_t renumbered = count_up_to(&file->renumbered_lines, line);
    if (renumbered) {
        const SourceNumbering *numbering = &file->numberings.items[renumbered - 1];
        place.path = numbering->path;
        place.line = numbering->line + (line - file->renumbered_lines.items[renumbered - 1]);
    }
    return place;
}

SourceLine source_locate_token(Compile *compile, Loc loc)
{
    return source_locate(compile,
                         loc && loc < compile->tokens.count ? compile->tokens.items[loc].position : 0);
}

void source_renumber(Compile *compile, SourcePosition directive_end, const char *path, uint32_t line)
{
    SourceFile *file = source_file_at(compile, directive_end);
    if (!file)
        return;
    const char *current_path = source_locate(compile, directive_end).path;
    uint32_t next_line = count_up_to(&file->line_starts, directive_end - file->start) + 1;
    if (file->renumbered_lines.count && VEC_LAST(&file->renumbered_lines) >= next_line)
        return; // the file is being included again
    SourceNumbering numbering = {path ? path : current_path, line};
    if (line == SOURCE_TRUE_LINE)
        numbering = (SourceNumbering){file->path, next_line};
    VEC_PUSH(compile->arena, &file->renumbered_lines, next_line);
    VEC_PUSH(compile->arena, &file->numberings, numbering);
}
