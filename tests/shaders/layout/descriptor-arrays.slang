// Nested arrays become one array of descriptors.
// run: spirv
// input choice: 1
// input grid[4]: 4
// expect output: 4
StructuredBuffer<int> choice;
StructuredBuffer<int> grid[2][3];
RWStructuredBuffer<int> output;

int read(StructuredBuffer<int> row[3], int column) { return row[column][0]; }

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = read(grid[choice[0]], choice[0]); }
