#pragma once
#include "nested\inner.h"
static const int outer = inner + 1;
