struct Light;
struct Light { int kind; };
typedef float Real;
typedef float Real;
typedef int Real;                  // error: E0402
float brightness;
cbuffer Frame { float brightness; } // error: E0402
float level();
float level() { return 1; }
float level() { return 2; }        // error: E0402
void main() {}
// flags: -T lib_6_8
