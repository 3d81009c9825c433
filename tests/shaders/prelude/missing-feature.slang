// compile: spirv
[shader("compute")] [numthreads(1, 1, 1)]
void main() { CoopVec<float, 4> v; } // error: E0004 cooperative vectors
