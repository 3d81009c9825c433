// An argument is written back to the place that it named before the call, whatever the call does to the index.
// run: spirv wgsl
// expect output: 1 12 3 4 5 6 1
RWStructuredBuffer<int> output;

static int index = 0;

void raise(inout int2 pair)
{
    pair.x += 10;
    index++;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int3 rows[2] = {int3(1, 2, 3), int3(4, 5, 6)};
    index = output[0];
    raise(rows[index].yx);
    for (int i = 0; i < 6; i++)
        output[i] = rows[i / 3][i % 3];
    output[6] = index;
}
