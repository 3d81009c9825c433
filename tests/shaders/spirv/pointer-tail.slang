// An array without a size follows the other members of a struct behind a pointer.
// run: spirv
// input table: 1  10 11  20 21
// input roots: &table
// expect output: 21
struct Table { uint chosen; uint2 rows[]; };
struct Roots { Table *table; };
ConstantBuffer<Roots> roots;
RWStructuredBuffer<uint> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = roots.table->rows[roots.table->chosen].y; }
