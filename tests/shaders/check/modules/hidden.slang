// compile: spirv
import library;

[ForwardDerivative(rule)] // error: E0405 __exported import
public float same(float x) { return x; }

[shader("compute")] [numthreads(1, 1, 1)]
void main() { let value = Sealed(1.0); } // error: E0320
