// Debug information: OpSource and OpLine, or NonSemantic.Shader.DebugInfo.100, with which a debugger can
// step through the source and show variables.

#include "core/spirv/emitter.h"

#include <string.h>

enum { TEXT_CHUNK = 0xFF00 * 4, DEBUG_INFO_VERSION = 1, DWARF_VERSION = 4 };
enum { ENCODING_BOOLEAN = 2, ENCODING_FLOAT = 3, ENCODING_SIGNED = 4, ENCODING_UNSIGNED = 6 };
enum { TAG_CLASS = 0, TAG_STRUCTURE = 1 };
enum { FLAG_PUBLIC = 3, FLAG_LOCAL = 4, FLAG_DEFINITION = 8 };

struct DebugWriter {
    SpirvId set; // 0 when only lines are wanted
    SpirvId unit, scope;
    BytesMap sources;   // by path
    Map types;          // by IrType.id
    BytesMap variables; // by scope, name and type
    SpirvId block;      // for which the scope, and this position, were last stated
    SpirvId source;
    uint32_t line;
};

typedef struct Position {
    SpirvId source; // an OpString, or a DebugSource
    uint32_t line, column;
} Position;

static SpirvId number(Emitter *e, uint32_t value)
{
    return spirv_constant_uint(e->b, value);
}

static SpirvId text(Emitter *e, const char *string)
{
    return spirv_string(e->b, string, strlen(string));
}

static SpirvId name_text(Emitter *e, const Name *name)
{
    return text(e, name ? name->text : "");
}

static SpirvId note(Emitter *e, uint32_t op, const uint32_t *words, uint32_t count)
{
    return spirv_extended_op(e->b, e->debug->set, op, emit_type(e, ir_type_void(e->module)), words, count);
}

static SpirvId describe(Emitter *e, uint32_t op, const uint32_t *words, uint32_t count)
{
    WordVec *code = e->b->code;
    e->b->code = &e->b->sections[SPIRV_SECTION_GLOBALS];
    SpirvId id = note(e, op, words, count);
    e->b->code = code;
    return id;
}

// How much of a file fits in one instruction, without splitting a character.
static uint32_t chunk_length(const SourceFile *file, uint32_t start)
{
    if (file->size - start <= TEXT_CHUNK)
        return file->size - start;
    uint32_t length = TEXT_CHUNK;
    while (length > TEXT_CHUNK - 4 && (file->text[start + length] & 0xC0) == 0x80)
        length--;
    return length;
}

static SpirvId write_debug_source(Emitter *e, SpirvId path, const SourceFile *file)
{
    if (!file)
        return describe(e, SpvDebugSource, &path, 1);
    uint32_t done = chunk_length(file, 0);
    SpirvId id = describe(e, SpvDebugSource,
                          SPIRV_WORDS(path, spirv_string(e->b, file->text, strnlen(file->text, done))));
    for (uint32_t length; done < file->size; done += length) {
        length = chunk_length(file, done);
        describe(e, SpvDebugSourceContinued,
                 SPIRV_WORDS(spirv_string(e->b, file->text + done, strnlen(file->text + done, length))));
    }
    return id;
}

static uint32_t shader_model(const Emitter *e)
{
    return e->options->shader_model_major * 100 + e->options->shader_model_minor * 10;
}

static void write_source(Emitter *e, SpirvId path, const SourceFile *file)
{
    WordVec *section = &e->b->sections[SPIRV_SECTION_SOURCES];
    uint32_t start = spirv_begin(e->b, section, SpvOpSource);

    spirv_add(e->b, section, SPIRV_WORDS(SpvSourceLanguageHLSL, shader_model(e), path));
    for (uint32_t done = 0, length; file && done < file->size; done += length) {
        if (done) {
            spirv_end(e->b, section, start);
            start = spirv_begin(e->b, section, SpvOpSourceContinued);
        }
        length = chunk_length(file, done);
        spirv_add_string(e->b, section, file->text + done, strnlen(file->text + done, length));
    }
    spirv_end(e->b, section, start);
}

