// The signedness of each operand is part of the instruction.
// compile: spirv
// needs: recent
// contains spirv: OpMemoryModel Logical Vulkan
// contains spirv: OpCooperativeMatrixMulAddKHR .* MatrixASignedComponentsKHR\|MatrixCSignedComponentsKHR\|MatrixResultSignedComponentsKHR
using namespace linalg;
ByteAddressBuffer left;
StructuredBuffer<uint8_t> right;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(8, 1, 1)]
void main()
{
    let a = CoopMat<int8_t, MemoryScope.Subgroup, 8, 8, CoopMatMatrixUse.MatrixA>.Load<CoopMatMatrixLayout.RowMajor>(left, 0, 8);
    let b = CoopMat<uint8_t, MemoryScope.Subgroup, 8, 8, CoopMatMatrixUse.MatrixB>.Load<CoopMatMatrixLayout.RowMajor>(right, 0, 8);
    let c = CoopMat<int, MemoryScope.Subgroup, 8, 8, CoopMatMatrixUse.MatrixAccumulator>(1);
    coopMatMulAdd<int, false>(a, b, c).Store<CoopMatMatrixLayout.RowMajor>(output, 0, 8);
}
