// An inout argument is a copy, written back from left to right.
// run: spirv wgsl
// expect output: 2 5 7 4 3 2 9 6
RWStructuredBuffer<int> output;

static int counter = 5;
static int seen;

void both(inout int a, inout int b) { a = 1; b = 2; a += 10; }
void watch(inout int a) { a = 7; seen = counter; }
void swap(inout int2 v) { v = v.yx; }
void halve(inout float x) { x /= 2; }
void fill(out int x) { x = 9; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int x = output[0];
    both(x, x);
    output[0] = x;

    watch(counter);
    output[1] = seen;
    output[2] = counter;

    int3 v = int3(3, 0, 4);
    swap(v.zx);
    output[3] = v.x;
    output[4] = v.z;

    int whole = 5;
    halve(whole);
    output[5] = whole;

    int i = 5, values[7] = (int[7])0;
    fill(values[i++]);
    output[6] = values[5];
    output[7] = i;
}
