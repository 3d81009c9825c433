// compile: spirv
int f(int x)
{
    int y;
    int y; // error: E0303
    break; // error: E0360
    switch (x) {
    case 1:
    case 1: // error: E0362
        continue; // error: E0360
    case x: // error: E0323
    default:
    default: // error: E0362
    }
    for (;;) { defer { break; } } // error: E0360
    throw 1; // error: E0363
    let g = (int a) => { if (a > 0) return 1; return 2.0; }; // error: E0361
    return; // error: E0361
}

[shader("compute")] [numthreads(1, 1, 1)]
void main() {}
