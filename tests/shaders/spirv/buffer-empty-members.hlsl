// Empty structs, and arrays of them, take no room in a buffer.
// run: spirv
// input items: 7 0
// expect items: 7 7
struct Empty {};
struct Item { Empty one; Empty many[2]; int value; };
RWStructuredBuffer<Item> items;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { items[1] = items[0]; }
