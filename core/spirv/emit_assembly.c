// Writes inline SPIR-V. The grammar says what each operand must be, and so what a bare word or a constant
// means there; the opcode says which section of the module the instruction belongs to.

#include "core/spirv/emitter.h"

#include <string.h>

typedef struct Assembler {
    Emitter *e;
    IrRef ref;
    const IrAssemblyItem *next, *end; // what is left of the instruction being read
    Map ids;                          // from each local name, and from NULL for the result
    WordVec words;
    const IrAssemblyItem *result; // of the instruction being read
    uint32_t result_index;
    SpirvKind set; // of its extended instruction
} Assembler;

static void read_operands(Assembler *a, const SpirvEntry *entry, uint32_t first);

static Loc item_loc(const Assembler *a, const IrAssemblyItem *item)
{
    return item->loc ? item->loc : a->e->loc;
}

static void add(Assembler *a, uint32_t word)
{
    VEC_PUSH(a->e->arena, &a->words, word);
}

static uint64_t id_key(const IrAssemblyItem *item)
{
    return item->kind == IR_ASSEMBLY_RESULT ? 1 : MAP_KEY(item->name);
}

static SpirvId local_id(Assembler *a, const IrAssemblyItem *item)
{
    SpirvId id = (SpirvId)map_get(&a->ids, id_key(item));
    if (!id) {
        id = spirv_new_id(a->e->b);
        map_put(a->e->arena, &a->ids, id_key(item), id);
    }
    return id;
}

static const SpirvEntry *find_word(const Assembler *a, const IrAssemblyItem *item, SpirvKind kind)
{
    const Name *name = item->name;
    const SpirvEntry *entry = spirv_find_name(kind, name->text, name->length);
    if (!entry && kind == SPIRV_KIND_Opcode)
        entry = spirv_find_name(kind, arena_printf(a->e->arena, "Op%s", name->text), name->length + 2);
    if (!entry)
        entry = spirv_find_qualified_name(name->text, name->length);
    if (!entry)
        report_fatal(a->e->compile, item_loc(a, item), CODE_SPIRV_ASSEMBLY, "'%s' is no %s that Kiln knows",
                     name->text, spirv_kind_name(kind));
    return entry;
}

static uint32_t read_literal_item(Assembler *a, SpirvKind kind)
{
    const IrAssemblyItem *item = a->next++;
    if (item->kind == IR_ASSEMBLY_NUMBER)
        return item->number;
    if (item->kind == IR_ASSEMBLY_WORD)
        return find_word(a, item, kind)->value;
    if (item->kind == IR_ASSEMBLY_OPERAND) {
        const IrInst *inst = ir_inst(a->e->module, ir_operand(a->e->module, a->ref, item->number));
        if (inst->op == IR_CONSTANT || inst->op == IR_LITERAL)
            return (uint32_t)inst->bits;
    }
    report_fatal(a->e->compile, item_loc(a, item), CODE_SPIRV_ASSEMBLY, "this operand must be a constant %s",
                 spirv_kind_name(kind));
}

// literal: item { '|' item }
static uint32_t read_literal(Assembler *a, SpirvKind kind)
{
    uint32_t value = read_literal_item(a, kind);
    while (a->end - a->next >= 2 && a->next->kind == IR_ASSEMBLY_OR) {
        a->next++;
        value |= read_literal_item(a, kind);
    }
    return value;
}

static void read_enumerant(Assembler *a, SpirvKind kind)
{
    uint32_t word = read_literal(a, kind);
    add(a, word);
    do {
        uint32_t value = spirv_kind_category(kind) == SPIRV_CATEGORY_MASK ? word & -word : word;
        const SpirvEntry *entry = spirv_find(kind, value);
        if (entry)
            read_operands(a, entry, 0);
        word -= value;
    } while (word);
}

