// compile: spirv
struct Output
{
    float3 position : SV_Position; // error: E0722
    float first : SAME;
    float second : SAME; // error: E0723
    float nameless; // error: E0720
    float depth : SV_Depth; // error: E0721
};

[shader("vertex")]
Output main([[vk::location(0)]] double4 wide : WIDE,
            [[vk::location(1)]] float next : NEXT) // error: E0724
{
    return (Output)0;
}
