// A known dynamic type needs no dispatch, so it may hold a resource or call through its own interface.
// run: spirv wgsl
// expect output: 7 14
RWStructuredBuffer<int> output;

interface ISink { void put(int index, int value); }

struct Plain : ISink {
    RWStructuredBuffer<int> target;
    void put(int index, int value) { target[index] = value; }
}

struct Doubling : ISink {
    void put(int index, int value) { send(Plain(output), index, 2 * value); }
}

void send(ISink sink, int index, int value) { sink.put(index, value); }
ISink make() { return Plain(output); }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    make().put(0, 7);
    send(Doubling(), 1, 7);
}