// The name of the extended instruction set that a bare word stands for, or NULL.
static const char *set_of_word(const IrAssemblyItem *item)
{
    if (item->kind != IR_ASSEMBLY_WORD && item->kind != IR_ASSEMBLY_SET)
        return NULL;
    if (name_is(item->name, "glsl450"))
        return "GLSL.std.450";
    if (name_is(item->name, "debugPrintf"))
        return "NonSemantic.DebugPrintf";
    return item->kind == IR_ASSEMBLY_SET ? item->name->text : NULL;
}

static SpirvId import_set(Assembler *a, const char *name)
{
    a->set = strcmp(name, "GLSL.std.450") == 0 ? SPIRV_KIND_GlslStd450 : SPIRV_KIND_LiteralExtInstInteger;
    if (strncmp(name, "SPV_", strlen("SPV_")) == 0)
        spirv_require_extension(a->e->b, name);
    return spirv_import(a->e->b, name);
}

static void require_scope(Emitter *e, IrRef scope)
{
    int64_t value;
    if (e->target.vulkan_memory_model && ir_as_integer(e->module, scope, &value) && value == SpvScopeDevice)
        spirv_require_capability(e->b, SpvCapabilityVulkanMemoryModelDeviceScope);
}

static SpirvId read_id(Assembler *a, SpirvKind kind)
{
    Emitter *e = a->e;
    const IrAssemblyItem *item = a->next;
    if (set_of_word(item))
        return import_set(a, set_of_word(a->next++));
    if (item->kind == IR_ASSEMBLY_NUMBER || item->kind == IR_ASSEMBLY_WORD || item->kind == IR_ASSEMBLY_OR) {
        SpirvKind words =
            kind == SPIRV_KIND_IdMemorySemantics ? SPIRV_KIND_MemorySemantics : SPIRV_KIND_Scope;
        uint32_t value = read_literal(a, words);
        return kind == SPIRV_KIND_IdScope && value == SpvScopeDevice ? emit_device_scope(e)
                                                                     : spirv_constant_uint(e->b, value);
    }
    a->next++;
    switch (item->kind) {
    case IR_ASSEMBLY_STRING: return spirv_string(e->b, item->name->text, item->name->length);

    case IR_ASSEMBLY_OPERAND:
        if (kind == SPIRV_KIND_IdScope)
            require_scope(e, ir_operand(e->module, a->ref, item->number));
        return emit_operand(e, a->ref, item->number);
    default: return local_id(a, item);
    }
}

static void read_result(Assembler *a)
{
    a->result = a->next++;
    a->result_index = a->words.count;
    if (a->result->kind != IR_ASSEMBLY_ID && a->result->kind != IR_ASSEMBLY_RESULT)
        report_fatal(a->e->compile, item_loc(a, a->result), CODE_SPIRV_ASSEMBLY,
                     "an instruction's result must be a name");
    add(a, 0);
}

// An operand that the grammar does not describe is taken as it is written.
static void read_undescribed(Assembler *a)
{
    const IrAssemblyItem *item = a->next;
    if (item->kind == IR_ASSEMBLY_NUMBER || item->kind == IR_ASSEMBLY_WORD) {
        add(a, read_literal(a, SPIRV_KIND_LiteralInteger));
    } else if (item->kind == IR_ASSEMBLY_STRING) {
        spirv_add_string(a->e->b, &a->words, item->name->text, item->name->length);
        a->next++;
    } else {
        add(a, read_id(a, SPIRV_KIND_IdRef));
    }
}

static void read_string(Assembler *a)
{
    const IrAssemblyItem *item = a->next;
    const IrInst *inst = item->kind == IR_ASSEMBLY_OPERAND
                             ? ir_inst(a->e->module, ir_operand(a->e->module, a->ref, item->number))
                             : NULL;
    if (inst && inst->op == IR_STRING) {
        spirv_add_string(a->e->b, &a->words, inst->name->text, inst->name->length);
        a->next++;
    } else if (item->kind == IR_ASSEMBLY_STRING) {
        read_undescribed(a);
    } else {
        report_fatal(a->e->compile, item_loc(a, item), CODE_SPIRV_ASSEMBLY, "this operand must be a string");
    }
}

