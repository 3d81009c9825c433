// Prints a module that was made from SPIR-V as LLVM's assembly language.

#include "core/kernel/text/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct Printer {
    Text *out;
    bool typed;
} Printer;

static void print(Printer *p, const char *text)
{
    text_add(p->out, text);
}

static void print_number(Printer *p, const char *prefix, uint64_t number)
{
    print(p, prefix);
    text_add_unsigned(p->out, number);
}

static void print_character(Printer *p, unsigned char c)
{
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
        text_printf(p->out, "\\%02X", c);
    else
        text_add_char(p->out, (char)c);
}

static void print_string(Printer *p, const char *prefix, const char *text)
{
    print(p, prefix);
    print(p, "\"");
    for (; text && *text; text++)
        print_character(p, (unsigned char)*text);
    print(p, "\"");
}

static void print_name(Printer *p, const char *sigil, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    if (name[strspn(name, plain)] || (name[0] >= '0' && name[0] <= '9')) {
        print_string(p, sigil, name);
    } else {
        print(p, sigil);
        print(p, name);
    }
}

static void print_type(Printer *p, const LlType *type);

static void print_members(Printer *p, const LlType *type, const char *open, const char *close)
{
    print(p, open);
    for (uint32_t i = 0; i < type->member_count; i++) {
        print(p, i || type->kind == LL_TYPE_TARGET ? ", " : "");
        print_type(p, type->members[i]);
    }
    for (uint32_t i = 0; i < type->number_count; i++)
        print_number(p, ", ", type->numbers[i]);
    if (type->variadic)
        print(p, type->member_count ? ", ..." : "...");
    print(p, close);
}

static void print_struct_body(Printer *p, const LlType *type)
{
    print_members(p, type, type->packed ? "<{ " : "{ ", type->packed ? " }>" : " }");
}

static void print_address_space(Printer *p, uint32_t space)
{
    if (!space)
        return;
    print_number(p, " addrspace(", space);
    print(p, ")");
}

static void print_type(Printer *p, const LlType *type)
{
    switch (type->kind) {
    case LL_TYPE_VOID: print(p, "void"); break;
    case LL_TYPE_LABEL: print(p, "label"); break;
    case LL_TYPE_METADATA: print(p, "metadata"); break;
    case LL_TYPE_TOKEN: print(p, "token"); break;
    case LL_TYPE_BFLOAT: print(p, "bfloat"); break;
    case LL_TYPE_INTEGER: print_number(p, "i", type->bits); break;
    case LL_TYPE_FLOAT: print(p, type->bits == 16 ? "half" : type->bits == 32 ? "float" : "double"); break;
    case LL_TYPE_POINTER:
        if (p->typed)
            print_type(p, type->element);
        else
            print(p, "ptr");
        print_address_space(p, type->space);
        print(p, p->typed ? "*" : "");
        break;
    case LL_TYPE_VECTOR:
    case LL_TYPE_ARRAY:
        print_number(p, type->kind == LL_TYPE_ARRAY ? "[" : "<", type->count);
        print(p, " x ");
        print_type(p, type->element);
        print(p, type->kind == LL_TYPE_ARRAY ? "]" : ">");
        break;
    case LL_TYPE_STRUCT:
        if (type->name)
            print_name(p, "%", type->name);
        else
            print_struct_body(p, type);
        break;
    case LL_TYPE_FUNCTION:
        print_type(p, type->element);
        print_members(p, type, " (", ")");
        break;
    case LL_TYPE_TARGET:
        print_string(p, "target(", type->name);
        print_members(p, type, "", ")");
        break;
    }
}

// LLVM spells a float as the bits of the double that equals it.
static uint64_t widen_float_bits(uint32_t bits)
{
    if ((bits >> 23 & 0xff) == 0xff)
        return (uint64_t)(bits >> 31) << 63 | (uint64_t)0x7ff << 52 | (uint64_t)(bits & 0x7fffff) << 29;
    float single;
    memcpy(&single, &bits, sizeof single);
    double number = single;
    uint64_t wide;
    memcpy(&wide, &number, sizeof wide);
    return wide;
}

static void print_scalar(Printer *p, const LlValue *value)
{
    const LlType *type = value->type;
    if (type->kind == LL_TYPE_INTEGER && type->bits == 1)
        print(p, value->bits ? "true" : "false");
    else if (type->kind == LL_TYPE_INTEGER && ll_signed(value) < 0)
        print_number(p, "-", -(uint64_t)ll_signed(value));
    else if (type->kind == LL_TYPE_INTEGER)
        print_number(p, "", value->bits);
    else if (type->bits == 16)
        text_printf(p->out, "0x%c%04" PRIX64, type->kind == LL_TYPE_BFLOAT ? 'R' : 'H', value->bits);
    else
        text_printf(p->out, "0x%016" PRIX64,
                    type->bits == 32 ? widen_float_bits((uint32_t)value->bits) : value->bits);
}

