// compile: spirv
RWStructuredBuffer<int> output;

int factorial(int n)
{
    return n ? n * factorial(n - 1) : 1; // error: E0800
}

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = factorial(output[0]); }