static void read_extended_instruction(Assembler *a)
{
    add(a, read_literal(a, a->set));
    const SpirvEntry *entry = spirv_find(a->set, VEC_LAST(&a->words));
    if (entry && entry->capability_count)
        spirv_require_capability(a->e->b, spirv_entry_capabilities(entry)[0]);
}

static void read_operand(Assembler *a, SpirvKind kind)
{
    SpirvCategory category = spirv_kind_category(kind);
    if (kind == SPIRV_KIND_IdResult) {
        read_result(a);
    } else if (kind == SPIRV_KIND_LiteralString) {
        read_string(a);
    } else if (kind == SPIRV_KIND_LiteralSpecConstantOpInteger) {
        add(a, read_literal(a, SPIRV_KIND_Opcode));
        const SpirvEntry *operation = spirv_find(SPIRV_KIND_Opcode, VEC_LAST(&a->words));
        if (operation && operation->value != SpvOpSpecConstantOp)
            read_operands(a, operation, 2);
    } else if (kind == SPIRV_KIND_LiteralExtInstInteger) {
        read_extended_instruction(a);
    } else if (category == SPIRV_CATEGORY_ID) {
        add(a, read_id(a, kind));
    } else if (category == SPIRV_CATEGORY_LITERAL) {
        add(a, read_literal(a, kind));
    } else if (category == SPIRV_CATEGORY_PAIR) {
        read_undescribed(a);
    } else {
        read_enumerant(a, kind);
    }
}

static void read_operands(Assembler *a, const SpirvEntry *entry, uint32_t first)
{
    const SpirvOperandSpec *specs = spirv_entry_operands(entry);
    for (uint32_t i = first; i < entry->operand_count; i++) {
        if (a->next == a->end && specs[i].quantifier == SPIRV_ONE)
            report_fatal(a->e->compile, item_loc(a, a->end - 1), CODE_SPIRV_ASSEMBLY,
                         "%s lacks an operand (%s)", spirv_entry_name(entry),
                         spirv_kind_name((SpirvKind)specs[i].kind));
        for (bool more = true; more && a->next < a->end; more = specs[i].quantifier == SPIRV_ANY)
            read_operand(a, (SpirvKind)specs[i].kind);
    }
}

static bool is_shared_definition(const SpirvEntry *entry)
{
    const char *name = spirv_entry_name(entry);
    return strncmp(name, "OpType", strlen("OpType")) == 0 ||
           strncmp(name, "OpConstant", strlen("OpConstant")) == 0;
}

static void define_shared(Assembler *a, SpvOp op)
{
    uint32_t first = a->result_index + 1;
    SpirvId type = a->result_index ? a->words.items[0] : 0;
    SpirvId id = spirv_constant(a->e->b, op, type, a->words.items + first, a->words.count - first);
    map_put(a->e->arena, &a->ids, id_key(a->result), id);
}

static WordVec *stream_for(Assembler *a, SpvOp op)
{
    Emitter *e = a->e;
    switch (op) {
    case SpvOpString:
    case SpvOpSource: return &e->b->sections[SPIRV_SECTION_SOURCES];
    case SpvOpName:
    case SpvOpMemberName: return &e->b->sections[SPIRV_SECTION_NAMES];
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
    case SpvOpMemberDecorateIdEXT:
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString: return &e->b->sections[SPIRV_SECTION_ANNOTATIONS];
    case SpvOpVariable:
        if (a->words.items[2] == SpvStorageClassFunction)
            return &e->variables;
        spirv_add(e->b, &e->function_uses->variables, a->words.items + 1, 2);
        return &e->b->sections[SPIRV_SECTION_GLOBALS];
    default:
        return op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstantOp
                   ? &e->b->sections[SPIRV_SECTION_GLOBALS]
                   : e->code;
    }
}

