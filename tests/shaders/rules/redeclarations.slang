struct Light { int kind; float kind; } // error: E0402
struct Light {}                        // error: E0402
enum Mode { Fast, Fast }               // error: E0402
int twice(int x) { return 2 * x; }
int twice(float x) { return 2; }
int twice(int y) { return y + y; }     // error: E0402 already defined
T same<T>(T x) { return x; }
U same<U>(U x) { return x; }           // error: E0402
