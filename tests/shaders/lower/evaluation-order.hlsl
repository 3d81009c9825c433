// Operands are read before later ones change them, and a compound assignment finds its place once.
// run: spirv wgsl
// expect output: 12 1 7 1 3 5 11 2 4
RWStructuredBuffer<int> output;

static int state = 1;

int advance() { return ++state; }
int pair(int a, int b) { return a * 10 + b; }
int change(int copy[2]) { copy[0] = 9; return copy[1]; }

struct Counter {
    int count;
    int next() { return ++count; }
};

Counter fresh() { Counter c = {10}; return c; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int zero = output[0];
    output[0] = pair(state, advance());

    int values[2] = {1, 2}, i = zero;
    change(values);
    output[1] = values[zero];
    values[i++] += 6;
    output[2] = values[0];
    output[3] = i;

    int before = 3 + zero;
    int kept = before;
    before = 5;
    output[4] = kept;
    output[5] = before;

    output[6] = fresh().next();
    Counter counters[2] = {{0}, {1}};
    output[7] = counters[zero + 1].next();
    output[8] = counters[1].count * 2;
}
