// Writes the IR's text form.

#include "core/ir/evaluate.h"
#include "core/ir/text.h"

#include <ctype.h>
#include <inttypes.h>

const IrWord ir_scalar_words[SCALAR_COUNT] = {"bool", "i8",  "u8",  "i16", "u16", "i32",
                                              "u32",  "i64", "u64", "f16", "f32", "f64"};
const IrWord ir_kind_words[IR_TYPE_OPAQUE + 1] = {[IR_TYPE_VOID] = "void",
                                                  [IR_TYPE_IMAGE] = "image",
                                                  "sampler",
                                                  "buffer",
                                                  "acceleration",
                                                  "ray_query",
                                                  "stream",
                                                  "opaque"};
const IrWord ir_space_words[IR_SPACE_OTHER + 1] = {
    "function",      "private",       "workgroup", "parameter", "handle",   "uniform", "storage",
    "push_constant", "shader_record", "input",     "output",    "physical", "texel",   "other"};
const IrWord ir_flag_words[16] = {"precise",     "relaxed", "pure",   "default",     "unroll", "force_unroll",
                                  "dont_unroll", "flatten", "branch", "non_uniform", "no_diff"};

typedef struct Printer {
    IrModule *module;
    Text *text;
    bool whole; // prints blocks, and numbers values from 1 in each function
    IrTable numbers;
    uint32_t value_count, depth;
    IrRef subject; // of a single line, whose operands show their types
    Map symbols, name_uses;
    VEC(const IrType *) structs; // that have been mentioned
} Printer;

static void print_value(Printer *p, IrRef ref);

// Makes the name one word, and adds a number if it is taken. Returns true at the first mention.
static bool print_symbol(Printer *p, char sigil, const void *owner, const Name *name)
{
    Arena *arena = p->module->arena;
    const char *known = map_get_pointer(&p->symbols, MAP_KEY(owner));
    if (known) {
        text_add(p->text, known);
        return false;
    }
    Text word = {.arena = arena};
    text_add_char(&word, sigil);
    for (uint32_t i = 0; name && i < name->length; i++)
        text_add_char(&word, isalnum((unsigned char)name->text[i]) ? name->text[i] : '_');
    uint64_t key = hash_bytes(word.bytes, word.length);
    uint64_t uses = map_get(&p->name_uses, key);
    map_put(arena, &p->name_uses, key, uses + 1);
    if (uses)
        text_printf(&word, "'%" PRIu64, uses);
    map_put_pointer(arena, &p->symbols, MAP_KEY(owner), text_string(&word));
    text_add(p->text, text_string(&word));
    return true;
}

static void print_type(Printer *p, const IrType *type)
{
    Text *text = p->text;
    switch (type->kind) {
    case IR_TYPE_SCALAR: text_add(text, ir_scalar_words[type->scalar]); break;
    case IR_TYPE_VECTOR: text_printf(text, "%sx%u", ir_scalar_words[type->scalar], type->count); break;
    case IR_TYPE_MATRIX:
        text_printf(text, "%sx%ux%u", ir_scalar_words[type->scalar], type->count, type->element->count);
        break;
    case IR_TYPE_ARRAY:
        text_add(text, "[");
        print_type(p, type->element);
        text_printf(text, "; %u]", type->count);
        break;
    case IR_TYPE_STRUCT:
        if (print_symbol(p, '$', type, type->name))
            VEC_PUSH(p->module->arena, &p->structs, type);
        break;
    case IR_TYPE_PLACE:
    case IR_TYPE_ADDRESS:
        text_add(text, type->kind == IR_TYPE_PLACE ? "&" : "*");
        print_type(p, type->element);
        break;
    default:
        text_add(text, ir_kind_words[type->kind]);
        if (type->element) {
            text_add(text, "<");
            print_type(p, type->element);
            text_add(text, ">");
        }
    }
}

