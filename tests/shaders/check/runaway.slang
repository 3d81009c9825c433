// An instantiation that never ends stops at the limit.
RWStructuredBuffer<int> output;

struct Wrap<T> { T inner; }
int depth<T>(T value) { return depth(Wrap<T>(value)) + 1; } // error: E0002

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = depth(1); }
