// Reads the IR's text form, exactly as it is written: nothing folds.

#include "core/ir/builder.h"
#include "core/ir/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Parser {
    IrModule *module;
    const char *at;
    Map symbols; // by name, with its sigil
    Map structs;
} Parser;

static void require(Parser *p, bool condition, const char *wanted)
{
    if (!condition)
        report_fatal(p->module->compile, 0, CODE_REQUEST, "expected %s in the IR at '%.40s'", wanted, p->at);
}

// The next character that is not a space. An instruction ends with its line.
static char peek(Parser *p)
{
    p->at += strspn(p->at, " ");
    if (p->at[0] == '/' && p->at[1] == '/')
        p->at += strcspn(p->at, "\n");
    return *p->at;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '\'';
}

static bool accept(Parser *p, const char *token)
{
    size_t length = strlen(token);
    peek(p);
    if (strncmp(p->at, token, length) != 0 ||
        (is_word_character(token[0]) && is_word_character(p->at[length])))
        return false;
    p->at += length;
    return true;
}

static void expect(Parser *p, const char *token)
{
    require(p, accept(p, token), token);
}

static void skip_lines(Parser *p)
{
    while (accept(p, "\n"))
        continue;
}

// A word, with its sigil if it has one.
static const Name *parse_word(Parser *p)
{
    require(p, peek(p), "a word");
    const char *start = p->at++;
    while (is_word_character(*p->at))
        p->at++;
    return name_intern(p->module->compile->names, start, (size_t)(p->at - start));
}

static const Name *plain_name(Parser *p, const Name *symbol)
{
    return name_intern(p->module->compile->names, symbol->text + 1, strcspn(symbol->text + 1, "'"));
}

static const Name *parse_quoted(Parser *p)
{
    expect(p, "\"");
    const char *start = p->at;
    p->at += strcspn(start, "\"");
    expect(p, "\"");
    return name_intern(p->module->compile->names, start, (size_t)(p->at - 1 - start));
}

static uint64_t parse_number(Parser *p, int base)
{
    char *end;
    uint64_t number = strtoull(p->at, &end, base);
    require(p, end != p->at, "a number");
    p->at = end;
    return number;
}

static int accept_one_of(Parser *p, const IrWord *words, int count)
{
    for (int i = 0; i < count; i++)
        if (words[i][0] && accept(p, words[i]))
            return i;
    return -1;
}

static IrType *parse_struct_name(Parser *p)
{
    const Name *symbol = parse_word(p);
    if (!map_get_pointer(&p->structs, MAP_KEY(symbol)))
        map_put_pointer(p->module->arena, &p->structs, MAP_KEY(symbol),
                        ir_type_struct(p->module, plain_name(p, symbol)));
    return map_get_pointer(&p->structs, MAP_KEY(symbol));
}

// numeric: scalar ('x' count ('x' count)?)?
static const IrType *parse_numeric_type(Parser *p)
{
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        size_t length = strlen(ir_scalar_words[scalar]);
        if (strncmp(p->at, ir_scalar_words[scalar], length) != 0)
            continue;
        p->at += length;
        uint32_t sizes[2] = {1, 0};
        for (int i = 0; i < 2 && *p->at == 'x'; i++) {
            p->at++;
            sizes[i] = (uint32_t)parse_number(p, 10);
        }
        return sizes[1] ? ir_type_matrix(p->module, scalar, sizes[0], sizes[1])
                        : ir_type_vector(p->module, scalar, sizes[0]);
    }
    return NULL;
}

// type: numeric | '$' name | '&' type | '*' type | '[' type ';' count ']' | kind ('<' type '>')?
static const IrType *parse_type(Parser *p)
{
    if (peek(p) == '$')
        return parse_struct_name(p);
    IrType type = {0};
    int kind = accept_one_of(p, ir_kind_words, COUNT_OF(ir_kind_words));
    if (kind >= 0) {
        type.kind = (IrTypeKind)kind;
        if (accept(p, "<")) {
            type.element = parse_type(p);
            expect(p, ">");
        }
    } else if (accept(p, "[")) {
        type = (IrType){.kind = IR_TYPE_ARRAY, .element = parse_type(p)};
        expect(p, ";");
        type.count = (uint32_t)parse_number(p, 10);
        expect(p, "]");
    } else if (peek(p) == '&' || peek(p) == '*') {
        type.kind = *p->at++ == '&' ? IR_TYPE_PLACE : IR_TYPE_ADDRESS;
        type.element = parse_type(p);
    } else {
        const IrType *numeric = parse_numeric_type(p);
        require(p, numeric, "a type");
        return numeric;
    }
    return ir_type_intern(p->module, &type);
}

