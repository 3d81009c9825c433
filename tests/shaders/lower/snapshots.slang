// A copy of an array keeps its values when the original changes.
// run: spirv wgsl
// expect output: 1 2 5 2 7
RWStructuredBuffer<int> output;

struct Holder { int items[3]; }

int pick(Holder holder, inout Holder original, int index)
{
    original.items[index] = 7;
    return holder.items[index];
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    int values[3] = {1, 2, 3};
    for (int i = zero; i < 2; i++) {
        let snapshot = values;
        values[i] = 5;
        output[i] = snapshot[i];
    }
    output[2] = values[zero];

    Holder holder = {{1, 2, 3}};
    output[3] = pick(holder, holder, zero + 1);
    output[4] = holder.items[1];
}
