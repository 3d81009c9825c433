// compile: spirv
RWStructuredBuffer<float> output;
groupshared float tile;

void finish(bool is_fragment)
{
    if (is_fragment)
        clip(output[0]);
}

[shader("vertex")]
void main()
{
    finish(false);
    IgnoreHit();                        // error: E0743 cannot ignore a hit
    output[1] = RayTMin();              // error: E0743 cannot read the current ray
    GroupMemoryBarrierWithGroupSync();  // error: E0743 barrier
    output[2] = tile;                   // error: E0743 groupshared
    clip(output[3]);                    // error: E0743 cannot discard
    DeviceMemoryBarrier();
}