static IrRef parse_scalar(Parser *p, const IrType *type)
{
    if (!scalar_is_float(type->scalar))
        return ir_constant(p->module, type, parse_number(p, 10));
    char *end;
    double value = strtod(p->at, &end);
    p->at = end;
    return ir_number(p->module, type, value);
}

static IrRef parse_value(Parser *p);

// constant: type '(' (number | value) (',' ...)* ')'
static IrRef parse_constant(Parser *p, IrOp op, uint64_t bits)
{
    const IrType *type = parse_type(p);
    IrRefs members = {0};
    expect(p, "(");
    do {
        const IrType *member = op != IR_COMPOSITE ? NULL
                               : type->kind == IR_TYPE_SCALAR
                                   ? type
                                   : ir_type_member(p->module, type, members.count);
        VEC_PUSH(p->module->arena, &members,
                 member && member->kind == IR_TYPE_SCALAR ? parse_scalar(p, member) : parse_value(p));
    } while (accept(p, ","));
    expect(p, ")");
    if (op == IR_COMPOSITE && type->kind == IR_TYPE_SCALAR)
        return members.items[0];
    return ir_intern(
        p->module,
        &(IrInst){.op = op, .type = type, .bits = bits, .operands = members.items, .count = members.count});
}

static IrRef parse_value(Parser *p)
{
    if (peek(p) == '%' || peek(p) == '@') {
        IrRef known = (IrRef)map_get(&p->symbols, MAP_KEY(parse_word(p)));
        require(p, known, "a definition of the name that ends");
        return known;
    }
    if (peek(p) == '"')
        return ir_string(p->module, parse_quoted(p));
    if (accept(p, "_"))
        return IR_NONE;
    if (accept(p, "zero"))
        return ir_zero(p->module, parse_type(p));
    if (accept(p, "undefined"))
        return ir_undefined(p->module, parse_type(p));
    if (accept(p, "type_operand"))
        return ir_type_operand(p->module, parse_type(p));
    if (accept(p, "literal"))
        return ir_literal(p->module, (uint32_t)parse_number(p, 10));
    if (accept(p, "specialized"))
        return parse_constant(p, IR_SPECIALIZED, ir_op_from_name(parse_word(p)->text));
    return parse_constant(p, IR_COMPOSITE, 0);
}

static uint16_t parse_flags(Parser *p)
{
    uint16_t flags = 0;
    while (accept(p, ".")) {
        int bit = accept_one_of(p, ir_flag_words, COUNT_OF(ir_flag_words));
        require(p, bit >= 0, "a flag");
        flags |= (uint16_t)(1U << bit);
    }
    return flags;
}

static void parse_block(Parser *p, IrRef block);

// operand: value | block | 'case' flags value* block
static void parse_operand(Parser *p, IrRef ref)
{
    if (accept(p, "case")) {
        IrRef block = ir_switch_add_case(p->module, ref, NULL, 0, parse_flags(p));
        while (peek(p) != '{') {
            ir_add_operand(p->module, block, parse_value(p));
            accept(p, ",");
        }
        parse_block(p, block);
    } else if (peek(p) == '{') {
        parse_block(p, ir_add_block(p->module, ref));
    } else {
        ir_add_operand(p->module, ref, parse_value(p));
    }
}

static IrRef add_function_parameter(Parser *p, IrRef function, const IrInst *pattern)
{
    IrDirection direction = pattern->type->kind == IR_TYPE_PLACE ? IR_IN_OUT : IR_IN;
    return ir_function_add_parameter(p->module, function, pattern->type,
                                     (IrParameter){.name = pattern->name, .direction = direction});
}

