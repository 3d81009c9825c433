// A small network whose weights live in buffers, behind custom derivatives. The gradient of one weight in
// each layer, and of the input, less a central difference.
// run: spirv wgsl
// tolerance: 1e-2
// input weights: 0.0*32
// input gradients: 0.0*32
// expect output: 0.0 0.0 0.0 1.0
RWStructuredBuffer<float> weights;
RWStructuredBuffer<float> gradients;
RWStructuredBuffer<float> output;

static const int WIDTH = 4;

[BackwardDerivative(add_gradient)]
float weight(int index) { return weights[index]; }
void add_gradient(int index, float adjoint) { gradients[index] += adjoint; }

struct Activations : IDifferentiable { float values[40]; }; // long, so that a loop adds two of them

[Differentiable]
Activations layer(int first, Activations input)
{
    Activations result = {};
    for (int row = 0; row < WIDTH; row++) {
        float sum = 0;
        for (int column = 0; column < WIDTH; column++)
            sum += weight(first + row * WIDTH + column) * input.values[column];
        result.values[row] = tanh(sum);
    }
    return result;
}

[Differentiable]
float network(float x)
{
    Activations state = {};
    for (int i = 0; i < WIDTH; i++)
        state.values[i] = sin(x * i);
    for (int depth = 0; depth < 2; depth++)
        state = layer(depth * WIDTH * WIDTH, state);
    return state.values[0] + 2 * state.values[1];
}

float slope(int index)
{
    weights[index] += 0.01;
    float above = network(0.3);
    weights[index] -= 0.02;
    float below = network(0.3);
    weights[index] += 0.01;
    return (above - below) / 0.02;
}

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    for (int i = 0; i < 2 * WIDTH * WIDTH; i++)
        weights[i] = (i * 7 % 11 - 5) * 0.15;
    var x = diffPair(0.3);
    bwd_diff(network)(x, 1.0);
    output[0] = gradients[3] - slope(3);
    output[1] = gradients[18] - slope(18);
    output[2] = x.d - (network(0.301) - network(0.299)) / 0.002;
    output[3] = abs(gradients[3]) > 0.02 && abs(gradients[18]) > 0.02 ? 1 : 0;
}
