// A load is not moved past what writes its variable.
// run: spirv wgsl
// input output: 3 4 0
// expect output: 4 3 3 21 7
RWStructuredBuffer<int> output;
static int total;

int grow() { total += 10; return 1; }
int twice() { return grow() + grow(); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int first = output[0];
    output[0] = output[1];
    output[1] = first;
    total = output[2] + 1;
    output[2] = total + twice();
    output[3] = total;
    int table[4] = { 1, 2, 3, 4 };
    int old = table[first];
    table[output[1]] = 3;
    output[4] = old + table[first];
}
