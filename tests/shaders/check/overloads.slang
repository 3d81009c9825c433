// Which overload a call takes.
// run: spirv wgsl
// expect output: 1 2 3 2 10 11 20 21 31 30
RWStructuredBuffer<int> output;

int pick(int a) { return 1; }
int pick(float a) { return 2; }
int pick(float3 a) { return 3; }

int exact<T>(T a) { return 10; }
int exact(uint a) { return 11; }

interface IShape {}
interface IRound : IShape {}
struct Square : IShape {}
struct Disc : IRound {}
int bound<T : IShape>(T shape) { return 20; }
int bound<T : IRound>(T shape) { return 21; }

// A generic's call is settled once, by what its bounds say.
int inner<T>(T a) { return 30; }
int inner(int a) { return 31; }
int outer<T>(T a) { return inner(a); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = pick(true);
    output[1] = pick(1.5);
    output[2] = pick(int3(1));
    output[3] = pick(1 + 0.5);
    output[4] = exact(1.0);
    output[5] = exact(1u);
    output[6] = bound(Square());
    output[7] = bound(Disc());
    output[8] = inner(1);
    output[9] = outer(1);
}
