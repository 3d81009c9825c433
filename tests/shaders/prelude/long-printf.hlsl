// compile: spirv
// contains spirv: OpExtInst( \S+){16}
[numthreads(1, 1, 1)]
void main() { printf("%d %d %d %d %d %d %d %d %d %d %d %d", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12); }
