// Matches arguments against a table of flags.

#include "api/cli/flags.h"

#include "core/base/text.h"

#include <string.h>

// The longest name that fits wins, so that -Od is not -O with the value d.
static const Flag *find_flag(const FlagReader *reader, const char *argument)
{
    const Flag *best = NULL;
    size_t best_length = 0;
    for (const Flag *flag = reader->flags; flag < reader->flags + reader->flag_count; flag++) {
        if (flag->name[1] != argument[1])
            continue;
        size_t length = strlen(flag->name);
        if (length <= best_length || strncmp(flag->name + 1, argument + 1, length - 1) != 0)
            continue;
        char after = argument[length];
        bool joins = flag->form == FORM_JOINED || flag->form == FORM_EITHER;
        // A path such as /Data/a.hlsl is not the flag /D.
        if (argument[0] == '/' && strchr(argument + length, '/'))
            continue;
        if (!after || joins || (after == '=' && flag->form == FORM_SEPARATE)) {
            best = flag;
            best_length = length;
        }
    }
    return best;
}

static const char *read_value(FlagReader *reader, const Flag *flag, const char *argument)
{
    const char *rest = argument + strlen(flag->name);
    if (flag->form == FORM_ALONE || flag->form == FORM_JOINED)
        return rest;
    if (*rest)
        return flag->form == FORM_SEPARATE ? rest + 1 : rest;
    uint32_t count = flag->form == FORM_FOUR ? 4 : flag->form == FORM_TWO ? 2 : 1;
    if (reader->arguments->count - reader->next < count) {
        command_fail(reader->command, "'%s' needs %u value%s", argument, count, count > 1 ? "s" : "");
        return NULL;
    }
    Text value = {.arena = reader->command->arena};
    for (uint32_t i = 0; i < count; i++) {
        text_add(&value, i ? " " : "");
        text_add(&value, reader->arguments->items[reader->next++]);
    }
    return text_string(&value);
}

static void apply(FlagReader *reader, const Flag *flag, const char *argument, const char *value)
{
    Command *command = reader->command;
    if (flag->action == FLAG_SETS) {
        if (*flag->value)
            value = *value ? arena_printf(command->arena, "%s%s", flag->value, value) : flag->value;
        request_set(reader->request, flag->option, value);
    } else if (flag->action != FLAG_INERT) {
        command->is_foreign |= flag->action == FLAG_FOREIGN;
        command_fail(command, "Kiln does not support '%s'", argument);
    }
}

int flags_next(FlagReader *reader, const char **value)
{
    while (reader->next < reader->arguments->count) {
        const char *argument = reader->arguments->items[reader->next++];
        if (!*argument)
            continue;
        if (!reader->only_inputs && strcmp(argument, "--") == 0) {
            reader->only_inputs = true;
            continue;
        }
        bool dashed = !reader->only_inputs && argument[0] == '-' && argument[1];
        bool slashed = !reader->only_inputs && reader->slashes && argument[0] == '/';
        const Flag *flag = dashed || slashed ? find_flag(reader, argument) : NULL;
        if (!flag && !dashed) {
            *value = argument;
            return FLAGS_INPUT;
        }
        if (!flag) {
            command_fail(reader->command, "unknown flag '%s'", argument);
            continue;
        }
        *value = read_value(reader, flag, argument);
        if (!*value)
            break;
        if (flag->action >= FLAG_ACTIONS)
            return flag->action;
        apply(reader, flag, argument, *value);
    }
    return FLAGS_END;
}

static void list_flags(Text *text, const FlagReader *reader, int wanted, const char *heading)
{
    enum { LINE_WIDTH = 100 };
    text_printf(text, "\n%s:", heading);
    size_t column = LINE_WIDTH;
    for (const Flag *flag = reader->flags; flag < reader->flags + reader->flag_count; flag++) {
        int group = flag->action >= FLAG_ACTIONS ? FLAG_SETS : flag->action;
        if ((group == FLAG_FOREIGN ? FLAG_REFUSED : group) != wanted)
            continue;
        if (column + strlen(flag->name) >= LINE_WIDTH) {
            text_add(text, "\n ");
            column = 1;
        }
        text_printf(text, " %s", flag->name);
        column += 1 + strlen(flag->name);
    }
    text_add_char(text, '\n');
}

const char *flags_help(const FlagReader *reader, const char *usage)
{
    Text text = {.arena = reader->command->arena};
    text_add(&text, usage);
    list_flags(&text, reader, FLAG_SETS, "Supported");
    list_flags(&text, reader, FLAG_INERT, "Without effect");
    list_flags(&text, reader, FLAG_REFUSED, "Refused");
    return text_string(&text);
}
