#ifndef INNER_H
#define INNER_H
#include "../outer.h"
static const int inner = 40;
#endif
