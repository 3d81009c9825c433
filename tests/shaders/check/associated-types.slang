// run: spirv wgsl
// expect output: 1 2 3 4 5
RWStructuredBuffer<int> output;

// One type conforms twice, with another associated type each time.
interface IConvert<From> { associatedtype To : IInteger; To convert(From value); }
struct Both {}
extension Both : IConvert<float> { typealias To = int; int convert(float value) { return 1; } }
extension Both : IConvert<bool> { typealias To = uint; uint convert(bool value) { return 2; } }
int from_float<T : IConvert<float>>(T t) { return t.convert(0.5).toInt(); }
int from_bool<T : IConvert<bool>>(T t) { return t.convert(true).toInt(); }

interface IStep { associatedtype Next : IStep where Next.Next == Next; Next next(); int count(); }
struct Counter : IStep {
    typealias Next = Counter;
    int steps;
    Counter next() { return {steps + 1}; }
    int count() { return steps; }
}
int step_thrice<T : IStep>(T t)
{
    var later = t.next();
    later = later.next().next();
    return later.count();
}

// A derived interface constrains what it inherits.
interface IClosed : IStep { __constraint Next == This; }
extension Counter : IClosed {}
T step_once<T : IClosed>(T t) { return t.next(); }

interface ISized<let N : int> { static int size() { return N; } }
struct Layers<let First : int, let each Rest : int> : ISized<First> where nonempty(Rest) {}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = from_float(Both());
    output[1] = from_bool(Both());
    output[2] = step_thrice(Counter(0));
    output[3] = step_once(Counter(3)).steps;
    output[4] = Layers<5, 6>.size();
}
