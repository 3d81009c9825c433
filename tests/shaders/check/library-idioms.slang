// run: spirv wgsl
// input items: 3.0
// expect output: 3.0 0.0 1.0 6.0 8.0 3.0 1.0
struct Item { float weight; }
struct Shelf { StructuredBuffer<Item> Item; }
struct Unknown {}

interface IPattern {}
extension<let N : int> vector<Unknown, N> : IPattern {}

__intrinsic_op(cmpGT) vector<bool, N> above<T, let N : int>(vector<T, N> a, vector<T, N> b);

StructuredBuffer<Item> items;
RWStructuredBuffer<float> output;

void note(out float place, float value) { place = value; }

[Differentiable] float twice(float x, out no_diff float seen)
{
    no_diff note(seen, x);
    no_diff float two = 2;
    return two * x;
}

T doubled<T : IInteger>(T value) { return value + value; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Shelf shelf = {items};
    float weight = shelf.Item[0].weight;
    output[0] = weight;
    bool2 heavier = above(float2(weight), float2(4, 2));
    output[1] = float(heavier.x);
    output[2] = float(heavier.y);
    output[3] = twice(weight, output[5]);
    output[4] = doubled(int2(4, 5)).toInt();
    output[6] = WorkgroupCount().x;
}
