// Initializers run in the order of their declarations, whatever the order of their uses.
// run: spirv wgsl
// input seed: 5
// expect output: 7 6 7
StructuredBuffer<int> seed;
RWStructuredBuffer<int> output;

static int counter = seed[0];
int next() { return ++counter; }
static int first = next();
static int second = next();

[numthreads(1, 1, 1)]
void main()
{
    output[0] = second;
    output[1] = first;
    output[2] = counter;
}
