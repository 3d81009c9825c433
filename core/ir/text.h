// The IR as text. Every instruction has one form, and a construct's blocks are among its operands:
//
//   struct $Light { power: f32, colour: f32x3 }
//   global @lights: [$Light; 4] private = zero [$Light; 4]
//   entry function @main -> i32 {
//       %1 = parameter i32 "count"
//       %2 = less bool %1, i32(0)
//       %3 = if.flatten %2, {
//           exit %3, i32(0)
//       }, {
//           exit %3, %1
//       }
//       %4 = result i32
//       return %4
//   }
//
// `&T` is a place, `*T` an address, `#n` an instruction's bits and `_` an operand left out. The text holds
// what passes work on. Annotations, bindings and inline SPIR-V are printed in brief or not at all.

#ifndef KILN_IR_TEXT_H
#define KILN_IR_TEXT_H

#include "core/ir/ir.h"

void ir_print(Text *text, IrModule *module);
void ir_print_line(Text *text, IrModule *module, IrRef ref); // one instruction, without its blocks
void ir_print_type(Text *text, IrModule *module, const IrType *type);

// A mistake in the text ends the compile.
IrModule *ir_parse(Compile *compile, const char *text);

// The words that both directions use, indexed by Scalar, IrTypeKind, IrSpace and the bit of an IrFlag.
typedef char IrWord[16];
extern const IrWord ir_scalar_words[SCALAR_COUNT];
extern const IrWord ir_kind_words[IR_TYPE_OPAQUE + 1];
extern const IrWord ir_space_words[IR_SPACE_OTHER + 1];
extern const IrWord ir_flag_words[16];

#endif
