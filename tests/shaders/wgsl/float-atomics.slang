// run: wgsl
// expect total: 4.0 1.5
RWStructuredBuffer<Atomic<float>> total;

[shader("compute")] [numthreads(8, 1, 1)]
void main() { total[0].add(0.5); total[1].store(1.5); }
