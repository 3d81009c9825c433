// run: spirv wgsl
// expect output: 3 8 5 -2 6 10 4 7
RWStructuredBuffer<int> output;

template <typename T, int N = 2> struct Row { T items[N]; };
template <int N> int doubled() { return 2 * N; }
template <> int doubled<0>() { return 8; }
struct Counter { int count; int next(); };
int Counter::next() { return ++count; }
typedef struct { int x; } Point;

[numthreads(1, 1, 1)]
void main()
{
    Row<Row<int, 1>> grid = { 2, 3 };
    output[0] = grid.items[1].items[0];
    output[1] = doubled<0>();
    struct { unsigned int x; } local = { 5 };
    output[2] = local.x;
    output[3] = (const int)-2.5;
    if (int six = doubled<(12 >> 2)>())
        output[4] = six;
    int left = 4, sum = 0;
    while (int step = left--)
        sum += step;
    output[5] = sum;
    Counter counter = { 3 };
    output[6] = counter.next();
    Point p = { 07 };
    output[7] = p.x;
}
