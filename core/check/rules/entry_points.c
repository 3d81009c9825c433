// What an entry point's own declaration may not have. core/layout judges its semantics and locations.

#include "core/check/rules/rules.h"

static bool is_oversized_matrix(const Type *type)
{
    return type->kind == TYPE_MATRIX && type_component_count(type) > 0 &&
           (type->count->value > 4 || type->columns->value > 4);
}

static bool has_varyings(KilnStage stage)
{
    return stage >= KILN_STAGE_VERTEX && stage <= KILN_STAGE_FRAGMENT;
}

// Blames the innermost field that the user wrote.
static void check_varying(Checker *c, const Decl *decl, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    if (type->kind == TYPE_STRUCT && !check_is_prelude(c, type->decl)) {
        VEC_EACH (field, check_fields(c, type))
            check_varying(c, field->ref.decl ? field->ref.decl : decl, field->type);
    } else if (type_holds(c, type, type_is_interface)) {
        RULE_ERROR(c, decl->loc, CODE_BAD_ENTRY_POINT, "a value of an interface cannot pass between stages");
    }
}

static void check_interface(Checker *c, const Decl *function, const Decl *decl, const Type *type)
{
    check_varying(c, decl, type);
    if (type_holds(c, type, is_oversized_matrix))
        RULE_ERROR(c, function->loc, CODE_BAD_ENTRY_POINT,
                   "a matrix that passes between stages has at most 4 rows and columns");
}

static void check_mesh_output(Checker *c, const Decl *parameter)
{
    bool is_output = decl_has(parameter, "vertices") || decl_has(parameter, "indices") ||
                     decl_has(parameter, "primitives");
    if (is_output && (parameter->flags & (DECL_IN | DECL_OUT)) == DECL_IN)
        RULE_ERROR(c, parameter->loc, CODE_BAD_ENTRY_POINT,
                   "'%s' is an output of the mesh, so it cannot be 'in'", parameter->name->text);
}

// A size that a specialization constant gives counts with its default.
static int64_t group_size(Checker *c, Ref function, uint32_t axis)
{
    const Annotation *threads = annotation_find(check_annotations(c, function), "numthreads");
    if (!threads || axis >= threads->count)
        return 1;
    const AnnotationValue *size = &threads->values[axis];
    if (size->kind == ANNOTATION_INTEGER)
        return size->integer;
    const Expr *named = size->expression ? place_root(size->expression) : NULL;
    const Expr *initial = named && named->kind == EXPR_GLOBAL ? check_initializer(c, named->ref) : NULL;
    return initial && initial->kind == EXPR_CONSTANT ? initial->integer : 0;
}

static void check_group(Checker *c, Ref function)
{
    const Decl *decl = function.decl;
    int64_t x = group_size(c, function, 0), y = group_size(c, function, 1), z = group_size(c, function, 2);
    if (decl_has(decl, "DerivativeGroupQuad") && (x % 2 || y % 2))
        RULE_ERROR(c, decl->loc, CODE_BAD_ENTRY_POINT,
                   "derivatives by quads need an even number of threads in x and in y");
    if (decl_has(decl, "DerivativeGroupLinear") && (x % 4) * (y % 4) * (z % 4) % 4)
        RULE_ERROR(c, decl->loc, CODE_BAD_ENTRY_POINT, "linear derivatives need a multiple of 4 threads");
    const Annotation *wave = annotation_find(check_annotations(c, function), "wavesize");
    for (uint32_t i = 0; wave && i < wave->count; i++) {
        int64_t size = wave->values[i].integer;
        if (wave->values[i].kind == ANNOTATION_INTEGER && (size < 4 || size > 128 || size & (size - 1)))
            RULE_ERROR(c, wave->loc, CODE_BAD_ENTRY_POINT, "a wave's size is a power of 2 from 4 to 128");
    }
}

static void refuse_discard(void *context, const Stmt *stmt)
{
    if (stmt->kind == STMT_DISCARD)
        RULE_ERROR((Checker *)context, stmt->loc, CODE_NOT_IN_THIS_STAGE,
                   "only a fragment shader can discard");
}

void rules_check_entry_point(Checker *c, const EntryPoint *entry)
{
    const Decl *function = entry->function.decl;
    const Signature *signature = check_signature(c, entry->function);
    bool checks_varyings = c->dialect->is_slang && has_varyings(entry->stage);
    if (checks_varyings)
        check_interface(c, function, function, signature->result);
    for (uint32_t i = 0; i < signature->count; i++) {
        const Parameter *each = &signature->parameters[i];
        if (each->decl && checks_varyings && !(each->decl->flags & DECL_UNIFORM))
            check_interface(c, function, each->decl, each->type);
        if (each->decl && entry->stage == KILN_STAGE_MESH)
            check_mesh_output(c, each->decl);
    }
    if (entry->stage == KILN_STAGE_COMPUTE && type_holds(c, signature->result, type_is_handle))
        RULE_ERROR(c, function->loc, CODE_BAD_ENTRY_POINT, "an entry point cannot return a resource");
    check_group(c, entry->function);
    const Body *body = entry->stage == KILN_STAGE_FRAGMENT ? NULL : check_body(c, entry->function);
    if (body)
        visit_statement(&(Visitor){.statement = refuse_discard, .context = c}, body->block);
}
