// A value of an interface in a buffer has its tag at byte 8 and its payload from byte 16.
// run: spirv wgsl
// flags: -conformance Sum:IValue=7 -conformance Negated:IValue=3
// input values: 0 0 3 0 5 0   0 0 7 0 20 22
// expect output: -5 42
RWStructuredBuffer<int> output;

[anyValueSize(8)]
interface IValue { int get(); }

struct Sum : IValue {
    int left, right;
    int get() { return left + right; }
}

struct Negated : IValue {
    int value;
    int get() { return -value; }
}

StructuredBuffer<IValue> values;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    for (int i = 0; i < 2; i++)
        output[i] = values[i].get();
}
