#language slang 2026
// run: spirv wgsl
// input settings: 9
// expect output: 3 1 2 4 7 5 9 6 1 8 2 12 3 1 10
RWStructuredBuffer<int> output;

cbuffer Settings { int level; } settings;
__ignored_block { anything { at all } }
struct Light { __transparent_block { int power; } }
struct Scene { Light Light; Light other; }
struct Flag<let on : bool> { int get() { return on; } }

static int calls = 0;
(int, int) counted() { calls++; return (1, 2); }
T next<T : IArithmetic>(T value) { value++; return ++value; }
enum Color { Red, Green }
bool before<E : __EnumType>(E a, E b) { return a < b; }

Ref<int> slot(int index)
{
    static int slots[2];
    return slots[index];
}

float apply(functype(int) -> float f) { return f(4); }
int width<let N : int>(functype() -> vector<float, N> f) { return N; }
int pick<T>(T value) { return 3; }
int pick<T, let N : int>(vector<T, N> value) { return 0; }

// Sizes are equal if their polynomials are.
int[2 * N + 2 * M] resized<let N : int, let M : int>(int[(M + N) * 3 - N - M] values) { return values; }

int combine(inout int a, int b) { return 0; }
int combine(inout uint a, uint b) { return a + b; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Conditional<int, true> present = 3;
    Conditional<int, false> absent = 0;
    if (let value = present)
        output[0] = value;
    if (let value = absent)
        output[0] = -1;

    let swapped = counted()._1_0;
    output[1] = calls;
    output[2] = swapped._0;
    output[3] = next(2);
    slot(1) = 6;
    slot(1)++;
    output[4] = slot(1);
    Scene scene = {{2}, {3}};
    output[5] = scene.Light.power + scene.other.power;
    output[6] = settings.level;

    Optional<Optional<int>> nested = Optional<int>(6);
    Optional<Optional<float>> widened = nested;
    output[7] = int(widened.value.value);
    output[8] = before(Color.Red, Color.Green);
    output[9] = int(apply((int x) => x * 2));
    output[10] = width(() => 1) + width(() => 2.0);
    int values[6] = {0, 0, 0, 0, 0, 12};
    output[11] = resized<1, 2>(values)[5];
    output[12] = int(apply(pick<int>));
    Flag<true && !false> flag;
    output[13] = flag.get();
    uint total = 4;
    output[14] = combine(total, values[5] / 2);
}
