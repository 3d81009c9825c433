// The values of an enum's cases. Inside a generic type they may depend on its arguments.

#include "core/check/expression.h"

static int64_t read_value(Checker *c, Ref enum_case)
{
    Context x;
    context_enter(&x, c, enum_case.decl, enum_case.arguments);
    Expr *value = check_value(&x, enum_case.decl->value);
    const Type *known = type_scalars(c, value->type) & SCALARS_FLOAT ? NULL : constant_as_type(&x, value);
    if ((!known || (known->kind != TYPE_VALUE && !known->symbolic)) && !expr_is_poison(value))
        check_error(&x, value->loc, CODE_NOT_CONSTANT, "an enum's case needs a constant integer");
    context_leave(&x);
    return known ? known->value : 0;
}

static void number_cases(Checker *c, Ref ref)
{
    Scalar scalar = decl_type(c, ref.decl)->scalar;
    bool is_flags = decl_has(ref.decl, "Flags");
    uint64_t next = is_flags;
    VEC_EACH (each, &ref.decl->members) {
        Ref enum_case = {*each, ref.arguments, 0};
        if ((*each)->kind != DECL_ENUM_CASE)
            continue;
        Instance *instance = instance_of(c, enum_case);
        if (instance->initializer_progress == PROGRESS_NONE) {
            instance->initializer_progress = PROGRESS_STARTED;
            instance->value =
                constant_wrap(scalar, (*each)->value ? read_value(c, enum_case) : (int64_t)next);
            instance->initializer_progress = PROGRESS_DONE;
        }
        next = is_flags && instance->value ? (uint64_t)instance->value * 2 : (uint64_t)instance->value + 1;
    }
}

int64_t enum_case_value_of(Checker *c, Ref enum_case)
{
    Decl *decl = enum_case.decl;
    Instance *instance = instance_of(c, enum_case);
    if (instance->initializer_progress == PROGRESS_NONE)
        number_cases(c, (Ref){decl->parent, enum_case.arguments, 0});
    else if (instance->initializer_progress == PROGRESS_STARTED)
        report_error(c->compile, decl->loc, CODE_CYCLE, "'%s' is defined in terms of itself",
                     decl->name->text);
    return instance->value;
}

int64_t enum_case_value(Checker *c, Decl *enum_case)
{
    return enum_case_value_of(c, ref_identity(c, enum_case));
}
