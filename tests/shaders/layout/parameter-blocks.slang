// Each block takes a set, with its ordinary data first. Set 0 stays with the other parameters.
// run: spirv wgsl
// input @0.0: 1
// input @1.0: 2
// input @1.1: 3
// input @2.0: 4
// input @2.1: 5
// expect @0.1: 1 2 3 4 5
// contains reflection: "name": "scene", "binding": \{ "kind": "subElementRegisterSpace", "index": 1, "count": 2
struct Material { StructuredBuffer<int> table; int shine; }
struct Scene { ParameterBlock<Material> material; StructuredBuffer<int> lights; int count; }

ParameterBlock<Scene> scene;
RWStructuredBuffer<int> output;
uniform int loose;

int first(Material material) { return material.table[0]; }

[shader("compute")] [numthreads(1, 1, 1)]
void main()
{
    output[0] = loose;
    output[1] = scene.count;
    output[2] = scene.lights[0];
    output[3] = scene.material.shine;
    output[4] = first(scene.material);
}
