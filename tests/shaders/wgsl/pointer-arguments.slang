// run: spirv wgsl
// input output: 1 2
// expect output: 2 1 12 21 7 33 5
// contains wgsl: fn exchange\(\w+: ptr<function, i32>
RWStructuredBuffer<int> output;
struct Pair { int a, b; [mutating] void bump() { a += 1; b += counter.a; } };
static Pair counter;
groupshared int slot;

void exchange(inout int a, inout int b) { int t = a; a = b; b = t; }
void addTo(inout int a, int b) { a += b; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int2 v = int2(output[0], output[1]);
    exchange(v.x, v.y);
    Pair p = { 21, 12 };
    exchange(p.a, p.b);
    slot = v.x;
    addTo(slot, 5);
    output[5] = 30;
    addTo(output[5], 3);
    counter.a = output[1];
    counter.b = 2;
    counter.bump();
    output[0] = v.x; output[1] = v.y; output[2] = p.a; output[3] = p.b; output[4] = slot; output[6] = counter.b;
}
