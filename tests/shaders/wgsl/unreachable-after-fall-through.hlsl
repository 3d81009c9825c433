// In the copy of a case, a known condition can leave an inner switch with no way out but its returns.
// run: spirv wgsl
// input input: 0 1 2
// expect output: 20 7 9
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;

int choose(int mode)
{
    switch (mode) {
    case 0: mode = 5;
    case 1:
        switch (input[2]) {
        case 3: return 10;
        default:
            if (mode == 5)
                return 20;
        }
        return 7;
    }
    return 9;
}

[numthreads(3, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    output[index] = choose(input[index]);
}
