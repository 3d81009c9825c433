// Sizes and cases may be worked out from constants, vectors and intrinsics.
// run: spirv wgsl
// expect output: 12 6 4 20 1
RWStructuredBuffer<int> output;

static const int3 group = int3(2, 3, 2);
static const int sizes[] = {5, 6};
struct Base { double wide; int narrow; }
struct Derived : Base { int a, b; }

int twice<let N : int>()
{
    int items[N * 2];
    return items.getCount();
}

[shader("compute")] [numthreads(group.x - 1, 1, 1)]
void main()
{
    int a[group.x * group.y * group.z], b[max(sizes[1], 2)];
    output[0] = a.getCount();
    output[1] = b.getCount();
    output[2] = twice<group.x>();
    output[3] = sizeof(Derived);
    switch (output[4] + 3) {
    case group.y: output[4] = 1; break;
    default: output[4] = 2; break;
    }
}
