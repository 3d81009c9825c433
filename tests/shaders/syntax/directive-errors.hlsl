#include "absent.h" // error: E0120
#define PAIR(a, b) a b
PAIR(1)             // error: E0132 takes 2 arguments, not 1
#if 1 / 0           // error: E0113 division by zero
#endif
#endif              // error: E0112
#frobnicate         // error: E0110
#define QUOTE(a) #b // error: E0130
// error+1: E0114 stop here
#error stop here
#if 1               // error: E0112 has no '#endif'
