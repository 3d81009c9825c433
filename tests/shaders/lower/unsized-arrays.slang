// A function with an unsized array parameter has an instance for each size.
// run: spirv wgsl
// expect output: 6 30 20
RWStructuredBuffer<int> output;

int sum(int values[])
{
    int total = 0;
    for (int i = 0; i < values.getCount(); i++)
        total += values[i];
    return total;
}

static const int table[] = {10, 20};

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    int three[3] = {zero + 1, 2, 3};
    output[0] = sum(three);
    output[1] = sum(table);
    output[2] = table[zero + 1];
}
