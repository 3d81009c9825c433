// The files and imports of a program. Files are taken from a queue, so a long chain of imports uses no stack.

#include "core/syntax/modules.h"

#include "core/base/dialect.h"
#include "core/base/path.h"
#include "core/syntax/codes.h"
#include "core/syntax/parser.h"
#include "core/syntax/token.h"

#include <string.h>

typedef struct ModuleScan {
    Compile *compile;
    Modules *modules;
    Sources *sources;
    Preprocessor *preprocessor;
    Map file_numbers; // by a file's identity, its index in `files` plus 1
    Map by_name;      // the number of an input's module plus 1, which `import` finds without a search
} ModuleScan;

static const uint32_t language_years[] = {
    [SLANG_LEGACY] = 2018, [SLANG_2025] = 2025, [SLANG_2026] = 2026, [SLANG_202C] = 2027};

static const Name *module_name_of(Compile *compile, const char *path)
{
    const char *name = path_file_name(path), *extension = strrchr(name, '.');
    return name_intern(compile->names, name, extension ? (size_t)(extension - name) : strlen(name));
}

static uint32_t add_module(ModuleScan *scan, const Name *name)
{
    Decl *module = ARENA_NEW(scan->compile->arena, Decl);
    module->kind = DECL_MODULE;
    module->name = name;
    VEC_PUSH(scan->compile->arena, &scan->modules->decls, module);
    return scan->modules->decls.count - 1;
}

static ModuleFile *add_file(ModuleScan *scan, LoadedFile *file, uint32_t module)
{
    Modules *modules = scan->modules;
    VEC_PUSH(scan->compile->arena, &modules->files,
             (ModuleFile){file, preprocess_file(scan->preprocessor, file), module});
    if (scan->compile->dialect->is_slang)
        map_put(scan->compile->arena, &scan->file_numbers, MAP_KEY(sources_identity(scan->sources, file)),
                modules->files.count);
    ModuleFile *added = &VEC_LAST(&modules->files);
    Decl *decl = modules->decls.items[module];
    if (!decl->loc) {
        decl->loc = added->tokens.first;
        decl->language_version = language_years[added->tokens.version];
    }
    return added;
}

static ModuleFile *find_known_file(ModuleScan *scan, LoadedFile *file)
{
    uint64_t number = map_get(&scan->file_numbers, MAP_KEY(sources_identity(scan->sources, file)));
    return number ? &scan->modules->files.items[number - 1] : NULL;
}

// The path that `a.b` or "a/b" spells, without an extension. NULL unless a `;` follows it.
static char *spelled_path(Compile *compile, const Token *token)
{
    Text path = {.arena = compile->arena};
    if (token->kind == TOKEN_STRING) {
        size_t length = token->text->length - 2, extension = strlen(".slang");
        bool has_extension =
            length > extension && !strcmp(token->text->text + 1 + length - extension, ".slang\"");
        text_append(&path, token->text->text + 1, length - (has_extension ? extension : 0));
    } else {
        for (; token->kind == TOKEN_IDENTIFIER && token[1].kind == TOKEN_DOT; token += 2)
            text_printf(&path, "%s/", token->text->text);
        if (token->kind != TOKEN_IDENTIFIER)
            return NULL;
        text_add(&path, token->text->text);
    }
    text_string(&path);
    return token[1].kind == TOKEN_SEMICOLON ? path.bytes : NULL;
}

static void replace_underscores(char *path)
{
    for (char *underscore = path; (underscore = strchr(underscore, '_'));)
        *underscore = '-';
}

static LoadedFile *search_exactly(ModuleScan *scan, const LoadedFile *from, const char *path)
{
    LoadedFile *file = sources_open_beside(scan->sources, from->path, path);
    return file ? file : sources_search(scan->sources, path);
}

// `my_module` is in my_module.slang, or else my-module.slang.
static LoadedFile *search_module(ModuleScan *scan, const LoadedFile *from, const char *stem)
{
    char *path = arena_printf(scan->compile->arena, "%s.slang", stem);
    LoadedFile *file = search_exactly(scan, from, path);
    if (!file && strchr(path, '_')) {
        replace_underscores(path);
        file = search_exactly(scan, from, path);
    }
    if (!file && strchr(path_file_name(stem), '.'))
        file = search_exactly(scan, from, stem);
    return file;
}

