// Prints blocks, in the forms that a person would write: `else if`, `while`, and no jump that says nothing.

#include "core/wgsl/codes.h"
#include "core/wgsl/writer.h"

// Tint's limit. It counts a statement and its block as a level each.
enum { DEEPEST_NESTING = 127 };

static void write_statements(Writer *writer, IrRef first);

static void start_line(Writer *writer, const char *text)
{
    for (uint32_t i = 0; i < writer->indent; i++)
        write_text(writer, "    ");
    write_text(writer, text);
}

static void nest(Writer *writer, IrRef ref, int levels)
{
    writer->nesting += (uint32_t)levels;
    if (writer->nesting >= DEEPEST_NESTING)
        report_fatal(writer->module->compile, wgsl_locate(writer->w, ref), CODE_WGSL_NESTING,
                     "this statement is nested more deeply than WGSL allows");
}

static void open_brace(Writer *writer, IrRef ref)
{
    write_text(writer, " {\n");
    writer->indent++;
    nest(writer, ref, 1);
}

static void close_brace(Writer *writer)
{
    writer->indent--;
    writer->nesting--;
    start_line(writer, "}");
}

// Whether a terminator goes where the end of its block leads anyway.
static bool is_implied(const IrModule *module, IrRef ref)
{
    IrRef owner = ir_owner(module, ref);
    IrOp owner_op = ir_op(module, owner);
    switch (ir_op(module, ref)) {
    case IR_EXIT: return ir_operand(module, ref, 0) == owner && (owner_op == IR_IF || owner_op == IR_SWITCH);
    case IR_CONTINUE: return owner_op == IR_LOOP;
    case IR_RETURN: return owner_op == IR_FUNCTION && !ir_operand(module, ref, 0);
    case IR_REPEAT:
    case IR_UNREACHABLE: return true;
    default: return false;
    }
}

// The first instruction from `ref` on that has a line of its own.
static IrRef printed_from(const Writer *writer, IrRef ref)
{
    while (ref && (writer_role(writer, ref) < ROLE_LET || is_implied(writer->module, ref)))
        ref = ir_inst(writer->module, ref)->next;
    return ref;
}

static IrRef first_printed(const Writer *writer, IrRef block)
{
    return printed_from(writer, ir_inst(writer->module, block)->first);
}

static IrRef next_printed(const Writer *writer, IrRef ref)
{
    return printed_from(writer, ir_inst(writer->module, ref)->next);
}

static void write_block(Writer *writer, IrRef block)
{
    open_brace(writer, block);
    write_statements(writer, first_printed(writer, block));
    close_brace(writer);
}

static void write_if(Writer *writer, IrRef ref)
{
    IrModule *module = writer->module;
    IrRef then = ir_block(module, ref, 0);
    IrRef otherwise = ir_block(module, ref, 1);
    IrRef alternative = first_printed(writer, otherwise);
    write_text(writer, "if ");
    if (!first_printed(writer, then) && alternative) {
        write_negated(writer, ir_operand(module, ref, 0));
        write_block(writer, otherwise);
        return;
    }
    write_value(writer, ir_operand(module, ref, 0));
    write_block(writer, then);
    if (ir_op(module, alternative) == IR_IF && !next_printed(writer, alternative)) {
        write_text(writer, " else ");
        nest(writer, alternative, 1);
        write_if(writer, alternative);
        writer->nesting--;
    } else if (alternative) {
        write_text(writer, " else");
        write_block(writer, otherwise);
    }
}

// Whether one arm of an `if` only leaves the loop, and the other does nothing.
static bool leaves_by_arm(const Writer *writer, IrRef test, uint32_t arm)
{
    IrModule *module = writer->module;
    return ir_op(module, test) == IR_IF &&
           ir_op(module, first_printed(writer, ir_block(module, test, arm))) == IR_EXIT &&
           !first_printed(writer, ir_block(module, test, 1 - arm));
}

static bool has_inner_continue(const IrModule *module, IrRef block, bool is_body)
{
    IR_EACH (each, module, block)
        for (uint32_t i = 0; ir_op(module, each) != IR_LOOP && i < ir_block_count(module, each); i++)
            if (has_inner_continue(module, ir_block(module, each, i), false))
                return true;
    return !is_body && ir_op(module, ir_inst(module, block)->last) == IR_CONTINUE;
}

