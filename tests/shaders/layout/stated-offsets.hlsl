// run: spirv
// input @0.0: 0 4 8 12 16 20 24 28 32 36
// input @0.1: 0 4 8 12 16 20 24 28 32 36
// expect output: 24 4 32 36 16
cbuffer Packed { int late : packoffset(c1.z); int early : packoffset(c0.y); }
int third : register(c2);
int following;
int second : register(c1);
RWStructuredBuffer<int> output;

[numthreads(1, 1, 1)]
void main()
{
    output[0] = late;
    output[1] = early;
    output[2] = third;
    output[3] = following;
    output[4] = second;
}
