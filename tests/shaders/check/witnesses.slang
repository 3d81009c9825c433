// Requirements that are met by a field, a default body, a generic method, an extension and a base.
// run: spirv wgsl
// expect output: 5 6 12 100 8 3 4
RWStructuredBuffer<int> output;

interface ICounter {
    property int count { get; set; }
    int add(int amount);
    int twice() { return count * 2; }
    static const int step;
}

struct Plain : ICounter {
    int count;
    static const int step = 3;
    int add<T : IInteger>(T amount, int extra = 0) { return count + amount.toInt() + extra; }
}

struct Base { int count; int add(int amount) { return count + amount; } }
struct Derived : Base { static const int step = 4; }
extension Derived : ICounter { override int twice() { return 100; } }

int bump<C : ICounter>(inout C counter) { counter.count += 1; return counter.count; }
int twice<C : ICounter>(C counter) { return counter.twice(); }
int add<C : ICounter>(C counter) { return counter.add(2); }
int stepOf<C : ICounter>() { int sized[C.step]; return sized.getCount(); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    Plain plain = {4};
    Derived derived;
    derived.count = 5;
    output[0] = bump(plain);
    output[1] = bump(derived);
    plain.count = 6;
    output[2] = twice(plain);
    output[3] = twice(derived);
    output[4] = add(plain);
    output[5] = stepOf<Plain>();
    output[6] = stepOf<Derived>();
}
