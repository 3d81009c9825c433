// HLSL's conversions and operators. The inputs keep the optimizer from folding them.
// run: spirv wgsl
// input numbers: 7 -2 3
// expect output: 0 -3 3 1 8 2 5 4 6 21 9
StructuredBuffer<int> numbers;
RWStructuredBuffer<int> output;

struct Money {
    int cents;
    Money operator+(Money other) { Money sum = {cents + other.cents}; return sum; }
};

static int calls;
int next() { return calls++; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int seven = numbers[0], minus_two = numbers[1];
    output[0] = uint(seven) / minus_two; // the int becomes unsigned
    output[1] = seven / minus_two;
    output[2] = seven * 0.5;
    output[3] = (seven > 0) + (seven < 0);
    int scaled = seven;
    scaled *= 1.25; // multiplied as floats, then cut
    output[4] = scaled;

    int slots[2] = {0, 0};
    slots[next()] += 2; // the index is evaluated once
    output[5] = slots[0] * calls;
    int4 wide = int4(2, 3, 100, 100);
    int2 narrow = (int2)wide;
    output[6] = narrow.x + narrow.y;
    output[7] = (seven < 0 && next() > 0) + calls + numbers[2];
    --seven = seven;
    output[8] = seven;
    Money a = {20}, b = {1};
    output[9] = (a + b).cents;
    int2x2 square = int2x2(1, 2, 3, 4);
    square._m01_m10 = square._22_11 + 2;
    output[10] = square[0][1] + square[1][0];
}