static void print_value(Printer *p, const LlValue *value);
static void print_operation(Printer *p, const LlValue *value);

static void print_typed(Printer *p, const char *prefix, const LlValue *value)
{
    print(p, prefix);
    print_type(p, value->type);
    print(p, " ");
    print_value(p, value);
}

static void print_operands(Printer *p, const LlValue *value, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        print_typed(p, i ? ", " : "", value->operands[i]);
}

static bool is_string(const LlValue *value)
{
    if (value->type->kind != LL_TYPE_ARRAY || value->type->element->bits != 8)
        return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (value->operands[i]->op != LL_NUMBER)
            return false;
    return true;
}

static void print_aggregate(Printer *p, const LlValue *value)
{
    if (is_string(value)) {
        print(p, "c\"");
        for (uint32_t i = 0; i < value->operand_count; i++)
            print_character(p, (unsigned char)value->operands[i]->bits);
        print(p, "\"");
        return;
    }
    LlTypeKind kind = value->type->kind;
    print(p, kind == LL_TYPE_ARRAY ? "[" : kind == LL_TYPE_VECTOR ? "<" : value->type->packed ? "<{ " : "{ ");
    print_operands(p, value, value->operand_count);
    print(p, kind == LL_TYPE_ARRAY ? "]" : kind == LL_TYPE_VECTOR ? ">" : value->type->packed ? " }>" : " }");
}

static void print_reference(Printer *p, const char *sigil, const LlValue *value)
{
    if (value->name)
        print_name(p, sigil, value->name);
    else
        print_number(p, sigil, value->id);
}

static void print_value(Printer *p, const LlValue *value)
{
    switch (value->op) {
    case LL_NUMBER: print_scalar(p, value); break;
    case LL_NULL: print(p, ll_is_pointer(value->type) ? "null" : "zeroinitializer"); break;
    case LL_UNDEFINED: print(p, "undef"); break;
    case LL_AGGREGATE: print_aggregate(p, value); break;
    case LL_VARIABLE:
    case LL_FUNCTION: print_reference(p, "@", value); break;
    default:
        if (ll_is_constant(value))
            print_operation(p, value);
        else
            print_reference(p, "%", value);
    }
}

static void print_alignment(Printer *p, const char *prefix, const LlValue *value)
{
    if (value->alignment)
        print_number(p, prefix, (uint64_t)1 << (value->alignment - 1));
}

static void print_attributes(Printer *p, uint32_t bits, const LlType *type)
{
    for (uint32_t i = 0; i < LL_ATTRIBUTE_COUNT; i++) {
        if (!(bits >> i & 1))
            continue;
        print(p, " ");
        print(p, ll_attributes[i].text);
        if (i == LL_ATTRIBUTE_BY_VALUE || i == LL_ATTRIBUTE_STRUCT_RETURN) {
            print(p, "(");
            print_type(p, type);
            print(p, ")");
        }
    }
}

static void print_parameter(Printer *p, const LlValue *argument)
{
    print_type(p, argument->type);
    print_attributes(p, argument->flags, argument->element);
    print_alignment(p, " align ", argument);
}

static void print_signature_start(Printer *p, const LlGlobal *function, const LlType *type)
{
    if (function->convention != LL_C_CALL)
        print(p, function->convention == LL_SPIR_KERNEL ? " spir_kernel" : " spir_func");
    print_attributes(p, function->result_attributes, NULL);
    print(p, " ");
    print_type(p, type);
    print_reference(p, " @", &function->value);
    print(p, "(");
}

static void print_call(Printer *p, const LlValue *call)
{
    const LlGlobal *callee = ll_callee(call);
    print_signature_start(p, callee, callee->content->variadic ? callee->content : call->type);
    for (uint32_t i = 0; i + 1 < call->operand_count; i++) {
        print(p, i ? ", " : "");
        if (i < callee->content->member_count)
            print_parameter(p, &callee->arguments[i]);
        else
            print_type(p, call->operands[i]->type);
        print(p, " ");
        print_value(p, call->operands[i]);
    }
    print(p, ")");
}

static void print_flags(Printer *p, uint32_t flags)
{
    static const char names[][10] = {"",    "nnan",    "ninf", "nsz", "arcp",     "contract",
                                     "afn", "reassoc", "nuw",  "nsw", "inbounds", "volatile"};
    for (uint32_t i = 1; i < COUNT_OF(names); i++) {
        if (flags >> i & 1) {
            print(p, " ");
            print(p, names[i]);
        }
    }
}