static bool ends_block(SpvOp op)
{
    return (op >= SpvOpBranch && op <= SpvOpUnreachable) || op == SpvOpTerminateInvocation ||
           op == SpvOpIgnoreIntersectionKHR || op == SpvOpTerminateRayKHR || op == SpvOpEmitMeshTasksEXT ||
           op == SpvOpAbortKHR;
}

static bool needs_derivatives(SpvOp op)
{
    return (op >= SpvOpDPdx && op <= SpvOpFwidthCoarse) || op == SpvOpImageQueryLod ||
           (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefImplicitLod &&
            (op - SpvOpImageSampleImplicitLod) % 2 == 0);
}

static void write_instruction(Assembler *a, SpvOp op)
{
    Emitter *e = a->e;
    if (a->result)
        a->words.items[a->result_index] = local_id(a, a->result);
    WordVec *stream = stream_for(a, op);
    // A block that is inlined twice may say the same of a shared type twice.
    if (stream == &e->b->sections[SPIRV_SECTION_ANNOTATIONS] &&
        bytes_map_insert(e->arena, &e->stated, a->words.items, a->words.count * sizeof(uint32_t))->number++)
        return;
    uint32_t start = spirv_begin(e->b, stream, op);
    spirv_add(e->b, stream, a->words.items, a->words.count);
    spirv_end(e->b, stream, start);
    if (op == SpvOpLabel)
        e->label = a->words.items[0];
    else if (ends_block(op))
        e->label = 0;
    else if (needs_derivatives(op))
        e->function_uses->derivative = a->ref;
}

static void place_instruction(Assembler *a, SpvOp op, const SpirvEntry *entry)
{
    Emitter *e = a->e;
    if (op == SpvOpCapability) {
        spirv_require_capability(e->b, a->words.items[0]);
    } else if (op == SpvOpExtension) {
        emit_named_extension(e, (const char *)a->words.items);
    } else if (op == SpvOpExtInstImport) {
        const char *name = (const char *)(a->words.items + 1);
        map_put(e->arena, &a->ids, id_key(a->result), import_set(a, name));
    } else if (op == SpvOpExecutionMode || op == SpvOpExecutionModeId) {
        VEC_PUSH(e->arena, &e->function_uses->modes, (RequestedMode){op, a->words});
        a->words = (WordVec){0};
    } else if (op == SpvOpDecorate && a->words.items[1] == SpvDecorationNonUniform) {
        emit_non_uniform(e, a->words.items[0]);
    } else if (entry && a->result && is_shared_definition(entry)) {
        define_shared(a, op);
    } else {
        write_instruction(a, op);
    }
}

static SpirvId payload_location(Emitter *e, SpirvId variable)
{
    uint32_t location = (uint32_t)map_get(&e->locations, variable);
    if (!location) {
        location = e->locations.count + 1;
        map_put(e->arena, &e->locations, variable, location);
        spirv_decorate(e->b, variable, SPIRV_WORDS(SpvDecorationLocation, location - 1));
    }
    return spirv_constant_uint(e->b, location - 1);
}

// SPV_NV_ray_tracing names a payload by its location, and goes on after a hit is ignored or accepted.
static SpvOp to_nv_ray_tracing(Assembler *a, SpvOp op)
{
    if (op == SpvOpTraceRayKHR || op == SpvOpExecuteCallableKHR) {
        VEC_LAST(&a->words) = payload_location(a->e, VEC_LAST(&a->words));
        return op == SpvOpTraceRayKHR ? SpvOpTraceNV : SpvOpExecuteCallableNV;
    }
    if (op != SpvOpIgnoreIntersectionKHR && op != SpvOpTerminateRayKHR)
        return op;
    return op == SpvOpTerminateRayKHR ? SpvOpTerminateRayNV : SpvOpIgnoreIntersectionNV;
}