static bool is_implementation(const ModuleScan *scan, const ModuleFile *file)
{
    return token_keyword(&scan->compile->tokens.items[file->tokens.first]) == KEYWORD_IMPLEMENTING;
}

static void report_missing(ModuleScan *scan, Loc loc, const char *stem)
{
    if (!strcmp(stem, "glsl"))
        report_error(scan->compile, loc, CODE_UNSUPPORTED, "the module 'glsl' is not supported");
    else
        report_error(scan->compile, loc, CODE_MODULE_NOT_FOUND, "cannot find '%s.slang'", stem);
}

static void follow_import(ModuleScan *scan, ModuleFile from, Loc loc, const char *stem)
{
    Compile *compile = scan->compile;
    LoadedFile *file = search_module(scan, from.file, stem);
    uint32_t module;
    if (file) {
        const ModuleFile *known = find_known_file(scan, file);
        if (!known)
            known = add_file(scan, file, add_module(scan, module_name_of(compile, file->path)));
        module = known->module;
        if (is_implementation(scan, known))
            report_error(compile, loc, CODE_MODULE_STRUCTURE,
                         "'%s' implements part of a module; import the module itself", stem);
    } else {
        uint64_t number = map_get(&scan->by_name, MAP_KEY(name_of(compile->names, stem)));
        if (!number) {
            report_missing(scan, loc, stem);
            return;
        }
        module = (uint32_t)number - 1;
    }
    VEC_PUSH(compile->arena, &scan->modules->imports, (Import){loc, from.module, module});
}

static void follow_include(ModuleScan *scan, ModuleFile from, Loc loc, const char *stem)
{
    LoadedFile *file = search_module(scan, from.file, stem);
    if (!file) {
        report_missing(scan, loc, stem);
        return;
    }
    const ModuleFile *known = find_known_file(scan, file);
    if (known && known->module == from.module)
        return;
    if (!is_implementation(scan, add_file(scan, file, from.module)))
        report_error(scan->compile, loc, CODE_MODULE_STRUCTURE,
                     "'%s' is included in a module, so it must start with 'implementing'", stem);
}

static void follow_references(ModuleScan *scan, ModuleFile from)
{
    const Token *tokens = scan->compile->tokens.items; // stays readable when the vector grows
    for (Loc loc = from.tokens.first; loc < from.tokens.end; loc++) {
        Keyword keyword = token_keyword(&tokens[loc]);
        if (keyword < KEYWORD_IMPORT || keyword > KEYWORD_MODULE_INCLUDE)
            continue;
        const char *stem = spelled_path(scan->compile, &tokens[loc + 1]);
        if (stem && keyword == KEYWORD_MODULE_INCLUDE)
            follow_include(scan, from, loc + 1, stem);
        else if (stem)
            follow_import(scan, from, loc + 1, stem);
    }
}

// slangc makes one module of all its .slang inputs, and one of each other input.
static void add_inputs(ModuleScan *scan, const KilnRequest *request)
{
    Compile *compile = scan->compile;
    uint32_t shared = UINT32_MAX;
    for (size_t i = 0; i < request->input_count; i++) {
        LoadedFile *file = sources_open(scan->sources, request->inputs[i]);
        if (!file) {
            report_error(compile, 0, CODE_FILE_NOT_FOUND, "cannot find the input '%s'", request->inputs[i]);
            continue;
        }
        if (i && find_known_file(scan, file))
            continue;
        const char *extension = strrchr(file->path, '.');
        bool is_shared = extension && !strcmp(extension, ".slang");
        const char *chosen = compile->options->module_name;
        const Name *name = chosen ? name_of(compile->names, chosen) : module_name_of(compile, file->path);
        uint32_t module = is_shared && shared != UINT32_MAX ? shared : add_module(scan, name);
        shared = is_shared ? module : shared;
        map_put(compile->arena, &scan->by_name, MAP_KEY(name), module + 1);
        add_file(scan, file, module);
    }
    scan->modules->input_count = scan->modules->decls.count;
}

