// Prints types and constants. A struct gets its name, and so its declaration, when it is first printed.

#include "core/wgsl/formats.h"
#include "core/wgsl/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_scalar_type(Writer *writer, Scalar scalar)
{
    static const char names[SCALAR_COUNT][5] = {
        [SCALAR_BOOL] = "bool", [SCALAR_I32] = "i32", [SCALAR_U32] = "u32",
        [SCALAR_F16] = "f16",   [SCALAR_F32] = "f32",
    };
    write_text(writer, names[scalar]);
}

static void write_shaped_type(Writer *writer, const IrType *type)
{
    static const char suffixes[SCALAR_COUNT][7] = {
        [SCALAR_BOOL] = "<bool>", [SCALAR_I32] = "i", [SCALAR_U32] = "u",
        [SCALAR_F16] = "h",       [SCALAR_F32] = "f",
    };
    write_text(writer, type->kind == IR_TYPE_MATRIX ? "mat" : "vec");
    text_add_unsigned(&writer->text, type->count);
    if (type->kind == IR_TYPE_MATRIX) {
        write_text(writer, "x");
        text_add_unsigned(&writer->text, type->element->count);
    }
    write_text(writer, suffixes[type->scalar]);
}

static void write_array_type(Writer *writer, const IrType *type)
{
    write_text(writer, "array<");
    write_type(writer, type->element);
    if (type->count) {
        write_text(writer, ", ");
        text_add_unsigned(&writer->text, type->count);
    } else if (type->count_value) {
        write_text(writer, ", (");
        write_value(writer, type->count_value);
        write_text(writer, ")");
    }
    write_text(writer, ">");
}

static void write_texture_type(Writer *writer, const IrType *type)
{
    static const char dimensions[][5] = {"1d", "2d", "3d", "cube"};
    static const char accesses[][11] = {"read", "read_write", "write"};
    text_printf(&writer->text, "texture_%s%s%s%s",
                type->format       ? "storage_"
                : type->comparison ? "depth_"
                                   : "",
                type->multisampled ? "multisampled_" : "", dimensions[type->dimension],
                type->arrayed ? "_array" : "");
    if (type->format) {
        text_printf(&writer->text, "<%s, %s>", wgsl_find_format(type->format)->name, accesses[type->access]);
    } else if (!type->comparison) {
        write_text(writer, "<");
        write_scalar_type(writer, type->element->scalar);
        write_text(writer, ">");
    }
}

static void write_struct_name(Writer *writer, const IrType *type)
{
    const Name *name = map_get_pointer(&writer->struct_names, type->id);
    if (!name) {
        name = namer_global(&writer->namer, type->name, "Struct");
        map_put_pointer(writer->module->arena, &writer->struct_names, type->id, name);
        VEC_PUSH(writer->module->arena, &writer->structs, type);
    }
    write_text(writer, name->text);
}

static void write_wrapped(Writer *writer, const char *opening, const IrType *element)
{
    write_text(writer, opening);
    write_type(writer, element);
    write_text(writer, ">");
}

void write_type(Writer *writer, const IrType *type)
{
    writer->w->directives[WGSL_F16] |= ir_type_is_numeric(type) && type->scalar == SCALAR_F16;
    switch (type->kind) {
    case IR_TYPE_SCALAR: write_scalar_type(writer, type->scalar); break;
    case IR_TYPE_VECTOR: write_shaped_type(writer, type); break;
    case IR_TYPE_MATRIX: // WGSL's are of floats, but an array of rows is built and indexed the same way
        (scalar_is_float(type->scalar) ? write_shaped_type : write_array_type)(writer, type);
        break;
    case IR_TYPE_ARRAY: write_array_type(writer, type); break;
    case IR_TYPE_STRUCT: write_struct_name(writer, type); break;
    case IR_TYPE_PLACE: write_wrapped(writer, "ptr<function, ", type->element); break;
    case IR_TYPE_OPAQUE: write_wrapped(writer, "atomic<", type->element); break;
    case IR_TYPE_IMAGE: write_texture_type(writer, type); break;
    case IR_TYPE_SAMPLER: write_text(writer, type->comparison ? "sampler_comparison" : "sampler"); break;
    default:
        report_internal(writer->module->compile, 0, "a type reached the WGSL writer that it cannot print");
    }
}

void write_member_name(Writer *writer, const IrType *type, uint32_t index)
{
    const Name **names = map_get_pointer(&writer->members, type->id);
    if (!names) {
        names = ARENA_ARRAY(writer->module->arena, const Name *, type->count);
        namer_open_scope(&writer->member_namer);
        for (uint32_t i = 0; i < type->count; i++)
            names[i] = namer_member(&writer->member_namer, type->fields[i].name);
        map_put_pointer(writer->module->arena, &writer->members, type->id, (const void *)names);
    }
    write_text(writer, names[index]->text);
}

// The fewest digits that give the float back. WGSL refuses a literal above the largest float, even one
// that would round to it.
static void write_real(Writer *writer, double value)
{
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        double read = strtod(digits, NULL);
        if (read <= 0x1.fffffep127 && read >= -0x1.fffffep127 && (float)read == (float)value)
            break;
    }
    write_text(writer, digits);
    if (!strpbrk(digits, ".e"))
        write_text(writer, ".0");
}

// An i32 or f32 has no suffix: WGSL gives a literal that type wherever nothing asks for another.
static void write_scalar(Writer *writer, IrRef ref)
{
    const IrInst *inst = ir_inst(writer->module, ref);
    double value = 0;
    ir_as_real(writer->module, ref, &value);
    if (inst->type->scalar == SCALAR_BOOL) {
        write_text(writer, value != 0 ? "true" : "false");
    } else if (scalar_is_float(inst->type->scalar)) {
        write_real(writer, value);
        write_text(writer, inst->type->scalar == SCALAR_F16 ? "h" : "");
        writer->w->directives[WGSL_F16] |= inst->type->scalar == SCALAR_F16;
    } else if (value > UINT16_MAX && inst->type->scalar == SCALAR_U32) {
        text_printf(&writer->text, "0x%Xu", (unsigned)value);
    } else {
        write_text(writer, value < 0 ? "-" : "");
        text_add_unsigned(&writer->text, (uint64_t)(value < 0 ? -value : value));
        write_text(writer, inst->type->scalar == SCALAR_U32 ? "u" : "");
    }
}

void write_constant(Writer *writer, IrRef ref)
{
    const IrType *type = ir_type_of(writer->module, ref);
    if (type->kind == IR_TYPE_SCALAR) {
        write_scalar(writer, ref);
    } else {
        write_type(writer, type);
        write_text(writer, "()");
    }
}
