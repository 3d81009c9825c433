// Applies morph targets and four bones to each vertex.
// groups: 512 1 1
// storage 0: 524288 random floats
// storage 1: 32768 random uints
// storage 2: 2048 random floats
// storage 3: 4096 random floats
// storage 4: 393216 resulting floats
// uniform 5: 0.3 0.0 0.6 0.1 32760 256 0 0

struct Vertex {
    float3 position;
    float u;
    float3 normal;
    float v;
    float4 tangent;
    float4 weights;
};

struct Skinned {
    float3 position;
    float u;
    float3 normal;
    float v;
    float4 tangent;
};

struct Bone {
    float4x4 pose;
    float4x4 inverseBind;
};

[[vk::binding(0)]] StructuredBuffer<Vertex> vertices;
[[vk::binding(1)]] StructuredBuffer<uint> boneIndices;
[[vk::binding(2)]] StructuredBuffer<Bone> bones;
[[vk::binding(3)]] StructuredBuffer<float4> morphs;
[[vk::binding(4)]] RWStructuredBuffer<Skinned> skinned;
[[vk::binding(5)]] cbuffer Mesh { float4 morphWeights; uint vertexCount, morphSize; };

void morph(inout Vertex vertex, uint id)
{
    for (uint i = 0; i < 4; i++) {
        if (morphWeights[i] > 0)
            vertex.position += morphs[i * morphSize + id % morphSize].xyz * morphWeights[i];
    }
}

float4x4 blendBones(uint packed, float4 weights)
{
    weights /= dot(weights, 1);
    float4x4 total = 0;
    [unroll] for (uint i = 0; i < 4; i++) {
        Bone bone = bones[(packed >> (8 * i)) & 63];
        total += mul(bone.pose, bone.inverseBind) * weights[i];
    }
    return total;
}

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    if (id >= vertexCount)
        return;
    Vertex vertex = vertices[id];
    morph(vertex, id);
    float4x4 skin = blendBones(boneIndices[id], vertex.weights);

    Skinned result = (Skinned)0;
    result.position = mul(skin, float4(vertex.position, 1)).xyz;
    result.normal = normalize(mul((float3x3)skin, vertex.normal));
    result.tangent.xyz = normalize(mul((float3x3)skin, vertex.tangent.xyz));
    result.tangent.w = vertex.tangent.w < 0.5 ? -1 : 1;
    result.u = vertex.u;
    result.v = vertex.v;
    skinned[id] = result;
}
