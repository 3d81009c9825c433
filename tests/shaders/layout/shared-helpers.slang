// A function that two entry points share still sees the workgroup size of each.
// compile: spirv wgsl
// flags: -entry three -entry five
// contains spirv: OpConstant %uint 3000
// contains spirv: OpConstant %uint 5000
// contains wgsl: 3000u
// contains wgsl: 5000u
RWStructuredBuffer<uint> output;

[noinline] uint thousands() { return WorkgroupSize().x * 1000; }

[shader("compute")] [numthreads(3, 1, 1)]
void three() { output[0] = thousands(); }

[shader("compute")] [numthreads(5, 1, 1)]
void five() { output[1] = thousands(); }
