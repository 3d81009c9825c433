// Prints a legalized module. It changes nothing and refuses nothing but nesting that is too deep.

#ifndef KILN_WGSL_WRITER_H
#define KILN_WGSL_WRITER_H

#include "core/wgsl/namer.h"
#include "core/wgsl/plan.h"

typedef struct Writer {
    Wgsl *w;
    IrModule *module;
    Text text;
    IrTable roles;
    Namer namer, member_namer;
    Map names;                   // by IrRef
    Map struct_names, members;   // by a type's id
    VEC(const IrType *) structs; // those that have been named, to be declared
    uint32_t indent, nesting;
} Writer;

void wgsl_write(Wgsl *w, Text *output);

void write_name(Writer *writer, IrRef ref);
void write_new_local_name(Writer *writer, IrRef ref);
void write_attributes(Writer *writer, const Annotation *annotations);
void write_type(Writer *writer, const IrType *type);
void write_member_name(Writer *writer, const IrType *type, uint32_t index);
void write_constant(Writer *writer, IrRef ref);

void write_value(Writer *writer, IrRef ref);
void write_negated(Writer *writer, IrRef condition);
void write_definition(Writer *writer, IrRef ref); // the expression itself, even if the value has a name
void write_assignment(Writer *writer, IrRef store);
void write_body(Writer *writer, IrRef block);

static inline Role writer_role(const Writer *writer, IrRef ref)
{
    return (Role)ir_table_get(&writer->roles, ref);
}

static inline void write_text(Writer *writer, const char *text)
{
    text_add(&writer->text, text);
}

#endif
