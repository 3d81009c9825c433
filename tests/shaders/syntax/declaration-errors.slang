struct Light { float3 color float power; int kind; }; // error: E0200 expected ';'
int 5;                                                // error: E0200 expected a name
float fine(float x) { return x; }
void broken(int a int b) { }                          // error: E0200 expected ')'
}                                                     // error: E0201
static const int big = 99999999999999999999;          // error: E0102 64 bits
