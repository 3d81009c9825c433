// run: spirv wgsl
// input input: 0 1 2 3 4 9
// expect output: 111 110 100 1000 1005 5 3
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;

int weigh(int kind)
{
    int total = 0;
    switch (kind) {
    case 0: total += 1;
    case 1: total += 10;
    case 2: total += 100; break;
    case 3:
    case 4: total += 1000; if (kind == 3) break;
    default: total += 5;
    }
    return total;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int seen = 0;
    outer: for (int i = 0; i < 6; i++) {
        switch (input[i]) {
        case 1: continue;
        case 4: break outer;
        }
        seen++;
    }
    for (int i = 0; i < 6; i++)
        output[i] = weigh(input[i]);
    output[6] = seen;
}
