// compile: spirv
// contains spirv: (?s)OpCooperativeVectorMatrixMulAddNV.*OpCooperativeVectorReduceSumAccumulateNV
uniform void *weights;

[shader("compute")] [numthreads(1, 1, 1)]
void main(uniform void *sums)
{
    let kind = CoopVecComponentType.Float16;
    let layer = coopVecMatMulAdd<half, 4>(CoopVec<half, 4>.replicate(1), kind, weights, kind, weights, kind,
                                          CoopVecMatrixLayout.RowMajor, false, 16);
    coopVecReduceSumAccumulate(layer, sums);
}
