// Far more `else if`s than WGSL can nest.
// The values stay low, because lavapipe nests the tests again and runs only about 80 of them.
// run: spirv wgsl
// input output: 0 57 7 30
// expect output: 100 157 107 130
RWStructuredBuffer<int> output;

#define ONE(n) if (value == (n)) { if (value < 0) break; output[i] = (n) + 100; } else
#define TEN(n) ONE(n) ONE(n + 1) ONE(n + 2) ONE(n + 3) ONE(n + 4) ONE(n + 5) ONE(n + 6) ONE(n + 7) ONE(n + 8) ONE(n + 9)
#define FIFTY(n) TEN(n) TEN(n + 10) TEN(n + 20) TEN(n + 30) TEN(n + 40)

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    for (int i = 0; i < 4; i++) {
        int value = output[i];
        FIFTY(0) FIFTY(50) FIFTY(100) FIFTY(150) {}
    }
}
