// A counter takes the first gap, and an RWStructuredBuffer has one only if it is used.
// run: spirv
// input @0.1: 0 0 0
// input @0.2: 2
// input @0.4: 1
// input @0.3: 0 0
// expect @0.1: 0 0 7
// expect @0.2: 3
// expect @0.3: 0 8
// expect @0.4: 2
RWStructuredBuffer<int> uncounted;
AppendStructuredBuffer<int> appended;
RWStructuredBuffer<int> counted;

[numthreads(1, 1, 1)]
void main()
{
    appended.Append(7);
    counted[counted.IncrementCounter()] = 8;
}
