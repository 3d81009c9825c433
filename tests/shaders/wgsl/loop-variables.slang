// Values that share a variable, and are needed after it has changed.
// run: spirv wgsl
// input input: 5 1 2
// expect output: 2 1 8 13 4 5 6 10
// contains wgsl: while i\w* < n
// contains wgsl: sum\w* \+= 
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int n = input[0], a = input[1], b = input[2];
    for (int i = 0; i < n; i++) { int t = a; a = b; b = t; }
    output[0] = a; output[1] = b;

    int x = 1, y = 1;
    for (int i = 0; i < n; i++) { int next = x + y; x = y; y = next; }
    output[2] = x; output[3] = y;

    int k = 0, last = -1;
    do { last = k; k++; } while (k < n);
    output[4] = last; output[5] = k;

    int even = 0;
    for (int i = 0; i < n; i++) { if ((i & 1) != 0) continue; output[6] = even += i; }
    int sum = 0;
    for (int i = 0; i < n; i++) sum += i;
    output[7] = sum;
}
