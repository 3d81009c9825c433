// A case is copied into the one that falls into it, where its conditions are known. Its jumps still leave the switch.
// run: spirv wgsl
// input input: 0 1 2 3 4 5 1
// expect output: 1 102 10 1120 30 4
StructuredBuffer<int> input;
RWStructuredBuffer<int> output;

[numthreads(6, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    int mode = input[index], total = 0;
    switch (mode) {
    case 0: mode = 7; total = 1;
    case 1:
        if (mode == 7)
            break;
        total += 102;
        break;
    case 2: mode = 8; total = 10;
    case 3:
        if (mode == 8) {
            if (input[6] == 1)
                break;
            total += 5;
        }
        total += 1120;
        break;
    case 4: mode = 9; total = 30;
    default:
        if (mode == 9) {
            output[index] = total;
            return;
        }
        total += 4;
    }
    output[index] = total;
}