static void print_name(Printer *p, const Name *name)
{
    text_add(p->text, "\"");
    for (uint32_t i = 0; i < name->length; i++)
        text_add_char(p->text, name->text[i] == '"' || name->text[i] == '\n' ? '\'' : name->text[i]);
    text_add(p->text, "\"");
}

static void print_scalar(Printer *p, const IrInst *inst)
{
    Scalar scalar = inst->type->scalar;
    if (scalar_is_float(scalar))
        text_printf(p->text, "%.*g", scalar == SCALAR_F64 ? 17 : 9, evaluate_to_real(scalar, inst->bits));
    else if (scalar_is_signed(scalar))
        text_printf(p->text, "%" PRId64, (int64_t)evaluate_extend(scalar, inst->bits));
    else
        text_add_unsigned(p->text, inst->bits);
}

static void print_constant(Printer *p, const IrInst *inst)
{
    if (inst->op == IR_SPECIALIZED)
        text_printf(p->text, "specialized %s ", ir_op_name((IrOp)inst->bits));
    print_type(p, inst->type);
    text_add(p->text, "(");
    if (inst->op == IR_CONSTANT)
        print_scalar(p, inst);
    for (uint32_t i = 0; i < inst->count; i++) {
        const IrInst *member = ir_inst(p->module, inst->operands[i]);
        text_add(p->text, i ? ", " : "");
        if (inst->op == IR_COMPOSITE && member->op == IR_CONSTANT)
            print_scalar(p, member);
        else
            print_value(p, inst->operands[i]);
    }
    text_add(p->text, ")");
}

static void print_flags(Printer *p, uint32_t flags)
{
    for (uint32_t bit = 0; bit < COUNT_OF(ir_flag_words); bit++)
        if (flags >> bit & 1)
            text_printf(p->text, ".%s", ir_flag_words[bit]);
}

static void print_operands(Printer *p, IrRef ref)
{
    for (uint32_t i = 0; i < ir_inst(p->module, ref)->count; i++) {
        text_add(p->text, i ? ", " : " ");
        print_value(p, ir_operand(p->module, ref, i));
    }
}

static void print_instruction(Printer *p, IrRef ref)
{
    const IrInst *inst = ir_inst(p->module, ref);
    bool has_type = inst->type->kind != IR_TYPE_VOID;
    if (has_type || ir_op_traits(inst->op) & IR_TRAIT_CONSTRUCT) {
        print_value(p, ref);
        text_add(p->text, " = ");
    }
    text_add(p->text, ir_op_name(inst->op));
    print_flags(p, inst->flags);
    if (has_type) {
        text_add(p->text, " ");
        print_type(p, inst->type);
    }
    if ((inst->op == IR_LOCAL || inst->op == IR_PARAMETER) && inst->name) {
        text_add(p->text, " ");
        print_name(p, inst->name);
    } else if (inst->op == IR_SHUFFLE || inst->op == IR_TERMINATE || (inst->op == IR_LOOP && inst->bits)) {
        text_printf(p->text, " #0x%" PRIx64, inst->bits);
    }
    print_operands(p, ref);
}

static void print_block(Printer *p, IrRef block)
{
    if (ir_op(p->module, ir_inst(p->module, block)->parent) == IR_SWITCH) {
        text_add(p->text, "case");
        print_flags(p, ir_inst(p->module, block)->flags);
        print_operands(p, block);
        text_add(p->text, " ");
    }
    if (!p->whole) {
        text_add(p->text, "{...}");
        return;
    }
    text_add(p->text, "{\n");
    p->depth++;
    IR_EACH (each, p->module, block) {
        text_printf(p->text, "%*s", (int)p->depth * 4, "");
        print_instruction(p, each);
        text_add(p->text, "\n");
    }
    text_printf(p->text, "%*s}", (int)--p->depth * 4, "");
}

