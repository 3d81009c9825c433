// compile: spirv
[shader("compute")] [numthreads(1, 1, 1)]
void main() { TextureFootprint2D v; } // error: E0004 texture footprints