// A built-in input reaches a block as a value, where Slang's assembly expects its variable.
static bool loads_from_value(const Assembler *a)
{
    if (a->end - a->next != 3 || a->next[2].kind != IR_ASSEMBLY_OPERAND)
        return false;
    IrTypeKind kind = ir_type_of(a->e->module, ir_operand(a->e->module, a->ref, a->next[2].number))->kind;
    return kind >= IR_TYPE_SCALAR && kind <= IR_TYPE_ARRAY;
}

// Layout has placed each resource, so a block can only repeat its set or binding.
static bool repeats_binding(Assembler *a)
{
    IrModule *m = a->e->module;
    if (a->end - a->next != 3 || a->next->kind != IR_ASSEMBLY_OPERAND)
        return false;
    IrRef target = ir_operand(m, a->ref, a->next->number);
    const IrInst *root =
        ir_inst(m, ir_place_root(m, ir_op(m, target) == IR_LOAD ? ir_operand(m, target, 0) : target));
    Assembler ahead = *a;
    ahead.next++;
    uint32_t decoration = read_literal_item(&ahead, SPIRV_KIND_Decoration);
    if (root->op != IR_GLOBAL ||
        (decoration != SpvDecorationBinding && decoration != SpvDecorationDescriptorSet))
        return false;
    int32_t placed = decoration == SpvDecorationBinding ? root->global->binding : root->global->set;
    if (read_literal_item(&ahead, SPIRV_KIND_LiteralInteger) != (uint32_t)placed)
        report_fatal(a->e->compile, item_loc(a, a->next), CODE_SPIRV_ASSEMBLY,
                     "inline SPIR-V cannot move a resource; use [vk::binding]");
    emit_value(a->e, ir_place_root(m, target));
    a->next = a->end;
    return true;
}

static void assemble_instruction(Assembler *a)
{
    const IrAssemblyItem *head = a->next++;
    const SpirvEntry *entry =
        head->name ? find_word(a, head, SPIRV_KIND_Opcode) : spirv_find(SPIRV_KIND_Opcode, head->number);
    SpvOp op = entry ? entry->value : head->number;
    a->words.count = 0;
    a->result = NULL;
    if (op == SpvOpDecorate && repeats_binding(a))
        return;
    // The mode goes to every entry point that reaches it, whichever one is named.
    bool is_mode = (op == SpvOpExecutionMode || op == SpvOpExecutionModeId) && a->next < a->end;
    a->next += is_mode;
    if (op == SpvOpLoad && loads_from_value(a))
        op = SpvOpCopyObject;
    if (entry)
        read_operands(a, entry, is_mode);
    while (a->next < a->end)
        read_undescribed(a);
    place_instruction(a, a->e->target.nv_ray_tracing ? to_nv_ray_tracing(a, op) : op, entry);
}

SpirvId emit_assembly(Emitter *e, IrRef ref)
{
    const IrAssembly *assembly = ir_inst(e->module, ref)->assembly;
    const IrAssemblyItem *last = assembly->items + assembly->count;
    Assembler a = {.e = e, .ref = ref, .next = assembly->items, .set = SPIRV_KIND_GlslStd450};
    while (a.next < last) {
        a.end = a.next + 1;
        while (a.end < last && a.end->kind != IR_ASSEMBLY_OPCODE)
            a.end++;
        assemble_instruction(&a);
    }
    SpirvId result = (SpirvId)map_get(&a.ids, id_key(&(IrAssemblyItem){.kind = IR_ASSEMBLY_RESULT}));
    if (!result && ir_type_of(e->module, ref)->kind != IR_TYPE_VOID)
        report_fatal(e->compile, e->loc, CODE_SPIRV_ASSEMBLY, "this block must define 'result'");
    return result;
}
