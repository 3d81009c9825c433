// The record of which sets and bindings are taken. A `class` of 0 means Vulkan's own numbers; 'b', 's', 't'
// and 'u' mean those of a register class that Slang counts apart, before its shift.

#ifndef KILN_LAYOUT_NUMBERS_H
#define KILN_LAYOUT_NUMBERS_H

#include "core/layout/program.h"

enum { SET_SHARED = 1, SET_OWNED = 2 }; // the values of `used_sets`
enum { LIMIT_ELEMENTS = 1 << 16 };      // of an array that needs a number for each

Binding *numbers_holder(const ProgramLayout *program, char class, uint32_t set, uint32_t index);
uint32_t numbers_first_gap(ProgramLayout *program, char class, uint32_t set, uint32_t from, uint32_t count);
uint32_t numbers_first_free_sets(const ProgramLayout *program, uint32_t start, uint32_t count);
uint32_t numbers_shift(const ProgramLayout *program, char class, uint32_t space);
uint32_t numbers_width(const ProgramLayout *program, const Binding *binding);

void numbers_claim(ProgramLayout *program, Binding *binding, uint32_t set, uint32_t index);
void numbers_claim_first_free(ProgramLayout *program, Binding *binding, uint32_t set);
void numbers_reserve_heaps(ProgramLayout *program);

#endif