static void print_value(Printer *p, IrRef ref)
{
    const IrInst *inst = ir_inst(p->module, ref);
    switch (inst->op) {
    case IR_INVALID: text_add(p->text, "_"); break;
    case IR_CONSTANT:
    case IR_COMPOSITE:
    case IR_SPECIALIZED: print_constant(p, inst); break;
    case IR_ZERO:
    case IR_UNDEFINED:
    case IR_TYPE_OPERAND:
        text_printf(p->text, "%s ", ir_op_name(inst->op));
        print_type(p, inst->type);
        break;
    case IR_STRING: print_name(p, inst->name); break;
    case IR_LITERAL: text_printf(p->text, "literal %" PRIu64, inst->bits); break;
    case IR_GLOBAL:
    case IR_SPECIALIZATION: print_symbol(p, '@', inst, inst->global->name); break;
    case IR_FUNCTION: print_symbol(p, '@', inst, inst->function->name); break;
    case IR_BLOCK: print_block(p, ref); break;
    default:
        if (p->whole && !ir_table_get(&p->numbers, ref))
            ir_table_set(&p->numbers, ref, ++p->value_count);
        text_printf(p->text, "%%%u", p->whole ? ir_table_get(&p->numbers, ref) : ref);
        if (!p->whole && ref != p->subject) {
            text_add(p->text, ":");
            print_type(p, inst->type);
        }
    }
}

static void print_global(Printer *p, IrRef ref)
{
    const IrInst *inst = ir_inst(p->module, ref);
    bool is_place = inst->op == IR_GLOBAL;
    text_printf(p->text, "%s ", ir_op_name(inst->op));
    print_value(p, ref);
    text_add(p->text, ": ");
    print_type(p, is_place ? inst->type->element : inst->type);
    if (is_place)
        text_printf(p->text, " %s%s", ir_space_words[inst->global->space],
                    inst->global->is_constant ? " constant" : "");
    if (inst->global->initializer) {
        text_add(p->text, " = ");
        print_value(p, inst->global->initializer);
    }
    text_add(p->text, "\n");
}

static void print_function(Printer *p, IrRef ref)
{
    const IrFunction *function = ir_inst(p->module, ref)->function;
    VEC_EACH (entry, &p->module->entry_points)
        text_add(p->text, (*entry)->function == ref ? "entry " : "");
    text_add(p->text, function->inlining == IR_INLINE_NEVER ? "noinline function " : "function ");
    print_value(p, ref);
    if (function->result->kind != IR_TYPE_VOID) {
        text_add(p->text, " -> ");
        print_type(p, function->result);
    }
    text_add(p->text, " ");
    p->value_count = 0;
    print_block(p, function->body);
    text_add(p->text, "\n");
}

static void print_struct(Printer *p, const IrType *type)
{
    text_add(p->text, "struct ");
    print_type(p, type);
    text_add(p->text, " {");
    for (uint32_t i = 0; i < type->count; i++) {
        text_printf(p->text, "%s %s: ", i ? "," : "",
                    type->fields[i].name ? type->fields[i].name->text : "_");
        print_type(p, type->fields[i].type);
    }
    text_add(p->text, " }\n");
}

void ir_print(Text *text, IrModule *module)
{
    Text code = {.arena = module->arena};
    Printer p = {.module = module, .text = &code, .whole = true, .numbers = {.module = module}};
    VEC_EACH (global, &module->globals)
        print_global(&p, *global);
    VEC_EACH (function, &module->functions)
        print_function(&p, *function);

    p.text = text;
    for (uint32_t i = 0; i < p.structs.count; i++)
        print_struct(&p, p.structs.items[i]);
    text_add(text, text_string(&code));
    ir_table_release(&p.numbers);
}

void ir_print_line(Text *text, IrModule *module, IrRef ref)
{
    print_instruction(&(Printer){.module = module, .text = text, .subject = ref}, ref);
}

void ir_print_type(Text *text, IrModule *module, const IrType *type)
{
    print_type(&(Printer){.module = module, .text = text}, type);
}
