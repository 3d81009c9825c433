// No constant of SPIR-V holds a pointer, so zeroed structs, tables and initializers that have one are built.
// run: spirv
// input numbers: 5
// input roots: &numbers
// expect output: 1 3 1 2 1 5 0
struct Node { int *target; int value; };
struct Roots { int *numbers; };
ConstantBuffer<Roots> roots;
RWStructuredBuffer<int> output;
static Node kept = {nullptr, 3};
static int *bare = nullptr;
static const Node table[2] = {{nullptr, 1}, {nullptr, 2}};

[shader("compute")] [numthreads(1, 1, 1)]
void main(uint zero : SV_GroupIndex)
{
    Node zeroed[3] = {};
    zeroed[zero].target = roots.numbers;
    if (zero > 0) {
        kept.target = roots.numbers;
        bare = roots.numbers;
    }
    output[0] = kept.target == nullptr && bare == nullptr;
    output[1] = kept.value;
    output[2] = table[zero].target == nullptr;
    output[3] = table[zero + 1].value;
    output[4] = zeroed[zero + 1].target == nullptr;
    output[5] = *zeroed[zero].target;
    output[6] = zeroed[zero + 2].value;
}
