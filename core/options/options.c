// Reads a request's settings into `struct Options` by the table of options.def, and writes them back in
// one canonical form for cache keys.

#include "core/options/options.h"

#include "core/base/text.h"
#include "core/options/resolve.h"

#include <stdlib.h>
#include <string.h>

static const KilnOption descriptions[] = {
#define FLAG(name, initial, help) {#name, KILN_OPTION_FLAG, initial, 1, NULL, help},
#define NUMBER(name, initial, maximum, help) {#name, KILN_OPTION_NUMBER, initial, maximum, NULL, help},
#define CHOICE(name, Enum, values, help) {#name, KILN_OPTION_CHOICE, 0, 0, values, help},
#define STRING(name, help) {#name, KILN_OPTION_STRING, 0, 0, NULL, help},
#define LIST(name, help) {#name, KILN_OPTION_LIST, 0, 0, NULL, help},
#define BINDING(name, help) {#name, KILN_OPTION_BINDING, 0, 0, NULL, help},
#include "core/options/options.def"
};

static const uint16_t field_offsets[] = {
#define FLAG(name, ...) offsetof(Options, name),
#define NUMBER(name, ...) offsetof(Options, name),
#define CHOICE(name, ...) offsetof(Options, name),
#define STRING(name, ...) offsetof(Options, name),
#define LIST(name, ...) offsetof(Options, name),
#define BINDING(name, ...) offsetof(Options, name),
#include "core/options/options.def"
};

static const Options defaults = {
#define FLAG(name, initial, help) .name = (initial),
#define NUMBER(name, initial, maximum, help) .name = (initial),
#define CHOICE(...)
#define STRING(...)
#define LIST(...)
#define BINDING(...)
#include "core/options/options.def"
};

_Static_assert(sizeof(DebugInfo) == sizeof(uint32_t), "a choice is stored as a 32-bit number");

const KilnOption *kiln_options(size_t *count)
{
    *count = COUNT_OF(descriptions);
    return descriptions;
}

const KilnOption *kiln_option_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (descriptions[i].name[0] == name[0] && strcmp(descriptions[i].name, name) == 0)
            return &descriptions[i];
    return NULL;
}

static void *field_of(Options *options, const KilnOption *option)
{
    return (char *)options + field_offsets[option - descriptions];
}

static bool find_choice(const char *choices, const char *value, uint32_t *position)
{
    size_t wanted = strlen(value);
    for (*position = 0;; ++*position) {
        size_t length = strcspn(choices, "|");
        if (length == wanted && memcmp(choices, value, length) == 0)
            return true;
        if (!choices[length])
            return false;
        choices += length + 1;
    }
}

// Returns NULL, or what the value should have been.
static const char *set_option(Arena *arena, void *field, const KilnOption *option, const char *value)
{
    uint32_t number = 0;
    switch (option->kind) {
    case KILN_OPTION_FLAG:
        *(bool *)field = strcmp(value, "true") == 0;
        return *(bool *)field || strcmp(value, "false") == 0 ? NULL : "true or false";
    case KILN_OPTION_NUMBER:
        if (!options_read_number(&value, &number) || *value || number > option->maximum)
            return arena_printf(arena, "a number from 0 to %u", option->maximum);
        break;
    case KILN_OPTION_CHOICE:
        if (!find_choice(option->choices, value, &number))
            return arena_printf(arena, "one of %s", option->choices);
        break;
    case KILN_OPTION_STRING: *(const char **)field = *value ? value : NULL; return NULL;
    case KILN_OPTION_LIST: VEC_PUSH(arena, (StringList *)field, value); return NULL;
    case KILN_OPTION_BINDING: {
        BindingOption *place = field;
        place->given =
            options_read_number(&value, &place->binding) && options_read_number(&value, &place->set);
        return place->given && !*value ? NULL : "a binding and a set, such as \"0 1\"";
    }
    }
    memcpy(field, &number, sizeof number);
    return NULL;
}

const char *options_parse(Arena *arena, const KilnRequest *request, Options *options)
{
    *options = defaults;
    for (size_t i = 0; i < request->option_count; i++) {
        const KilnSetting *setting = &request->options[i];
        const KilnOption *option = kiln_option_find(setting->name);
        if (!option)
            return arena_printf(arena, "unknown option '%s'", setting->name);
        const char *value = setting->value ? setting->value : "true";
        const char *wanted = set_option(arena, field_of(options, option), option, value);
        if (wanted)
            return arena_printf(arena, "option '%s' must be %s, not '%s'", option->name, wanted, value);
    }
    return options_resolve(arena, request, options);
}

bool options_list_has(const StringList *list, const char *item)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], item) == 0)
            return true;
    return false;
}

bool options_allow_extension(const Options *options, const char *name)
{
    const StringList *allowed = &options->extensions;
    return !allowed->count || options_list_has(allowed, name) ||
           (strncmp(name, "SPV_KHR_", 8) == 0 && options_list_has(allowed, "KHR"));
}

bool options_find_shift(const Options *options, char register_class, uint32_t space, int32_t *shift)
{
    const RegisterShift *best = NULL;
    for (uint32_t i = 0; i < options->register_shifts.count; i++) {
        const RegisterShift *each = &options->register_shifts.items[i];
        if (each->register_class != register_class)
            continue;
        if (each->space == space || (each->space == OPTIONS_ALL_SPACES && (!best || best->space != space)))
            best = each;
    }
    *shift = best ? best->shift : 0;
    return best != NULL;
}

// Strings carry their length, so that no two requests share a form.
static void write_string(Text *text, const char *string)
{
    text_add_unsigned(text, strlen(string));
    text_add_char(text, ':');
    text_add(text, string);
}

static void write_field(Text *text, const KilnOption *option, void *field)
{
    uint32_t number = 0;
    switch (option->kind) {
    case KILN_OPTION_FLAG: text_add_unsigned(text, *(const bool *)field); break;
    case KILN_OPTION_NUMBER:
    case KILN_OPTION_CHOICE:
        memcpy(&number, field, sizeof number);
        text_add_unsigned(text, number);
        break;
    case KILN_OPTION_STRING:
        if (*(const char *const *)field)
            write_string(text, *(const char *const *)field);
        break;
    case KILN_OPTION_LIST:
        VEC_EACH (item, (StringList *)field)
            write_string(text, *item);
        break;
    case KILN_OPTION_BINDING: {
        const BindingOption *place = field;
        if (place->given)
            text_printf(text, "%u %u", place->binding, place->set);
        break;
    }
    }
    text_add_char(text, ';');
}

void options_write_canonical(Text *text, const Options *options)
{
    text_printf(text, "%d %d;", options->language, options->target);
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        write_field(text, &descriptions[i], field_of((Options *)options, &descriptions[i]));
    for (size_t i = 0; i < options->entry_point_count; i++) {
        const KilnEntryPoint *entry = &options->entry_points[i];
        text_printf(text, "%d ", entry->stage);
        write_string(text, entry->name);
        for (size_t j = 0; j < entry->specialization_count; j++)
            write_string(text, entry->specializations[j]);
        text_add_char(text, ';');
    }
}

char *kiln_request_canonical(const KilnRequest *request, bool *valid)
{
    Arena arena = {0};
    Options options;
    Text text = {.arena = &arena};
    const char *problem = options_parse(&arena, request, &options);
    *valid = !problem;
    if (!problem)
        options_write_canonical(&text, &options);
    char *result = strdup(problem ? problem : text_string(&text));
    arena_free(&arena);
    return result;
}