static SpirvId source_of(Emitter *e, const char *path, const SourceFile *file)
{
    MapValue *known = bytes_map_insert(e->arena, &e->debug->sources, path, strlen(path));
    if (known->number)
        return (SpirvId)known->number;
    if (!e->options->debug_source)
        file = NULL;
    SpirvId id = text(e, path);
    if (e->debug->set)
        id = write_debug_source(e, id, file);
    else
        write_source(e, id, file);
    known->number = id;
    return id;
}

// The line in the file itself, whatever #line says.
static uint32_t physical_line(const SourceFile *file, SourcePosition position)
{
    uint32_t low = 0, high = file->line_starts.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (file->line_starts.items[middle] <= position - file->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Position locate(Emitter *e, Loc loc)
{
    SourceLine place = source_locate_token(e->compile, loc);
    if (!place.file) {
        const SourceFile *input = e->compile->files.items[0];
        return (Position){source_of(e, input->path, input), 1, 0};
    }
    if (e->options->debug_source)
        return (Position){source_of(e, place.file->path, place.file),
                          physical_line(place.file, e->compile->tokens.items[loc].position), place.column};
    return (Position){source_of(e, place.path, NULL), place.line, place.column};
}

static uint32_t size_in_bits(Emitter *e, const IrType *type)
{
    return memory_layout(&e->laid->layouts, type, IR_LAYOUT_SCALAR, IR_ORDER_DEFAULT)->size * 8;
}

static SpirvId describe_type(Emitter *e, const IrType *type);

static SpirvId describe_scalar(Emitter *e, Scalar scalar)
{
    uint32_t encoding = scalar == SCALAR_BOOL      ? ENCODING_BOOLEAN
                        : scalar_is_float(scalar)  ? ENCODING_FLOAT
                        : scalar_is_signed(scalar) ? ENCODING_SIGNED
                                                   : ENCODING_UNSIGNED;
    uint32_t words[4] = {text(e, scalar_spelling(scalar))};
    words[1] = number(e, scalar_bits(scalar));
    words[2] = number(e, encoding);
    words[3] = number(e, 0);
    return describe(e, SpvDebugTypeBasic, words, 4);
}

// Adds the source, line and column that most descriptions hold.
static void add_position(Emitter *e, WordVec *words, Loc loc)
{
    Position position = locate(e, loc);
    VEC_PUSH(e->arena, words, position.source);
    VEC_PUSH(e->arena, words, number(e, position.line));
    VEC_PUSH(e->arena, words, number(e, position.column));
}

// Starts a description with its name, what it is, and where it is declared.
static WordVec begin_declaration(Emitter *e, const Name *name, SpirvId type, Loc loc)
{
    WordVec words = {0};
    spirv_add(e->b, &words, SPIRV_WORDS(name_text(e, name), type));
    add_position(e, &words, loc);
    return words;
}

static SpirvId describe_member(Emitter *e, const IrField *field, uint32_t offset)
{
    WordVec words = begin_declaration(e, field->name, describe_type(e, field->type), field->loc);
    VEC_PUSH(e->arena, &words, number(e, offset * 8));
    VEC_PUSH(e->arena, &words, number(e, size_in_bits(e, field->type)));
    VEC_PUSH(e->arena, &words, number(e, FLAG_PUBLIC));
    return describe(e, SpvDebugTypeMember, words.items, words.count);
}

// A handle is a composite with no members and no size.
static SpirvId describe_composite(Emitter *e, const IrType *type)
{
    bool is_struct = type->kind == IR_TYPE_STRUCT;
    const Name *name =
        is_struct ? type->name
                  : name_of(e->compile->names, type->kind == IR_TYPE_SAMPLER ? "@sampler" : "@resource");
    uint32_t count = is_struct ? type->count : 0;
    WordVec words = begin_declaration(e, name, number(e, is_struct ? TAG_STRUCTURE : TAG_CLASS),
                                      count ? type->fields[0].loc : 0);
    spirv_add(e->b, &words, SPIRV_WORDS(e->debug->unit, words.items[0]));
    VEC_PUSH(e->arena, &words,
             is_struct ? number(e, size_in_bits(e, type)) : describe(e, SpvDebugInfoNone, NULL, 0));
    VEC_PUSH(e->arena, &words, number(e, FLAG_PUBLIC));
    const LaidType *facts = spirv_laid_facts(e->laid, type);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t offset =
            facts ? facts->members[i].offset
                  : memory_layout(&e->laid->layouts, type, IR_LAYOUT_SCALAR, IR_ORDER_DEFAULT)->offsets[i];
        VEC_PUSH(e->arena, &words, describe_member(e, &type->fields[i], offset));
    }
    return describe(e, SpvDebugTypeComposite, words.items, words.count);
}

static SpirvId describe_sequence(Emitter *e, const IrType *type)
{
    uint32_t words[3] = {describe_type(e, type->element)};
    words[1] = type->count_value ? emit_value(e, type->count_value) : number(e, type->count);
    if (type->kind != IR_TYPE_MATRIX)
        return describe(e, type->kind == IR_TYPE_VECTOR ? SpvDebugTypeVector : SpvDebugTypeArray, words, 2);
    words[2] = spirv_constant(e->b, SpvOpConstantTrue, emit_scalar_type(e, SCALAR_BOOL, 1), NULL, 0);
    return describe(e, SpvDebugTypeMatrix, words, 3);
}

static SpirvId describe_type(Emitter *e, const IrType *type)
{
    SpirvId id = (SpirvId)map_get(&e->debug->types, type->id);
    if (id)
        return id;
    switch (type->kind) {
    case IR_TYPE_VOID: id = emit_type(e, type); break;
    case IR_TYPE_SCALAR: id = describe_scalar(e, type->scalar); break;
    case IR_TYPE_ADDRESS: id = describe_scalar(e, SCALAR_U64); break;
    case IR_TYPE_PLACE: id = describe_type(e, type->element); break;
    case IR_TYPE_VECTOR:
    case IR_TYPE_MATRIX:
    case IR_TYPE_ARRAY: id = describe_sequence(e, type); break;
    default: id = describe_composite(e, type);
    }
    map_put(e->arena, &e->debug->types, type->id, id);
    return id;
}

void emit_debug_module(Emitter *e)
{
    // SPIRV-Cross reflects a module by HLSL's conventions only if it says so.
    if (e->options->debug_info != DEBUG_INFO_LINES && !e->compile->dialect->is_slang &&
        !e->options->strip_names)
        spirv_emit(e->b, SPIRV_SECTION_SOURCES, SpvOpSource,
                   SPIRV_WORDS(SpvSourceLanguageHLSL, shader_model(e)));
    if (e->options->debug_info == DEBUG_INFO_NONE)
        return;
    e->debug = ARENA_NEW(e->arena, DebugWriter);
    if (e->options->debug_info == DEBUG_INFO_FULL) {
        e->debug->set = spirv_import(e->b, "NonSemantic.Shader.DebugInfo.100");
        emit_type(e, ir_type_void(e->module));
    }
    uint32_t words[4] = {[2] = locate(e, 0).source};
    if (!e->debug->set)
        return;
    words[0] = number(e, DEBUG_INFO_VERSION);
    words[1] = number(e, DWARF_VERSION);
    words[3] = number(e, SpvSourceLanguageHLSL);
    e->debug->unit = describe(e, SpvDebugCompilationUnit, words, 4);
}

void emit_debug_global(Emitter *e, IrRef global)
{
    const IrInst *inst = ir_inst(e->module, global);
    if (!e->debug || !e->debug->set || !inst->global->name)
        return;
    WordVec words = begin_declaration(e, inst->global->name, describe_type(e, inst->type), inst->loc);
    spirv_add(e->b, &words,
              SPIRV_WORDS(e->debug->unit, words.items[0], e->values[global].id, number(e, FLAG_DEFINITION)));
    describe(e, SpvDebugGlobalVariable, words.items, words.count);
}

static SpirvId describe_signature(Emitter *e, const IrFunction *function)
{
    WordVec words = {0};
    VEC_PUSH(e->arena, &words, number(e, FLAG_PUBLIC));
    VEC_PUSH(e->arena, &words, describe_type(e, function->result));
    IrRef parameter = ir_inst(e->module, function->body)->first;
    for (uint32_t i = 0; i < function->parameter_count; i++, parameter = ir_inst(e->module, parameter)->next)
        VEC_PUSH(e->arena, &words, describe_type(e, ir_type_of(e->module, parameter)));
    return describe(e, SpvDebugTypeFunction, words.items, words.count);
}

void emit_debug_function(Emitter *e, IrRef function)
{
    if (!e->debug || !e->debug->set)
        return;
    const IrInst *inst = ir_inst(e->module, function);
    WordVec words =
        begin_declaration(e, inst->function->name, describe_signature(e, inst->function), inst->loc);
    spirv_add(e->b, &words,
              SPIRV_WORDS(e->debug->unit, words.items[0], number(e, FLAG_PUBLIC), words.items[3]));
    e->debug->scope = describe(e, SpvDebugFunction, words.items, words.count);
    note(e, SpvDebugFunctionDefinition, SPIRV_WORDS(e->debug->scope, e->function));
    VEC_EACH (entry, &e->module->entry_points)
        if ((*entry)->function == function) {
            SpirvId compiler = text(e, "kiln " KILN_VERSION);
            describe(e, SpvDebugEntryPoint,
                     SPIRV_WORDS(e->debug->scope, e->debug->unit, compiler, text(e, "")));
        }
}

void emit_debug_position(Emitter *e)
{
    DebugWriter *d = e->debug;
    if (!d)
        return;
    Position position = locate(e, e->loc);
    if (d->block == e->label && d->source == position.source && d->line == position.line)
        return;
    if (d->set && d->block != e->label)
        note(e, SpvDebugScope, &d->scope, 1);
    d->block = e->label;
    d->source = position.source;
    d->line = position.line;
    if (!d->set) {
        spirv_statement(e->b, SpvOpLine, SPIRV_WORDS(position.source, position.line, position.column));
        return;
    }
    SpirvId line = number(e, position.line), column = number(e, position.column);
    note(e, SpvDebugLine, SPIRV_WORDS(position.source, line, line, column, column));
}

static SpirvId describe_variable(Emitter *e, const Name *name, const IrType *type)
{
    uint32_t key[3] = {e->debug->scope, name_text(e, name)};
    key[2] = describe_type(e, type);
    MapValue *known = bytes_map_insert(e->arena, &e->debug->variables, key, sizeof key);
    if (!known->number) {
        WordVec words = begin_declaration(e, name, key[2], e->loc);
        spirv_add(e->b, &words, SPIRV_WORDS(e->debug->scope, number(e, FLAG_LOCAL)));
        known->number = describe(e, SpvDebugLocalVariable, words.items, words.count);
    }
    return (SpirvId)known->number;
}

void emit_debug_variable(Emitter *e, IrRef ref)
{
    if (!e->debug || !e->debug->set || !e->label || !e->values[ref].id)
        return;
    const Name *name = ir_value_name(e->module, ref);
    const IrType *type = ir_type_of(e->module, ref);
    if (!name || type->kind == IR_TYPE_VOID || ir_op(e->module, ref) == IR_DEREFERENCE)
        return;
    SpirvId variable = describe_variable(e, name, type);
    SpirvId identity = spirv_constant(e->b, SpvOpExtInst, emit_type(e, ir_type_void(e->module)),
                                      SPIRV_WORDS(e->debug->set, SpvDebugExpression));
    note(e, type->kind == IR_TYPE_PLACE ? SpvDebugDeclare : SpvDebugValue,
         SPIRV_WORDS(variable, e->values[ref].id, identity));
}
