// Inference, defaults, value parameters and bounds.
// run: spirv wgsl
// expect output: 7 12 3 6 9 4 1 30 2
RWStructuredBuffer<int> output;

T larger<T : IComparable>(T a, T b) { return a < b ? b : a; }
int total<let N : int>(int values[N]) { int sum = 0; for (int i = 0; i < N; i++) sum += values[i]; return sum; }
int width<T, let N : int>(vector<T, N> v) { return N; }
int doubled<let N : int = 3, let M : int = N * 2>() { return M; }
int last<let N : int>(int values[N + 1]) { return values[N]; }

struct Box<T> { T value; T get() { return value; } }
extension Box<int> { int kind() { return 4; } }
extension<T> Box<T> { int kind() { return 1; } }

interface ISource { associatedtype Item; Item next(); }
struct Tens : ISource { typealias Item = int; int next() { return 10; } }
int thrice<S : ISource>(S source) where S.Item == int { return source.next() * 3; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    int values[3] = {1, 2, 9};
    output[0] = larger(7, 2);
    output[1] = total(values);
    output[2] = width(float3(0));
    output[3] = doubled();
    output[4] = last(values);
    output[5] = Box<int>(0).kind();
    output[6] = Box<float>(0).kind();
    output[7] = thrice(Tens());
    output[8] = Box(2).get();
}
