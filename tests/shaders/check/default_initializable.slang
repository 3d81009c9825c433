// A variable of a type that says it has a default value starts with that value.
// run: spirv wgsl
// input output: 9 9
// expect output: 0 0
RWStructuredBuffer<int> output;

struct Pair<T> : IDefaultInitializable { vector<T, 2> values; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Pair<int> pair;
    output[0] = pair.values.x != 0;
    output[1] = pair.values.y;
}
