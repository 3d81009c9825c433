// Each mistake is reported once, on its own line.
struct Params { float radius; }
interface IShape { float area(); }
struct Line : IShape {} // error: E0345 area
struct Loop { Loop inner; } // error: E0306 contains itself

float measure<T : IShape>(T shape) { return shape.area(); }
float unbounded<T>(T shape) { return shape.area(); } // error: E0301
void take(int a, uint b) {}
void take(uint a, int b) {}
void fill(out int a) { a = 1; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Params params = {1};
    float r = params.raduis + 1; // error: E0301 has no member 'raduis'
    float s = missing * r; // error: E0300
    float3 narrow = float4(1); // error: E0320
    measure(params); // error: E0344 to conform to 'IShape'
    take(1, 1); // error: E0302
    fill(3); // error: E0322
    params = params + 1; // error: E0321
    int few[2];
    few[2] = 0; // error: E0324
}
