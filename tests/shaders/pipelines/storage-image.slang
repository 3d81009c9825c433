// run: spirv wgsl
// dispatch: 2 2
// constant 3: 10
// input levels 2x2 mips=2 r32float: 1.0 2.0 3.0 4.0  100.0
// expect image 2x2: 111.0 112.0 113.0 114.0
[vk::constant_id(3)] const int bias = 1;
Texture2D<float> levels;
[format("r32f")] RWTexture2D<float> image;

[shader("compute")] [numthreads(1, 1, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    image[id] = levels.Load(int3(int2(id), 0)) + levels.Load(int3(0, 0, 1)) + float(bias);
}
