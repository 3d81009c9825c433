// run: spirv
// input @push: &numbers 5
// input numbers: 1 2 3
// expect numbers: 1 7 3
struct Arguments { int *numbers; int amount; };
[vk::push_constant] ConstantBuffer<Arguments> arguments;

[shader("compute")] [numthreads(1, 1, 1)]
void main() { arguments.numbers[1] += arguments.amount; }
