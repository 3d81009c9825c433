// Interface values: mutation, associated types, static requirements, is and as.
// run: spirv wgsl
// expect output: 9 12 4 3 20 0 1 6
RWStructuredBuffer<int> output;

interface ICount { int count(); }
struct Fixed<let N : int> : ICount { int count() { return N; } }

interface IShape {
    associatedtype Sides : ICount;
    int area();
    Sides sides();
    [mutating] void grow();
    static int code();
}

struct Square : IShape {
    int side;
    typealias Sides = Fixed<4>;
    int area() { return side * side; }
    Sides sides() { return {}; }
    [mutating] void grow() { side++; }
    static int code() { return 10; }
}

struct Triangle : IShape {
    float2 size;
    typealias Sides = Fixed<3>;
    int area() { return int(size.x * size.y / 2); }
    Sides sides() { return {}; }
    [mutating] void grow() { size *= 2; }
    static int code() { return 20; }
}

int codeOf<T : IShape>(T shape) { return T.code(); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    IShape shapes[2] = {Square(2), Triangle(float2(2, 3))};
    for (int i = zero; i < 2; i++) {
        shapes[i].grow();
        output[i] = shapes[i].area();
        output[i + 2] = shapes[i].sides().count();
    }
    IShape last = shapes[zero + 1];
    output[4] = codeOf(last);
    output[5] = int(last is Square);
    output[6] = int(last is Triangle);
    output[7] = int((last as Triangle).value.size.y);
}
