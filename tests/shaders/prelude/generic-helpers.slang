// run: spirv
// input block: 4 0
// expect block: 4 8
// expect output: 2 0x3f800000 1 0 5 1
RWStructuredBuffer<int> output;
struct Block { int given, doubled; }
GLSLShaderStorageBuffer<Block> block;

bool is_signed<T : __BuiltinIntegerType>(T value) { return __isSignedInt<T>(); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    block.doubled = block.given * 2;
    output[0] = __intCast<int>(uint(__realCast<float>(2.5)));
    output[1] = __floatAsInt(1.0);
    output[2] = is_signed(1);
    output[3] = is_signed(1u);
    __atomic_reduce_add(output[4], 6);
    __atomic_decrement(output[4]);
    output[5] = WaveGetLaneEqMask().x >> WaveGetLaneIndex();
}
