// Instantiation that never ends stops at the limit, even if it branches.
RWStructuredBuffer<int> output;

struct Left<T> { T inner; }
struct Right<T> { T inner; }

int grow<T>(int n)
{
    return n == 0 ? 0 : grow<Left<T>>(n - 1) + grow<Right<T>>(n - 1); // error: E0002
}

[shader("compute")] [numthreads(1, 1, 1)]
void main() { output[0] = grow<int>(output[1]); }