static void report_cycle(Compile *compile, const Modules *modules, const WordVec *path, uint32_t module)
{
    bool is_in_cycle = false;
    VEC_EACH (step, path) {
        const Import *import = &modules->imports.items[*step];
        is_in_cycle |= import->from == module;
        if (is_in_cycle)
            report_error(compile, import->loc, CODE_MODULE_STRUCTURE, "importing '%s' leads back to '%s'",
                         modules->decls.items[import->module]->name->text,
                         modules->decls.items[import->from]->name->text);
    }
}

// A depth-first search with a stack of its own, which holds the imports being followed.
static void refuse_cycles(Compile *compile, const Modules *modules)
{
    enum { UNSEEN, OPEN, DONE };
    const Import *imports = modules->imports.items;
    uint32_t *next = ARENA_ARRAY(compile->arena, uint32_t, modules->imports.count);
    uint32_t *unfollowed = ARENA_ARRAY(compile->arena, uint32_t, modules->decls.count); // both count from 1
    uint8_t *states = ARENA_ARRAY(compile->arena, uint8_t, modules->decls.count);
    for (uint32_t i = modules->imports.count; i--;) {
        next[i] = unfollowed[imports[i].from];
        unfollowed[imports[i].from] = i + 1;
    }
    WordVec path = {0};
    for (uint32_t root = 0; root < modules->input_count; root++) {
        for (uint32_t module = root; states[root] != DONE;) {
            states[module] = OPEN;
            if (!unfollowed[module]) {
                states[module] = DONE;
                module = path.count ? imports[path.items[--path.count]].from : root;
                continue;
            }
            const Import *import = &imports[unfollowed[module] - 1];
            unfollowed[module] = next[import - imports];
            if (states[import->module] == DONE)
                continue;
            VEC_PUSH(compile->arena, &path, (uint32_t)(import - imports));
            module = import->module;
            if (states[module] == OPEN) {
                report_cycle(compile, modules, &path, module);
                return;
            }
        }
    }
}

void modules_scan(Modules *modules, Sources *sources, WarningRules *rules, const KilnRequest *request,
                  bool follows_imports)
{
    ModuleScan scan = {.compile = sources->compile, .modules = modules, .sources = sources};
    for (size_t i = 0; i < request->input_count; i++)
        sources_open(sources, request->inputs[i]); // so that the files read start with the inputs
    scan.preprocessor = preprocessor_new(sources, rules, request);
    add_inputs(&scan, request);
    for (uint32_t i = 0; follows_imports && i < modules->files.count; i++)
        follow_references(&scan, modules->files.items[i]);
    if (modules->imports.count)
        refuse_cycles(scan.compile, modules);
}

static void link_imports(const Map *imported, const Decl *container)
{
    VEC_EACH (member, &container->members) {
        if ((*member)->kind == DECL_IMPORT) {
            (*member)->imported = map_get_pointer(imported, (*member)->loc);
            (*member)->name = (*member)->imported ? (*member)->imported->name : NULL;
        } else if ((*member)->kind == DECL_NAMESPACE) {
            link_imports(imported, *member);
        }
    }
}

void modules_parse(Compile *compile, Modules *modules)
{
    if (modules->unparsed) {
        for (uint32_t i = 0; i < modules->decls.count; i++)
            *modules->decls.items[i] = modules->unparsed[i];
    } else {
        modules->unparsed = ARENA_ARRAY(compile->arena, Decl, modules->decls.count);
        for (uint32_t i = 0; i < modules->decls.count; i++)
            modules->unparsed[i] = *modules->decls.items[i];
    }
    VEC_EACH (file, &modules->files)
        parse_declarations(compile, (TokenRange){file->tokens.first, file->tokens.end},
                           modules->decls.items[file->module]);
    Map imported = {0};
    VEC_EACH (import, &modules->imports)
        map_put_pointer(compile->arena, &imported, import->loc, modules->decls.items[import->module]);
    for (uint32_t i = 0; imported.count && i < modules->decls.count; i++)
        link_imports(&imported, modules->decls.items[i]);
}
