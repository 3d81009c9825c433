// A dynamic type must fit the size that its interface states.
RWStructuredBuffer<int> output;

[anyValueSize(4)]
interface IValue { int get(); }

struct Wide : IValue { // error: E0607
    int2 parts;
    int get() { return parts.y; }
}

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = createDynamicObject<IValue>(output[1], 0).get(); }
