// compile: wgsl
uniform Texture2D.Handle image;
RWStructuredBuffer<float4> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = image.Load(int3(0)); // error: E0900 descriptor heaps
}
