// The stated size is not rounded up to words.
// compile: spirv
[anyValueSize(7)] interface IShape { int area(); }
struct Dot : IShape { int area() { return 0; } }
struct Box : IShape { int width, height; int area() { return width * height; } } // error: E0607 room for 7
StructuredBuffer<IShape> shapes;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = shapes[0].area(); }