static void write_loop(Writer *writer, IrRef ref)
{
    IrModule *module = writer->module;
    IrRef body = ir_block(module, ref, 0);
    IrRef first = first_printed(writer, body);
    IrRef step = first_printed(writer, ir_block(module, ref, 1));
    bool needs_continuing = step && has_inner_continue(module, body, true);
    bool tests_first = leaves_by_arm(writer, first, 0) || leaves_by_arm(writer, first, 1);
    if (tests_first && !needs_continuing) {
        write_text(writer, "while ");
        (leaves_by_arm(writer, first, 0) ? write_negated : write_value)(writer, ir_operand(module, first, 0));
        first = next_printed(writer, first);
    } else {
        write_text(writer, "loop");
    }
    open_brace(writer, ref);
    write_statements(writer, first);
    if (needs_continuing) {
        start_line(writer, "continuing");
        write_block(writer, ir_block(module, ref, 1));
        write_text(writer, "\n");
    } else if (ir_op(module, ir_inst(module, body)->last) == IR_CONTINUE) {
        write_statements(writer, step);
    }
    close_brace(writer);
}

static void write_switch(Writer *writer, IrRef ref)
{
    IrModule *module = writer->module;
    write_text(writer, "switch ");
    write_value(writer, ir_operand(module, ref, 0));
    open_brace(writer, ref);
    bool has_default = false;
    for (uint32_t i = 0; i < ir_block_count(module, ref); i++) {
        IrRef block = ir_block(module, ref, i);
        const IrInst *labels = ir_inst(module, block);
        bool is_default = labels->flags & IR_FLAG_DEFAULT;
        if (!is_default && !labels->count)
            continue;
        start_line(writer, is_default ? "default" : "case ");
        for (uint32_t n = 0; !is_default && n < labels->count; n++) {
            write_text(writer, n ? ", " : "");
            write_value(writer, ir_operand(module, block, n));
        }
        write_text(writer, ":");
        write_block(writer, block);
        write_text(writer, "\n");
        has_default |= is_default;
    }
    if (!has_default)
        start_line(writer, "default: {}\n");
    close_brace(writer);
}

static void write_construct(Writer *writer, IrRef ref)
{
    nest(writer, ref, 1);
    switch (ir_op(writer->module, ref)) {
    case IR_IF: write_if(writer, ref); break;
    case IR_LOOP: write_loop(writer, ref); break;
    case IR_SWITCH: write_switch(writer, ref); break;
    default: // a scope, every path of which ends in a break
        write_text(writer, "loop");
        write_block(writer, ir_block(writer->module, ref, 0));
        break;
    }
    writer->nesting--;
}

static void write_declaration(Writer *writer, const char *keyword, IrRef ref)
{
    write_text(writer, keyword);
    write_new_local_name(writer, ref);
}

static void write_break(Writer *writer, IrRef ref)
{
    IrModule *module = writer->module;
    IrRef left = ir_owner(module, ref);
    while (ir_op(module, left) == IR_IF)
        left = ir_owner(module, left);
    if (left != ir_operand(module, ref, 0))
        report_internal(module->compile, ir_inst(module, ref)->loc, "a break leaves the wrong construct");
    write_text(writer, "break");
}

static void write_simple_statement(Writer *writer, IrRef ref)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    IrRef first = ir_operand(writer->module, ref, 0);
    switch (inst->op) {
    case IR_LOCAL:
        write_declaration(writer, "var ", ref);
        write_text(writer, ": ");
        write_type(writer, inst->type->element);
        break;
    case IR_STORE: write_assignment(writer, ref); break;
    case IR_EXIT: write_break(writer, ref); break;
    case IR_CONTINUE: write_text(writer, "continue"); break;
    case IR_DISCARD: write_text(writer, "discard"); break;
    case IR_RETURN:
        write_text(writer, first ? "return " : "return");
        if (first)
            write_value(writer, first);
        break;
    default:
        write_text(writer, inst->op == IR_NATIVE && inst->type->kind != IR_TYPE_VOID ? "_ = " : "");
        write_definition(writer, ref);
        break;
    }
}

static void write_statement(Writer *writer, IrRef ref)
{
    start_line(writer, "");
    if (ir_op_traits(ir_op(writer->module, ref)) & IR_TRAIT_CONSTRUCT) {
        write_construct(writer, ref);
        write_text(writer, "\n");
        return;
    }
    if (writer_role(writer, ref) == ROLE_LET) {
        write_declaration(writer, "let ", ref);
        write_text(writer, " = ");
        write_definition(writer, ref);
    } else if (writer_role(writer, ref) == ROLE_INITIALIZER) {
        write_declaration(writer, "var ", ir_operand(writer->module, ref, 0));
        write_text(writer, " = ");
        write_value(writer, ir_operand(writer->module, ref, 1));
    } else {
        write_simple_statement(writer, ref);
    }
    write_text(writer, ";\n");
}

static void write_statements(Writer *writer, IrRef first)
{
    for (IrRef ref = first; ref; ref = next_printed(writer, ref))
        write_statement(writer, ref);
}

void write_body(Writer *writer, IrRef block)
{
    write_block(writer, block);
    write_text(writer, "\n");
}
