// run: spirv wgsl
// expect output: 1 0 6 7 -3 2 12 4 9 3
RWStructuredBuffer<int> output;

struct Box<T> { T value; }
struct Pair<let A : int, let B : int> { static const int sum = A + B; }
typealias Number = int;
static const int first = Pair<1, 2>.sum, second = Pair<8 / 2, 2 + 3>.sum;

int both(bool a, bool b) { return int(a) + 2 * int(b); }
T same<T>(T value) { return value; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int a = 1, b = 2, c = 3;
    int2 v = int2(5, 0);
    output[0] = both(a < b, b > (c));
    output[1] = both(v.x < b, b > (c));
    Box<Box<int>> nested = { { 6 } };
    output[2] = nested.value.value;
    output[3] = same<int>(7);
    output[4] = (Number)-c;
    output[5] = (c) - a;
    int sample = 3, line = 4, point = sample * line; // modifiers elsewhere
    output[6] = point;
    output[7] = 1.xx.y + 0x2+1;
    output[8] = second;
    output[9] = first;
}
