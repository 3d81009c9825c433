// compile: spirv
// needs: recent
// contains spirv: OpCapability CooperativeVectorNV
// contains spirv: OpCooperativeVectorMatrixMulAddNV .* %int_32 %int_0 %int_8 %int_4 %int_1 %false %uint_16
// contains spirv: FMax
// lacks spirv: LongVector
ByteAddressBuffer weights;
RWStructuredBuffer<half> values;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    let input = coopVecLoad<4>(values);
    let layer = coopVecMatMulAdd<half, 8>(input, CoopVecComponentType.Float16, weights, 64, CoopVecComponentType.Float16,
                                          weights, 32, CoopVecComponentType.Float16, CoopVecMatrixLayout.ColumnMajor, false, 16);
    max(layer, CoopVec<half, 8>(0.0h)).store(values, 16);
}
