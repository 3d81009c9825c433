// run: spirv wgsl
// input limit: 7
// expect output: 24 -1 13
StructuredBuffer<int> limit;
RWStructuredBuffer<int> output;

int find(int wanted)
{
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 5; j++) {
            switch (j) {
            case 1: continue;
            case 4: if (i * j > wanted) return i * 10 + j;
            }
        }
    }
    return -1;
}

[numthreads(1, 1, 1)]
void main()
{
    output[0] = find(limit[0]);
    output[1] = find(limit[0] * 10);
    int sum = 0;
    int i = 0;
    do {
        if (++i == 2)
            continue;
        if (i == limit[0] - 1)
            break;
        sum += i;
    } while (i < limit[0]);
    output[2] = sum;
}
