// compile: spirv
interface IThing { void touch(); }
void needs<T : IThing>(T thing) {}

void unchecked<T, U>(T t, U u) where optional T : IThing where optional U : IThing
{
    if (U is IThing) {
        u.touch();
        t.touch(); // error: E0344 optional
        needs(t); // error: E0344 optional
    }
}

bool unbounded<T>() { return T is IThing; } // error: E0321 where optional
struct Dog {}
struct Cat {}
bool never(Dog dog) { return dog is Cat; } // error: E0321 never

interface IReader { void read(int value); }
struct Writer : IReader { // error: E0345
    void read(out int value) { value = 1; } // error: E0345
}

interface ISelf { __constraint This : IThing; } // error: E0441

interface ILayer { [Differentiable] float run(float x); }
struct OneWay : ILayer {
    static void back(inout DifferentialPair<float> x, float d) {}
    [BackwardDerivative(back)] float run(float x) { return x; } // error: E0481 forward derivative
}

struct Tangent : IDifferentiable { float dx; }
struct Point : IDifferentiable {
    typealias Differential = Tangent;
    float x; // error: E0383 no field for the derivative
}

[Differentiable] float captures(float x)
{
    let scaled = (float y) => x * y;
    return scaled(2); // error: E0480 captures
}

[shader("compute")] [numthreads(1, 1, 1)]
void main() {}