static void print_pairs(Printer *p, const LlValue *value)
{
    if (value->op == LL_PHI)
        print_type(p, value->type);
    for (uint32_t i = 0; i < value->operand_count; i += 2) {
        if (value->op == LL_SWITCH) {
            print_typed(p, i ? "\n    " : "", value->operands[i]);
            print_typed(p, ", ", value->operands[i + 1]);
            print(p, i ? "" : " [");
            continue;
        }
        print(p, i ? ", [ " : " [ ");
        print_value(p, value->operands[i]);
        print_reference(p, ", %", value->operands[i + 1]);
        print(p, " ]");
    }
    print(p, value->op == LL_SWITCH ? "\n  ]" : "");
}

static void print_arguments(Printer *p, const LlValue *value)
{
    uint32_t typed = value->operand_count;
    LlOp op = value->op;
    if (op == LL_EXTRACTVALUE || op == LL_INSERTVALUE)
        typed = op == LL_INSERTVALUE ? 2 : 1;
    else if ((ll_class(value) <= LL_CLASS_REAL || op == LL_ICMP || op == LL_FCMP) && !ll_is_constant(value))
        typed = 1;

    if (op == LL_GETELEMENTPTR || op == LL_ALLOCA || op == LL_LOAD) {
        print_type(p, op == LL_LOAD ? value->type : value->element);
        print(p, typed ? ", " : "");
    }
    print_operands(p, value, typed);
    for (uint32_t i = typed; i < value->operand_count; i++) {
        print(p, ", ");
        print_value(p, value->operands[i]);
    }
    if (ll_class(value) == LL_CLASS_CAST) {
        print(p, " to ");
        print_type(p, value->type);
    }
    print(p, op == LL_RET && !typed ? "void" : "");
}

static void print_operation(Printer *p, const LlValue *value)
{
    print(p, ll_ops[value->op].text);
    print_flags(p, value->flags);
    if (value->op == LL_ICMP || value->op == LL_FCMP) {
        print(p, " ");
        print(p, ll_predicate_names[value->detail]);
    }
    if (value->op == LL_CALL) {
        print_call(p, value);
        return;
    }
    print(p, ll_is_constant(value) ? " (" : value->op == LL_UNREACHABLE ? "" : " ");
    if (value->op == LL_PHI || value->op == LL_SWITCH)
        print_pairs(p, value);
    else
        print_arguments(p, value);
    print(p, ll_is_constant(value) ? ")" : "");
    print_alignment(p, ", align ", value);
}

static void print_meta_reference(Printer *p, const char *prefix, const LlMeta *meta)
{
    print(p, prefix);
    if (!meta)
        print(p, "null");
    else if (meta->kind == LL_META_STRING)
        print_string(p, "!", meta->string);
    else if (meta->kind == LL_META_VALUE)
        print_typed(p, "", meta->value);
    else
        print_number(p, "!", meta->id);
}

static void print_attachments(Printer *p, const char *separator, const LlAttachment *list)
{
    for (; list; list = list->next) {
        print(p, separator);
        print(p, list->name);
        print_meta_reference(p, " ", list->node);
    }
}

static void print_linkage(Printer *p, const LlGlobal *global)
{
    if (global->linkage == LL_INTERNAL)
        print(p, " internal");
    else if (global->linkage == LL_LINK_ONCE)
        print(p, " linkonce_odr");
    else if (global->value.op == LL_VARIABLE && !global->initializer)
        print(p, " external");
}

static void print_variable(Printer *p, const LlGlobal *variable)
{
    print_reference(p, "@", &variable->value);
    print(p, " =");
    print_linkage(p, variable);
    print_address_space(p, variable->value.type->space);
    print(p, variable->constant ? " constant " : " global ");
    if (variable->initializer)
        print_typed(p, "", variable->initializer);
    else
        print_type(p, variable->content);
    print_alignment(p, ", align ", &variable->value);
    print_attachments(p, ", !", variable->value.attachments);
    print(p, "\n");
}

typedef struct LocalNames {
    Arena *arena;
    BytesMap taken;
    uint32_t next;
} LocalNames;

// A name that repeats gives way to a number.
static void name_local(LocalNames *names, LlValue *value)
{
    if (value->name &&
        bytes_map_insert(names->arena, &names->taken, value->name, strlen(value->name))->number++)
        value->name = NULL;
    if (!value->name)
        value->id = names->next++;
}

static void name_locals(Arena *arena, LlGlobal *function)
{
    LocalNames names = {.arena = arena};
    for (uint32_t i = 0; i < function->content->member_count; i++)
        name_local(&names, &function->arguments[i]);
    VEC_EACH (block, &function->blocks) {
        name_local(&names, &(*block)->value);
        for (LlValue *each = (*block)->first; each; each = each->next)
            if (each->type->kind != LL_TYPE_VOID)
                name_local(&names, each);
    }
}

