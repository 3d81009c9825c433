// A function that is called needs a body.
RWStructuredBuffer<int> output;

int missing(int x);

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = missing(1); // error: E0600
}
