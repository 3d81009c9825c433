// compile: spirv
extension CoopVec<half, 4> : IDifferentiable { typealias Differential = CoopVec<half, 4>; }

[Differentiable] half first(CoopVec<half, 4> v) { return v[0]; } // error: E0004 cannot differentiate

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    var pair = diffPair(CoopVec<half, 4>(1));
    bwd_diff(first)(pair, 1);
}
