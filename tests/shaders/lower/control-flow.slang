// do-while with continue, fall-through, labelled break and defer.
// run: spirv wgsl
// expect output: 8 111 110 100 12 1231 21
RWStructuredBuffer<int> output;

int grade(int x)
{
    int sum = 0;
    switch (x) {
    case 0:
        int step = 1;
        sum += step;
    case 1:
        step = 10;
        sum += step;
    default:
        sum += 100;
    }
    return sum;
}

int leave(inout int trace)
{
    defer trace = trace * 10 + 1;
    for (int i = 2; i < 9; i++) {
        defer trace = trace * 10 + i;
        if (i == 3)
            return 21;
    }
    return 0;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0], i = zero, sum = 0;
    do {
        if (++i == 2)
            continue;
        sum += i;
    } while (i < 4);
    output[0] = sum;
    for (int k = 0; k < 3; k++)
        output[k + 1] = grade(k + zero);

    int found = 0;
outer:
    for (int a = 0; a < 5; a++) {
        for (int b = 0; b < 5; b++) {
            found = a * 10 + b;
            if (a == 1 + zero && b == 2)
                break outer;
        }
    }
    output[4] = found;

    int trace = 1;
    output[6] = leave(trace);
    output[5] = trace;
}
