// What construct.c and initializer.c ask of each other.

#ifndef KILN_CHECK_CONSTRUCT_H
#define KILN_CHECK_CONSTRUCT_H

#include "core/check/expression.h"

// Each of these returns NULL, and reports nothing, if the arguments do not fit.
Expr *construct_numeric(Context *x, const Type *type, Arguments arguments, Loc loc);
Expr *construct_by_call(Context *x, const Type *type, Arguments arguments, Loc loc);
Expr *construct_member_wise(Context *x, const Type *type, Arguments arguments,
                            Loc loc); // Slang's own constructor

// Pads an array's elements with default values. An unsized array takes their number.
Expr *construct_elements(Context *x, const Type *array, Arguments elements, Loc loc);

#endif
