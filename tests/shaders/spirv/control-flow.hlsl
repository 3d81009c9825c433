// Phis at merges, at cases that are fallen into, and in loops that never repeat.
// run: spirv
// input output: 1 5
// expect output: 110 6 9
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int selector = output[0], limit = output[1], sum = 0;
    switch (selector) {
    case 0: sum += 1;
    case 1: sum += 10;
    default: sum += 100; break;
    case 2: sum = -1;
    }
    output[0] = sum;

    sum = 0;
    for (int i = 0; i < limit; i++) {
        switch (i & 1) {
        case 1: continue;
        }
        sum += i;
    }
    output[1] = sum;

    while (limit > 0) {
        limit += 4;
        break;
    }
    output[2] = limit;
}
