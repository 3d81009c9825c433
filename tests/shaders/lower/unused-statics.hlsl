// An initializer with effects runs although nothing reads its variable.
// run: spirv wgsl
// expect output: 2 7
RWStructuredBuffer<int> output;

static int counter = 0;
int next() { return ++counter; }
int mark(RWStructuredBuffer<int> buffer) { return buffer[1] = 7; }
static int first = next();
static const int second = next();
static int third = mark(output);

[numthreads(1, 1, 1)]
void main() { output[0] = counter; }
