// compile: spirv
struct Data { float value; };
[[vk::push_constant]] Data first;
[[vk::push_constant]] Data second; // error: E0704
cbuffer Packed
{
    float4 wide : packoffset(c0);
    float inside : packoffset(c0.z); // error: E0706
}

[shader("compute")]
void main() {} // error: E0740
