// Two descriptors may name one buffer, so a store through one is followed by a load through the other.
// compile: spirv
// contains spirv: OpStore .* %uint_7\n(.*\n)*.*OpLoad
RWStructuredBuffer<uint> buffers[2];

[numthreads(1, 1, 1)]
void main()
{
    buffers[0][0] = 5;
    buffers[1][0] = 7;
    buffers[0][1] = buffers[0][0];
}
