// run: spirv wgsl
// flags: -HV 2018
// input output: 4
// expect output: 4 5 6 3 7 12 2
RWStructuredBuffer<int> output;

int next(int start) { static int count = start; return count++; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int first = output[0];
    output[1] = next(first) + 1;
    output[2] = next(100) + 1;
    for (int i = 0; i < 2; i++) {}
    for (int i = 0; i < 3; i++) {}
    output[3] = i;
    struct Pair { int a, b; int sum() { return a + b; } };
    enum Colour { RED, GREEN, BLUE };
    Pair pair = { first, 3 };
    output[4] = pair.sum();
    int triple(int value);
    output[5] = triple(first);
    switch (first) {
        int hidden;
    case 4: hidden = BLUE;
    default: output[6] = hidden;
    }
}

int triple(int value) { return value * 3; }