// instruction: ('%' name '=')? op flags type? quoted? ('#' bits)? (operand (',' operand)*)?
static void parse_instruction(Parser *p, IrBuilder *b)
{
    const Name *symbol = peek(p) == '%' ? parse_word(p) : NULL;
    if (symbol)
        expect(p, "=");
    IrInst pattern = {.op = ir_op_from_name(parse_word(p)->text)};
    require(p, pattern.op != IR_INVALID, "an opcode to end");
    pattern.flags = parse_flags(p);
    pattern.type =
        symbol && !(ir_op_traits(pattern.op) & IR_TRAIT_CONSTRUCT) ? parse_type(p) : ir_type_void(p->module);
    if ((pattern.op == IR_LOCAL || pattern.op == IR_PARAMETER) && peek(p) == '"')
        pattern.name = parse_quoted(p);
    if (accept(p, "#"))
        pattern.bits = parse_number(p, 0);

    IrRef owner = ir_inst(p->module, b->block)->parent;
    bool in_signature = pattern.op == IR_PARAMETER && ir_op(p->module, owner) == IR_FUNCTION;
    IrRef ref = in_signature ? add_function_parameter(p, owner, &pattern) : ir_emit(b, &pattern);
    if (symbol)
        map_put(p->module->arena, &p->symbols, MAP_KEY(symbol), ref);
    for (bool more = peek(p) != '\n' && peek(p) != '}'; more; more = accept(p, ","))
        parse_operand(p, ref);
}

static void parse_block(Parser *p, IrRef block)
{
    IrBuilder b = {.module = p->module, .block = block};
    expect(p, "{");
    compile_enter(p->module->compile, 0);
    for (skip_lines(p); !accept(p, "}"); skip_lines(p))
        parse_instruction(p, &b);
    compile_leave(p->module->compile);
}

// struct: 'struct' '$' name '{' (name ':' type ','?)* '}'
static void parse_struct(Parser *p)
{
    IrType *type = parse_struct_name(p);
    VEC(IrField) fields = {0};
    expect(p, "{");
    while (!accept(p, "}")) {
        const Name *name = parse_word(p);
        expect(p, ":");
        VEC_PUSH(p->module->arena, &fields, (IrField){.name = name, .type = parse_type(p)});
        accept(p, ",");
    }
    ir_type_set_fields(p->module, type, fields.items, fields.count);
}

// global: ('global' | 'specialization') '@' name ':' type space? 'constant'? ('=' value)?
static void parse_global(Parser *p, bool is_place)
{
    const Name *symbol = parse_word(p);
    expect(p, ":");
    const IrType *type = parse_type(p);
    int space = accept_one_of(p, ir_space_words, COUNT_OF(ir_space_words));
    require(p, is_place == (space >= 0), "a space on variables alone");
    bool is_constant = accept(p, "constant") || !is_place;
    IrRef initializer = accept(p, "=") ? parse_value(p) : IR_NONE;
    IrRef ref = is_place ? ir_global(p->module, plain_name(p, symbol), type, (IrSpace)space, 0)
                         : ir_specialization(p->module, plain_name(p, symbol), initializer, 0);
    ir_inst(p->module, ref)->global->initializer = initializer;
    ir_inst(p->module, ref)->global->is_constant = is_constant;
    map_put(p->module->arena, &p->symbols, MAP_KEY(symbol), ref);
}

// function: 'entry'? 'noinline'? 'function' '@' name ('->' type)? block
static void parse_function(Parser *p)
{
    bool is_entry = accept(p, "entry");
    bool never_inline = accept(p, "noinline");
    expect(p, "function");
    IrRef ref = parse_value(p);
    require(p, ir_op(p->module, ref) == IR_FUNCTION, "a function's name");
    IrFunction *function = ir_inst(p->module, ref)->function;
    function->inlining = never_inline ? IR_INLINE_NEVER : IR_INLINE_DEFAULT;
    if (accept(p, "->"))
        function->result = parse_type(p);
    parse_block(p, function->body);
    if (is_entry) {
        IrEntryPoint entry = {.name = function->name, .function = ref};
        VEC_PUSH(p->module->arena, &p->module->entry_points,
                 arena_copy(p->module->arena, &entry, sizeof entry));
    }
}

IrModule *ir_parse(Compile *compile, const char *text)
{
    Parser p = {.module = ir_module_new(compile), .at = text};
    while ((p.at = strstr(p.at, "function @"))) { // a function may be named before its definition
        expect(&p, "function");
        const Name *symbol = parse_word(&p);
        map_put(compile->arena, &p.symbols, MAP_KEY(symbol),
                ir_function(p.module, plain_name(&p, symbol), NULL, 0));
    }

    p.at = text;
    for (skip_lines(&p); peek(&p); skip_lines(&p)) {
        if (accept(&p, "struct"))
            parse_struct(&p);
        else if (accept(&p, "global"))
            parse_global(&p, true);
        else if (accept(&p, "specialization"))
            parse_global(&p, false);
        else
            parse_function(&p);
    }
    return p.module;
}
