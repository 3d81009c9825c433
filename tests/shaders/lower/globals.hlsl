// Initializers run in source order, and a static local keeps its value between calls.
// run: spirv wgsl
// expect output: 3 13 11 12 30 0
RWStructuredBuffer<int> output;

static int calls;
int count() { return ++calls; }

static int first = count() + 2;
static int second = first + 5 * count();
static const int2 table[3] = {int2(1, 2), int2(10, 20), int2(100, 200)};
static int untouched[4];

int tick(int start)
{
    static int ticks = start;
    return ++ticks;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    output[1] = second;
    output[0] = first;
    output[2] = tick(10);
    output[3] = tick(50);
    output[4] = table[zero + 1].x + table[zero + 1].y;
    output[5] = untouched[zero + 2];
}
