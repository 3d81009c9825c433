// run: spirv wgsl
// input source: 1 0*18 1
// expect target: 1 0*8 1 0*9 1
struct Flags { bool set[20]; };
StructuredBuffer<Flags> source;
RWStructuredBuffer<Flags> target;

[shader("compute")] [numthreads(1, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    Flags copy = source[0];
    copy.set[id + 9] = true;
    target[0] = copy;
}