static void print_block(Printer *p, const LlBlock *block)
{
    print_reference(p, "\n", &block->value);
    print(p, ":\n");
    for (const LlValue *each = block->first; each; each = each->next) {
        print(p, "  ");
        if (each->type->kind != LL_TYPE_VOID) {
            print_reference(p, "%", each);
            print(p, " = ");
        }
        print_operation(p, each);
        print_attachments(p, ", !", each->attachments);
        print(p, "\n");
    }
}

static void print_function(Printer *p, LlGlobal *function)
{
    const LlType *type = function->content;
    bool defined = function->blocks.count;
    name_locals(p->out->arena, function);
    print(p, defined ? "\ndefine" : "\ndeclare");
    print_linkage(p, function);
    print_signature_start(p, function, type->element);
    for (uint32_t i = 0; i < type->member_count; i++) {
        print(p, i ? ", " : "");
        print_parameter(p, &function->arguments[i]);
        if (defined)
            print_reference(p, " %", &function->arguments[i]);
    }
    print(p, !type->variadic ? ")" : type->member_count ? ", ...)" : "...)");
    print_attributes(p, function->attributes, NULL);
    if (defined) {
        print_attachments(p, " !", function->value.attachments);
        print(p, " {");
        VEC_EACH (block, &function->blocks)
            print_block(p, *block);
        print(p, "}");
    }
    print(p, "\n");
}

static void print_node(Printer *p, const LlMeta *node)
{
    print(p, " = !{");
    for (uint32_t i = 0; i < node->operands.count; i++)
        print_meta_reference(p, i ? ", " : "", node->operands.items[i]);
    print(p, "}\n");
}

// How each kind of debug node starts, and the fields that its operands fill.
static const struct {
    char start[88];
    char fields[4][10];
} debug_forms[LL_META_OTHER] = {
    [LL_META_LOCATION] = {"!DILocation(", {"scope"}},
    [LL_META_SCOPE] = {"!DILexicalBlockFile(discriminator: 0, ", {"file", "scope"}},
    [LL_META_ROUTINE] = {"distinct !DISubprogram(spFlags: DISPFlagDefinition, ",
                         {"file", "name", "type", "unit"}},
    [LL_META_SIGNATURE] = {"!DISubroutineType(", {"types"}},
    [LL_META_UNIT] = {"distinct !DICompileUnit(language: DW_LANG_OpenCL, emissionKind: LineTablesOnly, ",
                      {"file"}},
    [LL_META_FILE] = {"!DIFile(", {"filename", "directory"}},
};

static void print_debug_node(Printer *p, const LlMeta *node)
{
    print(p, " = ");
    print(p, debug_forms[node->kind].start);
    if (node->kind == LL_META_LOCATION)
        text_printf(p->out, "line: %u, column: %u, ", node->line, node->column);
    for (uint32_t i = 0; i < node->operands.count; i++) {
        const LlMeta *operand = node->operands.items[i];
        print(p, i ? ", " : "");
        print(p, debug_forms[node->kind].fields[i]);
        if (operand->kind == LL_META_STRING)
            print_string(p, ": ", operand->string);
        else
            print_meta_reference(p, ": ", operand);
    }
    print(p, ")\n");
}

static void print_metadata(Printer *p, const LlModule *module, const LlMetaVec *nodes)
{
    print(p, "\n");
    for (const LlAttachment *named = module->named_metadata; named; named = named->next) {
        print_name(p, "!", named->name);
        print_node(p, named->node);
    }
    print(p, "\n");
    VEC_EACH (node, nodes) {
        if ((*node)->kind == LL_META_STRING || (*node)->kind == LL_META_VALUE)
            continue;
        print_number(p, "!", (*node)->id);
        if ((*node)->kind == LL_META_NODE)
            print_node(p, *node);
        else
            print_debug_node(p, *node);
    }
}

void ll_write_text(LlModule *module, uint32_t version, Text *out)
{
    Printer printer = {out, version <= LL_LAST_TYPED_VERSION}, *p = &printer;
    LlMetaVec nodes = ll_list_metadata(module);
    print_string(p, "target datalayout = ", module->data_layout);
    print_string(p, "\ntarget triple = ", module->triple);
    print(p, "\n\n");
    VEC_EACH (type, &module->types) {
        if ((*type)->kind != LL_TYPE_STRUCT || !(*type)->name)
            continue;
        print_name(p, "%", (*type)->name);
        print(p, (*type)->opaque ? " = type opaque" : " = type ");
        if (!(*type)->opaque)
            print_struct_body(p, *type);
        print(p, "\n");
    }
    VEC_EACH (variable, &module->variables)
        print_variable(p, *variable);
    VEC_EACH (function, &module->functions)
        print_function(p, *function);
    print_metadata(p, module, &nodes);
}

const char *ll_type_text(Arena *arena, const LlType *type)
{
    Text text = {.arena = arena};
    print_type(&(Printer){&text, false}, type);
    return text_string(&text);
}
