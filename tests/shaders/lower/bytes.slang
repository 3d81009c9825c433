// reinterpret lays matrices out in storage order, and bit_cast by rows.
// run: spirv wgsl
// expect output: 3 2 12 1065353216 0 6363201
RWStructuredBuffer<int> output;

struct Grid { float2x2 cells; }
struct Floats { float a, b, c, d; }
struct Three { float2 pair; int last; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Grid grid = {float2x2(output[0] + 1, 2, 3, 4)};
    output[0] = int(reinterpret<Floats>(grid).b);
    output[1] = int(bit_cast<Floats>(grid).b);
    output[2] = sizeof(Three);
    int2 widened = reinterpret<int2>(grid.cells[0][0]);
    output[3] = widened.x;
    output[4] = widened.y;
    output[5] = getStringHash("ab");
}
