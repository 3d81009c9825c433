// Attributes, semantics and modifiers, with their arguments evaluated.

#include "core/check/expression.h"

#include <ctype.h>
#include <string.h>

typedef struct Attribute {
    char name[38];
    char arguments[4];
} Attribute;

static const Attribute attributes[] = {
#define ATTRIBUTE(name, arguments) {name, arguments},
#include "core/check/attributes.def"
#undef ATTRIBUTE
};

static const struct {
    char written[24], meant[28];
} aliases[] = {{"gl::binding", "vk::binding"},
               {"push_constant", "vk::push_constant"},
               {"shader_record", "vk::shader_record"},
               {"specializationconstant", "vk::specialization_constant"}};

static const Attribute *attribute_find(const Name *written)
{
    char name[sizeof attributes[0].name + 2] = "vk::";
    if (written->length >= sizeof attributes[0].name)
        return NULL;
    bool is_vulkan = strncmp(written->text, "vk_", 3) == 0;
    for (uint32_t i = is_vulkan ? 3 : 0; i <= written->length; i++)
        name[i + is_vulkan] = (char)tolower((unsigned char)written->text[i]);
    const char *meant = name;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(name, aliases[i].written) == 0)
            meant = aliases[i].meant;
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (attributes[i].name[0] == meant[0] && strcmp(attributes[i].name, meant) == 0)
            return &attributes[i];
    return NULL;
}

static AnnotationValue evaluate_argument(Context *x, const Node *node, bool takes_words)
{
    node = node_resolve(x, node);
    if (node->kind == NODE_STRING || (takes_words && node->kind == NODE_NAME))
        return (AnnotationValue){.kind = ANNOTATION_TEXT, .text = node->name};
    Expr *expr = check_value(x, node);
    if (expr->kind == EXPR_STRING)
        return (AnnotationValue){.kind = ANNOTATION_TEXT, .text = expr->name};
    const Expr *known = constant_evaluate(x, expr);
    if (!known || known->kind != EXPR_CONSTANT)
        return (AnnotationValue){.kind = ANNOTATION_EXPRESSION, .expression = expr};
    if (known->type->kind == TYPE_SCALAR && scalar_is_float(known->type->scalar))
        return (AnnotationValue){.kind = ANNOTATION_REAL, .real = known->real, .expression = expr};
    return (AnnotationValue){.kind = ANNOTATION_INTEGER,
                             .integer = known->integer,
                             .real = (double)known->integer,
                             .expression = expr};
}

static bool argument_fits(Context *x, const AnnotationValue *value, char letter)
{
    if (value->kind == ANNOTATION_EXPRESSION)
        return expr_is_poison(value->expression) || (letter != 'S' && constant_as_type(x, value->expression));
    if (letter == 'S')
        return value->kind == ANNOTATION_TEXT;
    return value->kind == ANNOTATION_INTEGER || (letter == 'F' && value->kind == ANNOTATION_REAL);
}

static void check_known_arguments(Context *x, const Modifier *modifier, const char *letters,
                                  Annotation *annotation)
{
    uint32_t i = 0;
    for (; i < annotation->count && letters[i] && letters[i] != '*'; i++) {
        char letter = (char)toupper((unsigned char)letters[i]);
        if (!argument_fits(x, &annotation->values[i], letter))
            check_error(x, modifier->loc, CODE_BAD_ATTRIBUTE, "argument %u of '%s' must be a constant %s",
                        i + 1, modifier->name->text,
                        letter == 'S'   ? "string"
                        : letter == 'F' ? "number"
                                        : "integer");
    }
    if (i < annotation->count ? !letters[i] : isupper((unsigned char)letters[i]))
        check_error(x, modifier->loc, CODE_BAD_ATTRIBUTE, "'%s' is given too %s arguments",
                    modifier->name->text, i < annotation->count ? "many" : "few");
}

// The struct that declares one of Slang's user attributes, or NULL.
static Decl *user_attribute(Context *x, const Name *name, Loc loc)
{
    Checker *c = x->c;
    Decl *scope = NULL;
    const char *text = name->text;
    for (const char *end = strstr(text, "::"); end; text = end + 2, end = strstr(text, "::")) {
        const Name *part = name_intern(c->compile->names, text, (size_t)(end - text));
        Lookup outer = scope ? lookup_in_namespace(x, scope, part, loc) : lookup_name(x, part, loc);
        if (!outer.found.count)
            return NULL;
        scope = outer.found.items[0].ref.decl;
    }
    const Name *full = name_of(c->compile->names, arena_printf(c->arena, "%sAttribute", text));
    Lookup lookup = scope && scope->kind == DECL_NAMESPACE ? lookup_in_namespace(x, scope, full, loc)
                                                           : lookup_name(x, full, loc);
    Decl *decl = lookup.found.count ? lookup.found.items[0].ref.decl : NULL;
    return decl && decl->kind == DECL_STRUCT && decl_has(decl, "__AttributeUsage") ? decl : NULL;
}

