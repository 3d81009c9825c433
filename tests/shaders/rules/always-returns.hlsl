// compile: spirv
// flags: -WX
RWStructuredBuffer<int> output;
int byLoop(int x) { for (;;) { if (x++ > 3) return x; } }
int bySwitch(int x) { switch (x) { case 0: case 1: return 1; default: return 2; } }
[numthreads(1, 1, 1)] void main() { output[0] = byLoop(output[1]) + bySwitch(output[2]); }
