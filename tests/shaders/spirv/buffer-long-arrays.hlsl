// A long array is copied between layouts in a loop.
// run: spirv
// input source: 0*39 5 0*39 6
// expect target: 0*39 6 0*39 5
struct Long { int items[40]; };
StructuredBuffer<Long> source;
RWStructuredBuffer<Long> target;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Long first = source[0], second = source[1];
    target[0] = second;
    target[1] = first;
}