static void convert_user_arguments(Context *x, Decl *decl, Annotation *annotation)
{
    const FieldVec *fields = check_fields(x->c, ref_type(x->c, ref_identity(x->c, decl)));
    if (annotation->count > fields->count ||
        (annotation->count < fields->count && !fields->items[annotation->count].ref.decl->value))
        check_error(x, annotation->loc, CODE_BAD_ATTRIBUTE, "'%s' takes %u arguments", annotation->name->text,
                    fields->count);
    for (uint32_t i = 0; i < annotation->count && i < fields->count; i++) {
        AnnotationValue *value = &annotation->values[i];
        if (value->expression)
            convert(x, value->expression, fields->items[i].type);
        else if (fields->items[i].type != x->c->string)
            convert(x, expr_leaf(x, EXPR_STRING, annotation->loc, x->c->string), fields->items[i].type);
        if (value->kind == ANNOTATION_INTEGER && type_scalars(x->c, fields->items[i].type) & SCALARS_FLOAT)
            value->kind = ANNOTATION_REAL;
    }
}

static void report_unknown(Context *x, const Modifier *modifier)
{
    if (strncmp(modifier->name->text, "vk::", 4) == 0)
        check_error(x, modifier->loc, CODE_UNKNOWN_ATTRIBUTE, "unknown attribute '%s'", modifier->name->text);
    else
        check_warning(x, modifier->loc, CODE_UNKNOWN_ATTRIBUTE, "unknown attribute '%s' is ignored",
                      modifier->name->text);
}

// NULL if it is unknown.
static Annotation *annotate_one(Context *x, const Modifier *modifier)
{
    Checker *c = x->c;
    bool is_internal = modifier->name->text[0] == '_' && modifier->name->text[1] == '_';
    const Attribute *known = modifier->is_attribute && !is_internal ? attribute_find(modifier->name) : NULL;
    Decl *user = NULL;
    if (modifier->is_attribute && !is_internal && !known) {
        user = c->dialect->is_slang ? user_attribute(x, modifier->name, modifier->loc) : NULL;
        if (!user) {
            report_unknown(x, modifier);
            return NULL;
        }
    }

    Annotation *annotation = ARENA_NEW(c->compile->arena, Annotation);
    *annotation = (Annotation){.name = known ? name_of(c->compile->names, known->name) : modifier->name,
                               .loc = modifier->loc,
                               .user_defined = user != NULL};
    if ((known && known->arguments[0] == '-') || (is_internal && !x->in_prelude))
        return annotation;
    annotation->count = modifier->arguments.count;
    annotation->values = ARENA_ARRAY(c->compile->arena, AnnotationValue, annotation->count);
    for (uint32_t i = 0; i < annotation->count; i++)
        annotation->values[i] = evaluate_argument(x, modifier->arguments.items[i], is_internal);
    if (known)
        check_known_arguments(x, modifier, known->arguments, annotation);
    if (user)
        convert_user_arguments(x, user, annotation);
    return annotation;
}

static Annotation **append_all(Context *x, Annotation **link, const Modifier *modifiers)
{
    for (; modifiers; modifiers = modifiers->next) {
        *link = annotate_one(x, modifiers);
        if (*link)
            link = &(*link)->next;
    }
    return link;
}

const Annotation *annotate(Context *x, const Modifier *modifiers)
{
    Annotation *first = NULL;
    append_all(x, &first, modifiers);
    return first;
}

static Annotation **append_word(Context *x, Annotation **link, const char *word)
{
    *link = ARENA_NEW(x->c->compile->arena, Annotation);
    **link = (Annotation){.name = name_of(x->c->compile->names, word), .loc = x->decl->loc};
    return &(*link)->next;
}

// The IR holds these types as plainer ones, but some layout rules tell them apart. NULL for any other.
static const char *thinness_of(Checker *c, const Type *type)
{
    if (type->kind != TYPE_VECTOR && type->kind != TYPE_MATRIX)
        return NULL;
    if (type->count == type_value(c, 1))
        return type->kind == TYPE_VECTOR ? "one_component" : "one_row";
    return type->columns == type_value(c, 1) ? "one_column" : NULL;
}

// What a variable's flags and type say, where later stages see only annotations.
static void append_implied(Context *x, Annotation **link, Ref variable)
{
    if (variable.decl->kind == DECL_PARAMETER && variable.decl->flags & DECL_UNIFORM)
        link = append_word(x, link, "uniform");
    const Type *type = check_variable_type(x->c, variable);
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    const char *thinness = thinness_of(x->c, type);
    if (thinness)
        link = append_word(x, link, thinness);
    if (type->kind == TYPE_MATRIX && type->index != ORDER_UNSTATED)
        append_word(x, link, type->index == ORDER_ROW_MAJOR ? "row_major" : "column_major");
}

const Annotation *check_annotations(Checker *c, Ref ref)
{
    Decl *decl = ref.decl;
    bool is_variable = decl->kind == DECL_VARIABLE || decl->kind == DECL_PARAMETER;
    if (!decl->modifiers && !is_variable)
        return NULL;
    Instance *instance = instance_of(c, (Ref){decl, ref.arguments, 0});
    if (instance->has_annotations)
        return instance->annotations;
    instance->has_annotations = true;

    Context x;
    context_enter(&x, c, decl,
                  ref.arguments->count == symbol_of(c, decl)->generic_total ? ref.arguments : NULL);
    Annotation *first = NULL, **link = append_all(&x, &first, decl->modifiers);
    if (decl->type && decl->type->kind == NODE_MODIFIED)
        link = append_all(&x, link, decl->type->modifiers);
    if (is_variable)
        append_implied(&x, link, ref);
    context_leave(&x);
    return instance->annotations = first;
}
